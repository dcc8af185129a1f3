// Runners that are started again when they end, as a service manager would.
import { join } from 'node:path';
import { freePort, until } from '../e2e/harness/index.mjs';
import { eventually } from './patience.mjs';
import { isAlive, sandboxed } from './processes.mjs';

const AGENT_END_MS = 10_000;

export class Fleet {
  runners = [];
  problems = [];
  agentsKilled = 0;
  #mourning = new Set();
  #disbanded = false;
  #supervisors;

  constructor(world, size) {
    this.world = world;
    this.#supervisors = Array.from({ length: size }, (_, place) => this.#supervise(place));
  }

  get healthy() {
    return this.runners.filter((runner) => runner.running && !runner.harmed && /is serving/.test(runner.log));
  }

  /** The runner that sent a request: each has a token of its own. */
  senderOf({ headers: { authorization = '' } }) {
    const sent = /^basic /i.test(authorization) ? atob(authorization.slice(6)) : authorization;
    return this.world.ship.processes.find(({ token }) => sent.endsWith(token));
  }

  async #start(place) {
    const { ship, github, db, dir } = this.world;
    const address = `127.0.0.1:${await freePort()}`;
    const token = github.auth.personalToken(github.login);
    const name = `runner-${ship.processes.length + 1}`;
    const env = {
      DATABASE_URL: `${db.url}&application_name=${name}`,
      GITHUB_TOKEN: token,
      SHIP_CACHE_DIR: join(dir, `cache-${place}`),
      SHIP_MAX_AGENTS: 4,
    };
    const runner = ship.spawn(['serve', '--listen', address], { env, webhooks: true });
    return (this.runners[place] = Object.assign(runner, { name, token, cache: env.SHIP_CACHE_DIR, url: `http://${address}` }));
  }

  async #supervise(place) {
    while (!this.#disbanded) {
      const runner = await this.#start(place);
      if (this.#disbanded) runner.kill();
      await runner.exited;
      if (!runner.harmed && /is serving/.test(runner.log))
        this.problems.push(`${runner.name} ended by itself:\n${runner.log.slice(-1000)}`);
      await this.world.db.rows('SELECT');
    }
  }

  async kill(runner) {
    runner.harmed = true;
    const agents = sandboxed(runner.pid);
    const exited = runner.kill();
    runner.killedAt = Date.now();
    if (agents.length) this.#mourn(runner, agents);
    await exited;
  }

  #mourn({ name }, agents) {
    this.agentsKilled += 1;
    const gone = until('agents end', () => !agents.some(isAlive), AGENT_END_MS)
      .catch(() => this.problems.push(`an agent outlived ${name}: ${JSON.stringify(agents.filter(isAlive))}`))
      .finally(() => this.#mourning.delete(gone));
    this.#mourning.add(gone);
  }

  /** An agent that finished by itself would hide that it had outlived its runner, so all wait for this. */
  async deadAgentsAreGone() {
    while (this.#mourning.size) await Promise.all(this.#mourning);
  }

  async drain(runner) {
    runner.harmed = true;
    const { code, signal } = await runner.stop();
    if (code !== 0) this.problems.push(`${runner.name} answered SIGTERM with ${code ?? signal}:\n${runner.log.slice(-2000)}`);
  }

  atFullStrength() {
    return eventually('every runner is up', () => this.healthy.length === this.#supervisors.length);
  }

  async disband() {
    this.#disbanded = true;
    const starting = this.runners.filter((runner) => !this.healthy.includes(runner));
    await Promise.all([...this.healthy.map((runner) => this.drain(runner)), ...starting.map((runner) => this.kill(runner))]);
    await Promise.all([...this.#supervisors, this.deadAgentsAreGone()]);
  }
}
