/**
 * TRUEUP_KEEP_APPS=FOLDER keeps each app there as capture has left it, with what capture printed.
 * TRUEUP_CHECK_CASES=1 tests the cases and not capture: each live edit drifts, and each expected edit ends that.
 */
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { linkPackages } from '../../scripts/linked-packages.js';
import { type AwsProject, type Bed, describeOnAws } from '../aws/bed.ts';
import { type App, cdkJson, expectsEdit } from './case.ts';
import { MISSED } from './missed.ts';
import { type Files, judge, replaced, waysOf } from './verdicts.ts';

const { TRUEUP_KEEP_APPS, TRUEUP_CHECK_CASES } = process.env;
/** One down, so that an app can read a file outside its folder. */
const FOLDER = 'infra';
const INSTALLED = ['aws-cdk-lib', 'constructs', '.bin/tsx'];
const GENERATED = new Set(['cdk.out', '.trueup']);
const TIMEOUT = 400_000;

function projectOf(bed: Bed, app: App) {
  const project = bed.project({}, '-f', FOLDER);
  Object.assign(project.env, app.env);
  write(project, app.files);
  for (const folder of ['.', FOLDER]) linkPackages(project.path(folder), INSTALLED);
  return project;
}

function write(project: AwsProject, files: Files) {
  for (const [file, text] of Object.entries(files)) project.write(join(FOLDER, file), text);
}

function filesIn(project: AwsProject, folder = '.'): [string, string][] {
  return readdirSync(project.path(folder), { withFileTypes: true }).flatMap((entry): [string, string][] => {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink() || GENERATED.has(entry.name)) return [];
    return entry.isDirectory() ? filesIn(project, path) : [[relative(FOLDER, path), project.read(path)]];
  });
}

/** The path of each resource's construct, by its address. */
function constructsOf(project: AwsProject) {
  const out = join(FOLDER, 'cdk.out');
  const templates = readdirSync(project.path(out)).filter((name) => name.endsWith('.template.json'));
  return new Map(
    templates.flatMap((name) =>
      Object.entries<{ Metadata: Record<string, string> }>(JSON.parse(project.read(join(out, name))).Resources).map(
        ([id, { Metadata }]) => [`${id}@${name.split('.')[0]}`, Metadata['aws:cdk:path']!.replace(/\/Resource$/, '')],
      ),
    ),
  );
}

/** Saves a synthesis where the code has not changed since the last. */
async function onLastAssembly<T>(project: AwsProject, work: () => Promise<T>) {
  const config = project.read(join(FOLDER, 'cdk.json'));
  write(project, { 'cdk.json': cdkJson('cdk.out') });
  return work().finally(() => write(project, { 'cdk.json': config }));
}

async function deployAndEdit(bed: Bed, app: App) {
  const project = projectOf(bed, app);
  await project.apply();
  const constructs = constructsOf(project);
  const { resources } = await onLastAssembly(project, () =>
    project.json<{ resources: { address: string; id: string }[] }>('status'),
  );
  function resourceOf(construct: string) {
    const found = resources.find(({ address }) => constructs.get(address) === construct);
    if (!found) throw new Error(`${construct} is none of ${[...constructs.values()].join(', ')}`);
    return found;
  }
  const idOf = (construct: string) => resourceOf(construct).id;
  for (const { live, construct } of app.cases) await live(bed.aws, idOf(construct), idOf);
  /** The constructs for which a command has something to say. */
  async function listedBy(command: 'drift' | 'plan') {
    const { changes } = await project.json(command);
    const listed = changes.filter(({ action, drift }) => action !== 'none' || drift);
    project.write(`.trueup/${command}.json`, JSON.stringify(listed, undefined, 2));
    return listed.map(({ address }) => constructs.get(address) ?? address).sort();
  }
  return { project, resourceOf, listedBy };
}

function keep(project: AwsProject, app: App) {
  if (!TRUEUP_KEEP_APPS) return;
  const kept = resolve(TRUEUP_KEEP_APPS, app.name);
  rmSync(kept, { recursive: true, force: true });
  cpSync(project.folder, kept, { recursive: true, verbatimSymlinks: true });
}

const constructsIn = (cases: App['cases']) => cases.map(({ construct }) => construct).sort();

async function expectVerdicts(bed: Bed, app: App) {
  const { project, resourceOf, listedBy } = await deployAndEdit(bed, app);
  const { status, output } = await project.run('capture', '--yes', ...(app.captureFlags ?? []));
  const files = Object.fromEntries(filesIn(project));
  project.write('capture.txt', output);
  const drifted = await listedBy('drift').finally(() => keep(project, app));
  const refusals = output.split(/\n(?=\S)/).filter((paragraph) => paragraph.includes('refused'));
  const refusalOf = (construct: string) =>
    refusals.filter((paragraph) => paragraph.includes(` ${resourceOf(construct).address}`)).join('\n');
  const judged = judge(app, { files, drifted, refusalOf });

  const missed = MISSED[app.name] ?? [];
  const known = Object.fromEntries([
    ...app.cases.map((one) => [one.name, expectsEdit(one) ? 'captured' : 'refused']),
    ...missed.map((name) => [name, 'missed']),
  ]);
  const left = app.cases.filter(({ name }) => judged.verdicts[name] !== 'captured');
  expect.soft(judged.verdicts, output).toEqual(known);
  expect.soft(files, 'wrong: an edit that no case expects').toEqual(judged.files);
  expect.soft(drifted, 'the drift that remains').toEqual(constructsIn(left));
  expect(status).toBe(left.length > 0 ? 1 : 0);
}

async function expectSoundCases(bed: Bed, app: App) {
  const { project, listedBy } = await deployAndEdit(bed, app);
  const drifted = () => onLastAssembly(project, () => listedBy('drift'));
  expect.soft(await drifted(), 'the drift of the live edits').toEqual(constructsIn(app.cases));
  const ways = app.cases.filter(expectsEdit).map(waysOf);
  const refused = constructsIn(app.cases.filter((one) => !expectsEdit(one)));
  for (let round = 0; ways.some((some) => round < some.length); round++) {
    const chosen = ways.flatMap((some) => some[round] ?? some[0]!);
    write(project, replaced(app.files, chosen));
    expect.soft(await listedBy('plan'), `the plan after way ${round + 1}`).toEqual(refused);
    expect.soft(await drifted(), `the drift after way ${round + 1}`).toEqual(refused);
  }
  keep(project, app);
}

export function describeApps(...apps: App[]) {
  describeOnAws('capture into CDK code', (bed) => {
    for (const app of apps) {
      const expectOf = TRUEUP_CHECK_CASES ? expectSoundCases : expectVerdicts;
      it(`the app ${app.name}`, () => expectOf(bed, app), TIMEOUT);
    }
  });
}
