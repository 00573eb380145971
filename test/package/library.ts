import { execFile } from 'node:child_process';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { ROOT } from '../../scripts/project.js';

const PLUGIN = 'node_modules/trueup-plugin-flags';

/** Tries the API, the example plug-in and the types in a project that has trueup installed. */
export async function expectWorkingLibrary(project: string) {
  const at = (path: string) => join(project, path);
  const node = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, { cwd: project, maxBuffer: Infinity }).catch((failure) => {
      throw new Error(`${failure.message}${failure.stdout}`);
    });
  const trueup = (...args: string[]) => node('node_modules/trueup/dist/trueup.js', '-C', 'flags', ...args);
  const typeCheck = (...args: string[]) =>
    node(
      join(ROOT, 'node_modules/typescript/bin/tsc'),
      ...'--noEmit --strict --module nodenext --target es2023 --lib es2023 --types node --checkJs'.split(' '),
      '--typeRoots',
      join(ROOT, 'node_modules/@types'),
      ...args,
    );

  cpSync(join(import.meta.dirname, 'consumer'), project, { recursive: true });
  for (const folder of [PLUGIN, 'flags']) cpSync(join(ROOT, 'examples/flags-plugin'), at(folder), { recursive: true });
  // This is another zod than the one in the bundle.
  symlinkSync(join(ROOT, 'node_modules/zod'), at('node_modules/zod'));
  const stack = readFileSync(at('flags/trueup.yaml'), 'utf8').replace('./index.js', 'trueup-plugin-flags');
  writeFileSync(at('flags/trueup.yaml'), stack);

  const { stdout, stderr } = await node('program.mjs');
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    types: ['flags.flag'],
    creates: 1,
    statuses: ['succeeded', 'written'],
    drifted: [['percent', 25]],
    events: ['started', 'ended'],
    isRefused: true,
    newListeners: [],
  });
  expect(readFileSync(at('flags/trueup.yaml'), 'utf8')).toBe(stack.replace('percent: 10', 'percent: 25'));

  await trueup('plan', '--detailed-exitcode');
  expect((await trueup('schema')).stdout).toContain('The share of users who get it.');
  writeFileSync(at('flags/trueup.yaml'), stack.replace('percent', 'precent'));
  await expect(trueup('plan')).rejects.toThrow('Did you mean "percent"?');

  const checked = await node('--test-reporter=tap', 'flags/index.test.js');
  expect(checked.stdout).toMatch(/# pass [1-9]\d\n# fail 0\n# cancelled 0\n# skipped 0\n/);
  await typeCheck('types.mts', 'flags/index.js', 'flags/index.test.js');
}
