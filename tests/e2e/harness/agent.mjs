// A `command` agent that a scenario scripts. In the sandbox it is a few lines of shell, which send the
// task and the prompt to this process over a socket in its toolchain folder, and run the answer.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { until } from './until.mjs';

const DEFAULT_COST_USD = 0.25;

const program = (socket) => `set -e
{ cat /ship/task.json; printf '\\0'; cat; printf '\\0'; } |
  socat -t 86400 - 'UNIX-CONNECT:${socket},shut-none' >/tmp/step.sh
. /tmp/step.sh
`;

const SUCCESSES = {
  planner: () => ({
    outcome: 'planned',
    summary: 'Add one file.',
    plan: '1. Write the greeting in greeting.txt.',
    acceptance: ['greeting.txt holds a greeting'],
  }),
  builder: ({ args }, changed) => ({
    outcome: changed ? 'changed' : 'no_change',
    summary: changed ? 'Made the change.' : 'Nothing needs to change.',
    replies: (args.threads ?? []).map((thread) => ({
      thread,
      fixed: changed,
      body: changed ? 'Done.' : 'It is right as it is.',
    })),
  }),
  adviser: () => ({ outcome: 'answered', summary: 'It adds a file.', answer: 'It adds one file.' }),
  reviewer: () => ({ outcome: 'approve', summary: 'The change follows the plan.', findings: [] }),
  qa: () => ({
    outcome: 'pass',
    summary: 'Every criterion holds.',
    checks: [{ criterion: 'greeting.txt holds a greeting', passed: true, evidence: 'Read the file.' }],
  }),
};

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const write = (target, content) =>
  `printf %s ${Buffer.from(content).toString('base64') || "''"} | base64 -d >${target}`;

function edit([path, content]) {
  if (content === null) return `rm ${quoted(path)}`;
  return `mkdir -p ${quoted(dirname(path))}; ${write(quoted(path), content)}`;
}

/** `cost: null` reports no dollars. */
function script(run, { files = {}, sh = '', result, cost = DEFAULT_COST_USD, tokens, exit = 0 }) {
  const changed = Object.keys(files).length > 0 || sh !== '';
  const report = { ...SUCCESSES[run.role](run, changed), cost_usd: cost ?? undefined, tokens, ...result };
  // The result comes first, so that `sh` can replace it.
  return [
    ...Object.entries(files).map(edit),
    write('"$SHIP_RESULT"', JSON.stringify(report)),
    sh,
    `exit ${exit}\n`,
  ].join('\n');
}

export class ScriptedAgent {
  runs = [];
  /** What went wrong with the script itself. */
  problems = [];
  #scripts = new Map();
  #connections = new Set();
  #server = createServer((connection) => this.#accept(connection));

  static async start(dir) {
    const agent = new ScriptedAgent();
    agent.folder = join(dir, 'agent');
    mkdirSync(agent.folder);
    const socket = join(agent.folder, 'socket');
    writeFileSync(join(agent.folder, 'agent.sh'), program(socket));
    await once(agent.#server.listen({ path: socket, writableAll: true }), 'listening');
    return agent;
  }

  get env() {
    return {
      SHIP_AGENT: 'command',
      SHIP_AGENT_COMMAND: `. ${this.folder}/agent.sh`,
      SHIP_TOOLCHAINS: this.folder,
    };
  }

  /** The tasks of the runs so far. */
  get tasks() {
    return this.runs.map((run) => run.task);
  }

  on(taskOrRole, ...steps) {
    this.#scripts.set(taskOrRole, steps);
  }

  forget() {
    this.runs = [];
    this.#scripts.clear();
  }

  launched(nth = 1) {
    return until(`agent run ${nth} starts`, () => this.runs[nth - 1]);
  }

  #accept(connection) {
    let received = '';
    this.#connections.add(connection);
    connection.on('error', () => {}).on('close', () => this.#connections.delete(connection));
    connection.setEncoding('utf8').on('data', (text) => {
      received += text;
      const [task, prompt, end] = received.split('\0');
      if (end === undefined) return;
      this.#perform(connection, JSON.parse(task), prompt).catch((error) => {
        this.problems.push(error.stack);
        connection.end('exit 1\n');
      });
    });
  }

  #nextStep({ task, role }) {
    const steps = this.#scripts.get(task) ?? this.#scripts.get(role);
    if (steps) return steps.length > 1 ? steps.shift() : steps[0];
    if (role === 'builder')
      throw new Error(`an agent was launched to ${task}, which the scenario does not expect`);
    return {};
  }

  async #perform(connection, args, prompt) {
    const run = { role: args.role, task: args.task, args, prompt, killed: false, at: Date.now() };
    const released = new Promise((resolve) => {
      run.release = resolve;
    });
    let answered = false;
    connection.on('close', () => {
      run.killed = !answered;
    });
    this.runs.push(run);
    const next = this.#nextStep(run);
    const step = (typeof next === 'function' ? await next(run) : next) ?? {};
    if (step.hold) await released;
    answered = true;
    connection.end(script(run, step));
  }

  close() {
    for (const connection of this.#connections) connection.destroy();
    this.#server.close();
  }
}
