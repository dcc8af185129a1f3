// A sandbox like CI's, with no settings: set-up, lockfiles, registries, toolchains and the cache.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { listen } from '../github/loopback.mjs';
import { BRANCH, actionScenario } from './harness/actions.mjs';
import { writeFiles } from './harness/files.mjs';
import { startNpmRegistry } from './harness/npm-registry.mjs';

const show = (...names) => `node -p '${JSON.stringify(names)}.map(require).join()'`;

actionScenario('installs an npm project, and regenerates its lockfile by command', async (world) => {
  const { repo, actions, serve, ship, dir, t } = world;
  const registry = await startNpmRegistry(t, dir);
  writeFiles(ship.home, { '.npmrc': `registry=${registry.origin}\r\n${registry.origin.slice(5)}/:_authToken=hunter2\r\n` });
  repo.push('main', registry.project({ left: '1.0.0' }));
  repo.openPr({ branch: BRANCH, files: registry.project({ left: '1.0.0', mine: '1.0.0' }), ci: ['none'] });
  repo.push('main', registry.project({ left: '1.0.0', theirs: '1.0.0' }));
  await serve();

  const wanted = registry.project({ left: '1.0.0', mine: '1.0.0', theirs: '1.0.0' });
  const merged = await actions.done(
    `grep -o '^- Leave the conflict in "package-lock.json" alone' /tmp/run; cat ~/.npmrc
     curl -sf ${registry.origin}/left || echo no network; printf '${wanted['package.json']}' >package.json`,
    { merge: true, verify: `${show('left', 'mine', 'theirs')}; ! curl -sf ${registry.origin}/left` },
  );
  assert.match(merged.output, /alone\nregistry=\S+\nno network\n/);
  assert.deepEqual([merged.unresolved, merged.setup.command, merged.setup.exit], [[], 'npm ci', 0]);
  assert.deepEqual([merged.verify.exit, merged.verify.output], [0, 'left@1.0.0,mine@1.0.0,theirs@1.0.0\n']);
  await actions.push(merged);
  assert.equal(repo.git('diff', '--name-only', 'main', BRANCH), 'package-lock.json\npackage.json');
  assert.equal(repo.read(BRANCH, 'package-lock.json'), wanted['package-lock.json']);

  repo.push(BRANCH, { 'package.json': registry.project({ left: '2.0.0' })['package.json'] });
  const repaired = await actions.done('grep -o "are in syn[c]" /tmp/run', { verify: show('left') });
  assert.equal(repaired.verify.output, 'left@2.0.0\n');
  assert.match(repaired.diff, /^diff --git a\/package-lock/);
  assert.ok(registry.requests.every(({ headers }) => !headers.authorization));
});

/** A package manager that says where and how it was called. */
const echoing = (name) => `#!/bin/sh\ntest "$1" != --version || exec echo 4.0.0\necho "$PWD ${name} $*" >>~/calls\n`;

actionScenario('finds each project that CI would install, and no other', async ({ repo, actions, serve, dir }) => {
  const tools = ['npm', 'pnpm', 'yarn', 'uv', 'cargo', 'go'];
  writeFiles(dir, Object.fromEntries(tools.map((name) => [`tools/${name}`, echoing(name)])));
  const empty = `package.json pnpm-lock.yaml package-lock.json packages/part/package.json examples/demo/yarn.lock
    a/b/c/go.sum old/yarn.lock api/uv.lock api/pyproject.toml api/requirements.txt Cargo.toml crates/part/Cargo.toml`;
  repo.push('main', {
    ...Object.fromEntries(empty.split(/\s+/).map((path) => [path, '\n'])),
    "-it's new/yarn.lock": '__metadata:\n  version: 8\n',
  });
  await serve({ SHIP_TOOLCHAINS: join(dir, 'tools') });
  const { verify } = await actions.result('run', { verify: 'grep -v "npm config" ~/calls' });
  assert.deepEqual(verify.output.trim().split('\n'), [
    '/repo pnpm install --frozen-lockfile',
    '/repo cargo fetch',
    "/repo/-it's new yarn install --immutable",
    '/repo/old yarn install --frozen-lockfile --non-interactive',
    '/repo/api uv sync --locked',
  ]);
});

