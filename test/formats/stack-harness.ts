import { join, relative } from 'node:path';
import { diffArrays } from 'diff';
import * as z from 'zod';
import type { Environment } from '../../src/model/context.ts';
import { type Diagnostic, fail } from '../../src/model/diagnostic.ts';
import { parsePath } from '../../src/model/field-path.ts';
import type { EditRequest, Format, LoadRequest, Registry } from '../../src/model/format.ts';
import type { Platform } from '../../src/model/platform.ts';
import { type OutputLookup, type Plain, UNKNOWN } from '../../src/model/value.ts';
import { stackFormat } from '../../src/formats/stack/format.ts';
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { createContext } from '../../src/support/context.ts';
import { declarationAt, withEdits } from '../conformance/format.ts';
import { scratchFolder } from '../scratch.ts';

const unreachable = (): never => fail('loading must not reach a target');

/** Its one type takes any spec. */
const demoPlatform: Platform = {
  name: 'demo',
  targetSchema: z.looseObject({}),
  connect: unreachable,
  types: [
    {
      kind: 'object',
      name: 'demo.thing',
      description: 'Anything.',
      schema: z.looseObject({}),
      outputs: { id: { description: 'Made by the target.' } },
      read: unreachable,
      create: unreachable,
      update: unreachable,
      delete: unreachable,
    },
  ],
};

export function registryOf(...otherFormats: Format[]): Registry {
  const platforms: Platform[] = [hostPlatform, demoPlatform];
  return {
    platformNames: platforms.map(({ name }) => name),
    platformOf: (type) => platforms.find(({ name }) => type.startsWith(`${name}.`))?.name,
    platform: async (wanted) => platforms.find(({ name }) => name === wanted),
    async format(path, files, name) {
      for (const format of [...otherFormats, stackFormat]) {
        if (name === undefined ? await format.detect(path, files) : name === format.name) return format;
      }
      return fail('no format reads this file', 'Name one with "format".');
    },
  };
}

/** The text of an indented template literal. `#{{` stands for `${{`, which TypeScript would read itself. */
export function yaml(strings: TemplateStringsArray, ...values: unknown[]): string {
  const text = String.raw(strings, ...values).replace(/^\n/, '');
  const indent = /^ */.exec(text)?.[0] ?? '';
  const lines = text.split('\n').map((line) => line.slice(indent.length));
  return lines.join('\n').replaceAll('#{{', '${{');
}

export interface StackOptions extends Partial<LoadRequest> {
  readonly files?: Record<string, string | Uint8Array>;
  readonly env?: Environment;
}

export interface AskOptions {
  readonly perTarget?: boolean;
  readonly outputs?: OutputLookup;
}

/** Loads `body` as a `trueup.yaml`, after a first line that gives the version. */
export async function loadStack(body: string, { files, env, ...request }: StackOptions = {}) {
  const folder = scratchFolder({ 'trueup.yaml': `version: 1\n${body}`, ...files });
  const context = createContext({ cwd: folder, env: { PATH: process.env.PATH, ...env } });
  const load = (options: Partial<LoadRequest> = {}) =>
    stackFormat.load({
      path: join(folder, 'trueup.yaml'),
      context,
      registry: registryOf(),
      params: {},
      secrets: 'required',
      defaults: {},
      ...request,
      ...options,
    });
  const source = await load();

  const print = ({ origin, message, hint }: Diagnostic) =>
    `${relative(folder, origin?.file ?? folder)}:${origin?.line}: ${message.replaceAll(`${folder}/`, '')}. ${hint}`;

  /** Each candidate as the lines that it takes out and puts in, or else the refusal. */
  async function ask(address: string, edit: EditRequest) {
    const { candidates, refusal } = await declarationAt(source, address).site.propose(edit);
    const diffs: string[] = [];
    const sources = [];
    for (const edits of candidates) {
      const edited = await withEdits(context.files, edits);
      const lines: string[] = [];
      for (const file of new Set(edits.map((each) => each.file))) {
        if (file !== join(folder, 'trueup.yaml')) lines.push(`${relative(folder, file)}:`);
        const after = await edited.content(file);
        lines.push(...(typeof after === 'string' ? changedLines(await context.files.text(file), after) : ['(bytes)']));
      }
      diffs.push(lines.join('\n').replaceAll('${{', '#{{'));
      sources.push(await load({ context: { ...context, files: edited } }));
    }
    return { diffs, sources, refusal: refusal && print(refusal) };
  }

  return {
    folder,
    context,
    source,
    load,
    problems: source.diagnostics.map(print),
    addresses: source.declarations.map(({ address }) => address.text),
    at: (address: string) => declarationAt(source, address),
    set: (address: string, field: string, value: Plain | undefined, options?: AskOptions) =>
      ask(address, { kind: 'field', path: parsePath(field) ?? [], value, ...ASK_DEFAULTS, ...options }),
    remove: (address: string, options?: AskOptions) => ask(address, { kind: 'remove', ...ASK_DEFAULTS, ...options }),
  };
}

const ASK_DEFAULTS = { perTarget: false, outputs: () => UNKNOWN };

function changedLines(before: string, after: string): string[] {
  return diffArrays(before.split('\n'), after.split('\n'))
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) => value.map((line) => `${added ? '+' : '-'} ${line.trim()}`));
}
