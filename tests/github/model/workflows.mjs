// Reads .github/workflows: names, triggers, jobs and `run` steps. No expressions and no matrices.
import { parse } from 'yaml';
import { nextId } from './values.mjs';

const FOLDER = '.github/workflows';
const DEFAULT_TYPES = ['opened', 'synchronize', 'reopened'];

function definition(path, text) {
  try {
    const { name = path, on, jobs } = parse(text);
    const events =
      typeof on === 'string' || Array.isArray(on) ? [on].flat().map((event) => [event, null]) : null;
    return {
      name,
      on: events ? Object.fromEntries(events) : { ...on },
      jobs: Object.entries(jobs).map(([key, job]) => ({ key, name: key, ...job })),
    };
  } catch {
    // GitHub reports a file that it cannot read as a failed run of the push.
    return { name: path, on: { push: null }, jobs: [], broken: true };
  }
}

export function listensTo(workflow, { event, action, branch, pr }) {
  if (!(event in workflow.on)) return false;
  const { branches, types = DEFAULT_TYPES } = workflow.on[event] ?? {};
  return (!branches || branches.includes(pr?.base ?? branch)) && (!action || types.includes(action));
}

export class Workflows {
  #ids = new Map();
  #byCommit = new Map();

  constructor(bare) {
    this.bare = bare;
  }

  #identify(path) {
    if (!this.#ids.has(path)) this.#ids.set(path, nextId());
    return { id: this.#ids.get(path), path, file: path.replace(/^(\.github\/workflows|dynamic)\//, '') };
  }

  at(sha) {
    if (!this.#byCommit.has(sha)) {
      const files = this.bare.entries(`${sha}:${FOLDER}`).filter(({ name }) => /\.ya?ml$/.test(name));
      const workflows = files.map(({ name, oid }) => ({
        ...this.#identify(`${FOLDER}/${name}`),
        ...definition(`${FOLDER}/${name}`, this.bare.blob(oid).toString()),
      }));
      this.#byCommit.set(sha, workflows);
    }
    return this.#byCommit.get(sha);
  }

  inherit(parent, child) {
    this.#byCommit.set(child, this.at(parent));
  }

  /** The commit's workflow of that name, or else a made-up one with a single job. */
  named(sha, name) {
    const key = name.toLowerCase();
    const madeUp = { ...this.#identify(`${FOLDER}/${key}.yml`), name, jobs: [{ key, name: key, steps: [] }] };
    return this.at(sha).find((workflow) => workflow.name === name) ?? madeUp;
  }

  /** What GitHub attributes a ghost run to. */
  get ghost() {
    return { ...this.#identify('BuildFailed'), name: '', jobs: [] };
  }
}
