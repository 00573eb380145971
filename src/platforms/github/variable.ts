import * as z from 'zod';
import { InvalidSpec } from '../../model/resource-type.ts';
import { isList, type PlainMap } from '../../model/value.ts';
import { unless } from './client/api.ts';
import { route } from './client/route.ts';
import { fold, speller } from './names.ts';
import type { Thing } from './object-type.ts';
import type { ListedRepository, Look } from './org.ts';
import { asText, SCALAR, TEXT, textIn, VARIABLE_NAME } from './spec.ts';

export interface Variable {
  readonly id?: never;
  readonly name: string;
  readonly value: string;
  readonly visibility: string;
}

export const variablesOf = (look: Look): Promise<Variable[]> =>
  look.list(`${look.path}/actions/variables`, 'variables');

const pathOf = (look: Look, { name }: Variable): string => look.path + route`/actions/variables/${name}`;

async function bodyOf(look: Look, { name, value, visibility, repositories }: PlainMap): Promise<object> {
  const idOf = async (each: unknown): Promise<number> =>
    (await look.get<ListedRepository>(route`/repos/${look.org.login}/${each as string}`)).id;
  const isSelected = visibility === 'selected' && isList(repositories);
  return {
    name,
    value,
    visibility,
    selected_repository_ids: isSelected ? await Promise.all(repositories.map(idOf)) : undefined,
  };
}

export const variable: Thing<Variable> = {
  noun: 'variable',
  description: "One of the organisation's variables for Actions.",
  example: 'name: REGISTRY\nvalue: registry.example.com\nvisibility: private',
  schema: z.strictObject({
    name: VARIABLE_NAME.describe('In any letter case.'),
    value: SCALAR.describe('Its text.'),
    visibility: z.enum(['all', 'private', 'selected']).describe('Which repositories get it.'),
    repositories: z.array(TEXT).optional().describe('With `selected`: their names.'),
  }),
  outputs: {},
  traits: ([key]) => ({ unordered: key === 'repositories' }),
  prepare(spec) {
    if (
      isList(spec.repositories) &&
      spec.repositories.length > 0 &&
      ['all', 'private'].includes(spec.visibility as string)
    )
      throw new InvalidSpec(
        ['repositories'],
        'repositories are selected only with "visibility: selected"',
        'Set that, or remove them.',
      );
    return { repositories: [], ...spec, value: asText(spec.value ?? '') };
  },
  namedBy: [['name']],
  nameIn: (spec) => textIn(spec, 'name', (name) => name.toUpperCase()),

  find: async (look, { name = '' }) => (await variablesOf(look)).find((each) => fold(each.name) === fold(name)),
  async view(look, found, { spec }) {
    const { name, value, visibility } = found;
    const selected =
      visibility === 'selected'
        ? await look.list<ListedRepository>(`${pathOf(look, found)}/repositories`, 'repositories')
        : [];
    const spelt = speller(
      isList(spec.repositories) ? spec.repositories.filter((each) => typeof each === 'string') : [],
    );
    return { settings: { name, value, visibility, repositories: selected.map((each) => spelt(each.name)) } };
  },
  async make(look, spec) {
    await look.org.api.send('POST', `${look.path}/actions/variables`, await bodyOf(look, spec));
    return spec as unknown as Variable;
  },
  async change(found, { api, look, wanted, settings }) {
    const { name, ...rest } = settings;
    if (Object.keys(rest).length > 0) await api.send('PATCH', pathOf(look, found), await bodyOf(look, wanted));
  },
  async remove(look, found) {
    await look.org.api.send('DELETE', pathOf(look, found)).catch(unless(404));
  },
};
