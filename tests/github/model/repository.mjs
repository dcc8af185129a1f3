import { join } from 'node:path';
import { Ci } from './ci.mjs';
import { BareRepository } from './git.mjs';
import { Issue } from './issue.mjs';
import { PullRequest } from './pull-request.mjs';
import { NO_COMMIT, Refusal, nextId, timestamp } from './values.mjs';

export class Repository {
  id = nextId();
  defaultBranch = 'main';
  createdAt = timestamp();
  pushedAt = timestamp();
  settings = { squash: true, merge: true, rebase: true, drafts: true, rulesets: true };
  permissions = new Map(Object.entries({ alice: 'write', bob: 'write', rita: 'read' }));
  formerNames = [];
  branches = new Map();
  issues = [];
  events = [];
  activity = [];
  deployments = [];
  protections = [];
  rulesets = [];
  forks = [];

  /** A fork has no `files`, but begins with the default branch of `upstream`. */
  constructor(github, fullName, files, upstream) {
    Object.assign(this, { github, upstream });
    [this.owner, this.name] = fullName.split('/');
    this.bare = new BareRepository(join(github.dir, `${this.id}.git`));
    this.ci = new Ci(this);
    if (upstream) {
      this.permissions = new Map([[this.owner, 'admin']]);
      this.take(upstream, upstream.head(), `refs/heads/${this.defaultBranch}`);
      this.branches.set(this.defaultBranch, upstream.head());
      return;
    }
    this.permissions.set(github.login, 'write');
    this.push(this.defaultBranch, files, { message: 'Start the project' });
  }

  get fullName() {
    return `${this.owner}/${this.name}`;
  }

  get url() {
    return `${this.github.origin}/${this.fullName}`;
  }

  get pulls() {
    return this.issues.filter((issue) => issue instanceof PullRequest);
  }

  issue(number) {
    return this.issues[number - 1];
  }

  pull(number) {
    return this.issue(number) instanceof PullRequest ? this.issue(number) : undefined;
  }

  git(...args) {
    return this.bare.run(args);
  }

  /** Fetches a commit from another repository. */
  take(other, sha, ref = 'refs/taken') {
    this.git('fetch', '-q', '--upload-pack=git -c uploadpack.allowAnySHA1InWant=true upload-pack', other.bare.path, `+${sha}:${ref}`);
  }

  /** The runs of a `held` fork's pull requests wait for approval. */
  fork({ owner = 'outsider', organization = false, held = false } = {}) {
    let fork = this.forks.find((one) => one.owner === owner);
    if (!fork) {
      fork = new Repository(this.github, `${owner}/${this.name}`, null, this);
      this.forks.push(fork);
      this.github.repos.push(fork);
    }
    return Object.assign(fork, { organization, held });
  }

  /** Whoever may push to the upstream may push to a fork's branch, if its pull request allows edits. */
  admitsPush(caller, branch) {
    if (!this.upstream) return caller.isApp || this.canWrite(caller.login);
    const allows = (pr) => pr.fork === this && pr.state === 'open' && pr.takesEdits && pr.branch === (branch ?? pr.branch);
    return this.upstream.admitsPush(caller) && this.upstream.pulls.some(allows);
  }

  head(branch = this.defaultBranch) {
    return this.branches.get(branch);
  }

