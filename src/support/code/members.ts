import type { Function as FunctionNode, Node } from '@babel/types';
import { bindingOf, type Key, type Part } from './bindings.ts';
import { isFunction, keyOf, type Module } from './module.ts';

export type Exported = Part | { readonly specifier: string; readonly keys: readonly Key[] };

/** What a function may give back. */
export function returnsOf(module: Module, owner: FunctionNode): Node[] {
  if (owner.body.type !== 'BlockStatement') return [owner.body];
  return module
    .within(owner.body)
    .flatMap((node) =>
      node.type === 'ReturnStatement' && node.argument && module.ancestorsOf(node).find(isFunction) === owner
        ? node.argument
        : [],
    );
}

/** Of a class or an enum. */
export function ownMembers(node: Node, key: string): Node[] {
  if (node.type === 'TSEnumDeclaration')
    return node.members.flatMap(({ id, initializer }) => ('name' in id && id.name === key && initializer) || []);
  if (node.type !== 'ClassDeclaration' && node.type !== 'ClassExpression') return [];
  return node.body.body.flatMap((each) => (keyOf(each) === key ? (('value' in each ? each.value : each) ?? []) : []));
}

/** All that `this.key` is given in the class around `node`. */
export function membersOfThis(module: Module, node: Node, key: string): Node[] {
  const owner = module.ancestorsOf(node).find(({ type }) => type === 'ClassDeclaration' || type === 'ClassExpression');
  if (owner === undefined) return [];
  const given = module.within(owner).flatMap((each) => {
    if (each.type === 'AssignmentExpression') return module.sourceOf(each.left) === `this.${key}` ? each.right : [];
    if (each.type !== 'TSParameterProperty') return [];
    const name = each.parameter.type === 'Identifier' ? each.parameter : each.parameter.left;
    return name.type === 'Identifier' && name.name === key ? name : [];
  });
  return [...ownMembers(owner, key), ...given];
}

/** Where a part of a module's exports is to be found. */
export function exportsOf(module: Module, keys: readonly Key[]): Exported[] {
  const [name, ...rest] = keys;
  return (module.root.type === 'Program' ? module.root.body : []).flatMap((statement): Exported | Exported[] => {
    if (statement.type === 'ExportAllDeclaration') return { specifier: statement.source.value, keys };
    if (statement.type === 'ExportDefaultDeclaration')
      return name === 'default' ? { node: statement.declaration, keys: rest } : [];
    if (statement.type === 'ExportNamedDeclaration' && typeof name === 'string') {
      const { declaration, specifiers, source } = statement;
      const binding = declaration && bindingOf(module, statement, name);
      if (binding?.kind === 'value' && binding.node && module.ancestorsOf(binding.node).includes(statement))
        return { node: binding.node, keys: [...binding.keys, ...rest] };
      const found = specifiers.find(({ exported }) => module.sourceOf(exported) === name);
      const local = found?.type === 'ExportSpecifier' ? found.local : undefined;
      if (found && source) return { specifier: source.value, keys: local ? [local.name, ...rest] : rest };
      return local ? { node: local, keys: rest } : [];
    }
    if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'AssignmentExpression') return [];
    const { left, right } = statement.expression;
    const target = module.sourceOf(left).replace(/^module\./, '');
    if (target === 'exports') return { node: right, keys: name === 'default' ? rest : keys };
    return typeof name === 'string' && target === `exports.${name}` ? { node: right, keys: rest } : [];
  });
}
