// Writing blobs, trees and commits through the API.
import { Refusal } from '../model/values.mjs';
import code from './code.mjs';
import { Reply, route } from './route.mjs';
import * as shapes from './shapes.mjs';

const WRITE = 'contents=write';
const SIGNATURE = 'gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----';

const getCommit = code.find(({ id }) => id === 'git/get-commit');

const store = (repo, type, bytes) => repo.bare.run(['hash-object', '-w', '-t', type, '--stdin'], bytes);

function existing(repo, sha, type) {
  if (repo.bare.object(sha)?.type !== type) throw new Refusal(422, `${sha} is not a valid ${type}`);
  return sha;
}

function createBlob({ repo, body }) {
  const sha = store(repo, 'blob', Buffer.from(body.content, body.encoding));
  return new Reply(201, { sha, url: `${shapes.apiUrl(repo)}/git/blobs/${sha}` });
}

/** One level, without `base_tree`, which is all that ship asks for. */
function createTree({ repo, body }) {
  const tree = body.tree.map(({ path, mode, type, sha, content }) => {
    if ((sha === undefined) === (content === undefined))
      throw new Refusal(422, 'Must supply either tree.sha or tree.content');
    if (sha && type !== 'commit') existing(repo, sha, type);
    return { path, mode, type, sha: sha ?? store(repo, 'blob', content) };
  });
  const records = tree.map(({ path, mode, type, sha }) => `${mode} ${type} ${sha}\t${path}\0`);
  const sha = repo.bare.run(['mktree', '-z'], records.join(''));
  return new Reply(201, { sha, url: `${shapes.apiUrl(repo)}/git/trees/${sha}`, truncated: false, tree });
}

/** GitHub signs for an App, and only if the request says nothing of who made the commit. */
function createCommit({ github, repo, caller, body }) {
  const signs =
    caller.isApp && repo.settings.signsForApps !== false && !body.author && !body.committer && !body.signature;
  const now = `${Math.floor(Date.now() / 1000)} +0000`;
  const { id } = shapes.user(github, caller.login);
  const author = `${caller.login} <${id}+${caller.login}@users.noreply.${new URL(github.origin).hostname}>`;
  const headers = [
    `tree ${existing(repo, body.tree, 'tree')}`,
    ...body.parents.map((parent) => `parent ${existing(repo, parent, 'commit')}`),
    `author ${author} ${now}`,
    `committer ${signs ? 'GitHub <noreply@example.com>' : author} ${now}`,
    ...(signs ? [SIGNATURE] : []),
  ];
  const sha = store(repo, 'commit', `${headers.join('\n')}\n\n${body.message}`);
  const commit = getCommit.handle({ repo, params: { commit_sha: sha } });
  if (signs) Object.assign(commit.verification, { verified: true, reason: 'valid' });
  return new Reply(201, commit);
}

export default [
  route('git/create-blob', 'POST ~/git/blobs', WRITE, createBlob),
  route('git/create-tree', 'POST ~/git/trees', WRITE, createTree),
  route('git/create-commit', 'POST ~/git/commits', WRITE, createCommit),
];
