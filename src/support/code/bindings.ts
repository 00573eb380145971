import type { Function as FunctionNode, Node } from '@babel/types';
import { cached } from '../collections.ts';
import { bare, calleeName, isCall, isFunction, keyOf, type Module, objectOf } from './module.ts';

/** Stands for every item of a list, or member of a map. */
export const ANY: unique symbol = Symbol('any');
export type Key = string | typeof ANY;

/** A part of what an expression gives. */
export interface Part {
  readonly node: Node;
  readonly keys: readonly Key[];
}

interface Taken {
  /** Which part of the whole the name stands for. */
  readonly keys: readonly Key[];
  readonly defaults: readonly Part[];
}

export type Binding = Taken &
  (
    | { readonly kind: 'import'; readonly specifier: string }
    | { readonly kind: 'parameter'; readonly owner: FunctionNode; readonly index: number }
    | { readonly kind: 'value'; readonly node: Node | undefined; readonly mutableIn?: Node | undefined }
  );

const bindings = new WeakMap<Node, Map<string, Binding | false>>();

/** What a name means where `node` stands. */
export function bindingOf(module: Module, node: Node, name: string): Binding | undefined {
  for (const scope of [node, ...module.ancestorsOf(node)]) {
    const known = cached(bindings, scope, () => new Map<string, Binding | false>());
    const binding = cached(known, name, () => declaredIn(scope, name) ?? false);
    if (binding) return binding;
  }
  return undefined;
}

function declaredIn(scope: Node, name: string): Binding | undefined {
  const first = <T>(items: readonly T[], find: (item: T, index: number) => Binding | undefined): Binding | undefined =>
    items.map(find).find(Boolean);
  if (isFunction(scope)) {
    return first(scope.params, (parameter, index) => {
      const taken = takenBy(parameter, name);
      return taken && { ...taken, kind: 'parameter', owner: scope, index };
    });
  }
  if (scope.type === 'ForOfStatement' && scope.left.type === 'VariableDeclaration') {
    const taken = scope.left.declarations[0] && takenBy(scope.left.declarations[0].id, name);
    return taken && { ...taken, keys: [ANY, ...taken.keys], kind: 'value', node: scope.right };
  }
  if (scope.type !== 'Program' && scope.type !== 'BlockStatement') return undefined;
  return first(scope.body, (statement) => declaredBy(statement, name, scope));
}

function declaredBy(statement: Node, name: string, scope: Node): Binding | undefined {
  const whole = { keys: [], defaults: [] };
  if (statement.type === 'ExportNamedDeclaration' || statement.type === 'ExportDefaultDeclaration')
    return statement.declaration ? declaredBy(statement.declaration, name, scope) : undefined;
  if (statement.type === 'ImportDeclaration') {
    const found = statement.specifiers.find(({ local }) => local.name === name);
    const imported = found?.type === 'ImportSpecifier' ? found.imported : undefined;
    const named = imported && (imported.type === 'Identifier' ? imported.name : imported.value);
    const keys = found?.type === 'ImportNamespaceSpecifier' ? [] : [named ?? 'default'];
    return found && { keys, defaults: [], kind: 'import', specifier: statement.source.value };
  }
  if (statement.type === 'TSImportEqualsDeclaration' && statement.id.name === name) {
    const { moduleReference: reference } = statement;
    const isRequire = reference.type === 'TSExternalModuleReference';
    return isRequire ? { ...whole, kind: 'import', specifier: reference.expression.value } : undefined;
  }
  if (statement.type === 'VariableDeclaration') {
    for (const { id, init } of statement.declarations) {
      const taken = takenBy(id, name);
      const mutableIn = statement.kind === 'const' ? undefined : scope;
      if (taken) return { ...taken, kind: 'value', node: init ?? undefined, mutableIn };
    }
  }
  const isNamed = 'id' in statement && statement.id?.type === 'Identifier' && statement.id.name === name;
  return isNamed ? { ...whole, kind: 'value', node: statement } : undefined;
}

function takenBy(pattern: Node | null, name: string): Taken | undefined {
  const under = (key: Key, inner: Node | null): Taken | undefined => {
    const taken = takenBy(inner, name);
    return taken && (inner?.type === 'RestElement' ? taken : { ...taken, keys: [key, ...taken.keys] });
  };
  switch (pattern?.type) {
    case 'Identifier':
      return pattern.name === name ? { keys: [], defaults: [] } : undefined;
    case 'TSParameterProperty':
      return takenBy(pattern.parameter, name);
    case 'RestElement':
      return takenBy(pattern.argument, name);
    case 'AssignmentPattern': {
      const taken = takenBy(pattern.left, name);
      return taken && { ...taken, defaults: [...taken.defaults, { node: pattern.right, keys: taken.keys }] };
    }
    case 'ArrayPattern':
      return pattern.elements.map((element, index) => under(String(index), element)).find(Boolean);
    case 'ObjectPattern':
      return pattern.properties
        .map((each) => under(keyOf(each) ?? ANY, 'value' in each ? each.value : each))
        .find(Boolean);
    default:
      return undefined;
  }
}

/** What `require` is given. */
export function requiredBy(node: Node): string | undefined {
  const [first] = isCall(node) && calleeName(node) === 'require' ? node.arguments : [];
  return first?.type === 'StringLiteral' ? first.value : undefined;
}

/** What an expression names in another module: its specifier, then the members that lead there. */
export function importedName(module: Module, expression: Node, depth = 0): string[] | undefined {
  const node = bare(expression);
  const [object, required] = [objectOf(node), requiredBy(node)];
  const further = (name: string[] | undefined, keys: readonly (Key | undefined)[]): string[] | undefined =>
    name && keys.every((key) => typeof key === 'string') ? [...name, ...keys] : undefined;
  if (required) return [required];
  if (object) return further(importedName(module, object, depth), [keyOf(node)]);
  const binding = node.type === 'Identifier' && depth < 8 ? bindingOf(module, node, node.name) : undefined;
  if (binding?.kind === 'import') return further([binding.specifier], binding.keys);
  return binding?.kind === 'value' && binding.node
    ? further(importedName(module, binding.node, depth + 1), binding.keys)
    : undefined;
}
