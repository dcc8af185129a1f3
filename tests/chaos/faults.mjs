// The faults. One counts only once it has really happened.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from './patience.mjs';
import { Random } from './random.mjs';
import { leasesOf, runnerId, takenOver } from './takeover.mjs';
import { kindOf } from './writes.mjs';

const MEAN_GAP_MS = 150;
// A shorter run has no time for long outages.
const LONG_RUN = 100;
const LONGER_THAN_A_LEASE_MS = 9000;
const RECENT_PLAYS = 10;
const TRAPS_AT_ONCE = 3;
// Most writes must get through, or no story would end. Comment edits are the commonest.
const WRITES_PER_STRIKE = 3;
const EDITS_PER_STRIKE = 12;
const GITHUB_FAILURES = [{ status: 500 }, { status: 502 }, { status: 503 }, { status: 504 }, { drop: true }];

export class Faults {
  happened = [];
  /** The writes that a fault struck, by kind. */
  struck = [];
  /** Milliseconds from a kill, and from a frozen runner's lease's end. */
  takeovers = { killed: [], frozen: [] };
  #traps = [];
  #webhookPlans = [];
  #running = new Set();
  #serverBusy = false;
  #serverFaults = 0;
  #luck;

  /** Each with its weight. */
  #menu = [
    [1, () => this.#killRunner(this.#victim(), 'runner killed')],
    [2, () => this.#killAtWrite('before')],
    [2, () => this.#killAtWrite('after')],
    [4, () => this.#freezeRunner(this.#victim())],
    [2, () => this.#drainRunner(this.#victim())],
    [1, () => this.#harmServer('PostgreSQL killed', () => this.#killServer())],
    [2, () => this.#forgeNotifications()],
    [2, () => this.#damageMirror()],
    [1, () => this.stage.refuseNextRun(() => this.happened.push('model over quota'))],
    [1, () => this.#harmServer('worker restarted', () => this.#restartWorker())],
    [10, () => this.#webhookPlans.push(['webhook dropped', []])],
    [10, () => this.#webhookPlans.push(['webhook repeated', [0, 0, this.random.below(2000)]])],
    [10, () => this.#webhookPlans.push(['webhook reordered', [200 + this.random.below(2000)]])],
    [15, () => this.#failWrite('before')],
    [15, () => this.#failWrite('after')],
    [8, () => this.#failRead()],
  ].flatMap(([weight, fault]) => Array(weight).fill(fault));

  constructor({ stage, cluster, random }) {
    Object.assign(this, { stage, cluster, random, db: stage.db, fleet: stage.fleet });
    this.#luck = new Random(random.name, 'writes');
  }

  async inflict(count) {
    if (count >= LONG_RUN)
      this.#menu.push(() => this.#harmServer('PostgreSQL away for longer than a lease', () => this.#killServer(LONGER_THAN_A_LEASE_MS)));
    const unhook = this.stage.github.hook((request, phase) => this.#spring(request, phase));
    this.stage.planWebhooks(() => this.#nextWebhookPlan());
    while (this.happened.length < count) {
      this.#track(this.random.pick(this.#menu)());
      await sleep(this.random.below(2 * MEAN_GAP_MS));
    }
    unhook();
    this.stage.planWebhooks(() => [0]);
    while (this.#running.size) await Promise.all(this.#running);
  }

  #track(work) {
    const tracked = Promise.resolve(work)
      .catch((error) => this.fleet.problems.push(error.stack))
      .finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
  }

  #nextWebhookPlan() {
    const [name, delays = [0]] = this.#webhookPlans.shift() ?? [];
    if (name) this.happened.push(name);
    return delays;
  }

  /** One runner is always spared, or there would be nobody to take over. */
  #mayHarm(runner) {
    const { healthy } = this.fleet;
    return healthy.length > 1 && healthy.includes(runner);
  }

  #victim() {
    return this.random.pick(this.fleet.runners);
  }

  /** Returns a function that says whether the server has been left alone since. */
  #watchServer() {
    const [busy, faults] = [this.#serverBusy, this.#serverFaults];
    return () => !busy && faults === this.#serverFaults;
  }

  async #killRunner(runner, name) {
    const undisturbed = this.#watchServer();
    const id = await runnerId(this.db, runner);
    if (!this.#mayHarm(runner)) return false;
    await this.fleet.kill(runner);
    this.happened.push(name);
    this.#track(this.#timeKill(id, runner.killedAt, undisturbed));
    return true;
  }

  async #timeKill(id, killedAt, undisturbed) {
    const leases = await leasesOf(this.db, id);
    const at = await takenOver(this.db, leases);
    if (leases.length && undisturbed()) this.takeovers.killed.push(at - killedAt);
  }

  async #freezeRunner(runner) {
    const undisturbed = this.#watchServer();
    const id = await runnerId(this.db, runner);
    const holdsWork = (await leasesOf(this.db, id)).length > 0;
    if (!holdsWork || !this.#mayHarm(runner) || this.fleet.runners.some((other) => other.frozen)) return;
    runner.harmed = runner.frozen = true;
    runner.freeze();
    // A statement that it had already sent may still take or renew a lease.
    await sleep(500);
    const leases = await leasesOf(this.db, id);
    const end = Math.max(...leases.map(({ lease_until: until }) => until));
    const at = await takenOver(this.db, leases);
    // A stop or an abort takes a lease back early.
    if (at > end && leases.length && undisturbed()) this.takeovers.frozen.push(at - end);
    if (leases.length) this.happened.push('runner frozen past its lease');
    runner.thaw();
    runner.harmed = runner.frozen = false;
  }

  async #drainRunner(runner) {
    if (!this.#mayHarm(runner)) return;
    this.happened.push('runner drained');
    await this.fleet.drain(runner);
  }

  async #harmServer(name, harm) {
    if (this.#serverBusy) return;
    this.#serverBusy = true;
    this.#serverFaults += 1;
    await harm();
    this.happened.push(name);
    await this.#worker();
    this.#serverBusy = false;
  }

  #worker() {
    const query = `SELECT pid FROM pg_stat_activity WHERE backend_type = 'ship worker' AND datname = current_database()`;
    return eventually('the worker is up', () => this.db.value(query));
  }

  async #forgeNotifications() {
    await this.db.rows(`SELECT pg_notify('ship_gate', 'github:acme'), pg_notify('ship_cancel', lease::text) FROM ship_continuations`);
    this.happened.push('notifications forged');
  }

  #damageMirror() {
    if (!this.stage.plays.length) return;
    const { repo } = this.random.pick(this.stage.plays.slice(-RECENT_PLAYS));
    const head = join(this.#victim().cache, 'repos', repo.fullName.replace('/', '@'), 'mirror.git/HEAD');
    if (!existsSync(head)) return;
    writeFileSync(head, '');
    this.happened.push('mirror damaged');
  }

  async #killServer(awayMs = 0) {
    await this.cluster.crash();
    await sleep(awayMs);
    await this.cluster.restart();
  }

  async #restartWorker() {
    await this.db.rows('SELECT pg_terminate_backend($1, 10000)', await this.#worker());
  }

  #setTrap(trap) {
    if (this.#traps.filter(({ name }) => name === trap.name).length < TRAPS_AT_ONCE) this.#traps.push(trap);
  }

  #failWrite(phase) {
    const failure = this.random.pick(GITHUB_FAILURES);
    this.#setTrap({ name: `GitHub failed ${phase} a write`, phase, onWrite: true, failure });
  }

  #failRead() {
    this.#setTrap({ name: 'GitHub failed a read', phase: 'before', failure: this.random.pick(GITHUB_FAILURES) });
  }

  #killAtWrite(phase) {
    this.#setTrap({ name: `runner killed ${phase} a write`, phase, onWrite: true });
  }

  async #spring(request, phase) {
    const odds = kindOf(request) === 'comment edit' ? EDITS_PER_STRIKE : WRITES_PER_STRIKE;
    if (request.isWrite && this.#luck.below(2 * odds) > 0) return undefined;
    const sender = this.fleet.senderOf(request);
    const index = this.#traps.findIndex(
      (trap) => trap.phase === phase && !trap.onWrite === !request.isWrite && (trap.failure || this.#mayHarm(sender)),
    );
    if (index < 0) return undefined;
    const [{ name, failure, onWrite }] = this.#traps.splice(index, 1);
    if (failure) this.happened.push(name);
    else if (this.#serverBusy || !(await this.#killRunner(sender, name))) return undefined;
    if (onWrite) this.struck.push(kindOf(request));
    return failure ?? { drop: true };
  }
}
