// Everything that one scenario, benchmark or demo runs in.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startGitHub } from '../../github/index.mjs';
import { ScriptedAgent } from './agent.mjs';
import { Ship } from './ship.mjs';

export async function createWorld(db, { files, github: options, repo: name = 'acme/widgets' } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'ship-test-'));
  const github = await startGitHub(options);
  const agent = await ScriptedAgent.start(dir);
  const ship = new Ship({ db, github, agent, dir });
  let closing;
  async function shutDown() {
    github.faults.clear();
    agent.close();
    await ship.close();
    await github.close();
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }
  const close = () => (closing ??= shutDown());
  return { db, dir, github, repo: github.createRepo(name, files), agent, ship, close };
}
