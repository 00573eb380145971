import { createRequire, Module } from 'node:module';
import { dirname, isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { codeOf, fail, messageOf, problem, UserError } from '../model/diagnostic.ts';
import { formatPath } from '../model/field-path.ts';
import type { Contribution, Plugin } from '../model/plugin.ts';
import { TOOLKIT } from './toolkit.ts';

const PACKAGE = /^(?:@[\w.-]+\/)?\w[\w.-]*(?:\/[\w./-]+)?$/;
const MEND = 'Upgrade or mend the plug-in.';

/** Finds a package or a path from `file`, and runs its module. */
export async function importPlugin(name: string, file: string): Promise<Plugin> {
  const missing = (hint: string): never => fail(`cannot find plug-in "${name}" from ${dirname(file)}`, hint);
  const specifier = (): string => {
    if (!name.startsWith('.') && !isAbsolute(name))
      return PACKAGE.test(name) ? name : missing('Give the name of a package, or a path that starts with "./".');
    try {
      return pathToFileURL(createRequire(file).resolve(name)).href;
    } catch {
      return missing('A relative path starts at this file.');
    }
  };
  const loaded = await importFrom(file, specifier()).catch((error: unknown) => {
    const isItself = codeOf(error) === 'ERR_MODULE_NOT_FOUND' && messageOf(error).includes(` imported from ${file}`);
    return isItself
      ? missing('Install the package there. A path starts with "./".')
      : fail(`plug-in "${name}" does not load: ${messageOf(error)}`, MEND);
  });
  // What a compiler makes of `export default` in CommonJS lies one level deeper.
  const plugin = [loaded.default, loaded.default?.default].find((each) => typeof each === 'function');
  if (plugin === undefined) fail(`"${name}" is no plug-in: its default export is not a function`, 'Check the name.');
  return plugin;
}

interface Exports {
  readonly default?: Exports;
}

/** `import()` as if it stood in `file`. No public call of Node 20 resolves a package's `exports` from another folder. */
function importFrom(file: string, specifier: string): Promise<Exports> {
  // oxlint-disable no-underscore-dangle -- Node's own name
  const module = new Module(file) as Module & { _compile(text: string, file: string): void };
  module._compile('module.exports = (specifier) => import(specifier);', file);
  // oxlint-enable no-underscore-dangle
  return (module.exports as (specifier: string) => Promise<Exports>)(specifier);
}

const method = z.custom((value) => typeof value === 'function', 'must be a function');
const schema = z.custom((value) => value instanceof z.ZodType, 'must be a schema of zod 4');
const text = z.string('must be text');
const word = text.regex(/^[a-z][\w-]*$/i, 'must be one word');
const list = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item, 'must be a list');
const described = { name: text, description: text, schema, outputs: z.object({}, 'must be an object') };

const TYPE = z.discriminatedUnion(
  'kind',
  [
    z.object({
      ...described,
      kind: z.literal('object'),
      identity: z.object({ fields: list(list(z.unknown())), of: method }, 'must be an object').optional(),
      read: method,
      create: method,
      update: method,
      delete: method,
    }),
    z.object({
      ...described,
      kind: z.literal('task'),
      isManual: method,
      isWatchful: method,
      probe: method,
      run: method,
    }),
  ],
  'must be "object" or "task"',
);

const PLATFORM = z
  .object({ name: word, targetSchema: schema, types: list(TYPE), connect: method }, 'must be an object')
  .refine(({ name, types }) => types.every((type) => type.name.startsWith(`${name}.`)), {
    path: ['types'],
    error: "must have names that start with the platform's and a dot",
  })
  .refine(({ types }) => new Set(types.map(({ name }) => name)).size === types.length, {
    path: ['types'],
    error: 'must have different names',
  });

const FORMAT = z.object({ name: word, detect: method, load: method }, 'must be an object');

const CONTRIBUTION = z
  .object({ platforms: list(PLATFORM).optional(), formats: list(FORMAT).optional() }, 'must be an object')
  .refine(({ platforms = [], formats = [] }) => platforms.length + formats.length > 0, 'has no platforms or formats');

/** Calls a plug-in, and checks that what it brings has all that the contracts require. */
export async function contributionOf(plugin: Plugin, name: string): Promise<Contribution> {
  const contribution = await (async () => plugin(TOOLKIT))().catch((error: unknown) =>
    fail(`plug-in "${name}" does not start: ${messageOf(error)}`, MEND),
  );
  const { error } = CONTRIBUTION.safeParse(contribution);
  if (error === undefined) return contribution;
  throw new UserError(
    error.issues.map(({ path, message }) => {
      const part = formatPath(path as (string | number)[]) || 'what it returns';
      return problem(`plug-in "${name}" is malformed: ${part} ${message}`, MEND);
    }),
  );
}
