import type { Stack } from '../engine/stack.ts';
import { printable } from './text.ts';

export interface Graph {
  readonly nodes: readonly { readonly address: string; readonly type: string }[];
  /** In the direction in which changes travel. */
  readonly edges: readonly { readonly from: string; readonly to: string; readonly triggers: boolean }[];
}

export function graphOf({ resources }: Stack, selected: ReadonlySet<string> | undefined): Graph {
  const isShown = (address: string): boolean => selected?.has(address) ?? true;
  const shown = [...resources].filter(([address]) => isShown(address));
  return {
    nodes: shown.map(([address, { declaration }]) => ({ address, type: declaration.type })),
    edges: shown.flatMap(([to, { dependencies, declaration }]) => {
      const triggers = new Set(declaration.triggers);
      return dependencies.filter(isShown).map((from) => ({ from, to, triggers: triggers.has(from) }));
    }),
  };
}

export function mermaidText({ nodes, edges }: Graph): string[] {
  const ids = new Map(nodes.map(({ address }, index) => [address, `n${index}`]));
  const escaped = (text: string): string =>
    text.replace(/[^\w .:/@[\]-]/gu, (character) => `#${character.codePointAt(0)};`);
  return [
    'flowchart LR',
    ...nodes.map(({ address, type }) => `  ${ids.get(address)}["${escaped(address)}<br>${escaped(type)}"]`),
    ...edges.map(
      ({ from, to, triggers }) => `  ${ids.get(from)} ${triggers ? '-- triggers -->' : '-->'} ${ids.get(to)}`,
    ),
  ];
}

export function dotText({ nodes, edges }: Graph): string[] {
  const escaped = (text: string): string => printable(text).replace(/["\\]/g, '\\$&');
  return [
    'digraph trueup {',
    '  rankdir=LR;',
    ...nodes.map(
      ({ address, type }) => `  "${escaped(address)}" [shape=box, label="${escaped(address)}\\n${escaped(type)}"];`,
    ),
    ...edges.map(
      ({ from, to, triggers }) => `  "${escaped(from)}" -> "${escaped(to)}"${triggers ? ' [label="triggers"]' : ''};`,
    ),
    '}',
  ];
}