actionScenario('keeps only the lockfile of a regeneration, and only one that holds both sides', async (world) => {
  const { repo, actions, serve, dir } = world;
  writeFiles(dir, {
    'tools/uv': `#!/bin/sh -e\ntest $1 = lock || exit 0; touch litter; echo litter >>answer.txt
                 test ! -e broken; cat pyproject.toml >>uv.lock`,
  });
  repo.push('main', { 'uv.lock': 'old\n', 'pyproject.toml': '' });
  repo.openPr({ branch: BRANCH, files: { 'uv.lock': 'ours\n' }, ci: ['none'] });
  repo.push('main', { 'uv.lock': 'theirs\n' });
  await serve({ SHIP_TOOLCHAINS: join(dir, 'tools') });
  const lockfileAlone = await actions.result('run', { merge: true });
  assert.deepEqual([lockfileAlone.unresolved, lockfileAlone.output], [['uv.lock'], '']);
  repo.push(BRANCH, { 'pyproject.toml': 'more\n', broken: '\n' });
  const left = await actions.done('grep -c "^<<<<<<<" uv.lock', { merge: true });
  assert.deepEqual([left.output, left.unresolved, left.diff], ['1\n', ['uv.lock'], '']);
  repo.push(BRANCH, { broken: null });
  const early = await actions.done(`grep -c '^- ship has regenerated "uv.lock"' /tmp/run; cat uv.lock`, { merge: true });
  assert.deepEqual([early.output, early.unresolved], ['1\ntheirs\nmore\n', []]);
  await actions.push(await actions.result('run', { merge: true }));
  assert.equal(repo.git('diff', '--name-only', 'main', BRANCH), 'pyproject.toml\nuv.lock');
  assert.equal(repo.read(BRANCH, 'uv.lock'), 'theirs\nmore\n');
});

