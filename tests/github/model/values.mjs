// Ids, times and refusals, in the forms that GitHub gives them.

// Past 32 bits, as real job and comment ids are, and past those that an earlier start gave out.
let lastId = Date.now();

export const nextId = () => ++lastId;

export const timestamp = (ms = Date.now()) => `${new Date(ms).toISOString().slice(0, 19)}Z`;

export const isBot = (login) => login.endsWith('[bot]');

export const NO_COMMIT = '0'.repeat(40);

/** An error reply: `status` over REST, `type` over GraphQL. */
export class Refusal extends Error {
  constructor(status, message, { headers = {}, errors, type } = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
    this.errors = errors;
    this.type = type ?? { 403: 'FORBIDDEN', 404: 'NOT_FOUND' }[status] ?? 'UNPROCESSABLE';
  }
}

export function found(value, message = 'Not Found') {
  if (!value) throw new Refusal(404, message);
  return value;
}

export function invalid(resource, message) {
  return new Refusal(422, 'Validation Failed', { errors: [{ resource, code: 'custom', message }] });
}
