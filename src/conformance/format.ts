import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inspect, isDeepStrictEqual } from 'node:util';
import { isError } from '../model/diagnostic.ts';
import { type FieldPath, valueAt, withValueAt } from '../model/field-path.ts';
import type { Declaration, EditRequest, Format, LoadRequest, Registry } from '../model/format.ts';
import { canonical, type Plain, referencesOf, UNKNOWN, type ValueMap } from '../model/value.ts';
import { createContext } from '../support/context.ts';
import { createRegistry } from '../workflows/registry.ts';
import { type Check, check, type Defer } from './check.ts';
import { declarationAt, withEdits } from './sources.ts';

/** A field of one declaration. The path starts at the spec. */
export interface Field {
  readonly address: string;
  readonly path: FieldPath;
}

export interface FormatFixture {
  readonly format: Format;
  /** By default, that of the built-in platforms and formats. */
  readonly registry?: Registry;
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

/** What every format must do. Each check writes the files to a temporary folder of its own. */
export function formatChecks(fixture: FormatFixture): Check[] {
  return [...loadingChecks(fixture), ...siteChecks(fixture)];
}

function loadingChecks(fixture: FormatFixture): Check[] {
  const { format, addresses, literal, broken } = fixture;
  return [
    check('detects its own file, and not plain text', async (defer) => {
      const { path, context } = await open(fixture, defer);
      const notes = join(folderWith({ 'notes.txt': 'Buy milk.\n' }, defer), 'notes.txt');
      assert.equal(await format.detect(path, context.files), true);
      assert.equal(await format.detect(notes, context.files), false);
    }),

    check('gives every declaration, in order, and no problem', async (defer) => {
      const { source } = await open(fixture, defer);
      assert.deepEqual([source.diagnostics, source.incomplete], [[], []]);
      assert.deepEqual(addressesOf(source.declarations), addresses);
    }),

    check('refers only to what it declares', async (defer) => {
      const { source } = await open(fixture, defer);
      const strays = source.declarations
        .flatMap(({ dependsOn, triggers, spec }) => [...dependsOn, ...triggers, ...referencesOf(spec)])
        .filter((address) => !addresses.includes(address));
      assert.deepEqual(strays, []);
    }),

    check('gives the same each time', async (defer) => {
      const { source, load } = await open(fixture, defer);
      assert.deepEqual(meaningOf((await load()).declarations), meaningOf(source.declarations));
    }),

    check('puts its addresses under the include that loads it', async (defer) => {
      const { load } = await open(fixture, defer);
      const parent = { scope: ['outer'], targets: [], proposeParam: async () => ({ candidates: [] }) };
      const scoped = addresses.map((own) => `outer/${own}`);
      assert.deepEqual(addressesOf((await load({ parent })).declarations), scoped);
    }),

    check('takes the defaults that it is given', async (defer) => {
      const { load } = await open(fixture, defer);
      const source = await load({ defaults: { onDrift: 'report' } });
      assert.equal(declarationAt(source, literal.address).lifecycle.onDrift, 'report');
    }),

    check('reports every mistake, each with its place and what to do', async (defer) => {
      const { source, path } = await open(
        { ...fixture, files: { ...fixture.files, [fixture.entry]: broken.text } },
        defer,
      );
      const errors = source.diagnostics.filter(isError);
      assert.deepEqual(new Set(errors.map(({ origin }) => origin?.line)), new Set(broken.lines));
      for (const { message, hint, origin } of errors) {
        assert.equal(typeof hint, 'string', `this has no hint: ${message}`);
        assert.equal(origin?.file, path);
      }
    }),
  ];
}

function siteChecks(fixture: FormatFixture): Check[] {
  const { literal, computed, removable, syntax = [] } = fixture;
  return [
    check('locates a field, and gives what is not written its nearest parent', async (defer) => {
      const { source, path } = await open(fixture, defer);
      const { site } = declarationAt(source, literal.address);
      const { file, line } = site.locate(['spec', ...literal.path]);
      assert.deepEqual({ file, line }, { file: path, line: literal.line });
      assert.deepEqual(site.locate(['spec', 'never', 'written']), site.locate(['spec']));
    }),

    ...[...AWKWARD_TEXTS, ...syntax].map((text) =>
      check(`writes ${JSON.stringify(text)} as text, and moves nothing else`, async (defer) => {
        const { source, outcomes } = await open(fixture, defer);
        const wanted = source.declarations.map((declaration) =>
          declaration.address.text === literal.address
            ? { ...declaration, spec: withValueAt(declaration.spec, literal.path, text) as ValueMap }
            : declaration,
        );
        assertAmong(await outcomes(literal.address, fieldRequest(literal, text)), wanted);
      }),
    ),

    check('changes one line for one word', async (defer) => {
      const { source, path, context } = await open(fixture, defer);
      const { candidates } = await declarationAt(source, literal.address).site.propose(fieldRequest(literal, 'word'));
      const edited = await withEdits(context.files, candidates[0] ?? []);
      const before = (await context.files.text(path)).split('\n');
      const after = (await edited.text(path)).split('\n');
      const line = after[literal.line - 1] ?? '';
      assert.match(line, /word/);
      assert.deepEqual(after, before.with(literal.line - 1, line));
    }),

    check('writes nothing to the disk', async (defer) => {
      const { folder, outcomes } = await open(fixture, defer);
      await outcomes(literal.address, fieldRequest(literal, 'word'));
      const stored = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
      assert.equal(stored.length, Object.keys(fixture.files).length);
      for (const [file, text] of Object.entries(fixture.files))
        assert.equal(readFileSync(join(folder, file), 'utf8'), text);
    }),

    check('refuses a computed value, with its place and no value', async (defer) => {
      if (computed === undefined) return 'the fixture has no computed value';
      const { site, spec } = declarationAt((await open(fixture, defer)).source, computed.address);
      const { candidates, refusal } = await site.propose(fieldRequest(computed, 'the-live-value'));
      assert.deepEqual(candidates, []);
      assert.ok(refusal?.origin?.file && refusal.origin.line, 'the refusal has no place');
      const values = ['the-live-value', valueAt(spec, computed.path)].filter((value) => typeof value === 'string');
      assert.ok(!values.some((value) => JSON.stringify(refusal).includes(value)), 'the refusal quotes a value');
      return undefined;
    }),

    check('removes a declaration, and moves nothing else', async (defer) => {
      if (removable === undefined) return 'the fixture has nothing to remove';
      const { source, outcomes } = await open(fixture, defer);
      const others = source.declarations.filter(({ address }) => address.text !== removable);
      assertAmong(await outcomes(removable, { kind: 'remove', perTarget: false, outputs: () => UNKNOWN }), others);
      return undefined;
    }),
  ];
}

async function open({ format, registry = createRegistry(), files, entry }: FormatFixture, defer: Defer) {
  const folder = folderWith(files, defer);
  const context = createContext({ cwd: folder, env: {} });
  const path = join(folder, entry);
  const load = (options: Partial<LoadRequest> = {}) =>
    format.load({ path, context, registry, params: {}, secrets: 'required', defaults: {}, ...options });
  const source = await load();

  /** What each candidate that loads would make of the source. */
  async function outcomes(address: string, request: EditRequest): Promise<(readonly Declaration[])[]> {
    const { candidates } = await declarationAt(source, address).site.propose(request);
    const sources = candidates.map(async (edits) =>
      load({ context: { ...context, files: await withEdits(context.files, edits) } }),
    );
    const sound = (await Promise.all(sources)).filter(({ diagnostics }) => !diagnostics.some(isError));
    return sound.map(({ declarations }) => declarations);
  }
  return { folder, path, context, source, load, outcomes };
}

function folderWith(files: FormatFixture['files'], defer: Defer): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'trueup-')));
  defer(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

function addressesOf(declarations: readonly Declaration[]): string[] {
  return declarations.map(({ address }) => address.text);
}

/** Equal for two lists that mean the same. `written` is the text itself, which every edit changes. */
function meaningOf(declarations: readonly Declaration[]): object[] {
  return declarations.map(({ site, written, address, spec, ...rest }) => ({
    ...rest,
    address: address.text,
    spec: canonical(spec),
  }));
}

function assertAmong(outcomes: readonly (readonly Declaration[])[], wanted: readonly Declaration[]): void {
  const [meanings, meaning] = [outcomes.map(meaningOf), meaningOf(wanted)];
  if (meanings.some((each) => isDeepStrictEqual(each, meaning))) return;
  assert.fail(`no candidate gives ${inspect(meaning)}. Those that load give ${inspect(meanings, { depth: 3 })}`);
}

function fieldRequest({ path }: Field, value: Plain): EditRequest {
  return { kind: 'field', path, value, perTarget: false, outputs: () => UNKNOWN };
}
