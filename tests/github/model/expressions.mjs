// Actions' expressions: literals, contexts, `!`, `==`, `!=`, `&&`, `||` and the functions below.

const TOKENS = /'(?:[^']|'')*'|[\w.*-]+|[=!]=|&&|\|\||\S/g;
const LITERALS = { true: true, false: false, null: null };
const STATUS_FUNCTION = /\b(always|success|failure|cancelled)\(/;

const lower = (value) => String(value ?? '').toLowerCase();

// Strings ignore case, and values of different types are compared as numbers.
const equal = (a, b) =>
  typeof a === 'string' && typeof b === 'string' ? lower(a) === lower(b) : Number(a) === Number(b);

const FUNCTIONS = {
  contains: (whole, part) =>
    Array.isArray(whole) ? whole.some((item) => equal(item, part)) : lower(whole).includes(lower(part)),
  startswith: (whole, part) => lower(whole).startsWith(lower(part)),
  endswith: (whole, part) => lower(whole).endsWith(lower(part)),
  always: () => true,
  cancelled: () => false,
};

// Loosest first.
const OPERATORS = [
  { '||': (a, b) => a || b },
  { '&&': (a, b) => a && b },
  { '==': equal, '!=': (a, b) => !equal(a, b) },
];

function lookUp(value, [step, ...rest]) {
  if (step === undefined) return value ?? null;
  return step === '*' ? Object.values(value ?? {}).map((item) => lookUp(item, rest)) : lookUp(value?.[step], rest);
}

/** `context.results` are the conclusions of what came before: the jobs needed, or the steps so far. */
function evaluate(text, context) {
  const tokens = text.match(TOKENS);
  const take = (token) => tokens[0] === token && tokens.shift();
  const functions = {
    ...FUNCTIONS,
    success: () => context.results.every((result) => result === 'success'),
    failure: () => context.results.includes('failure'),
  };

  function list() {
    const values = [];
    while (!take(')')) {
      values.push(operation(0));
      take(',');
    }
    return values;
  }

  function operand() {
    if (take('!')) return !operand();
    if (take('(')) return list()[0];
    const token = tokens.shift();
    if (!/^['\w]/.test(token ?? '') || (tokens[0] === '(' && !functions[lower(token)]))
      throw new Error(`the stand-in cannot evaluate ${text}`);
    if (take('(')) return functions[lower(token)](...list());
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (/^\d/.test(token)) return Number(token);
    return token in LITERALS ? LITERALS[token] : lookUp(context, token.split('.'));
  }

  function operation(level) {
    if (!OPERATORS[level]) return operand();
    let value = operation(level + 1);
    while (OPERATORS[level][tokens[0]]) value = OPERATORS[level][tokens.shift()](value, operation(level + 1));
    return value;
  }

  tokens.push(')');
  const [value, ...extra] = list();
  if (extra.length) throw new Error(`the stand-in cannot evaluate ${text}`);
  return value;
}

export const interpolate = (text, context) =>
  String(text).replace(/\$\{\{(.*?)\}\}/gs, (_, expression) => evaluate(expression, context) ?? '');

/** An `if`. One that names no status function also needs everything before it to have succeeded. */
export function holds(condition = true, context = {}) {
  const text = String(condition).replace(/^\s*\$\{\{(.*)\}\}\s*$/s, '$1');
  return Boolean(evaluate(STATUS_FUNCTION.test(text) ? text : `success() && (${text})`, context));
}

/** The `github` context, as it is when the event happens. A re-run keeps it. */
export function githubContext(repo, { event, action, sha, branch, by, pr }) {
  const pull = pr && {
    number: pr.number,
    draft: pr.draft,
    title: pr.title,
    labels: pr.labels.map((name) => ({ name })),
    user: { login: pr.by },
    base: { ref: pr.base },
    head: { ref: branch, sha, repo: { fork: Boolean(pr.fork), full_name: (pr.fork || repo).fullName } },
  };
  return {
    event_name: event,
    event: { action, pull_request: pull },
    repository: repo.fullName,
    repository_owner: repo.owner,
    actor: by,
    sha,
    ref: pr ? `refs/pull/${pr.number}/merge` : `refs/heads/${branch}`,
    base_ref: pr?.base ?? '',
    head_ref: pr ? branch : '',
  };
}
