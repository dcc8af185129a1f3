// The storage host that job logs redirect to. It is not GitHub's, so it must never see a token.
import { randomUUID } from 'node:crypto';
import { Readable, pipeline } from 'node:stream';
import { listen } from './loopback.mjs';

const MISSING = '<?xml version="1.0" encoding="utf-8"?><Error><Code>BlobNotFound</Code></Error>';

/** A job's `log` is text, bytes, null (lost), or a function that yields the chunks of a huge one. */
export async function startLogHost(violations) {
  const jobs = new Map();
  const requests = [];
  const server = await listen((request, response) => {
    const job = jobs.get(request.url);
    const sentToken = 'authorization' in request.headers;
    requests.push({ job: job?.id, sentToken });
    if (sentToken) violations.push('a token was sent to the log host');
    if (!job?.log) {
      response.writeHead(404, { 'content-type': 'application/xml' }).end(MISSING);
      return;
    }
    response.writeHead(200, { 'content-type': 'text/plain' });
    pipeline(Readable.from(typeof job.log === 'function' ? job.log() : job.log), response, () => {});
  });
  return {
    ...server,
    requests,
    urlFor(job) {
      const path = `/logs/${job.id}.txt?sig=${randomUUID()}`;
      jobs.set(path, job);
      return server.origin + path;
    },
  };
}
