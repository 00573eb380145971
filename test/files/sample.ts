import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { withEdits } from '../../src/conformance/sources.ts';
import type { SourceFiles } from '../../src/model/context.ts';
import { isError, UserError } from '../../src/model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../src/model/field-path.ts';
import { Unreachable } from '../../src/model/platform.ts';
import { canonical, type PlainMap, UNKNOWN } from '../../src/model/value.ts';
import { createContext } from '../../src/support/context.ts';
import { diagnosticsOf } from '../../src/support/problems.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { scratchFolder } from '../scratch.ts';
import { ENCODINGS, JSON_WAYS, WAYS, yaml } from './ways.ts';

export interface Sample {
  readonly file: string;
  readonly value: PlainMap;
  readonly beside?: Record<string, string>;
  /** What `-f` is given. By default, the file. */
  readonly entry?: string;
  /** The field that holds "welcome", if capture can edit it. */
  readonly field?: FieldPath;
  /** Another program reads the file, and takes UTF-16. */
  readonly takesUtf16?: boolean;
}

/** Finds the format as a command does, and throws the source's errors. */
export async function load(path: string, edited?: SourceFiles) {
  const own = createContext({ cwd: join(path, '..'), env: { PATH: process.env.PATH } });
  const [context, registry] = [{ ...own, files: edited ?? own.files }, createRegistry()];
  const format = await registry.format(path, context.files);
  const source = await format.load({ path, context, registry, params: {}, secrets: 'required', defaults: {} });
  if (source.diagnostics.some(isError)) throw new UserError(source.diagnostics);
  return { ...source, format: format.name, files: context.files };
}

export const refusalOf = (work: Promise<unknown>) =>
  work.then(
    () => 'it was not refused',
    (error: unknown) =>
      error instanceof Unreachable
        ? error.message
        : diagnosticsOf(error)
            .map(({ message, hint }) => `${message}. ${hint}`)
            .join('\n'),
  );

export function describeSaved(name: string, { file, value, beside, entry = file, field, takesUtf16 }: Sample) {
  async function open(content: string | Buffer) {
    const folder = scratchFolder({ ...beside, [file]: content });
    const source = await load(join(folder, entry));
    const declared = source.declarations.map(({ address, spec }) => `${address.text} ${canonical(spec)}`);
    const targets = source.targets.map((target) => `${target.name} ${canonical(target.settings)}`);
    const meaning = [source.format, ...declared.sort(), ...targets.sort()].join('\n').replaceAll(folder, '');
    return { ...source, meaning, folder };
  }

  describe(name, () => {
    const isJson = file.endsWith('.json');
    const plainly = isJson ? `${JSON.stringify(value)}\n` : yaml(value);
    let clean: ReturnType<typeof open> | undefined;

    it.each(Object.entries(isJson ? JSON_WAYS : WAYS))('means the same with %s, and keeps it', async (_, save) => {
      const text = save(value);
      const { meaning, declarations, files, folder } = await open(text);

      expect(meaning).toContain('welcome');
      expect(meaning).toBe((await (clean ??= open(plainly))).meaning);
      if (field === undefined) return;

      const { site } = declarations.find(({ spec }) => valueAt(spec, field) === 'welcome')!;
      /** As capture does, it takes the first candidate that gives the value. */
      const captured = async (wanted: string) => {
        const request = {
          kind: 'field',
          path: field,
          value: wanted,
          perTarget: false,
          outputs: () => UNKNOWN,
        } as const;
        for (const edits of (await site.propose(request)).candidates) {
          const edited = await withEdits(files, edits);
          const again = await load(join(folder, entry), edited);
          if (again.declarations.some(({ spec }) => valueAt(spec, field) === wanted))
            return edited.text(join(folder, file));
        }
        throw new Error(`no candidate gives ${JSON.stringify(wanted)}`);
      };
      expect(await captured('goodbye')).toBe(text.replace('welcome', 'goodbye'));
      expect(await captured('two\nlines\n')).not.toMatch(text.includes('\r') ? /[^\r]\n/ : /\r/);
    });

    it.each(ENCODINGS.slice(takesUtf16 ? 2 : 0))('is refused in %s, by name', async (_, encode, cause) => {
      const refusal = await refusalOf(open(encode(plainly)));

      expect(refusal).toMatch(cause);
      expect(refusal).toContain(file);
    });

    it.each(ENCODINGS.slice(0, takesUtf16 ? 2 : 0))('means the same in %s', async (_, encode) => {
      expect((await open(encode(plainly))).meaning).toBe((await open(plainly)).meaning);
    });

    if (isJson) return;
    it('is refused for tabs', async () => {
      expect(await refusalOf(open(yaml(value, { indent: '\t' })))).toMatch(/\btab/i);
    });
  });
}
