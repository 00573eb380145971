import { execFileSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import type { ObjectType, Setting } from '../../../src/model/resource-type.ts';
import type { PlainMap } from '../../../src/model/value.ts';
import type { Host } from '../../../src/platforms/host/host.ts';
import { hostPlatform } from '../../../src/platforms/host/platform.ts';
import { taskType } from '../../../src/platforms/host/types/task.ts';
import { createContext } from '../../../src/support/context.ts';
import { scratchFolder } from '../../scratch.ts';
import { operationFor, prepared, Subject } from '../../../src/conformance/type-driver.ts';

/** An empty folder on a host, which lasts for one test. */
export interface Site {
  readonly folder: string;
  readonly setting: Partial<Setting>;
  readonly connect: () => Promise<Host>;
  /** Runs shell code in the folder without trueup, and gives what it printed. */
  readonly sh: (script: string) => Promise<string>;
  /** Makes the connection fail, where that can happen. */
  readonly blind?: (host: Host) => Promise<void>;
}

export type NewSite = () => Promise<Site> | Site;

export function localSite(): Site {
  const folder = scratchFolder();
  const context = createContext({ cwd: folder, env: process.env });
  return {
    folder,
    setting: { target: 'local', folder, root: folder },
    connect: () => hostPlatform.connect({ name: 'local', settings: {}, folder, root: folder }, context),
    sh: async (script) => execFileSync('sh', ['-ec', script], { cwd: folder, encoding: 'utf8' }),
  };
}

/** The site with a connection to it, and short ways to declare things by their names in its folder. */
export async function enter(newSite: NewSite) {
  const site = await newSite();
  const host = await site.connect();
  onTestFinished(() => host.close());
  const declare = (type: ObjectType<Host>, name: string, fields: PlainMap = {}) =>
    new Subject(type, host, prepared(type, { path: `${site.folder}/${name}`, ...fields }, site.setting));
  const task = (fields: PlainMap) => prepared(taskType, { cwd: site.folder, ...fields }, site.setting);
  return {
    ...site,
    host,
    declare,
    create: async (type: ObjectType<Host>, name: string, fields?: PlainMap) => {
      const subject = declare(type, name, fields);
      await subject.create();
      return subject;
    },
    run: (fields: PlainMap) => taskType.run(host, task(fields), operationFor()),
    probe: async (fields: PlainMap) => (await taskType.probe(host, [task(fields)]))[0]!,
    /** Every name in the folder, litter included. */
    tree: async () =>
      (await site.sh('find . -mindepth 1 -print0'))
        .split('\0')
        .slice(0, -1)
        .map((name) => name.slice(2))
        .sort(),
  };
}

export function change(subject: Subject<Host>, fields: PlainMap) {
  return subject.update({ ...subject.spec, ...fields });
}
