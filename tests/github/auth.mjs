// Personal tokens, and a GitHub App with its JWTs and installation tokens.
import { generateKeyPairSync, randomBytes, verify } from 'node:crypto';
import { Refusal, found } from './model/values.mjs';

const LEVELS = [undefined, 'read', 'write'];
const MAX_JWT_SECONDS = 600;

const covers = (held, wanted) => LEVELS.indexOf(held) >= LEVELS.indexOf(wanted);

let keys;

/** Making a key is slow, so it waits until a test asks for one. */
function appKeys() {
  const privateKeyEncoding = { type: 'pkcs1', format: 'pem' };
  keys ??= generateKeyPairSync('rsa', { modulusLength: 2048, privateKeyEncoding });
  return keys;
}

export const APP = {
  id: 4242,
  slug: 'ship-app',
  login: 'ship-app[bot]',
  get privateKey() {
    return appKeys().privateKey;
  },
};

class Caller {
  isApp = false;
  isJwt = false;
  expiresAt = Infinity;

  constructor(auth, fields) {
    Object.assign(this, fields);
    Object.defineProperty(this, 'auth', { value: auth });
  }

  sees(repo) {
    if (repo.upstream) return this.sees(repo.upstream);
    if (!this.isApp) return this.isJwt || repo.permissions.has(this.login);
    return repo.owner === this.owner && (!this.repos || this.repos.includes(repo.id));
  }

  may(permission) {
    const [name, level] = permission.split('=');
    return [this.auth.permissions, this.permissions ?? this.auth.permissions].every((held) =>
      covers(held[name], level),
    );
  }

  require(permission) {
    if (this.may(permission)) return;
    const message = `Resource not accessible by ${this.isApp ? 'integration' : 'personal access token'}`;
    throw new Refusal(403, message, { headers: { 'x-accepted-github-permissions': permission } });
  }
}

export class Auth {
  permissions = {
    metadata: 'read',
    checks: 'read',
    statuses: 'read',
    deployments: 'read',
    contents: 'write',
    pull_requests: 'write',
    issues: 'write',
    actions: 'write',
    workflows: 'write',
  };
  tokenLifeMs = 3_600_000;
  /** Every token issued, with its holder. Deleting one revokes it. */
  tokens = new Map();
  #installations = new Map();
  #lastInstallation = 7000;

  constructor(github) {
    this.github = github;
  }

  personalToken(login) {
    const token = `ghp_${randomBytes(18).toString('hex')}`;
    this.tokens.set(token, new Caller(this, { login, budget: login }));
    return token;
  }

  installationOf(owner) {
    if (!this.#installations.has(owner)) this.#installations.set(owner, ++this.#lastInstallation);
    return this.#installations.get(owner);
  }

  /** Removes the App and installs it again, under a new id. */
  reinstall(owner) {
    this.#installations.delete(owner);
    for (const [token, caller] of this.tokens) if (caller.owner === owner) this.tokens.delete(token);
  }

  issueToken(installation, { repositories, repository_ids: ids, permissions = this.permissions }) {
    const [owner] = found([...this.#installations].find(([, id]) => id === installation));
    if (!Object.entries(permissions).every(([name, level]) => covers(this.permissions[name], level))) {
      throw new Refusal(422, 'The permissions requested are not granted to this installation.');
    }
    const owned = this.github.repos.filter((repo) => repo.owner === owner);
    const named = repositories?.map(
      (name) => owned.find((repo) => repo.name.toLowerCase() === name.toLowerCase())?.id,
    );
    const repos = named ?? ids;
    if (repos?.some((id) => !owned.some((repo) => repo.id === id))) {
      throw new Refusal(
        422,
        'There is at least one repository that does not exist or is not accessible to the parent installation.',
      );
    }
    // The long form, with dots, that GitHub has issued since 2026.
    const token = `ghs_${APP.id}_${[30, 280, 64].map((size) => randomBytes(size).toString('base64url')).join('.')}`;
    const grant = {
      permissions: { metadata: 'read', ...permissions },
      expiresAt: Date.now() + this.tokenLifeMs,
    };
    const holder = { login: APP.login, budget: `installation ${installation}`, isApp: true, owner, repos };
    this.tokens.set(token, new Caller(this, { ...holder, ...grant }));
    return { token, ...grant };
  }

  #checkJwt(jwt) {
    const [header, payload, signature] = jwt.split('.');
    const signed = verify(
      'sha256',
      Buffer.from(`${header}.${payload}`),
      appKeys().publicKey,
      Buffer.from(signature, 'base64url'),
    );
    if (!signed) throw new Refusal(401, 'A JSON web token could not be decoded');
    const { iss, iat, exp } = JSON.parse(Buffer.from(payload, 'base64url'));
    const now = Date.now() / 1000;
    if (Number(iss) !== APP.id || !(iat <= now && now < exp && exp <= now + MAX_JWT_SECONDS)) {
      throw new Refusal(401, "The 'iss', 'iat' or 'exp' claim is not valid");
    }
    return new Caller(this, { login: APP.login, budget: 'app', isJwt: true });
  }

  identify(authorization = '') {
    const [scheme, credential = ''] = authorization.split(' ');
    if (/^eyJ[^.]*\.[^.]+\.[^.]+$/.test(credential)) return this.#checkJwt(credential);
    const basic = scheme.toLowerCase() === 'basic';
    const caller = this.tokens.get(
      basic ? Buffer.from(credential, 'base64').toString().split(':')[1] : credential,
    );
    if (caller?.expiresAt > Date.now()) return caller;
    throw new Refusal(401, 'Bad credentials', { headers: { 'www-authenticate': 'Basic realm="GitHub"' } });
  }
}
