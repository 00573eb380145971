import { basename, dirname } from 'node:path';
import type { AddressParts } from '../../model/address.ts';
import type { LoadRequest, Move, Source } from '../../model/format.ts';
import type { Value, ValueMap } from '../../model/value.ts';
import { wholeInclude } from '../../support/whole-include.ts';
import { type Config, readConfig } from './config.ts';
import { declare } from './declarations.ts';
import type { Entry } from './entry.ts';
import { expand } from './expand.ts';
import { partsFor } from './ids.ts';
import { Locks } from './locks.ts';
import { Machines } from './machines.ts';
import { orderResources } from './order.ts';
import { checkPolicy, hooksOf, procedureOf } from './procedure.ts';
import { choose, Report } from './report.ts';
import { rulesOf } from './rules.ts';
import { MOVE, OUTPUT, SECRETS } from './shapes.ts';
import { checkData } from './templates/data.ts';
import { configNames } from './templates/names.ts';
import { type Names, render } from './templates/render.ts';
import { noteSecrets } from './templates/secrets.ts';

export async function load(request: LoadRequest): Promise<Source> {
  const report = new Report();
  const [under] = wholeInclude(request);
  const config = await report.attempt(() => readConfig(request, report));
  const contents = config && (await contentsOf(config, under));
  return {
    name: config?.main.at('name').text ?? basename(dirname(request.path)),
    declarations: [],
    targets: [],
    outputs: {},
    moves: [],
    environments: config?.main.at('environments').members.map(({ name }) => name) ?? [],
    includes: [],
    switchedOff: [],
    ...contents,
    incomplete: report.hasErrors && under ? [under] : [],
    guards: [{ under, keepsUndeclared: true }],
    diagnostics: report.all,
  };
}

async function contentsOf(config: Config, under: AddressParts | undefined): Promise<Partial<Source>> {
  const { report, main, files } = config;
  report.check(main.at('secrets'), SECRETS, '"secrets"');
  noteSecrets(config.request.context);
  checkData(config);
  checkGivenParams(config);
  const gate = checkPolicy(config);
  const moved = files
    .flatMap((top) => top.at('moved').items)
    .filter((entry) => report.check(entry, MOVE, 'an entry of "moved"'));

  const names = configNames(config);
  const machines = await Machines.read(config, names);
  const order = orderResources(await expand(config, machines, names), report);
  const { hooks, obstacle } = await hooksOf(config, machines, names);
  const locks = new Locks(config, moved);
  const declared = await declare(order, { config, machines, locks, obstacle: gate ?? obstacle });
  const usable = machines.all.filter((machine) => machine.obstacle === undefined);
  return {
    ...declared,
    targets: usable.flatMap(({ declaration }) => declaration ?? []),
    outputs: await outputsOf(config, names),
    rules: await rulesOf(config, names, under),
    procedure: procedureOf(
      config,
      usable.map(({ target }) => target),
      hooks,
    ),
    // A move to what did not load is no second mistake.
    moves: report.hasErrors ? [] : moved.map((entry) => moveOf(config, entry)),
  };
}

/** forjar lets the command line bring a param of its own, so a slip there is only warned of. */
function checkGivenParams({ request, params, environment, main, report }: Config): void {
  for (const name of Object.keys(request.params)) {
    if (params.has(name) || environment?.at('params').at(name).written !== undefined) continue;
    const hint = choose(name, params.keys(), 'Declare it under "params".');
    report.warn(main.at('params'), `param "${name}" is given, but is not declared`, hint);
  }
}

async function outputsOf({ outputs, report }: Config, names: Names): Promise<ValueMap> {
  const values: [string, Value][] = [];
  for (const [name, entry] of outputs) {
    if (!report.check(entry, OUTPUT, `output "${name}"`)) continue;
    const rendered = await report.attempt(() => render(entry.at('value'), names));
    if (rendered !== undefined) values.push([name, rendered.value]);
  }
  return Object.fromEntries(values);
}

function moveOf({ request }: Config, entry: Entry): Move {
  const parts = (key: string): AddressParts =>
    partsFor(request.parent?.scope ?? [], entry.at(key).text?.split('/') ?? []);
  return { from: parts('from'), to: parts('to'), locate: () => entry.locate() };
}
