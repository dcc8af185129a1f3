// Git LFS: the batch API and basic transfers. GitHub stores the objects on another host.
import { createHash } from 'node:crypto';
import { Reply } from './rest/route.mjs';

const stores = new WeakMap();
const hash = (bytes) => createHash('sha256').update(bytes).digest('hex');
const reply = (status, body) => new Reply(status, body, { 'content-type': 'application/vnd.git-lfs+json' });

/** A repository's objects, by hash. */
export function lfsObjects(repo) {
  if (!stores.has(repo)) stores.set(repo, new Map());
  return stores.get(repo);
}

export const lfsPointer = (content) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${hash(content)}\nsize ${Buffer.byteLength(content)}\n`;

/** Stores the content, and returns the pointer to commit. */
export function lfsStore(repo, content) {
  lfsObjects(repo).set(hash(content), Buffer.from(content));
  return lfsPointer(content);
}

function batch(repo, request) {
  const { operation, objects } = JSON.parse(request.bytes);
  const offer = ({ oid, size }) => {
    const isStored = lfsObjects(repo).has(oid);
    if (operation === 'upload' && isStored) return { oid, size };
    if (operation === 'download' && !isStored)
      return { oid, size, error: { code: 404, message: 'Object does not exist on the server' } };
    const header = { Authorization: request.headers.authorization };
    return { oid, size, actions: { [operation]: { href: new URL(oid, request.url).href, header } } };
  };
  return reply(200, { transfer: 'basic', objects: objects.map(offer) });
}

export function answerLfs(repo, request, path) {
  if (path === 'objects/batch') return batch(repo, request);
  const oid = path.replace('objects/', '');
  if (request.method === 'PUT' && hash(request.bytes) === oid) lfsStore(repo, request.bytes);
  if (!lfsObjects(repo).has(oid)) return reply(404, { message: 'Not Found' });
  return new Reply(200, request.method === 'GET' ? lfsObjects(repo).get(oid) : undefined);
}
