// GitHub's primary limits, per credential, and its secondary ones where a test turns them on.
import { Refusal } from './model/values.mjs';

const MINUTE = 60_000;
const MAX_CONCURRENT = 100;

const createsContent = (request) => request.isWrite && request.method === 'POST';
const weight = (request) => (request.isWrite ? 5 : 1);

const SECONDARY = [
  { windowMs: MINUTE, most: 900, cost: (request) => (request.resource === 'core' ? weight(request) : 0) },
  { windowMs: MINUTE, most: 2000, cost: (request) => (request.resource === 'graphql' ? weight(request) : 0) },
  { windowMs: MINUTE, most: 80, cost: (request) => Number(createsContent(request)) },
  { windowMs: 60 * MINUTE, most: 500, cost: (request) => Number(createsContent(request)) },
];

export class Limits {
  settings = { core: 5000, graphql: 5000, search: 30, windowMs: 60 * MINUTE, secondary: false };
  /** Requests that are being answered now. */
  inFlight = 0;
  /** How many requests each kind of limit has turned away. */
  refused = { primary: 0, secondary: 0 };
  #windows = new Map();
  #exhaustedUntil = {};
  #totals = { core: 0, graphql: 0 };

  set(settings) {
    Object.assign(this.settings, settings);
  }

  /** Leaves nothing of a resource, for any credential, during the next `ms`. */
  exhaust(resource, ms) {
    this.#exhaustedUntil[resource] = Date.now() + ms;
  }

  /** The calls or points charged since the start, to all credentials. */
  used(resource) {
    return this.#totals[resource];
  }

  #window(caller, name, windowMs) {
    const key = `${caller.budget} ${name}`;
    if (!(this.#windows.get(key)?.endsAt > Date.now()))
      this.#windows.set(key, { used: 0, endsAt: Date.now() + windowMs });
    return this.#windows.get(key);
  }

  budget(caller, resource) {
    const limit = this.settings[resource];
    const until = this.#exhaustedUntil[resource];
    const { used, endsAt } =
      until > Date.now()
        ? { used: limit, endsAt: until }
        : this.#window(caller, resource, this.settings.windowMs);
    return { limit, used, remaining: Math.max(0, limit - used), reset: Math.ceil(endsAt / 1000) };
  }

  headers({ caller, resource }) {
    if (!resource) return {};
    const fields = Object.entries({ ...this.budget(caller, resource), resource });
    return Object.fromEntries(fields.map(([name, value]) => [`x-ratelimit-${name}`, value]));
  }

  #refuseSecondary(ms) {
    this.refused.secondary += 1;
    const headers = { 'retry-after': Math.ceil(ms / 1000) };
    throw new Refusal(
      403,
      'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.',
      { headers },
    );
  }

  admit(request, resource) {
    request.resource = resource;
    if (this.budget(request.caller, resource).remaining === 0) {
      this.refused.primary += 1;
      throw new Refusal(403, `API rate limit exceeded for ${request.caller.budget}.`, {
        type: 'RATE_LIMITED',
      });
    }
    if (!this.settings.secondary) return;
    if (this.inFlight > MAX_CONCURRENT) this.#refuseSecondary(MINUTE);
    for (const [index, { windowMs, most, cost }] of SECONDARY.entries()) {
      const window = this.#window(request.caller, index, windowMs);
      if (window.used + cost(request) > most) this.#refuseSecondary(window.endsAt - Date.now());
      window.used += cost(request);
    }
  }

  charge(request, resource, points) {
    request.points = points;
    this.#window(request.caller, resource, this.settings.windowMs).used += points;
    this.#totals[resource] += points;
  }
}
