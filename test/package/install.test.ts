import { lstatSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT, readManifest } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';
import { footprintOf } from './footprint.ts';
import { freshMachine, INSTALLING, lacksFreshMachine, type Machine } from './fresh-machine.ts';
import { expectWorkingLibrary } from './library.ts';

async function tarball({ clone, run }: Machine) {
  const folder = scratchFolder();
  await run(clone, 'npm', 'pack', '--pack-destination', folder);
  return join(folder, readdirSync(folder)[0]);
}

const gitUrl = async ({ clone }: Machine) => `git+file://${clone}`;

/** An apply loads the lazy parts of the bundle, and the native lock. */
async function expectWorking(trueup: string, { clone, run }: Machine) {
  const stack = scratchFolder({ 'trueup.yaml': readFileSync(join(clone, 'examples/first-stack/trueup.yaml')) });
  rmSync(clone, { recursive: true });

  expect(await run(stack, trueup, '--version')).toContain(readManifest(ROOT).version);
  await run(stack, trueup, 'apply', '--yes');
  expect(readFileSync(join(stack, 'live/app.conf'), 'utf8')).toContain('port = 8080\n');
}

function expectAdvice(refusal: Error, { home }: Machine) {
  expect(refusal.message).toContain('again with --install-links');
  expect(lstatSync(join(home, 'global/lib/node_modules/trueup'), { throwIfNoEntry: false })).toBeUndefined();
}

describe.skipIf(lacksFreshMachine())('installing trueup', INSTALLING, () => {
  it.each([
    ['a tarball', tarball],
    ['a git URL', gitUrl],
  ])('from %s into a project brings a working command and library, and no source', async (_, source) => {
    const machine = await freshMachine();
    const project = scratchFolder({ 'package.json': '{}' });

    await machine.run(project, 'npm', 'install', await source(machine));

    await expectWorking(join(project, 'node_modules/.bin/trueup'), machine);
    const installed = readdirSync(join(project, 'node_modules/trueup'));
    expect(installed.filter((name) => name !== 'README.md')).toEqual(['LICENSE', 'dist', 'package.json']);
    expect(readFileSync(join(project, 'node_modules/trueup/dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('zod');
    const { megabytes, installScripts } = footprintOf(join(project, 'node_modules'));
    expect(megabytes).toBeLessThan(80);
    expect(installScripts).toEqual([]);
    if (source === tarball) await expectWorkingLibrary(project);
  });

  it.each([
    ['a tarball', tarball, []],
    ['a git URL', gitUrl, ['--install-links']],
  ])('from %s globally brings a working command', async (_, source, flags) => {
    const machine = await freshMachine();

    await machine.run(machine.home, 'npm', 'install', '--global', ...flags, await source(machine));

    await expectWorking(join(machine.home, 'global/bin/trueup'), machine);
  });

  it('from a git URL globally without --install-links works or asks for it, and leaves no broken link', async () => {
    const machine = await freshMachine();
    const trueup = join(machine.home, 'global/bin/trueup');

    await machine.run(machine.home, 'npm', 'install', '--global', await gitUrl(machine)).then(
      () => expectWorking(trueup, machine),
      (refusal) => expectAdvice(refusal, machine),
    );
  });
});
