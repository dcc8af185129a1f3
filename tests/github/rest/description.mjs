// Holds REST traffic, both ways, to GitHub's OpenAPI description.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import Ajv from 'ajv';
import { ROUTES } from './index.mjs';

const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const PACKAGE = local('../../node_modules/@octokit/openapi');
const CACHE = local('../../../build/openapi');
const PROSE = ['description', 'title', 'example', 'examples', 'format', 'discriminator'];

/** OpenAPI 3.0's dialect as plain JSON Schema, with what it refers to added to `definitions`. */
function plain(schema, source, definitions) {
  if (schema.$ref) {
    const name = schema.$ref.split('/').at(-1);
    if (!(name in definitions)) {
      definitions[name] = null;
      definitions[name] = plain(source.components.schemas[name], source, definitions);
    }
    return { $ref: `github#/definitions/${name}` };
  }
  const convert = (child) => (typeof child === 'object' ? plain(child, source, definitions) : child);
  const { nullable, oneOf, ...result } = schema;
  for (const key of PROSE) delete result[key];
  // GitHub's own replies match more than one alternative.
  if (oneOf) result.anyOf = oneOf;
  for (const key of ['anyOf', 'allOf']) result[key] &&= result[key].map(convert);
  for (const key of ['items', 'additionalProperties']) result[key] &&= convert(result[key]);
  result.properties &&= Object.fromEntries(
    Object.entries(result.properties).map(([key, child]) => [key, convert(child)]),
  );
  return nullable ? { if: { type: 'null' }, else: result } : result;
}

function extract() {
  const source = JSON.parse(readFileSync(`${PACKAGE}/generated/api.github.com.json`));
  const follow = (node) =>
    node.$ref
      ?.split('/')
      .slice(1)
      .reduce((parent, key) => parent[key], source) ?? node;
  const definitions = {};
  const json = (holder) =>
    plain(follow(holder).content?.['application/json']?.schema ?? {}, source, definitions);
  const operations = {};
  for (const { id, method, template } of ROUTES) {
    const operation = source.paths[template]?.[method.toLowerCase()];
    if (operation?.operationId !== id) throw new Error(`GitHub has no ${id} at ${method} ${template}`);
    const parameters = (operation.parameters ?? []).map(follow);
    const properties = parameters.map(({ name, schema }) => [name, plain(schema, source, definitions)]);
    operations[id] = {
      parameters: { properties: Object.fromEntries(properties), additionalProperties: false },
      body: operation.requestBody && json(operation.requestBody),
      bodyRequired: operation.requestBody?.required,
      replies: Object.fromEntries(
        Object.entries(operation.responses).map(([status, reply]) => [status, json(reply)]),
      ),
    };
  }
  return { operations, definitions };
}

// The description is 13 MB, so the part that the routes need is kept under build/.
function load() {
  const inputs = [
    readFileSync(`${PACKAGE}/package.json`),
    plain,
    extract,
    ROUTES.map(({ id, template }) => id + template),
  ];
  const file = `${CACHE}/${createHash('sha1').update(inputs.join()).digest('hex')}.json`;
  if (!existsSync(file)) {
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify(extract()));
    renameSync(`${file}.${process.pid}`, file);
  }
  return JSON.parse(readFileSync(file));
}

const { operations, definitions } = load();

function validator(coerceTypes) {
  const speed = { validateSchema: false, meta: false, inlineRefs: false, code: { optimize: false } };
  const ajv = new Ajv({ strict: false, allErrors: true, coerceTypes, ...speed });
  ajv.addSchema({ definitions }, 'github');
  return (what, schema, value) => {
    const validate = ajv.compile(schema);
    if (validate(value)) return [];
    const errors = validate.errors.filter(({ keyword }) => keyword !== 'if');
    return errors.map(
      ({ instancePath, message, params }) =>
        `${what}${instancePath} ${message} ${params.additionalProperty ?? ''}`,
    );
  };
}

const checkJson = validator(false);
const checkText = validator(true);

export function checkRequest({ id }, { query, body }, params) {
  const operation = operations[id];
  const problems = checkText('parameters', operation.parameters, { ...query, ...params });
  if (body === undefined) return operation.bodyRequired ? [...problems, 'the body is missing'] : problems;
  return [...problems, ...(operation.body ? checkJson('body', operation.body, body) : ['it takes no body'])];
}

export function checkReply({ id }, { status, body }) {
  // The description leaves out most 304s and the redirects after a rename.
  if ([301, 304, 307].includes(status)) return [];
  const schema = operations[id].replies[status];
  if (!schema) return [`GitHub never answers ${status}`];
  return body === undefined || Buffer.isBuffer(body) ? [] : checkJson('reply', schema, body);
}
