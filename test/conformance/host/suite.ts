import { describe } from 'vitest';
import type { PlainMap } from '../../../src/model/value.ts';
import { directoryType } from '../../../src/platforms/host/types/directory.ts';
import { fileType } from '../../../src/platforms/host/types/file.ts';
import { symlinkType } from '../../../src/platforms/host/types/symlink.ts';
import { taskType } from '../../../src/platforms/host/types/task.ts';
import { describeObjectType, describeTaskType } from '../type.ts';
import { describePaths } from './paths.ts';
import type { NewSite } from './site.ts';
import { describeTasks } from './tasks.ts';

const SAMPLES: { type: typeof fileType; fields: PlainMap; changed: PlainMap; edit: string }[] = [
  { type: fileType, fields: { content: 'one\n', mode: '0640' }, changed: { content: 'two\n' }, edit: 'echo 3 >etc/it' },
  { type: directoryType, fields: { mode: '0750' }, changed: { mode: '0700' }, edit: 'chmod 711 etc/it' },
  { type: symlinkType, fields: { target: 'one' }, changed: { target: 'two' }, edit: 'ln -sfn three etc/it' },
];

/** What the host types must do over every kind of connection, for any user. */
export function describeHostTypes(name: string, newSite: NewSite) {
  describe(name, { timeout: 60_000 }, () => {
    for (const { type, fields, changed, edit } of SAMPLES) {
      describeObjectType(type.name, type, async () => {
        const site = await newSite();
        const spec = { path: `${site.folder}/etc/it`, ...fields };
        const otherSpec = { ...spec, path: `${site.folder}/etc/other` };
        return { ...site, spec, changedSpec: { ...spec, ...changed }, otherSpec, tamper: () => site.sh(edit) };
      });
    }

    describeTaskType(taskType.name, taskType, async () => {
      const site = await newSite();
      await site.sh('echo one >in; : >log');
      const work = { command: 'cp in out; echo >>log', check: 'test -f out', inputs: ['in'], outputs: ['out'] };
      return {
        ...site,
        spec: { ...work, cwd: site.folder, env: { LEVEL: 3 }, timeout: '1m' },
        failingSpec: { command: 'false', cwd: site.folder },
        runs: async () => (await site.sh('cat log')).length,
        changeInput: () => site.sh('echo two >in'),
        changeOutput: () => site.sh('echo two >out'),
      };
    });

    describePaths(newSite);
    describeTasks(newSite);
  });
}