actionScenario("set-up uses the machine's registries, proxy and authorities, and sees no password", async (world) => {
  const { actions, serve, ship, github, t } = world;
  const upstream = await listen((request, response) => {
    const login = Buffer.from(request.headers['proxy-authorization'].slice(6), 'base64');
    response.end(`${request.url} ${login.toString() === 'me:hunter2'}\n`);
  });
  t.after(() => upstream.close());
  const pem = (kind, text) => `-----BEGIN ${kind}-----\n${text}\n-----END ${kind}-----\n`;
  const mirror = (name) => `<mirror><mirrorOf>*</mirrorOf><url>http://${name}.test/</url></mirror>`;
  writeFiles(ship.home, {
    '.npmrc': `@acme:registry=http://npm.test/\n_auth=hunter2\ncafile=${ship.home}/ca.pem\n`,
    'ca.pem': pem('PRIVATE KEY', 'hunter2') + pem('CERTIFICATE', 'OurOwn'),
    '.config/pip/pip.conf': '[global]\nindex-url = http://me:hunter2@pip.test/simple\n',
    '.cargo/config.toml': '[source.ours]\nregistry = "sparse+http://cargo.test/"\n[registry]\ntoken = "hunter2"\n',
    '.m2/settings.xml': `<settings><password>hunter2</password><!-- ${mirror('old')} -->${mirror('maven')}</settings>`,
  });
  await serve({
    GOPROXY: 'http://me:hunter2@go.test',
    https_proxy: upstream.origin.replace('//', '//me:hunter2@'),
    no_proxy: new URL(github.origin).hostname,
  });
  const names = ['npm', 'pip', 'cargo', 'go', 'maven'];
  const action = await actions.begin('run', {
    setup: `for name in ${names.join(' ')} old; do curl -sf http://$name.test/ || true; done
            grep OurOwn "$NODE_EXTRA_CA_CERTS"; ! { env; cat /proc/1/environ; grep -r . ~/ /ship/*.pem; } | grep hunter[2]`,
    verify: 'curl -sf http://pip.test/',
  });
  const { setup, verify, output, refused_hosts: refused } = await action.result();
  assert.deepEqual([setup.exit, setup.output], [0, `${names.map((name) => `http://${name}.test:80/ true\n`).join('')}OurOwn\n`]);
  assert.deepEqual([verify.exit, refused], [22, ['old.test', 'pip.test']]);
  assert.match(output, /the sandbox refused old\.test/);

  const waiting = await actions.begin('run', { setup: 'curl -sf http://other.test/ || sleep 100', verify: 'true' });
  await waiting.prints(/refused other\.test/);
  await waiting.cancel();
});

actionScenario("what is on the runner's PATH works, and what is beside it stays hidden", async ({ actions, serve, ship }) => {
  const { home } = ship;
  const reads = (path) => `#!/bin/sh\ncat "${path}"\n`;
  writeFiles(home, {
    '.nvm/versions/node/v1/bin/one': reads('${0%/*}/../lib/word'),
    '.nvm/versions/node/v1/lib/word': 'nvm ',
    '.nvm/versions/node/v1/etc/npmrc': 'hunter2',
    '.pyenv/shims/two': reads('$PYENV_ROOT/versions/word'),
    '.pyenv/libexec/pyenv': '',
    '.pyenv/versions/word': 'pyenv ',
    '.cargo/bin/three': reads('$RUSTUP_HOME/word'),
    '.cargo/credentials.toml': 'hunter2',
    '.rustup/word': 'rustup ',
    '.local/share/pipx/venvs/four/bin/four': reads(`${home}/.local/share/pipx/venvs/four/lib/word`),
    '.local/share/pipx/venvs/four/lib/word': 'pipx ',
    '.local/share/keyrings/login': 'hunter2',
    '.local/bin/five': reads('$ASDF_DATA_DIR/installs/$(cut -d\\  -f2 ~/.tool-versions)'),
    '.asdf/shims/none': '',
    '.tool-versions': 'five word\n',
    'go/bin/none': '',
    'go/pkg/mod/private': 'hunter2',
    'go/conf/keys': 'hunter2',
    '.asdf/installs/word': 'asdf ',
    '.sdkman/candidates/maven/3/bin/mvn': reads('${0%/*}/../conf/logging/word'),
    '.sdkman/candidates/maven/3/conf/logging/word': 'sdkman',
    '.sdkman/candidates/maven/3/conf/settings.xml': 'hunter2',
    'project/bin/none': '',
    'project/.git/config': 'hunter2',
    'project/lib/keys': 'hunter2',
    'bin/none': '',
    'lib/keys': 'hunter2',
  });
  symlinkSync('../share/pipx/venvs/four/bin/four', join(home, '.local/bin/four'));
  symlinkSync('3', join(home, '.sdkman/candidates/maven/current'));
  const folders = '.nvm/versions/node/v1/bin .pyenv/shims .cargo/bin .local/bin .asdf/shims .sdkman/candidates/maven/current/bin go/bin project/bin bin .';
  await serve({ PATH: `${folders.split(' ').map((folder) => join(home, folder)).join(':')}:${process.env.PATH}` });
  const { output } = await actions.done(`one; two; three; four; five; mvn; grep -rls hunter2 ${home} || true`);
  assert.equal(output, 'nvm pyenv rustup pipx asdf sdkman');
});

actionScenario('a session keeps its cache, and no other sees it', async ({ actions, serve, dir }) => {
  const caches = join(dir, 'cache/repos/acme@widgets/packages');
  writeFiles(caches, Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`old-${n}/files/left`, ''])));
  await serve();
  const [mine, other] = [randomUUID(), randomUUID()];
  const run = async (session) => (await actions.result('run', { verify: 'ls /cache; touch /cache/planted' }, { session })).verify.output;
  assert.deepEqual([await run(mine), await run(other), await run(mine)], ['', '', 'planted\n']);
  assert.equal(readdirSync(caches).length, 12);
});
