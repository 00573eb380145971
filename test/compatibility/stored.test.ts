import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { makeSample, newSampleFolder, openSample, SAMPLE_SECRET } from './sample.ts';

vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => 'example' }));

const SAMPLES = join(import.meta.dirname, 'samples');
const OWED = ['update protected (source-changed)', 'run owed (triggered)'];

/** A stored sample is never made again. For a new version, `NEW_SAMPLE=v2` stores one more. */
it('makes a sample that opens', async () => {
  const folder = newSampleFolder(SAMPLES, process.env.NEW_SAMPLE);
  await makeSample(folder);
  expect(await openSample(folder).plan()).toEqual(OWED);
});

describe.each(readdirSync(SAMPLES))('what was stored as %s', (version) => {
  const open = () => openSample(join(SAMPLES, version));

  it('plans only the work that was owed, and has none left after it', async () => {
    const project = open();
    expect(await project.plan()).toEqual(OWED);
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });

  it('applies its saved plan', async () => {
    const project = open();
    await project.must('apply', 'saved.plan', '--yes');
    expect([project.read('protected.txt'), await project.plan()]).toEqual(['changed', []]);
  });

  it('knows what it created, adopted and protects', async () => {
    const project = open();
    await project.must('hold', 'held', '--release');
    project.write('trueup.yaml', 'version: 1\nname: sample\n');
    await project.run('apply', '--yes');
    const left = ['adopted.txt', 'built.txt', 'protected.txt', 'saved.plan', 'trueup.yaml'];
    expect(readdirSync(project.folder).toSorted()).toEqual(['.trueup', ...left]);
  });

  it('tells a changed secret from a live edit', async () => {
    const project = open();
    project.env.SAMPLE_SECRET = 'another secret';
    expect(await project.plan('--only', 'secret')).toEqual(['update secret (source-changed)']);
  });

  it('remembers a capture, a hold and the outputs', async () => {
    const project = open();
    project.edit('trueup.yaml', 'content: after', 'content: before');
    project.edit('trueup.yaml', 'content: held', 'content: changed');
    expect(await project.plan('--only', 'captured', '--only', 'held')).toEqual([
      'update captured (drift)',
      'blocked held (held)',
    ]);
    expect(await project.json('output', '--reveal')).toEqual({ greeting: 'hello', token: SAMPLE_SECRET });
  });

  it('brings back the hotfix that its history kept', async () => {
    const project = open();
    await project.capture('--from-history', '2');
    expect(project.read()).toContain('{ path: overwritten.txt, content: a hotfix }');
  });
});
