import { equal, hasUnknown, isMap, member, type PlainMap, type ValueMap } from '../../../model/value.ts';
import { type Aws, allPages } from '../client/aws.ts';
import { unlessMissing } from '../client/errors.ts';
import { lacking } from '../native/shared.ts';
import type { Call, Provider } from '../provider.ts';
import { ownSchema } from './types.ts';

/** Exports, and who imports them, are parameters under these paths, where every stack of the account finds them. */
const [EXPORTS, IMPORTS] = ['/trueup/exports', '/trueup/imports'];

export interface Export {
  readonly name: string;
  readonly stack: string;
  readonly value: string;
}

type Import = Omit<Export, 'value'>;

/** The name of an export may have colons and no dots, and that of a parameter dots and no colons. */
const spelt = (name: string): string => name.replaceAll(':', '.');

async function entriesUnder<Entry>(aws: Aws, Path: string): Promise<Entry[]> {
  const parameters = await allPages(async (NextToken) => {
    const page = await aws.ssm('GetParametersByPath', { Path, Recursive: true, NextToken });
    return [page.Parameters, page.NextToken];
  });
  return parameters.map(({ Value = '{}' }) => JSON.parse(Value) as Entry);
}

export const exportsIn = (aws: Aws): Promise<Export[]> => entriesUnder<Export>(aws, EXPORTS);

async function put(aws: Aws, Name: string, entry: Import): Promise<void> {
  // Parameter Store refuses text with double braces, and a value may be a dynamic reference.
  const Value = JSON.stringify(entry).replaceAll('{{', '{\\u007b');
  await aws.ssm('PutParameter', { Name, Value, Type: 'String', Overwrite: true });
}

const drop = (aws: Aws, Name: string): Promise<unknown> => unlessMissing(aws.ssm('DeleteParameter', { Name }));

type Exports = { readonly StackName: string; readonly Values: Readonly<Record<string, string>> };

async function publish({ aws, props: { StackName: stack }, written, live }: Call<Exports>): Promise<void> {
  const values = written.Values as Exports['Values'];
  for (const [name, value] of lacking(Object.entries(values), Object.entries(live.Values ?? {}))) {
    if (aws.context.secrets.foundIn(value))
      throw new Error(`export ${name} holds a secret, which everybody in the account could read`);
    await put(aws, `${EXPORTS}/${spelt(name)}`, { name, stack, value } as Export);
  }
  for (const name of lacking(Object.keys(live.Values ?? {}), Object.keys(values)))
    await drop(aws, `${EXPORTS}/${spelt(name)}`);
}

export const stackExports: Provider<Exports> = {
  handles: 'StackName Values',
  schema: ownSchema({ StackName: 'text', Values: { map: 'text' } }),
  fixed: 'StackName',
  namedBy: 'StackName',
  isExclusive: true,
  resumes: true,
  idOf: ({ props }) => props.StackName,
  create: publish,
  async read({ aws, id }) {
    const [all, imports] = await Promise.all([exportsIn(aws), entriesUnder<Import>(aws, IMPORTS)]);
    const own = all.filter(({ stack }) => stack === id);
    const note = Object.fromEntries(imports.map(({ name, stack }) => [name, stack]));
    return own.length > 0
      ? { StackName: id, Values: Object.fromEntries(own.map(({ name, value }) => [name, value])), note }
      : undefined;
  },
  update: publish,
  async delete({ aws, live }) {
    for (const name of Object.keys(live.Values ?? {})) await drop(aws, `${EXPORTS}/${spelt(name)}`);
  },
  objection(live, wanted, note) {
    const values = wanted?.Values ?? {};
    const isChanged = ([name, value]: [string, unknown]): boolean => {
      const next = isMap(values) ? member<ValueMap[string]>(values, name) : values;
      return !hasUnknown(next) && !equal(next, value as string);
    };
    const importers = note as PlainMap;
    const [name] =
      Object.entries(live.Values ?? {})
        .filter(isChanged)
        .find(([each]) => Object.hasOwn(importers, each)) ?? [];
    return (
      name && `export ${name} can be neither changed nor removed while stack ${importers[name] as string} imports it`
    );
  },
};

type Imports = { readonly StackName: string; readonly Names: readonly string[] };

const importPath = (name: string, stack: string): string => `${IMPORTS}/${spelt(name)}/${stack}`;

async function register({ aws, props: { StackName: stack, Names }, live }: Call<Imports>): Promise<void> {
  for (const name of lacking(Names, live.Names)) await put(aws, importPath(name, stack), { name, stack });
  for (const name of lacking(live.Names, Names)) await drop(aws, importPath(name, stack));
}

export const stackImports: Provider<Imports> = {
  handles: 'StackName Names',
  schema: { ...ownSchema({ StackName: 'text', Names: { list: 'text' } }), unordered: ['Names'] },
  fixed: 'StackName',
  resumes: true,
  idOf: ({ props }) => props.StackName,
  create: register,
  async read({ aws, id }) {
    const Names = (await entriesUnder<Import>(aws, IMPORTS))
      .filter(({ stack }) => stack === id)
      .map(({ name }) => name);
    return Names.length > 0 ? { StackName: id, Names } : undefined;
  },
  update: register,
  async delete({ aws, id, live }) {
    for (const name of live.Names ?? []) await drop(aws, importPath(name, id));
  },
};
