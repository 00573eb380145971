import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { temporaryFolder } from '../../scripts/project.js';
import { parsePath, valueAt } from '../../src/model/field-path.ts';
import type { Splice } from '../../src/model/format.ts';
import type { Plain } from '../../src/model/value.ts';
import { codeCandidates } from '../../src/support/code/candidates.ts';
import type { Dialect } from '../../src/support/code/dialect.ts';
import { originIn } from '../../src/support/origin.ts';
import { diskFiles, realPath } from '../../src/support/source-files.ts';
import { applySplices } from '../../src/support/splice.ts';

/** Gives what each candidate makes of the file that it edits, with nothing run. `calls` are those under way. */
export function editing(calls: string[], dialect?: Dialect) {
  return async (given: string | Record<string, string>, spec: Plain, field: string, after: Plain | undefined) => {
    const texts = typeof given === 'string' ? { 'main.ts': given } : given;
    const folder = realPath(temporaryFolder('code'));
    for (const [name, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    const main = texts['main.ts']!;
    const frames = calls
      .filter((call) => main.includes(call))
      .map((call) => originIn(join(folder, 'main.ts'), main, main.lastIndexOf(call)));
    const path = parsePath(field)!;
    const before = valueAt(spec, path) as Plain;
    const candidates = await codeCandidates({ files: diskFiles(), folder, frames, path, before, after, spec, dialect });
    return candidates.map((edits) => applySplices(texts[edits[0]!.file.slice(folder.length + 1)]!, edits as Splice[]));
  };
}
