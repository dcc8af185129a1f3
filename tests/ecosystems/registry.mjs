// A loopback registry for Python, Cargo, Go, Maven and Bundler. Its packages are `mine` and `theirs`.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../e2e/harness/files.mjs';
import { listen } from '../github/loopback.mjs';

const NAMES = ['mine', 'theirs'];
/** Debian's Java packages make a Maven repository, with JUnit and Maven's own plugins. */
const MAVEN_REPOSITORY = '/usr/share/maven-repo';

const digest = (kind, bytes) => createHash(kind).update(bytes).digest('hex');
const ZIP = `python3 -c 'import sys, zipfile
with zipfile.ZipFile("packed", "w") as z: [z.write(name) for name in sys.argv[1:]]' "$@"`;

function packer(dir) {
  return (command, files) => {
    const folder = mkdtempSync(join(dir, 'package-'));
    writeFiles(folder, files);
    execFileSync('sh', ['-c', command, 'sh', ...Object.keys(files)], { cwd: folder, stdio: 'pipe' });
    return readFileSync(join(folder, 'packed'));
  };
}

const kinds = {
  python(name, pack) {
    const [file, info] = [`${name}-1.0-py3-none-any.whl`, `${name}-1.0.dist-info`];
    const wheel = pack(ZIP, {
      [`${name}.py`]: `NAME = '${name}'\n`,
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${info}/RECORD`]: `${name}.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
    });
    return { [`/simple/${name}/`]: `<a href="/${file}#sha256=${digest('sha256', wheel)}">${file}</a>`, [`/${file}`]: wheel };
  },
  cargo(name, pack, origin) {
    const crate = pack('tar -czf packed "$@"', {
      [`${name}-1.0.0/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "1.0.0"\n`,
      [`${name}-1.0.0/src/lib.rs`]: `pub const NAME: &str = "${name}";\n`,
    });
    const entry = { name, vers: '1.0.0', deps: [], cksum: digest('sha256', crate), features: {}, yanked: false };
    return {
      '/config.json': JSON.stringify({ dl: `${origin}/crates` }),
      [`/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: JSON.stringify(entry),
      [`/crates/${name}/1.0.0/download`]: crate,
    };
  },
  go(name, pack) {
    const [path, mod] = [`example.test/${name}`, `module example.test/${name}\n`];
    return {
      [`/${path}/@v/v1.0.0.info`]: '{"Version": "v1.0.0"}',
      [`/${path}/@v/v1.0.0.mod`]: mod,
      [`/${path}/@v/v1.0.0.zip`]: pack(ZIP, {
        [`${path}@v1.0.0/go.mod`]: mod,
        [`${path}@v1.0.0/name.go`]: `package ${name}\n\nconst Name = "${name}"\n`,
      }),
    };
  },
  ruby(name, pack) {
    const gem = pack('gem build gemspec -o packed', {
      gemspec: `Gem::Specification.new('${name}', '1.0') { |s| s.summary = 'x'; s.authors = ['x']; s.files = ['lib/${name}.rb'] }`,
      [`lib/${name}.rb`]: `print '${name} '\n`,
    });
    return { [`/info/${name}`]: `---\n1.0 |checksum:${digest('sha256', gem)}\n`, [`/gems/${name}-1.0.gem`]: gem };
  },
};

export async function startRegistry(t, dir, kind) {
  const files = {};
  const server = await listen((request, response) => {
    const { pathname } = new URL(request.url, server.origin);
    // Maven 3.8 adds this old library to a plugin that has none, and Debian has only a later one.
    const shared = join(MAVEN_REPOSITORY, pathname.includes('/plexus-utils/') ? pathname.replaceAll('1.1', '2.x') : pathname);
    const body = files[pathname] ?? (existsSync(shared) && statSync(shared).isFile() && readFileSync(shared));
    if (!body) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/html', 'content-length': body.length, etag: `"${digest('md5', body)}"` }).end(body);
  });
  t.after(() => server.close());
  if (kind in kinds) for (const name of NAMES) Object.assign(files, kinds[kind](name, packer(dir), server.origin));
  if (kind === 'ruby')
    files['/versions'] = `created_at: 2020-01-01T00:00:00Z\n---\n${NAMES.map((name) => `${name} 1.0 ${digest('md5', files[`/info/${name}`])}\n`).join('')}`;
  return server;
}
