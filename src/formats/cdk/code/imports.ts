import type { Node } from '@babel/types';
import { importedName, requiredBy } from '../../../support/code/bindings.ts';
import { endOf, type Module, startOf } from '../../../support/code/module.ts';
import { following } from '../../../support/code/splices.ts';
import type { Pen, Writing } from '../../../support/code/writing.ts';
import { CORE, LIBRARY, libraryName, type Name } from './library.ts';

/** A name that a file has for something of the library's. */
interface Local extends Name {
  readonly local: string;
  /** The entry of `{ a, b }` that declares it. */
  readonly entry: Node | undefined;
  readonly statement: Node;
}

function localsOf(module: Module): Local[] {
  return (module.root.type === 'Program' ? module.root.body : []).flatMap((statement) => {
    const isImport = statement.type === 'ImportDeclaration' && statement.importKind !== 'type';
    const patterns: Node[] = isImport
      ? statement.specifiers.filter((each) => !('importKind' in each && each.importKind === 'type'))
      : statement.type === 'VariableDeclaration'
        ? statement.declarations.flatMap(({ id }): Node | Node[] => (id.type === 'ObjectPattern' ? id.properties : id))
        : statement.type === 'TSImportEqualsDeclaration'
          ? [statement.id]
          : [];
    return patterns.flatMap((pattern) => {
      const node = 'local' in pattern ? pattern.local : pattern.type === 'ObjectProperty' ? pattern.value : pattern;
      const found = node?.type === 'Identifier' ? libraryName(importedName(module, node)) : undefined;
      const entry = pattern.type === 'ImportSpecifier' || pattern.type === 'ObjectProperty' ? pattern : undefined;
      return found?.rest.length === 0 ? { ...found, local: module.sourceOf(node), entry, statement } : [];
    });
  });
}

/** A class or enum, reached as the file reaches others like it. */
export function reached({ part, name }: Name, after: string): Writing {
  return (pen) => {
    const reach = pen.module.isJson ? undefined : reachIn(pen, { part, name });
    return reach && reach + after;
  };
}

function reachIn({ module, more }: Pen, { part, name }: Name): string | undefined {
  const locals = localsOf(module);
  const own = locals.find((each) => each.part === part && each.name === name);
  const space = locals.find((each) => each.part === part && each.name === '');
  if (own ?? space) return own?.local ?? `${space?.local}.${name}`;
  const isTaken = module.nodes.some((node) => node.type === 'Identifier' && node.name === name);
  const specifier = part === CORE ? LIBRARY : `${LIBRARY}/${part}`;
  const isFrom = ({ statement }: Local): boolean =>
    module
      .within(statement)
      .some((node) => node.type === 'StringLiteral' && node.value.replace(/\/core$/, '') === specifier);
  const { entry } = locals.findLast((each) => each.entry && isFrom(each)) ?? {};
  if (entry && !isTaken) {
    const isOnItsLine = module.lineStart(startOf(entry)) + module.indentOf(entry).length === startOf(entry);
    more.push(
      module.splice(endOf(entry), endOf(entry), `,${isOnItsLine ? `\n${module.indentOf(entry)}` : ' '}${name}`),
    );
    return name;
  }
  const root = locals.find((each) => each.part === CORE && each.name === '');
  if (root) return `${root.local}.${part.replaceAll('-', '_')}.${name}`;
  const last = (module.root.type === 'Program' ? module.root.body : []).findLast(
    (statement) =>
      statement.type === 'ImportDeclaration' ||
      (statement.type === 'VariableDeclaration' && module.within(statement).some(requiredBy)),
  );
  if (last === undefined || isTaken) return undefined;
  const quoted = module.quote + specifier + module.quote;
  const line =
    last.type === 'ImportDeclaration' ? `import { ${name} } from ${quoted}` : `const { ${name} } = require(${quoted})`;
  more.push(...following(module, last, () => line).flat());
  return name;
}
