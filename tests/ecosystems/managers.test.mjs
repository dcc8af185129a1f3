// Each real package manager, against a loopback registry that only the machine's settings name.
// Both sides of a merge add a dependency. The agent merges the manifest, and ship does the rest.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { BRANCH, actionScenario } from '../e2e/harness/actions.mjs';
import { writeFiles } from '../e2e/harness/files.mjs';
import { startNpmRegistry } from '../e2e/harness/npm-registry.mjs';
import { startRegistry } from './registry.mjs';

const installed = (path) => fileURLToPath(new URL(`../../.ship/ecosystems/${path}`, import.meta.url));
const each = (names, line) => names.map(line).join('');

const node = (run) => ({
  kind: 'npm',
  home: (origin) => ({ '.npmrc': `registry=${origin}\n` }),
  files: (names) => ({
    'package.json': `${JSON.stringify({ name: 'app', dependencies: Object.fromEntries(names.map((name) => [name, '1.0.0'])) }, null, 2)}\n`,
  }),
  verify: `${run} -p 'require("mine") + " " + require("theirs")' | sed s/@1.0.0//g`,
});

const python = (run) => ({
  kind: 'python',
  home: (origin) => ({ '.config/pip/pip.conf': `[global]\nindex-url = ${origin}/simple\n` }),
  verify: `${run} -c 'import mine, theirs; print(mine.NAME, theirs.NAME)'`,
});

const JAVA_TEST = {
  'src/test/java/AppTest.java': 'public class AppTest { @org.junit.Test public void runs() { System.out.println("mine theirs"); } }\n',
};
const java = {
  kind: 'maven',
  home: (origin) => ({
    '.m2/settings.xml': `<settings><mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>${origin}</url></mirror></mirrors></settings>`,
  }),
};

