/** One scenario for the samples of every platform: what is stored, and what a later release must make of it. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { expect, it } from 'vitest';
import { createRegistry, PLATFORMS } from '../../src/workflows/registry.ts';
import type { Json } from '../github/stand-in/description.ts';
import type { Project } from '../project.ts';
import { copySample, cutLastResult, newSampleFolder, sampleProject } from './sample.ts';

/** An empty place on a platform, and a person's ways to it. */
export interface Place {
  readonly env: Record<string, string | undefined>;
  readonly target?: object;
  /** Its creates have steps, so one that was cut short is taken up again. */
  readonly resumes?: true;
  /** An object that holds one value. */
  entry(name: string, value: string): object;
  /** Each object's value, by name. */
  values(project: Project): Promise<Record<string, string>> | Record<string, string>;
  /** Of a platform whose objects live outside the state. `dump` gives them as trueup left them, marks included. */
  readonly live?: {
    dump(): Json;
    restore(objects: Json): unknown;
    edit(name: string, value: string): unknown;
  };
}

const SAMPLES = join(import.meta.dirname, 'platform-samples');

/** Pins are the real ones, but for the port of a server that a test started. */
const registry = createRegistry(
  PLATFORMS.map((entry) => ({
    ...entry,
    async load() {
      const platform = await entry.load();
      const connect: typeof platform.connect = async (...args) => {
        const link = await platform.connect(...args);
        return link.pin ? Object.assign(link, { pin: link.pin.replace(/(?<=127\.0\.0\.1):\d+/, '') }) : link;
      };
      return { ...platform, connect };
    },
  })),
);

function projectAt({ env }: Place) {
  const project = sampleProject(registry);
  Object.assign(project.env, env);
  return project;
}

async function makeSample(place: Place, folder: string) {
  const project = projectAt(place);
  const { target } = place;
  const declare = (values: Record<string, string>) => {
    const entries = Object.entries(values).map(([name, value]) => [
      name,
      { ...(target && { target: 'it' }), ...place.entry(name, value) },
    ]);
    const targets = target && { targets: { it: target } };
    project.write(
      'trueup.yaml',
      dump({ version: 1, name: 'sample', ...targets, resources: Object.fromEntries(entries) }),
    );
  };
  declare({ changed: 'before', removed: 'before' });
  await project.apply();
  declare({ changed: 'before', removed: 'before', cut: 'made' });
  await project.apply('--only', 'cut');
  cutLastResult(project);
  declare({ changed: 'after', cut: 'made' });
  await project.must('plan', '--out', 'saved.plan', '--allow-delete');
  copySample(project, folder);
  if (place.live)
    writeFileSync(join(folder, 'live.json'), `${JSON.stringify(await place.live.dump(), undefined, 2)}\n`);
}

async function expectUsable(place: Place, folder: string) {
  const project = projectAt(place);
  cpSync(join(folder, 'files'), project.folder, { recursive: true });
  cpSync(join(folder, 'state'), project.path('.trueup/default'), { recursive: true });
  await place.live?.restore(JSON.parse(readFileSync(join(folder, 'live.json'), 'utf8')));
  const plan = async () => (await project.plan('--allow-delete')).map((line) => line.replace('@it', '')).toSorted();

  // Without its record each would be adopted or left, and so would `cut` without its open intent.
  const resumed = place.resumes ? ['create cut (unfinished)'] : [];
  expect(await plan()).toEqual([...resumed, 'delete removed (undeclared)', 'update changed (source-changed)']);
  await project.apply('saved.plan');
  expect(await place.values(project)).toEqual({ changed: 'after', cut: 'made' });
  await place.live?.edit('cut', 'edited');
  expect(await plan()).toEqual(place.live ? ['update cut (drift)'] : []);
  await project.must('destroy', '--yes', '--allow-delete');
  expect(await place.values(project)).toEqual({});
}

/** A stored sample is never made again. For a new version, `NEW_PLATFORM_SAMPLE=v2` stores one more. */
export function itKeepsSamples(platform: string, start: () => Promise<Place> | Place) {
  it(`makes a sample of ${platform}`, async () => {
    const folder = newSampleFolder(join(SAMPLES, platform), process.env.NEW_PLATFORM_SAMPLE);
    await makeSample(await start(), folder);
    expect(JSON.parse(readFileSync(join(folder, 'files/saved.plan'), 'utf8')).summary).toMatchObject({
      update: 1,
      delete: 1,
    });
  });

  it.each(readdirSync(join(SAMPLES, platform)))(
    `settles the open intent, applies the plan and destroys what ${platform} stored as %s`,
    async (stored) => {
      await expectUsable(await start(), join(SAMPLES, platform, stored));
    },
  );
}
