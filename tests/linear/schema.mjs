// Linear's schema, rebuilt from the type declarations that its SDK generates from it.
import { readFileSync, readdirSync } from 'node:fs';
import * as graphql from 'graphql';

const DIST = new URL('../node_modules/@linear/sdk/dist/', import.meta.url);
const SCALARS = ['ID', 'String', 'Boolean', 'Int', 'Float'];

const source = readFileSync(new URL(readdirSync(DIST).find((name) => /^index-.*\.d\.mts$/.test(name)), DIST), 'utf8');
const declarations = new Map(
  [...source.matchAll(/^type (\w+) = [\w &]*\{\n([^]*?)^\};/gm)].map(([, name, body]) => [name.toLowerCase(), body]),
);

const membersOf = (name) => [...(declarations.get(name.toLowerCase()) ?? '').matchAll(/^ {2}([a-z]\w*)(\??): (.*);$/gm)];

/** Enums, unions and Linear's own scalars take any value. */
const ANY = new graphql.GraphQLScalarType({ name: 'Any' });
const made = new Map();

function named(name, isInput) {
  const key = `${isInput} ${name}`;
  const Type = isInput ? graphql.GraphQLInputObjectType : graphql.GraphQLObjectType;
  if (!declarations.has(name.toLowerCase())) return ANY;
  if (!made.has(key)) made.set(key, new Type({ name, fields: () => fieldsOf(name, isInput) }));
  return made.get(key);
}

function typeOf(text, isInput) {
  const [, wrapper, inner] = /^(\w+)<(.*)>$/.exec(text) ?? [];
  const scalar = /^Scalars\["(\w+)"\]$/.exec(text)?.[1];
  if (wrapper?.endsWith('Maybe')) return graphql.getNullableType(typeOf(inner, isInput));
  if (wrapper) return new graphql.GraphQLNonNull(new graphql.GraphQLList(typeOf(inner, isInput)));
  return new graphql.GraphQLNonNull(SCALARS.includes(scalar) ? graphql[`GraphQL${scalar}`] : named(text, isInput));
}

function fieldsOf(name, isInput) {
  return Object.fromEntries(
    membersOf(name).map(([, field, optional, text]) => {
      const type = optional ? graphql.getNullableType(typeOf(text, isInput)) : typeOf(text, isInput);
      return [field, isInput ? { type } : { type, args: fieldsOf(`${name}${field}Args`, true) }];
    }),
  );
}

export const schema = new graphql.GraphQLSchema({
  query: named('Query', false),
  mutation: named('Mutation', false),
  assumeValid: true,
});

/** What keeps a value from being one of the SDK's webhook payloads. */
export function faultsOf(value, name) {
  const faults = [];
  if (named(name, true) === ANY) return [`the SDK has no ${name}`];
  graphql.coerceInputValue(value, named(name, true), (path, _, error) => faults.push(`${path}: ${error.message}`));
  return faults;
}
