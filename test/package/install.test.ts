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
  const stack = scratchFolder({ 'trueup.yaml': readFileSync(join(ROOT, 'examples/first-stack/trueup.yaml')) });
  rmSync(clone, { recursive: true, force: true });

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
    ['a tarball', tarball, []],
    ['a git URL', gitUrl, ['--install-links']],
  ])(
    'from %s, into a project or globally, brings a working command and library, and no source',
    async (_, source, flags) => {
      const machine = await freshMachine();
      const project = scratchFolder({ 'package.json': '{}' });
      const from = await source(machine);

      await machine.run(project, 'npm', 'install', from);
      await machine.run(machine.home, 'npm', 'install', '--global', ...flags, from);

      await expectWorking(join(project, 'node_modules/.bin/trueup'), machine);
      await expectWorking(join(machine.home, 'global/bin/trueup'), machine);
      const installed = readdirSync(join(project, 'node_modules/trueup'));
      expect(installed.filter((name) => name !== 'README.md')).toEqual(['LICENSE', 'dist', 'package.json']);
      expect(readFileSync(join(project, 'node_modules/trueup/dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('zod');
      const { megabytes, installScripts } = footprintOf(join(project, 'node_modules'));
      expect(megabytes).toBeLessThan(80);
      expect(installScripts).toEqual([]);
      if (source === tarball) await expectWorkingLibrary(project);
    },
  );

  it('from a git URL globally without --install-links works or asks for it, and leaves no broken link', async () => {
    const machine = await freshMachine();
    const trueup = join(machine.home, 'global/bin/trueup');

    await machine.run(machine.home, 'npm', 'install', '--global', await gitUrl(machine)).then(
      () => expectWorking(trueup, machine),
      (refusal) => expectAdvice(refusal, machine),
    );
  });
});
