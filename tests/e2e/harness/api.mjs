// A client of the HTTP API that holds every exchange to docs/openapi.yaml.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';
import { parse } from 'yaml';

export const description = parse(readFileSync(new URL('../../../docs/openapi.yaml', import.meta.url), 'utf8'));

const ajv = new Ajv({ strict: false, validateFormats: false });
const resolve = (item) => (item?.$ref ? item.$ref.split('/').slice(1).reduce((at, key) => at[key], description) : item);

/** Each as "METHOD /path/{parameter}". */
export const operations = Object.entries(description.paths).flatMap(([path, item]) =>
  Object.keys(item)
    .filter((key) => key !== 'parameters')
    .map((method) => `${method.toUpperCase()} ${path}`),
);

function conform(what, schema, value) {
  const validate = ajv.compile({ ...schema, components: description.components });
  assert.ok(validate(value), `${what}: ${JSON.stringify(validate.errors)} in ${JSON.stringify(value)}`);
}

export class Api {
  succeeded = new Set();

  constructor(url, token) {
    Object.assign(this, { url, token });
  }

  static async open(runner, db, name = 'deploys', role = 'operator') {
    return new Api(runner.url, await db.value('SELECT ship_create_token($1, $2)', name, role));
  }

  /** A body that is a string or a Buffer is sent as it is. */
  async call(method, path, body, headers = {}) {
    const raw = typeof body === 'string' || Buffer.isBuffer(body);
    const response = await fetch(this.url + path, {
      method,
      headers: { ...(this.token && { authorization: `Bearer ${this.token}` }), ...headers },
      body: raw ? body : JSON.stringify(body),
    });
    const type = response.headers.get('content-type').split(';')[0];
    const reply = {
      status: response.status,
      headers: response.headers,
      body: type === 'application/json' ? await response.json() : await response.text(),
    };
    this.#check(method, new URL(response.url), raw ? undefined : body, type, reply);
    return reply;
  }

  /** The body of a reply that must be a success. */
  async ok(method, path, body, headers) {
    const reply = await this.call(method, path, body, headers);
    assert.ok(reply.status < 300, `${method} ${path}: ${reply.status} ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  #check(method, url, sent, type, { status, body }) {
    const fits = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]*')}$`).test(url.pathname);
    const template = Object.keys(description.paths).find(fits);
    const operation = description.paths[template]?.[method.toLowerCase()];
    const what = `${method} ${template} ${status}`;
    const response = status < 300 ? operation?.responses[status] : description.components.responses.Error;
    assert.ok(response, `${what} is not described`);
    conform(what, resolve(response).content[type].schema, body);
    if (status >= 300) return;

    this.succeeded.add(`${method} ${template}`);
    if (sent && operation.requestBody) conform(what, operation.requestBody.content['application/json'].schema, sent);
    const parameters = (operation.parameters ?? []).map((parameter) => resolve(parameter).name);
    for (const name of url.searchParams.keys()) assert.ok(parameters.includes(name), `${what} takes ${name}`);
  }
}
