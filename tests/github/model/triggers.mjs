// Whether an event starts a workflow: its types, and its filters on branches and paths.

const PULL_REQUEST_TYPES = ['opened', 'synchronize', 'reopened'];
const SKIP = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true$/im;

const WILDCARDS = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '?', '+': '+' };

// Unlike a shell's, `?` and `+` repeat the character before them.
function matches(pattern, name) {
  const source = pattern.replace(/\*\*\/?|\[[^\]]+\]|\\?[^\w]/g, (token) => {
    if (token.length > 2 && token.startsWith('[')) return token;
    return WILDCARDS[token] ?? `\\${token.at(-1)}`;
  });
  return new RegExp(`^${source}$`).test(name);
}

/** The last pattern that matches decides. */
function selects(patterns, name) {
  const decisive = [patterns].flat().map(String).findLast((pattern) => matches(pattern.replace(/^!/, ''), name));
  return decisive !== undefined && !decisive.startsWith('!');
}

function passes(filters, key, names) {
  if (filters[key]) return names().some((name) => selects(filters[key], name));
  const ignored = filters[`${key}-ignore`];
  return !ignored || names().some((name) => !selects(ignored, name));
}

function changedPaths(repo, { pr, before, sha }) {
  const { files } = pr?.comparison ?? repo.bare.compare(before ?? repo.head(), sha);
  return files.map(({ path }) => path);
}

export function listensTo(repo, workflow, cause) {
  const { event, action, branch, pr, sha } = cause;
  if (!(event in workflow.on) || repo.ci.disabled.has(workflow.file)) return false;
  const filters = workflow.on[event] ?? {};
  const isPull = ['pull_request', 'pull_request_target'].includes(event);
  const types = filters.types ?? (isPull ? PULL_REQUEST_TYPES : action);
  if (![types].flat().includes(action)) return false;
  if (!isPull && event !== 'push') return true;
  const filtersOn = (key) => key in filters || `${key}-ignore` in filters;
  return (
    (filtersOn('branches') || !filtersOn('tags')) &&
    passes(filters, 'branches', () => [pr?.target ?? branch]) &&
    passes(filters, 'paths', () => changedPaths(repo, cause)) &&
    (event === 'pull_request_target' || !SKIP.test(repo.bare.message(sha)))
  );
}
