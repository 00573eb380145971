import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readServeConfig } from '../../src/controller/serve/config.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { scratchFolder } from '../scratch.ts';
import { load, refusalOf } from './sample.ts';
import { SAMPLES } from './samples.ts';
import { yaml } from './ways.ts';

const refusalIn = (files: Record<string, string | Buffer>, entry = 'trueup.yaml') =>
  refusalOf(load(join(scratchFolder(files), entry)));
const nested = (depth: number) => `${'['.repeat(depth)}${']'.repeat(depth)}`;
const stack = (rest: string) => ({ 'trueup.yaml': `version: 1\n${rest}\n` });

describe.each(Object.entries(SAMPLES))('%s', (_, { file, value, beside, entry = file }) => {
  it('is refused one byte past 32 MiB', async () => {
    const folder = scratchFolder({ ...beside, [file]: yaml(value) });
    truncateSync(join(folder, file), 32 * 2 ** 20 + 1);

    expect(await refusalOf(load(join(folder, entry)))).toContain('limit of 32 MiB');
  });

  it('is refused 101 deep', async () => {
    const text = file.endsWith('.json')
      ? JSON.stringify({ ...value, deep: 0 }).replace('"deep":0', `"deep":${nested(100)}`)
      : `${yaml(value)}deep: ${nested(100)}\n`;

    expect(await refusalIn({ ...beside, [file]: text }, entry)).toContain('limit of 100');
  });
});

function includes(depth: number) {
  const nameOf = (level: number) => (level === 0 ? 'trueup.yaml' : `${level}.yaml`);
  const levels = Array.from({ length: depth + 1 }, (_, level) => [
    nameOf(level),
    `version: 1\n${level < depth ? `include: { a: { path: ${nameOf(level + 1)} } }` : ''}\n`,
  ]);
  return Object.fromEntries(levels) as Record<string, string>;
}

it.each<[string, number, (size: number) => Record<string, string>]>([
  ['nesting', 100, (depth) => stack(`x-deep: ${nested(depth - 1)}`)],
  ['includes', 16, includes],
  ['hosts', 20_000, (count) => ({ ...stack('inventory: hosts'), hosts: `web[1:${count}]` })],
  ["a host's name", 1000, (length) => ({ ...stack('inventory: hosts'), hosts: 'a'.repeat(length) })],
])('takes %s up to %i, and not one more', async (_, limit, filesOf) => {
  expect(await refusalIn(filesOf(limit))).toBe('it was not refused');
  expect(await refusalIn(filesOf(limit + 1))).toContain(`limit of ${limit}`);
});

it("takes forjar's recipes up to 16 deep, and not one more", async () => {
  const uses = (level: number) => `resources: { a: { type: recipe, recipe: r${level} } }\n`;
  const refusalAt = (depth: number) => {
    const recipes = Array.from({ length: depth }, (_, level) => [
      `recipes/r${level}.yaml`,
      `recipe: { name: r${level} }\n${level + 1 < depth ? uses(level + 1) : ''}`,
    ]);
    const config = `version: "1.0"\nname: a\n${uses(0)}`;
    return refusalIn({ ...Object.fromEntries(recipes), 'forjar.yaml': config }, 'forjar.yaml');
  };

  expect(await refusalAt(16)).toBe('it was not refused');
  expect(await refusalAt(17)).toContain('limit of 16');
});

it.each([
  ['trueup.yaml', 'version: 1\nresources:\n  a: { type: host.file, forEach: 200001, spec: { path: a } }\n'],
  ['forjar.yaml', 'version: "1.0"\nname: a\nresources:\n  a: { type: file, path: /a, count: 200001 }\n'],
])('refuses 200,001 resources in %s', async (name, text) => {
  expect(await refusalIn({ [name]: text }, name)).toContain('limit of 200000');
});

it('refuses aliases that add just over 1,000,000 values', async () => {
  const aliases = (count: number) => stack(`x-a: &a [${'1,'.repeat(999)}]\nx-b: [${'*a,'.repeat(count)}]`);

  expect(await refusalIn(aliases(1000))).toBe('it was not refused');
  expect(await refusalIn(aliases(1002))).toContain('limit of 1,000,000');
});

it('refuses a template that gives just over 32 MiB', async () => {
  const files = {
    ...stack(
      `params: { a: ${'a'.repeat(2 ** 15)} }\nresources: { a: { type: host.file, spec: { path: a, templateFile: b } } }`,
    ),
    b: `${'${{ params.a }}'.repeat(2 ** 10)}!`,
  };

  expect(await refusalIn(files)).toContain('limit of 32 MiB');
});

it.each<[string, number, (size: number) => PlainMap]>([
  ["a stack's name", 100, (length) => ({ ['a'.repeat(length)]: {} })],
  ['retries', 30, (retryLimit) => ({ a: { retryLimit } })],
])("takes %s up to %i in serve's config, and not one more", async (_, limit, stacksOf) => {
  const refusalAt = (size: number) => {
    const folder = scratchFolder({ config: yaml({ version: 1, stacks: stacksOf(size) }) });
    return refusalOf(readServeConfig(join(folder, 'config'), {}));
  };

  expect(await refusalAt(limit)).toBe('it was not refused');
  expect(await refusalAt(limit + 1)).toContain(` ${limit}`);
});
