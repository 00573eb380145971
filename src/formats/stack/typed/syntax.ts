import { parse } from '@babel/parser';
import type { Node, Program } from '@babel/types';
import { fail, type Origin } from '../../../model/diagnostic.ts';
import { originIn } from '../../../support/origin.ts';

export const treeOf = (text: string): Program =>
  parse(text, { sourceType: 'unambiguous', plugins: ['typescript'] }).program;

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
