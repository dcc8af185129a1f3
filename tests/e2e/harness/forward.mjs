import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

/** Gives the test's database a socket in `folder` too, and returns its URL there. */
export async function forwardDatabase(t, db, folder) {
  const socket = `.s.PGSQL.${process.env.PGPORT}`;
  const forwarder = createServer((client) => {
    const server = connect(join(process.env.PGHOST, socket));
    pipeline(client, server, client, () => {});
  });
  await once(forwarder.listen(join(folder, socket)), 'listening');
  t.after(() => forwarder.close());
  return db.url.replace(process.env.PGHOST, folder);
}
