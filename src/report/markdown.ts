/** Somebody else's text, for a forge to show as it is. */
import { printable } from './text.ts';

/** In a code span no text can mention somebody, end the cell, or start one of GitLab's quick actions. */
export function codeSpan(text: string): string {
  return `\`${printable(text.slice(0, 200)).replaceAll('`', "'").replaceAll('|', '¦').replaceAll('<!--', '<!-')}\``;
}

/** GitLab looks for its quick actions and its quotes at the start of a line, with a looser idea of where code ends. */
export function codeBlock(lines: readonly string[], language: string): string {
  const inert = lines.map((line) => printable(line).replace(/^[/>`]/, ' $&'));
  const runs = inert.flatMap((line) => line.match(/`{3,}/g) ?? []);
  const fence = '`'.repeat(runs.reduce((longest, { length }) => Math.max(longest, length + 1), 3));
  return [fence + language, ...inert, fence].join('\n');
}
