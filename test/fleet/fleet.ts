import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LOCAL_TARGET } from '../../src/model/address.ts';
import { type Platform, Unreachable } from '../../src/model/platform.ts';
import type { Setting } from '../../src/model/resource-type.ts';
import type { PlainMap, ValueMap } from '../../src/model/value.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { connectLocally } from '../../src/platforms/host/local/connect.ts';
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { taskType } from '../../src/platforms/host/types/task.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';

/** A project whose hosts are folders: the file `a` on `web1` is the project's `web1/a`, and tasks run in `web1`. */
export class Fleet extends Project {
  /** Those that do not answer. */
  readonly down = new Set<string>();
  /** By host. One that has none is Debian. */
  readonly facts = new Map<string, PlainMap>();
  readonly logins: string[] = [];

  constructor(stack: string, files: Record<string, string> = {}) {
    super({ 'trueup.yaml': `version: 1\n${stack}`, ...files });
    const platform: Platform<Host> = {
      ...hostPlatform,
      types: [fileType, taskType].map((type) => ({
        ...type,
        prepare: (spec: ValueMap, setting: Setting) => type.prepare!(spec, { ...setting, target: LOCAL_TARGET }),
      })),
      connect: async ({ name, root }, context) => {
        this.logins.push(name);
        if (this.down.has(name)) throw new Unreachable('read-failed', `${name} does not answer`);
        mkdirSync(join(root, name), { recursive: true });
        const facts = { os: 'debian', arch: 'x86_64', ...this.facts.get(name) };
        return { ...connectLocally(join(root, name), context), pin: name, place: name, facts };
      },
    };
    this.world = { registry: createRegistry([{ name: 'host', prefix: 'host.', load: async () => platform }]) };
  }
}
