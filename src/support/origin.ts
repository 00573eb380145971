import type { Origin } from '../model/diagnostic.ts';

export function originIn(file: string, text: string, offset: number): Origin {
  const lines = text
    .slice(0, offset)
    .replace(/^\uFEFF/, '')
    .split('\n');
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
