import { parse } from '@babel/parser';
import type { CallExpression, Node, Program } from '@babel/types';
import { fail, type Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { childrenOf } from '../../../support/code/module.ts';
import { addTo } from '../../../support/collections.ts';
import { originIn } from '../../../support/origin.ts';

const treeOf = (text: string): Program => parse(text, { sourceType: 'unambiguous', plugins: ['typescript'] }).program;

export function syntaxErrorIn(file: string, text: string): Origin | undefined {
  try {
    treeOf(text);
    return undefined;
  } catch (error) {
    const { loc = { line: 1, column: 0 } } = error as { loc?: { line: number; column: number } };
    return { file, line: loc.line, column: loc.column + 1 };
  }
}

/** Stripping types would take a namespace along, with all that it declares. */
export function refuseNamespaces(file: string, text: string): void {
  if (!/\b(?:namespace|module)\s+[\w$.]+\s*\{/.test(text) || syntaxErrorIn(file, text)) return;
  const found = treeOf(text).body.map(unexported).find(holdsCode);
  if (found)
    fail('a namespace that holds code cannot be run', 'Make it a module.', originIn(file, text, found.start ?? 0));
}

const unexported = (node: Node): Node => (node.type === 'ExportNamedDeclaration' && node.declaration) || node;

function holdsCode(node: Node): boolean {
  if (node.type !== 'TSModuleDeclaration' || node.declare || !node.body) return false;
  const inside: Node[] = node.body.type === 'TSModuleBlock' ? node.body.body.map(unexported) : [node.body];
  return inside.some((each) => holdsCode(each) || !/^TS(?:Module|Interface|TypeAlias)Declaration$/.test(each.type));
}

/** The calls in one file, for pointing at a field among their arguments. */
export class Calls {
  /** By the line on which the callee ends, which is where a stack trace has the call. */
  readonly #byLine = new Map<number, CallExpression[]>();

  constructor(text: string) {
    let open: Node[] = [];
    try {
      open = [treeOf(text)];
    } catch {
      // It has run, so its syntax is newer than the parser. The call's own place will do.
    }
    for (let node = open.pop(); node !== undefined; node = open.pop()) {
      if (node.type === 'CallExpression') addTo(this.#byLine, node.callee.loc?.end.line ?? 0, node);
      for (const child of childrenOf(node)) open.push(child);
    }
  }

  /** The deepest part of `path` that is written out in an argument of the call at `call`. */
  locate(call: Origin, path: FieldPath): Origin {
    const endOf = ({ callee }: CallExpression): number => callee.loc?.end.column ?? 0;
    const [found] = (this.#byLine.get(call.line) ?? [])
      .filter((each) => endOf(each) >= call.column - 1)
      .toSorted((a, b) => endOf(a) - endOf(b));
    const start = found?.arguments.map((argument) => deepest(argument, path)).find(Boolean)?.loc?.start;
    return start ? { file: call.file, line: start.line, column: start.column + 1 } : call;
  }
}

function deepest(node: Node, path: FieldPath): Node | undefined {
  const [segment, ...rest] = path;
  if (node.type === 'TSAsExpression' || node.type === 'TSSatisfiesExpression') return deepest(node.expression, path);
  if (node.type === 'ArrayExpression' && typeof segment === 'number') {
    const item = node.elements[segment];
    const isShifted = node.elements.slice(0, segment + 1).some((each) => each?.type === 'SpreadElement');
    return item && !isShifted ? (deepest(item, rest) ?? item) : undefined;
  }
  if (node.type !== 'ObjectExpression') return undefined;
  const property = node.properties
    .filter((each) => each.type === 'ObjectProperty')
    .findLast(({ key, computed }) => !computed && ('name' in key ? key.name : 'value' in key && key.value) === segment);
  return property && (deepest(property.value, rest) ?? property);
}
