// Usage: node peer-process.mjs PEER URL TEST [PORT]. Prints each probe's number and the time that it began.
import { createServer } from 'node:http';
import pg from 'pg';
import { now } from './common.mjs';
import { keepComments } from './job.mjs';
import { signature } from './webhooks.mjs';

const [name, url, test, port] = process.argv.slice(2);
const { openProducer, work } = await import(`./contenders/${name}.mjs`);

/** Like a runner, it checks a webhook's signature, and answers once the event is durable. */
function takeWebhooks(producer) {
  createServer((request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (text) => (body += text));
    request.on('end', async () => {
      if (request.headers['x-hub-signature-256'] !== signature(body)) return response.writeHead(401).end();
      await producer.event({ number: JSON.parse(body).number });
      return response.end('{}');
    });
  }).listen(Number(port), '127.0.0.1');
}

const producer = test === 'latency' && (await openProducer(url));
if (test === 'steps') keepComments(new pg.Pool({ connectionString: url, max: 1 }));
await work(url, test, ({ number }) => console.log(`${number} ${now()}`));
if (producer) takeWebhooks(producer);
