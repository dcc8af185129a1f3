// Reads .github/workflows: names, triggers and jobs.
import { parse } from 'yaml';
import { nextId } from './values.mjs';

const FOLDER = '.github/workflows';

/** A job for each combination of a matrix's lists. `include` and `exclude` are not read. */
function expand([key, job]) {
  const axes = Object.entries(job.strategy?.matrix ?? {}).filter(
    ([axis, values]) => Array.isArray(values) && !['include', 'exclude'].includes(axis),
  );
  const combine = (rows, [axis, values]) => rows.flatMap((row) => values.map((value) => ({ ...row, [axis]: value })));
  return axes.reduce(combine, [{}]).map((matrix) => {
    const title = String(job.name ?? key);
    const suffix = axes.length && !title.includes('matrix.') ? ` (${Object.values(matrix).join(', ')})` : '';
    const name = title.replace(/\$\{\{\s*matrix\.([\w-]+)\s*\}\}/g, (_, axis) => matrix[axis] ?? '') + suffix;
    return { ...job, key, name, matrix, needs: [job.needs ?? []].flat() };
  });
}

function definition(path, text) {
  try {
    const { name = path, on, jobs } = parse(text);
    const events =
      typeof on === 'string' || Array.isArray(on) ? [on].flat().map((event) => [event, null]) : null;
    return {
      name,
      on: events ? Object.fromEntries(events) : { ...on },
      jobs: Object.entries(jobs).flatMap(expand),
    };
  } catch {
    // GitHub reports a file that it cannot read as a failed run of the push.
    return { name: path, on: { push: null }, jobs: [], broken: true };
  }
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

  /** The commit's workflow of that name, or else a made-up one with a single job. GitHub's own have no file. */
  named(sha, name, event) {
    const key = name.toLowerCase();
    const path = event === 'dynamic' ? `dynamic/github/${key.replaceAll(' ', '-')}` : `${FOLDER}/${key}.yml`;
    const madeUp = { ...this.#identify(path), name, jobs: expand([key, {}]) };
    return this.at(sha).find((workflow) => workflow.name === name) ?? madeUp;
  }

  /** What GitHub attributes a ghost run to. */
  get ghost() {
    return { ...this.#identify('BuildFailed'), name: '', jobs: [] };
  }
}
