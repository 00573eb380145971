import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Content } from '../../src/model/bytes.ts';
import type { SourceFiles } from '../../src/model/context.ts';
import { isError } from '../../src/model/diagnostic.ts';
import { type FieldPath, valueAt, withValueAt } from '../../src/model/field-path.ts';
import type { Declaration, Edit, EditRequest, Format, LoadRequest, Registry, Source } from '../../src/model/format.ts';
import { canonical, type Plain, referencesOf, UNKNOWN, type ValueMap } from '../../src/model/value.ts';
import { groupBy } from '../../src/support/collections.ts';
import { createContext } from '../../src/support/context.ts';
import { overlayFiles } from '../../src/support/source-files.ts';
import { applySplices } from '../../src/support/splice.ts';
import { scratchFolder } from '../scratch.ts';

/** A field of one declaration. The path starts at the spec. */
export interface Field {
  readonly address: string;
  readonly path: FieldPath;
}

export interface FormatFixture {
  readonly format: Format;
  readonly registry: Registry;
  /** A sound source of two or more resources, by file name. */
  readonly files: Readonly<Record<string, string>>;
  /** The one of `files` that is loaded. */
  readonly entry: string;
  /** All that the source declares, in order. */
  readonly addresses: readonly string[];
  /** Text that is written out once, on this line of `entry`. */
  readonly literal: Field & { readonly line: number };
  /** Texts that mean something in this format, such as its expressions. Each must be captured as mere text. */
  readonly syntax?: readonly string[];
  /** Text that the format works out, so that it has no place to be edited. */
  readonly computed?: Field;
  /** An address that nothing refers to, if the format can remove declarations. */
  readonly removable?: string;
  /** Another text for `entry`, and the lines of its mistakes: two or more. */
  readonly broken: { readonly text: string; readonly lines: readonly number[] };
}

const AWKWARD_TEXTS = [
  '',
  'true',
  '0640',
  ' padded ',
  'a: b # c',
  `"it's" \\ $(x)`,
  'two\nlines\n',
  'crlf\r\n',
  'é ☃ 😀',
];

/** `files` as they would be after a candidate's edits. */
export async function withEdits(files: SourceFiles, edits: readonly Edit[]): Promise<SourceFiles> {
  const edited = new Map<string, Content | null>();
  for (const [file, group] of groupBy(edits, (edit) => edit.file)) {
    const whole = group.find((edit) => 'content' in edit);
    const splices = group.filter((edit) => 'text' in edit);
    edited.set(file, whole ? whole.content : applySplices(await files.text(file), splices));
  }
  return overlayFiles(files, edited);
}

export function declarationAt(source: Source, address: string): Declaration {
  const found = source.declarations.find((declaration) => declaration.address.text === address);
  if (found === undefined) throw new Error(`${address} is not declared`);
  return found;
}

/** Equal for two lists that mean the same. `written` is the text itself, which every edit changes. */
function meaningOf(declarations: readonly Declaration[]) {
  return declarations.map(({ site, written, address, spec, ...rest }) => ({
    ...rest,
    address: address.text,
    spec: canonical(spec),
  }));
}

function fieldRequest({ path }: Field, value: Plain): EditRequest {
  return { kind: 'field', path, value, perTarget: false, outputs: () => UNKNOWN };
}

