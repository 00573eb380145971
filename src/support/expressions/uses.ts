import type { ASTNode } from '@marcbachmann/cel-js';
import type { Key } from './dotted-names.ts';

/** An index that is itself an expression. It has no source if a macro's variable is in it. */
export interface ComputedKey {
  readonly source: string | undefined;
}

/** One place where an expression reads a name. Only what it reads makes it secret, deferred or dependent. */
export interface Use {
  readonly path: readonly (Key | ComputedKey)[];
  /** Iterating over a map or counting it needs only its keys; `has()` needs only to know that the value is there. */
  readonly need: 'value' | 'keys' | 'presence';
  /** Evaluation may do without it. */
  readonly guarded: boolean;
}

interface Surroundings {
  readonly bound: ReadonlySet<string>;
  readonly guarded: boolean;
}

const ITERATING = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);

export function childrenOf(node: ASTNode): readonly ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '.':
    case '.?':
      return [node.args[0]];
    case '!_':
    case '-_':
      return [node.args];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    default:
      return node.args;
  }
}

function mentions(node: ASTNode, names: ReadonlySet<string>): boolean {
  return node.op === 'id' ? names.has(node.args) : childrenOf(node).some((child) => mentions(child, names));
}

/** Every name that an expression reads, other than CEL's own and the variables of its macros. */
export function usesOf(root: ASTNode, isBuiltIn: (name: string) => boolean, print: (node: ASTNode) => string): Use[] {
  const uses: Use[] = [];

  function visit(node: ASTNode, around: Surroundings, need: Use['need'] = 'value'): void {
    const guarded = { ...around, guarded: true };
    switch (node.op) {
      case 'id':
      case '.':
      case '.?':
      case '[]':
      case '[?]':
        return visitAccess(node, [], around, need);
      case '?:':
        visit(node.args[0], around);
        visit(node.args[1], guarded);
        return visit(node.args[2], guarded);
      case '&&':
      case '||':
        visit(node.args[0], guarded);
        return visit(node.args[1], guarded);
      case 'in':
        visit(node.args[0], around);
        return visit(node.args[1], around, 'keys');
      case 'call':
        for (const argument of node.args[1]) {
          if (node.args[0] === 'has') visit(argument, guarded, 'presence');
          else visit(argument, around, node.args[0] === 'size' ? 'keys' : 'value');
        }
        return;
      case 'rcall':
        return visitMethod(...node.args, around);
      default:
        for (const child of childrenOf(node)) visit(child, around);
    }
  }

  function visitMethod(name: string, receiver: ASTNode, args: readonly ASTNode[], around: Surroundings): void {
    visit(receiver, around, name === 'size' || ITERATING.has(name) ? 'keys' : 'value');
    const [first, ...others] = args;
    if (first?.op === 'id' && (name === 'bind' || ITERATING.has(name))) {
      const inside = { bound: new Set([...around.bound, first.args]), guarded: true };
      for (const [index, other] of others.entries()) visit(other, name === 'bind' && index === 0 ? around : inside);
    } else {
      for (const argument of args) visit(argument, around);
    }
  }

  /** Walks from the end of `a.b[c]` back to its start. */
  function visitAccess(node: ASTNode, path: Use['path'], around: Surroundings, need: Use['need']): void {
    const inner = node.op === '.?' || node.op === '[?]' ? { ...around, guarded: true } : around;
    if (node.op === '.' || node.op === '.?') {
      visitAccess(node.args[0], [node.args[1], ...path], inner, need);
    } else if (node.op === '[]' || node.op === '[?]') {
      visit(node.args[1], around);
      visitAccess(node.args[0], [keyOf(node.args[1], around), ...path], inner, need);
    } else if (node.op !== 'id') {
      visit(node, around);
    } else if (!around.bound.has(node.args) && !isBuiltIn(node.args)) {
      uses.push({ path: [node.args, ...path], need, guarded: around.guarded });
    }
  }

  function keyOf(index: ASTNode, around: Surroundings): Key | ComputedKey {
    if (index.op === 'value' && typeof index.args === 'string') return index.args;
    if (index.op === 'value' && typeof index.args === 'bigint') return Number(index.args);
    return { source: mentions(index, around.bound) ? undefined : print(index) };
  }

  visit(root, { bound: new Set(), guarded: false });
  return uses;
}
