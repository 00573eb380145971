import { expect, it } from 'vitest';
import type { CaptureDocument } from '../../src/report/capture-report.ts';
import { stackFormat } from '../../src/formats/stack/format.ts';
import type { Format } from '../../src/model/format.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import type { Project } from '../project.ts';
import { applied, file, stack } from './captures.ts';
import { FOLDER_HOSTS, ON_FOLDERS } from './targets.ts';

const ALL = [...Array(60).keys()];
const DRIFTED = ALL.filter((index) => index % 2 === 0);

const each = (write: (index: number) => string, indexes = ALL) => indexes.map(write).join('');
const files = (content: (index: number) => string) =>
  each((index) => file(`f${index}`, `content: "${content(index)}"`));

/** Loading the source is what a capture costs. The first load is the plan's. */
async function cost(project: Project, ...args: string[]) {
  let loads = 0;
  const counting: Format = {
    ...stackFormat,
    load(request) {
      loads++;
      return stackFormat.load(request);
    },
  };
  project.world = { registry: createRegistry(FOLDER_HOSTS, [{ name: 'stack', load: async () => counting }]) };
  const { captured, refused } = await project.json<CaptureDocument>('capture', '--yes', ...args);
  return { loads, captured: captured.length, refused: refused.length };
}

it.each([
  [
    'literals',
    stack(
      '',
      files(() => '80'),
    ),
    { loads: 2, captured: 30, refused: 0 },
  ],
  [
    'computed values',
    stack(
      '',
      files(() => '${{ 79 + 1 }}'),
    ),
    { loads: 1, captured: 0, refused: 30 },
  ],
  [
    'params that pairs share',
    stack(
      `params:\n${each((index) => `  p${index}: 80\n`)}`,
      files((index) => `\${{ params.p${index >> 1} }}`),
    ),
    { loads: 3, captured: 0, refused: 30 },
  ],
  [
    'one param that all share',
    stack(
      'params: { port: 80 }',
      files(() => '${{ params.port }}'),
    ),
    { loads: 3, captured: 0, refused: 30 },
  ],
  [
    'literals that an environment shares',
    stack(
      'environments: { prod: {} }',
      files(() => 'x'),
    ),
    { loads: 4, captured: 0, refused: 30 },
  ],
  [
    'one literal that items share',
    stack('', file('f', 'content: x', 'forEach: 60').replace('live/f', '"live/f${{ each.key }}"')),
    { loads: 2, captured: 0, refused: 30 },
  ],
])('settles many edits of %s in a few loads', async (_, source, expected) => {
  const project = await applied(source, [], ON_FOLDERS);
  for (const index of DRIFTED) project.write(`local/live/f${index}`, String(9000 + index));
  expect(await cost(project)).toEqual(expected);
});

it('refuses many removals of what is referred to without a load for each', async () => {
  const outputs = each((index) => `  o${index}: \${{ resources.f${index}.outputs.path }}\n`, DRIFTED);
  const project = await applied(
    stack(
      `outputs:\n${outputs}`,
      files(() => 'x'),
    ),
    [],
    ON_FOLDERS,
  );
  project.remove('local/live');
  expect(await cost(project, '--prune')).toEqual({ loads: 2, captured: 30, refused: 30 });
});

it('writes overrides for many targets in a few loads', async () => {
  const head = `targets:\n${each((index) => `  web${index}: { type: host }\n`)}`;
  const resource = file('a', 'content: x', `target: [${ALL.map((index) => `web${index}`).join(', ')}]`);
  const project = await applied(stack(head, resource), [], ON_FOLDERS);
  for (const index of DRIFTED) project.write(`web${index}/live/a`, `own ${index}`);
  expect(await cost(project, '--per-target')).toEqual({ loads: 4, captured: 30, refused: 0 });
  expect(await project.plan()).toEqual([]);
});
