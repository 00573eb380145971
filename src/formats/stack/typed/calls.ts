import type { CallExpression, Node } from '@babel/types';
import type { Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import { childrenOf } from '../../../support/code/module.ts';
import { addTo } from '../../../support/collections.ts';
import { treeOf } from './syntax.ts';

/**
 * The calls in one file, for pointing at a field among their arguments. `Module.callAt` searches the whole file each
 * time, which suits a few edits. This may be asked about every resource, so it keeps an index.
 */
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
