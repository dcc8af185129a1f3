// Tokens, GitHub Apps, and where a credential may go.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listen } from '../github/loopback.mjs';
import { scenario, BROKEN, FIXED, READY } from './harness/index.mjs';

const MINT = 'apps/create-installation-access-token';
const narrowed = (github) =>
  github.requests.filter((request) => request.operation === MINT && request.body.repositories);

scenario(
  'an App takes a pull request to ready with one narrowed token, which stays secret',
  { github: { enterprise: false } },
  async ({ db, dir, github, repo, agent, ship }) => {
    agent.on('fix', { files: FIXED });
    const pr = repo.openPr({ files: BROKEN });
    const runner = await ship.serve({ app: true, env: { SHIP_LOG: 'debug' } });
    const session = await ship.start(pr);
    await session.reaches(READY);
    await session.says(/ready/i);

    assert.deepEqual(
      narrowed(github).map((request) => request.body),
      [{ repositories: ['widgets'] }],
    );
    assert.deepEqual(new Set(github.writes.map((write) => write.login)), new Set([github.app.login]));
    await runner.stop();
    const dump = execFileSync('pg_dump', ['--data-only', db.url], { encoding: 'utf8' });
    assert.ok(dump.includes(session.id));
    for (const secret of [...github.auth.tokens.keys(), github.app.privateKey.split('\n')[1]]) {
      assert.ok(!dump.includes(secret) && !runner.log.includes(secret));
      assert.equal(spawnSync('grep', ['-rqF', '-e', secret, join(dir, 'cache')]).status, 1);
    }
  },
);

scenario('an installation token is replaced before it expires', async ({ github, repo, ship, until }) => {
  github.auth.tokenLifeMs = 3000;
  await ship.serve({ app: true });
  await ship.start(repo.openPr({ ci: 'hold' }));
  await until('three tokens', () => narrowed(github).length >= 3);
  assert.deepEqual(
    github.requests.filter((request) => request.status === 401),
    [],
  );
});

scenario('a token that is too new for GitHub is tried again', async ({ github, repo, agent, ship }) => {
  const message = 'Resource not accessible by integration';
  github.fault('graphql', { status: 401 });
  github.fault('graphql', { status: 403, message });
  github.fault('git-fetch', { status: 403, message });
  // With so short a life, the token is always new.
  github.auth.tokenLifeMs = 6000;
  agent.on('fix', { files: FIXED });
  const pr = repo.openPr({ files: BROKEN });
  await ship.serve({ app: true });
  await (await ship.start(pr)).reaches(READY);
  const refused = github.requests.filter((request) => request.status === 403);
  assert.deepEqual(
    refused.map((request) => request.operation),
    ['graphql', 'git-fetch'],
  );
});

scenario('a session outlives a reinstall of the App', async ({ github, repo, ship }) => {
  const pr = repo.openPr({ ci: 'hold' });
  await ship.serve({ app: true });
  const session = await ship.start(pr);
  await session.probed(1);
  github.auth.reinstall('acme');
  pr.runs[0].finish('pass');
  await session.reaches(READY);
  assert.equal(new Set(narrowed(github).map((request) => request.path)).size, 2);
});

scenario('a permission granted to the App counts at once, and a refusal alone costs no token', async (world) => {
  const { github, repo, agent, ship } = world;
  const { permissions } = github.auth;
  Object.assign(permissions, { actions: 'read', contents: 'read' });
  github.deny('checks');
  agent.on('fix', { files: FIXED });
  const pr = repo.openPr({ files: BROKEN, ci: 'lost_runner' });
  await ship.serve({ app: true });
  // These are refused by GraphQL, by REST and by git.
  for (const [name, level] of Object.entries({ checks: 'read', actions: 'write', contents: 'write' })) {
    const { detail } = await (await ship.start(pr)).reaches('human_took_over', 'permission-denied');
    assert.match(detail, new RegExp(name === 'checks' ? name : `${name}=write`));
    permissions[name] = level;
  }
  await (await ship.start(pr)).reaches(READY);
  assert.equal(narrowed(github).length, 4);
});

for (const app of [false, true]) {
  scenario(
    `a former name of the repository works with ${app ? 'an App' : 'a token'}`,
    async ({ github, repo, agent, ship }) => {
      agent.on('fix', { files: FIXED });
      const pr = repo.openPr({ files: BROKEN });
      const session = await ship.start(pr);
      repo.rename('gadgets');
      await ship.serve({ app });
      await session.reaches(READY);
      await session.says(/ready/i);
      assert.equal(pr.shipComments.length, 1);
      assert.ok(github.requests.some((request) => request.status === 301));
    },
  );
}

scenario('credentials work from files, and as people paste them', async ({ dir, github, repo, ship }) => {
  const file = join(dir, 'token');
  writeFileSync(file, `\ufeff${github.token}\r\n`);
  const { ref } = repo.openPr({ ci: 'pass' });
  const key = github.app.privateKey;
  for (const env of [
    { GITHUB_TOKEN: undefined, GITHUB_TOKEN_FILE: file, GITHUB_API_URL: ` ${github.apiUrl}/ ` },
    { GITHUB_APP_ID: ` ${github.app.id}\n`, GITHUB_APP_PRIVATE_KEY: key.replaceAll('\n', '\\n') },
    { GITHUB_APP_ID: github.app.id, GITHUB_APP_PRIVATE_KEY: key.replaceAll('\n', '\r\n') },
  ]) {
    const { code, stderr } = await ship.cli(['run', '--dry-run', ref], { env });
    assert.equal(code, 0, stderr);
  }
});

scenario('a refused token is named, and costs nothing', async ({ repo, ship }) => {
  await ship.serve({ env: { GITHUB_TOKEN: 'ghp_revoked_long_ago' } });
  const session = await ship.start(repo.openPr({ files: BROKEN }));
  await session.diagnosed('github-login');
  assert.equal((await session.row()).rounds, 0);
});

scenario('a next page or a redirect on another host is not followed', async ({ github, repo, ship, t }) => {
  const visits = [];
  const other = await listen((request, response) => {
    visits.push(request.url);
    response.end('{}');
  });
  t.after(() => other.close());
  const { ref } = repo.openPr({ ci: 'fail' });
  for (const fault of [
    { status: 200, body: { workflow_runs: [] }, headers: { link: `<${other.origin}/page/2>; rel="next"` } },
    { status: 301, headers: { location: `${other.origin}/moved` } },
  ]) {
    github.fault('actions/list-workflow-runs-for-repo', fault);
    const { code, stderr } = await ship.cli(['run', '--dry-run', ref]);
    assert.equal(code, 1);
    assert.match(stderr, /does not follow/);
  }
  assert.deepEqual(visits, []);
});

scenario(
  'a token that cannot read check runs is told so, and nothing is called ready',
  async ({ github, repo, ship }) => {
    github.deny('checks');
    await ship.serve();
    const session = await ship.start(repo.openPr({ ci: 'pass' }));
    const { detail } = await session.reaches('human_took_over', 'permission-denied');
    assert.match(detail, /fine-grained.*Resource not accessible by personal access token/);
  },
);
