import type { Node } from '@babel/types';
import { bare } from './module.ts';

/** Of a template literal or a sum of texts. An expression has no text. */
export function piecesOf(given: Node): { node: Node; text?: string | undefined }[] {
  const node = bare(given);
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return [...piecesOf(node.left), ...piecesOf(node.right)];
  if (node.type !== 'TemplateLiteral') return [{ node, text: node.type === 'StringLiteral' ? node.value : undefined }];
  return node.quasis.flatMap((quasi, index) => [
    { node: quasi, text: quasi.value.cooked ?? '' },
    ...node.expressions.slice(index, index + 1).map((expression) => ({ node: expression })),
  ]);
}

/** What each piece comes to in `text`. An expression takes as little as it can. */
export function textsOf(pieces: readonly { readonly text?: string | undefined }[], text: string): string[] | undefined {
  const starts: number[] = [];
  let done = 0;
  for (const [index, piece] of pieces.entries()) {
    const isAfterExpression = index > 0 && pieces[index - 1]?.text === undefined;
    const known = piece.text ?? '';
    const isLast = index === pieces.length - 1;
    const start = !isAfterExpression ? done : isLast ? text.length - known.length : text.indexOf(known, done);
    if (start < done || !text.startsWith(known, start)) return undefined;
    starts.push(start);
    done = start + known.length;
  }
  if (done < text.length && pieces.at(-1)?.text !== undefined) return undefined;
  return starts.map((start, index) => text.slice(start, starts[index + 1]));
}