/** What every format must do. */
export function describeFormat(name: string, fixture: FormatFixture) {
  const { format, registry, entry, literal, computed, removable, broken } = fixture;

  async function open(entryText?: string) {
    const folder = scratchFolder({ ...fixture.files, ...(entryText === undefined ? {} : { [entry]: entryText }) });
    const context = createContext({ cwd: folder, env: {} });
    const path = join(folder, entry);
    const load = (options: Partial<LoadRequest> = {}) =>
      format.load({ path, context, registry, params: {}, secrets: 'required', defaults: {}, ...options });
    const source = await load();

    /** What each candidate that loads would make of the source. */
    async function outcomes(address: string, request: EditRequest) {
      const { candidates } = await declarationAt(source, address).site.propose(request);
      const sources = candidates.map(async (edits) =>
        load({ context: { ...context, files: await withEdits(context.files, edits) } }),
      );
      const sound = (await Promise.all(sources)).filter(({ diagnostics }) => !diagnostics.some(isError));
      return sound.map(({ declarations }) => meaningOf(declarations));
    }
    return { folder, path, context, source, load, outcomes };
  }

  describe(`${name}: loading`, () => {
    it('detects its own file, and not plain text', async () => {
      const { path, context } = await open();
      const notes = join(scratchFolder({ 'notes.txt': 'Buy milk.\n' }), 'notes.txt');
      expect(await format.detect(path, context.files)).toBe(true);
      expect(await format.detect(notes, context.files)).toBe(false);
    });

    it('gives every declaration, in order, and no problem', async () => {
      const { source } = await open();
      expect(source).toMatchObject({ diagnostics: [], incomplete: [] });
      expect(source.declarations.map(({ address }) => address.text)).toEqual(fixture.addresses);
    });

    it('refers only to what it declares', async () => {
      const { source } = await open();
      const named = source.declarations.flatMap(({ dependsOn, triggers, spec }) => [
        ...dependsOn,
        ...triggers,
        ...referencesOf(spec),
      ]);
      expect(fixture.addresses).toEqual(expect.arrayContaining(named));
    });

    it('gives the same each time', async () => {
      const { source, load } = await open();
      expect(meaningOf((await load()).declarations)).toEqual(meaningOf(source.declarations));
    });

    it('puts its addresses under the include that loads it', async () => {
      const { load } = await open();
      const parent = { scope: ['outer'], targets: [], proposeParam: async () => ({ candidates: [] }) };
      const { declarations } = await load({ parent });
      expect(declarations.map(({ address }) => address.text)).toEqual(fixture.addresses.map((own) => `outer/${own}`));
    });

    it('takes the defaults that it is given', async () => {
      const { load } = await open();
      const source = await load({ defaults: { onDrift: 'report' } });
      expect(declarationAt(source, literal.address).lifecycle.onDrift).toBe('report');
    });

    it('reports every mistake, each with its place and what to do', async () => {
      const { source, path } = await open(broken.text);
      const errors = source.diagnostics.filter(isError);
      expect(new Set(errors.map(({ origin }) => origin?.line))).toEqual(new Set(broken.lines));
      for (const error of errors) expect(error).toMatchObject({ hint: expect.any(String), origin: { file: path } });
    });
  });

  describe(`${name}: sites`, () => {
    it('locates a field, and gives what is not written its nearest parent', async () => {
      const { source, path } = await open();
      const { site } = declarationAt(source, literal.address);
      expect(site.locate(['spec', ...literal.path])).toMatchObject({ file: path, line: literal.line });
      expect(site.locate(['spec', 'never', 'written'])).toEqual(site.locate(['spec']));
    });

    it.each([...AWKWARD_TEXTS, ...(fixture.syntax ?? [])])(
      'writes %j as text, and moves nothing else',
      async (text) => {
        const { source, outcomes } = await open();
        const wanted = source.declarations.map((declaration) =>
          declaration.address.text === literal.address
            ? { ...declaration, spec: withValueAt(declaration.spec, literal.path, text) as ValueMap }
            : declaration,
        );
        expect(await outcomes(literal.address, fieldRequest(literal, text))).toContainEqual(meaningOf(wanted));
      },
    );

    it('changes one line for one word', async () => {
      const { source, path, context } = await open();
      const { candidates } = await declarationAt(source, literal.address).site.propose(fieldRequest(literal, 'word'));
      const edited = await withEdits(context.files, candidates[0] ?? []);
      const before = (await context.files.text(path)).split('\n');
      const after = (await edited.text(path)).split('\n');
      expect(after).toEqual(before.with(literal.line - 1, expect.stringContaining('word')));
    });

    it('writes nothing to the disk', async () => {
      const { folder, outcomes } = await open();
      await outcomes(literal.address, fieldRequest(literal, 'word'));
      const stored = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
      expect(stored).toHaveLength(Object.keys(fixture.files).length);
      for (const [file, text] of Object.entries(fixture.files)) {
        expect(readFileSync(join(folder, file), 'utf8')).toBe(text);
      }
    });

    it.each(computed ? [computed] : [])('refuses a computed value, with its place and no value', async (computed) => {
      const { site, spec } = declarationAt((await open()).source, computed.address);
      const { candidates, refusal } = await site.propose(fieldRequest(computed, 'the-live-value'));
      expect(candidates).toEqual([]);
      expect(refusal?.origin).toMatchObject({ file: expect.any(String), line: expect.any(Number) });
      expect(JSON.stringify(refusal)).not.toContain('the-live-value');
      expect(JSON.stringify(refusal)).not.toContain(valueAt(spec, computed.path));
    });

    it.each(removable ? [removable] : [])('removes %s, and moves nothing else', async (removable) => {
      const { source, outcomes } = await open();
      const others = source.declarations.filter(({ address }) => address.text !== removable);
      const request = { kind: 'remove', perTarget: false, outputs: () => UNKNOWN } as const;
      expect(await outcomes(removable, request)).toContainEqual(meaningOf(others));
    });
  });
}
