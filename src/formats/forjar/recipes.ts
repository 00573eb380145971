import { join } from 'node:path';
import { didYouMean } from '../../model/diagnostic.ts';
import { reveal } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { located } from '../../support/expressions/derive.ts';
import { abandon, together } from '../../support/problems.ts';
import type { Config } from './config.ts';
import { Entry } from './entry.ts';
import { INPUT, RECIPE, RECIPE_FILE } from './shapes.ts';
import { type Names, type Rendered, render } from './templates/render.ts';

/** The recipe files beside a config, each read once. */
export class Recipes {
  readonly #config: Config;
  readonly #byName = new Map<string, Promise<Entry>>();
  readonly #versions = new Map<string | undefined, string | undefined>();

  constructor(config: Config) {
    this.#config = config;
  }

  /** The top of its file. */
  named(name: string, reader: Entry): Promise<Entry> {
    return cached(this.#byName, name, () => this.#read(name)).catch((error: unknown) => {
      throw located(error, () => reader.locate());
    });
  }

  async #read(name: string): Promise<Entry> {
    const { folder, request, report } = this.#config;
    const top = await Entry.read(join(folder, 'recipes', `${name}.yaml`), request.context.files);
    report.add(top.file.diagnostics);
    const recipe = top.at('recipe');
    const checks = [
      report.check(top, RECIPE_FILE, 'a recipe file') && report.check(recipe, RECIPE, '"recipe"'),
      ...recipe.at('inputs').members.map((input) => report.check(input, INPUT, `input "${input.name}"`)),
    ];
    if (checks.includes(false)) abandon();

    const [own, version] = [recipe.at('name').text, recipe.at('version')];
    if (cached(this.#versions, own, () => version.text) !== version.text) {
      version.fail(`recipe "${own}" is used in two versions`, 'Use one of them, or give the recipes different names.');
    }
    return top;
  }
}

/** The `inputs.*` names that one use gives a recipe. `caller` holds for the use's templates, `shared` for defaults. */
export async function inputsOf(
  { report }: Config,
  recipe: Entry,
  use: Entry,
  { caller, shared }: { caller: Names; shared: Names },
): Promise<Map<string, Rendered>> {
  const inputs = recipe.at('recipe').at('inputs').members;
  const declared = inputs.map(({ name }) => name);
  for (const given of use.at('inputs').members.filter(({ name }) => !declared.includes(name))) {
    const hint = didYouMean(given.name, declared) ?? 'It has no effect. Remove it.';
    report.warn(given, `the recipe has no input "${given.name}"`, hint);
  }

  const bind = async (input: Entry): Promise<[string, Rendered]> => {
    const given = use.at('inputs').at(input.name);
    const entry = given.isSet ? given : input.at('default');
    if (!entry.isSet) given.fail(`the recipe needs the input "${input.name}"`, 'Add it under "inputs".');
    if (entry.text === undefined) entry.fail(`input "${input.name}" is a list or a map`, 'Give it one value.');
    const rendered = await render(entry, given.isSet ? caller : shared);
    const text = reveal(rendered.value);
    const demand = typeof text === 'string' ? unmetDemand(input, text) : undefined;
    if (demand !== undefined) entry.fail(`input "${input.name}" must be ${demand}`, 'Correct the value.');
    return [`inputs.${input.name}`, { ...rendered, home: { input: given, names: caller } }];
  };
  return new Map(await together(inputs.map((input) => () => bind(input))));
}

function unmetDemand(input: Entry, text: string): string | undefined {
  const [min, max, choices] = [input.at('min').number, input.at('max').number, input.at('choices').texts];
  switch (input.at('type').text) {
    case 'int':
      if (!/^-?\d+$/.test(text)) return 'a whole number';
      if (min !== undefined && Number(text) < min) return `at least ${min}`;
      return max !== undefined && Number(text) > max ? `at most ${max}` : undefined;
    case 'bool':
      return text === 'true' || text === 'false' ? undefined : 'true or false';
    case 'path':
      return text.startsWith('/') ? undefined : 'an absolute path';
    case 'enum':
      return choices.length === 0 || choices.includes(text) ? undefined : `one of: ${choices.join(', ')}`;
    default:
      return undefined;
  }
}