  /** The commit that a branch name or a commit id stands for. */
  resolve(ref) {
    const tip = this.branches.get(ref.replace(/^(refs\/)?heads\//, ''));
    return tip ?? (this.ci.knows(ref) ? ref : this.bare.object(`${ref}^{commit}`)?.oid);
  }

  read(ref, path) {
    return this.bare.blob(`${ref}:${path}`)?.toString() ?? null;
  }

  emit(event, action, by, subject) {
    if (!this.upstream) this.github.webhooks.announce({ repo: this, event, action, by, subject });
  }

  grant(login, permission) {
    this.permissions.set(login, permission);
  }

  canWrite(login) {
    return ['write', 'maintain', 'admin'].includes(this.permissions.get(login));
  }

  protect(rules) {
    this.protections.push({ branch: this.defaultBranch, ...rules });
  }

  ruleset(rules) {
    this.rulesets.push({ id: nextId(), branch: this.defaultBranch, ...rules });
  }

  /** Those of `rules` that cover a branch; `*` covers all. */
  rulesFor(branch, rules = [...this.protections, ...this.rulesets]) {
    return rules.filter((rule) => rule.branch === branch || rule.branch === '*');
  }

  rulesetsOn(branch) {
    if (!this.settings.rulesets)
      throw new Refusal(403, 'Upgrade to GitHub Pro or make this repository public to enable this feature.');
    return this.rulesFor(branch, this.rulesets);
  }

  rename(name, { by = 'alice' } = {}) {
    const from = this.name;
    this.formerNames.push(this.fullName.toLowerCase());
    this.name = name;
    this.emit('repository', 'renamed', by, { from });
  }

  /** Commits `files` to a branch. `force` replaces its last commit. */
  push(branch, files, { by = 'alice', message = 'Change some files', force = false } = {}) {
    const tip = this.head(branch) ?? this.head();
    const parent = force ? `${tip}^` : tip;
    const [sha] = this.bare.commit([{ ref: `refs/heads/${branch}`, parent, files, by, message }]);
    this.branchMoved(branch, sha, by, force ? 'force_push' : 'push');
    return sha;
  }

  /** Pull requests into it follow it to where it was merged. If it never was, they close. */
  deleteBranch(branch, { by = 'alice' } = {}) {
    const parent = this.pulls.findLast((pr) => pr.branch === branch && pr.merged && !pr.fork);
    for (const pr of this.pulls.filter(({ state }) => state === 'open')) {
      if (pr.base === branch && parent) pr.retarget(parent.base, { by, automatic: true });
      else if (pr.base === branch || (pr.branch === branch && !pr.fork)) pr.close({ by });
    }
    this.git('update-ref', '-d', `refs/heads/${branch}`);
    this.branches.delete(branch);
  }

  /** Makes a native stack of pull requests, each based on the one before. */
  stack(...layers) {
    const stack = { id: nextId(), base: layers[0].base, layers };
    for (const pr of layers) pr.stack = stack;
  }

  moveBranch(branch, sha, by, type = 'push') {
    this.bare.setRefs([[`refs/heads/${branch}`, sha]]);
    this.branchMoved(branch, sha, by, type);
  }

  /** Catches up with a push that came through git itself. Says whether anything moved. */
  notePush(branch, by) {
    const [before, after] = [this.head(branch), this.bare.object(`refs/heads/${branch}`)?.oid];
    if (!after || before === after) return false;
    this.branchMoved(
      branch,
      after,
      by,
      before && !this.bare.isAncestor(before, after) ? 'force_push' : 'push',
    );
    return true;
  }

  branchMoved(branch, after, by, type) {
    const before = this.head(branch) ?? NO_COMMIT;
    const push = { id: nextId(), branch, before, after, by, at: timestamp() };
    this.activity.push({ ...push, type: before === NO_COMMIT ? 'branch_creation' : type });
    this.branches.set(branch, after);
    this.pushedAt = push.at;
    this.emit('push', undefined, by, this.activity.at(-1));
    for (const pr of (this.upstream ?? this).pulls) {
      if (pr.branch === branch && pr.state === 'open' && pr.headRepo === this) pr.headMoved(after, by);
    }
    // Actions are off in a fork until its owner turns them on.
    if (this.upstream) return;
    this.ci.trigger({ event: 'push', before: before === NO_COMMIT ? undefined : before, sha: after, branch, by });
  }

  openIssue({ title = 'Add a greeting', body = 'Greet people in greeting.txt.', by = 'alice' } = {}) {
    const issue = new Issue(this, { title, body, by });
    issue.announce('opened', by);
    return issue;
  }

  /** Opens a pull request, first pushing `files` unless its branch exists. */
  openPr({ files, branch = `change-${this.issues.length + 1}`, ...fields } = {}) {
    const fork = fields.fork ? this.fork(fields.fork === true ? {} : fields.fork) : false;
    const { by = fork ? fork.owner : 'alice', base = this.defaultBranch, ci = [] } = fields;
    const ref = `refs/pull/${this.issues.length + 1}/head`;
    this.ci.expect(branch, [ci].flat());
    const changes = files ?? { [`${branch}.txt`]: 'A change.\n' };
    let head = this.head(branch);
    if (fork) {
      head = fork.push(branch, changes, { by, message: `Work on ${branch}` });
      this.take(fork, head, ref);
    } else if (!head) {
      [head] = this.bare.commit([
        { ref, parent: this.head(base), files: changes, by, message: `Work on ${branch}` },
      ]);
      this.moveBranch(branch, head, by);
    } else {
      this.bare.setRefs([[ref, head]]);
    }
    return new PullRequest(this, { ...fields, by, base, fork, branch, head }).open();
  }

  /** Opens many pull requests with scripted CI, for a few git calls in all. */
  openPrs(count, { ci = 'pass', by = 'alice' } = {}) {
    const numbers = Array.from({ length: count }, (_, index) => this.issues.length + 1 + index);
    const parent = this.head();
    const heads = this.bare.commit(
      numbers.map((number) => ({
        ref: `refs/heads/change-${number}`,
        parent,
        files: { [`change-${number}.txt`]: 'A change.\n' },
        by,
        message: `Make change ${number}`,
      })),
    );
    this.bare.setRefs(numbers.map((number, index) => [`refs/pull/${number}/head`, heads[index]]));
    return heads.map((head, index) => {
      const branch = `change-${numbers[index]}`;
      this.bare.noteAddition(parent, head, `${branch}.txt`);
      this.ci.workflows.inherit(parent, head);
      this.ci.expect(branch, [ci].flat());
      this.branchMoved(branch, head, by, 'push');
      return new PullRequest(this, { by, base: this.defaultBranch, branch, head }).open();
    });
  }

  /** Adds a status to the commit's deployment to an environment. `state: null` adds none. */
  deploy(sha, environment, { state = 'success', url = 'https://preview.example.com/', by = 'alice' } = {}) {
    let deployment = this.deployments.find((other) => other.sha === sha && other.environment === environment);
    if (!deployment) {
      deployment = { id: nextId(), sha, environment, by, at: timestamp(), statuses: [] };
      this.deployments.push(deployment);
    }
    if (state) {
      deployment.statuses.push({ id: nextId(), deployment, state, url, by, at: timestamp() });
      this.emit('deployment_status', 'created', by, deployment.statuses.at(-1));
    }
    return deployment;
  }
}
