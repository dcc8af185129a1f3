import { createHash } from 'node:crypto';

/** A stream of choices that its name alone fixes. */
export class Random {
  #drawn = 0;

  constructor(...name) {
    this.name = name.join('/');
  }

  below(limit) {
    return createHash('sha256').update(`${this.name}#${this.#drawn++}`).digest().readUInt32BE() % limit;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}
