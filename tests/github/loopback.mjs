import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves HTTP on a free loopback port. */
export async function listen(handler) {
  const server = createServer({ keepAliveTimeout: 120_000, noDelay: true }, handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
