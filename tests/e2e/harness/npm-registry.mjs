// A loopback npm registry of tiny packages, each of which exports its own name and version.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listen } from '../../github/loopback.mjs';

const VERSIONS = ['1.0.0', '2.0.0'];

export async function startNpmRegistry(t, dir) {
  const tarballs = new Map();
  const tarball = (name, version) => {
    const id = `${name}@${version}`;
    if (!tarballs.has(id)) {
      const folder = join(dir, 'registry', id);
      mkdirSync(join(folder, 'package'), { recursive: true });
      writeFileSync(join(folder, 'package/package.json'), JSON.stringify({ name, version }));
      writeFileSync(join(folder, 'package/index.js'), `module.exports = '${id}';\n`);
      tarballs.set(id, execFileSync('tar', ['-cz', '-C', folder, 'package']));
    }
    return tarballs.get(id);
  };
  const dist = (name, version) => ({
    tarball: `${server.origin}/${name}/-/${name}-${version}.tgz`,
    integrity: `sha512-${createHash('sha512').update(tarball(name, version)).digest('base64')}`,
    shasum: createHash('sha1').update(tarball(name, version)).digest('hex'),
  });
  const requests = [];
  const server = await listen((request, response) => {
    requests.push(request);
    const [, name, version] = request.url.match(/^\/([a-z]+)(?:\/-\/.*-([\d.]+)\.tgz)?$/) ?? [];
    if (!name) return response.writeHead(404).end();
    if (version) return response.end(tarball(name, version));
    const versions = Object.fromEntries(VERSIONS.map((version) => [version, { name, version, dist: dist(name, version) }]));
    const time = Object.fromEntries(VERSIONS.map((version) => [version, '2020-01-01T00:00:00.000Z']));
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ name, versions, time, 'dist-tags': { latest: VERSIONS.at(-1) } }));
  });
  t.after(() => server.close());

  const text = (value) => `${JSON.stringify(value, null, 2)}\n`;
  /** An npm project's two files, for dependencies such as `{left: '1.0.0'}`. */
  const project = (dependencies) => {
    const installed = Object.entries(dependencies).map(([name, version]) => {
      const { tarball: resolved, integrity } = dist(name, version);
      return [`node_modules/${name}`, { version, resolved, integrity }];
    });
    const packages = { '': { name: 'app', dependencies }, ...Object.fromEntries(installed) };
    return {
      'package.json': text({ name: 'app', dependencies }),
      'package-lock.json': text({ name: 'app', lockfileVersion: 3, requires: true, packages }),
    };
  };
  return { origin: server.origin, requests, project };
}
