/** The data folder of `serve`: each stack's memory, beside its state. */
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { Untouched } from '../../src/model/resource-type.ts';
import { Bed, definitionOf, gitSource, stackFile } from '../controller/bed.ts';
import { HOUR, MINUTE } from '../controller/clock.ts';
import { note } from '../toy/project.ts';
import { belongsInSample, newSampleFolder } from './sample.ts';

vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => 'example' }));

const SAMPLES = join(import.meta.dirname, 'memory-samples');
const NAMES = ['waiting', 'failing', 'suspended', 'broken'];
const at = (time: string) => `2030-01-01T${time}:00.000Z`;

/** A controller whose stacks are not yet set. What differs between machines has a fixed word in a sample. */
function start(time: string) {
  const bed = new Bed({ start: at(time) });
  const files = NAMES.map((name) => [
    `${name}/trueup.yaml`,
    name === 'broken' ? 'version: 1\nnonsense: 1\n' : stackFile({ [name]: note(name) }),
  ]);
  const commit = bed.remote.push(Object.fromEntries(files));
  const definitions = NAMES.map((name) =>
    definitionOf(name, gitSource(bed.remote.url, name), {
      timing: { periodSeconds: 86_400 },
      requireApproval: name === 'waiting',
    }),
  );
  const aliases = [
    ['1'.repeat(40), commit],
    ['example.com/infra', gitSource(bed.remote.url).url.key],
    ['commit 1111111', `commit ${commit.slice(0, 7)}`],
  ] as const;
  return { bed, commit, definitions, aliases };
}

function rewriteMemories(folder: string, pairs: readonly (readonly [from: string, to: string])[]) {
  for (const file of readdirSync(folder).map((name) => join(folder, name, 'memory.json')))
    writeFileSync(
      file,
      pairs.reduce((text, [from, to]) => text.replaceAll(from, to), readFileSync(file, 'utf8')),
    );
}

// A stored sample is never made again. For a new version, `NEW_MEMORY_SAMPLE=v2` stores one more.
it('makes a sample', async () => {
  const { bed, definitions, aliases } = start('00:00');
  bed.cloud.intercept = (call) => {
    if (call.startsWith('create')) throw new Untouched('it is refused');
  };
  await bed.restart(definitions);
  await bed.controller.suspend('suspended', true);
  await bed.advance(20 * MINUTE);
  await bed.controller.stop();
  const folder = newSampleFolder(SAMPLES, process.env.NEW_MEMORY_SAMPLE);
  cpSync(join(bed.folder, 'stacks'), folder, { recursive: true, filter: belongsInSample });
  rewriteMemories(
    folder,
    aliases.map(([sample, real]) => [real, sample]),
  );
  expect(readdirSync(folder)).toHaveLength(NAMES.length);
});

it.each(readdirSync(SAMPLES))('goes on from the memories that were stored as %s', async (stored) => {
  const { bed, commit, definitions, aliases } = start('00:25');
  cpSync(join(SAMPLES, stored), join(bed.folder, 'stacks'), { recursive: true });
  rewriteMemories(join(bed.folder, 'stacks'), aliases);
  await bed.restart(definitions);

  // A stack that had forgotten would take its commit for a new one, and write at once.
  expect(bed.cloud.writes).toEqual([]);
  const retry = { health: 'failing', retryCount: 2, nextRetryAt: at('00:35') };
  expect(bed.status('failing')).toMatchObject({ ...retry, commit, nextSyncAt: '2030-01-02T00:00:00.000Z' });
  expect(bed.resource('failing', 'failing').last).toMatchObject({ at: at('00:15'), detail: 'it is refused' });
  expect(bed.controller.activity('failing').at(-1)).toMatchObject({ operation: 'change', startedAt: at('00:00') });
  expect(bed.status('broken')).toMatchObject({
    ...retry,
    problems: [{ message: expect.stringContaining('nonsense') }],
  });
  expect(bed.status('waiting')).toMatchObject({ health: 'needs-approval', approval: { since: at('00:00') } });

  await bed.advance(HOUR);
  expect([bed.status('failing').health, bed.status('suspended').health]).toEqual(['healthy', 'suspended']);
  await bed.request({ kind: 'approve', id: bed.status('waiting').approval!.id }, 'waiting');
  expect(NAMES.filter((name) => bed.value(name))).toEqual(['waiting', 'failing']);
});
