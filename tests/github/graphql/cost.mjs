// A query's price by GitHub's published formula, which counts what could be returned.
import { Kind, valueFromASTUntyped } from 'graphql';

function walk(selectionSet, parents, context) {
  for (const selection of selectionSet?.selections ?? []) {
    if (selection.kind === Kind.FRAGMENT_SPREAD) {
      walk(context.fragments.get(selection.name.value), parents, context);
      continue;
    }
    const size = selection.arguments?.find(({ name }) => ['first', 'last'].includes(name.value));
    const children = size ? parents * valueFromASTUntyped(size.value, context.variables) : parents;
    if (size) {
      context.requests += parents;
      context.nodes += children;
    }
    walk(selection.selectionSet, children, context);
  }
}

export function price(document, operation, variables) {
  const definitions = document.definitions.filter(({ kind }) => kind === Kind.FRAGMENT_DEFINITION);
  const fragments = new Map(definitions.map(({ name, selectionSet }) => [name.value, selectionSet]));
  const context = { fragments, variables, requests: 0, nodes: 0 };
  walk(operation.selectionSet, 1, context);
  return { points: Math.max(1, Math.round(context.requests / 100)), nodes: context.nodes };
}
