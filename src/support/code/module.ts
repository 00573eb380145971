import { parse, parseExpression } from '@babel/parser';
import type { CallExpression, Function as FunctionNode, NewExpression, Node } from '@babel/types';
import type { Origin } from '../../model/diagnostic.ts';
import type { Edit } from '../../model/format.ts';

export type Call = CallExpression | NewExpression;

export const isCall = (node: Node | undefined): node is Call =>
  node?.type === 'CallExpression' || node?.type === 'NewExpression';
export const isFunction = (node: Node | undefined): node is FunctionNode =>
  node !== undefined && 'params' in node && 'body' in node;
export const startOf = (node: Node): number => node.start as number;
export const endOf = (node: Node): number => node.end as number;

const DECORATIONS = new Set([
  'ParenthesizedExpression',
  'TSAsExpression',
  'TSSatisfiesExpression',
  'TSNonNullExpression',
  'TSTypeAssertion',
  'AwaitExpression',
]);

/** Without what leaves its value as it is, such as `as const`. */
export function bare(node: Node): Node {
  if (!DECORATIONS.has(node.type)) return node;
  return bare('argument' in node ? (node.argument as Node) : (node as { expression: Node }).expression);
}

/** The name that a property or member is written with, unless it is worked out. */
export function keyOf(node: Node): string | undefined {
  const key = 'key' in node ? (node.key as Node) : 'property' in node ? (node.property as Node) : undefined;
  if (key?.type === 'StringLiteral' || key?.type === 'NumericLiteral') return String(key.value);
  if (key?.type === 'PrivateName') return `#${key.id.name}`;
  return key?.type === 'Identifier' && !('computed' in node && node.computed) ? key.name : undefined;
}

/** `c` of `a.b.c(…)`. */
export function calleeName({ callee }: Call): string {
  const named = bare(callee);
  return named.type === 'Identifier' ? named.name : (keyOf(named) ?? '');
}

/** `a.b` of `a.b.c`. */
export function objectOf(node: Node): Node | undefined {
  const inner = bare(node);
  return inner.type === 'MemberExpression' || inner.type === 'OptionalMemberExpression' ? inner.object : undefined;
}

export function childrenOf(node: Node): Node[] {
  const parts = Object.values(node).flat() as (Partial<Node> | null)[];
  return parts.filter((part): part is Node => typeof part?.type === 'string' && !part.type.startsWith('Comment'));
}

/** A parsed file of TypeScript, JavaScript or JSON. */
export class Module {
  readonly file: string;
  readonly text: string;
  readonly isJson: boolean;
  readonly root: Node;
  /** Each before those inside it. */
  readonly nodes: Node[] = [];
  readonly #parents = new Map<Node, Node>();
  /** Where each node stands in `nodes`, and where those inside it end. */
  readonly #spans = new Map<Node, { start: number; end: number }>();
  #quote: string | undefined;

  /** Throws if it cannot be parsed. */
  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    this.isJson = file.endsWith('.json');
    const options = { attachComment: false, createParenthesizedExpressions: true, errorRecovery: true };
    this.root = this.isJson
      ? parseExpression(text, options)
      : parse(text, { ...options, sourceType: 'unambiguous', plugins: ['typescript', 'decorators-legacy'] }).program;
    for (const open: Node[] = [this.root]; open.length > 0; ) {
      const node = open.pop() as Node;
      this.#spans.set(node, { start: this.nodes.length, end: this.nodes.push(node) });
      for (const child of childrenOf(node).toReversed()) {
        this.#parents.set(child, node);
        open.push(child);
      }
    }
    for (const node of this.nodes.toReversed()) {
      const [own, outer] = [this.#spans.get(node), this.#spans.get(this.#parents.get(node) ?? node)];
      if (own && outer) outer.end = Math.max(outer.end, own.end);
    }
  }

  get newline(): string {
    return this.text.includes('\r\n') ? '\r\n' : '\n';
  }

  /** The one that most of its strings have. */
  get quote(): string {
    const quotes = (): string[] =>
      this.nodes.flatMap((node) => (node.type === 'StringLiteral' ? this.text.charAt(startOf(node)) : []));
    const isDouble = (all: string[]): boolean => all.filter((each) => each === '"').length * 2 > all.length;
    return (this.#quote ??= this.isJson || isDouble(quotes()) ? '"' : "'");
  }

  /** Nearest first. */
  ancestorsOf(node: Node): Node[] {
    const ancestors: Node[] = [];
    for (let parent = this.#parents.get(node); parent; parent = this.#parents.get(parent)) ancestors.push(parent);
    return ancestors;
  }

  /** What it is a part of, past decorations. */
  holderOf(node: Node): Node | undefined {
    const parent = this.#parents.get(node);
    return parent && DECORATIONS.has(parent.type) ? this.holderOf(parent) : parent;
  }

  within(outer: Node): Node[] {
    const span = this.#spans.get(outer);
    return this.nodes.slice(span?.start, span?.end);
  }

  sourceOf(node: Node): string {
    return this.text.slice(startOf(node), endOf(node));
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Of the line that the node starts in. */
  indentOf(node: Node): string {
    return /^[ \t]*/.exec(this.text.slice(this.lineStart(startOf(node)), startOf(node)))?.[0] ?? '';
  }

  /** The call that a stack frame stands at. Without a source map, only its line may be right. */
  callAt({ line, column }: Origin): Call | undefined {
    const isNamedAt = (call: Call, test: (place: { line: number; column: number }) => boolean): boolean => {
      const callee = bare(call.callee);
      const marks: Node[] = call.type === 'CallExpression' && 'property' in callee ? [callee.property] : [call, callee];
      return marks.some(({ loc }) => loc && test(loc.start));
    };
    const calls = this.nodes.filter(isCall).filter((call) => isNamedAt(call, (place) => place.line === line));
    return (
      calls.findLast((call) => isNamedAt(call, (place) => place.line === line && place.column === column - 1)) ??
      calls.find(({ type }) => type === 'NewExpression') ??
      calls[0]
    );
  }

  splice(start: number, end: number, text: string): Edit {
    return { file: this.file, start, end, text: text.replace(/\r?\n/g, this.newline) };
  }
}