const MANAGERS = {
  pnpm: { ...node('pnpm exec node'), lockfile: 'pnpm-lock.yaml', lock: 'pnpm install --lockfile-only', tools: 'classic/node_modules/.bin' },
  'Yarn classic': { ...node('yarn -s node'), lockfile: 'yarn.lock', lock: 'yarn install', tools: 'classic/node_modules/.bin' },
  Yarn: {
    ...node('yarn node'),
    home: (origin) => ({ '.yarnrc.yml': `npmRegistryServer: "${origin}"\nnpmAuthToken: hunter2\nunsafeHttpWhitelist:\n  - 127.0.0.1\n` }),
    lockfile: 'yarn.lock',
    lock: 'yarn install --no-immutable',
    tools: 'berry/node_modules/.bin',
  },
  pip: { ...python('python'), files: (names) => ({ 'requirements.txt': `# Needs:\n${each(names, (name) => `${name}\n`)}` }) },
  uv: {
    ...python('uv run python'),
    home: (origin) => ({ '.config/uv/uv.toml': `[[index]]\nurl = "${origin}/simple"\ndefault = true\n` }),
    files: (names) => ({
      'pyproject.toml': `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ${JSON.stringify(names)}\n`,
    }),
    lockfile: 'uv.lock',
    lock: 'uv lock',
  },
  Poetry: {
    ...python('poetry run python'),
    files: (names, origin) => ({
      'pyproject.toml': `[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "ours"\nurl = "${origin}/simple"
[tool.poetry.dependencies]\npython = "^3.9"\n${each(names, (name) => `${name} = "1.0"\n`)}`,
    }),
    lockfile: 'poetry.lock',
    lock: 'poetry lock',
  },
  Cargo: {
    kind: 'cargo',
    home: (origin) => ({ '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+${origin}/"\n` }),
    files: (names) => ({
      'Cargo.toml': `[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n${each(names, (name) => `${name} = "1"\n`)}`,
      'src/main.rs': 'fn main() { println!("{} {}", mine::NAME, theirs::NAME); }\n',
    }),
    lockfile: 'Cargo.lock',
    lock: 'cargo generate-lockfile',
    verify: 'cargo run -q --locked',
  },
  Go: {
    kind: 'go',
    home: (origin) => ({ '.config/go/env': `GOPROXY=${origin}\nGOSUMDB=off\n` }),
    files: (names) => ({
      'go.mod': `module app\n\ngo 1.19\n${each(names, (name) => `\nrequire example.test/${name} v1.0.0\n`)}`,
      'main.go': `package main\n${each(names, (name) => `import "example.test/${name}"\n`)}func main() { println(${each(names, (name) => `${name}.Name, `)}) }\n`,
    }),
    lockfile: 'go.sum',
    lock: 'go mod tidy; touch go.sum',
    verify: 'go run .',
  },
  Maven: {
    ...java,
    files: (names) => ({
      ...JAVA_TEST,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<name>${names}</name>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies></project>\n`,
    }),
    verify: 'mvn -B -q test',
  },
  Gradle: {
    ...java,
    files: (names, origin) => ({
      ...JAVA_TEST,
      'build.gradle': `apply plugin: 'java'\ndescription = '${names}'\nrepositories { maven { url '${origin}' } }
dependencies { testImplementation 'junit:junit:4.x' }\ntest.testLogging.showStandardStreams = true\n`,
    }),
    verify: 'gradle --no-daemon test',
  },
  Bundler: {
    kind: 'ruby',
    home: (origin) => ({ '.bundle/config': `---\nBUNDLE_MIRROR__ALL: "${origin}"\nBUNDLE_GEMS__EXAMPLE__TEST: "me:hunter2"\n` }),
    files: (names) => ({ Gemfile: `source 'https://gems.example.test'\n${each(names, (name) => `gem '${name}'\n`)}` }),
    lockfile: 'Gemfile.lock',
    lock: 'bundle lock',
    verify: 'bundle exec ruby -e "Bundler.require"',
  },
};

for (const [name, { kind, home, files, lockfile, lock, verify, tools }] of Object.entries(MANAGERS))
  actionScenario(`${name} installs, and its tests run with no network`, async ({ repo, actions, serve, ship, dir, t }) => {
    const { origin } = await (kind === 'npm' ? startNpmRegistry(t, dir) : startRegistry(t, dir, kind));
    writeFiles(ship.home, home(origin));
    await serve({ PATH: [tools && installed(tools), process.env.PATH, installed('conda/bin')].filter(Boolean).join(':') });

    const project = async (names) => {
      const own = files(names, origin);
      if (!lockfile) return own;
      const { verify: made, output } = await actions.result('run', {
        head: repo.git('rev-list', '--max-parents=0', 'main'),
        setup: `${writing(own)}\n${lock}`,
        verify: `cat ${lockfile}`,
      });
      assert.equal(made.exit, 0, output);
      return { ...own, [lockfile]: made.output };
    };
    const [mine, theirs] = [await project(['mine']), await project(['theirs'])];
    repo.openPr({ branch: BRANCH, files: mine, ci: ['none'] });
    repo.push('main', theirs);

    const result = await actions.done(`test -z "$(grep -rs hunter[2] ~/)"\n${writing(files(['mine', 'theirs'], origin))}`, { merge: true, verify, timeout_s: 600 });
    assert.deepEqual([result.unresolved, result.setup.exit, result.verify?.exit, result.refused_hosts], [[], 0, 0, []], result.output);
    assert.match(result.verify.output, /mine theirs/);
    await actions.push(result);
    const changed = repo.git('diff', '--name-only', 'main', BRANCH).split('\n');
    assert.deepEqual(changed, Object.keys(mine).filter((path) => mine[path] !== theirs[path]).sort());
  });

function writing(files) {
  return each(Object.entries(files), ([path, text]) => `mkdir -p "$(dirname ${path})"; cat >${path} <<'END'\n${text}END\n`);
}
