// Executes queries on GitHub's published schema.
import { readFileSync } from 'node:fs';
import {
  GraphQLInt,
  buildClientSchema,
  defaultFieldResolver,
  execute,
  getOperationAST,
  parse,
  validate,
} from 'graphql';
import { Refusal } from '../model/values.mjs';
import { Reply } from '../rest/route.mjs';
import { price } from './cost.mjs';
import { root } from './root.mjs';

const MAX_NODES = 500_000;
const KEPT_QUERIES = 200;

// GitHub types its ids as Int, although they have outgrown 32 bits.
GraphQLInt.serialize = Number;

const introspection = new URL('../../node_modules/@octokit/graphql-schema/schema.json', import.meta.url);
const schema = buildClientSchema(JSON.parse(readFileSync(introspection)), { assumeValid: true });
const compiled = new Map();

function compile(query) {
  if (compiled.size > KEPT_QUERIES) compiled.clear();
  if (!compiled.has(query)) {
    try {
      const document = parse(query);
      compiled.set(query, { document, errors: validate(schema, document) });
    } catch (error) {
      compiled.set(query, { errors: [error] });
    }
  }
  return compiled.get(query);
}

function fieldResolver(source, args, context, info) {
  if (info.fieldName in source) return defaultFieldResolver(source, args, context, info);
  throw new Error(`the stand-in does not serve ${info.parentType}.${info.fieldName}`);
}

function reply(github, { data, errors }) {
  const faults = errors?.filter((error) => !(error.originalError instanceof Refusal)) ?? [];
  github.violations.push(...faults.map((error) => `GraphQL: ${error.message}`));
  const shown = errors?.map((error) => ({ type: error.originalError?.type, ...error.toJSON() }));
  return new Reply(200, { data, errors: shown });
}

const refused = (type, message) => new Reply(200, { errors: [{ type, message }] });

/** Names a GraphQL request, and returns the function that answers it. */
export function prepareGraphql(github, request) {
  const { query = '', variables, operationName } = request.body ?? {};
  const { document, errors } = compile(query);
  const operation = document && getOperationAST(document, operationName);
  request.isWrite = operation?.operation === 'mutation';
  request.operation = request.isWrite ? operation.selectionSet.selections[0].name.value : 'graphql';

  return async () => {
    if (request.caller.isJwt) throw new Refusal(401, 'Bad credentials');
    if (errors.length || !operation)
      return reply(github, { errors: errors.length ? errors : execute({ schema, document }).errors });
    const { points, nodes } = price(document, operation, variables);
    if (nodes > MAX_NODES)
      return refused('MAX_NODE_LIMIT_EXCEEDED', `This query requests up to ${nodes} possible nodes.`);
    try {
      github.limits.admit(request, 'graphql');
    } catch (error) {
      if (error.type === 'RATE_LIMITED') return refused(error.type, error.message);
      throw error;
    }
    github.limits.charge(request, 'graphql', points);
    const rootValue = root(github, request);
    const inputs = { schema, document, operationName, rootValue, fieldResolver };
    return reply(github, await execute({ ...inputs, contextValue: request, variableValues: variables }));
  };
}
