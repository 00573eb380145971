import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { LOCAL_TARGET } from '../../src/model/address.ts';
import { type Platform, Unreachable } from '../../src/model/platform.ts';
import type { Host } from '../../src/platforms/host/host.ts';
import { connectLocally } from '../../src/platforms/host/local/connect.ts';
import { fileType } from '../../src/platforms/host/types/file.ts';
import { createRegistry } from '../../src/workflows/registry.ts';

/** Hosts that are folders: `live/a` on `web1` is the project's `web1/live/a`. One with `down: true` does not answer. */
const folderHosts: Platform<Host> = {
  name: 'host',
  targetSchema: z.strictObject({ down: z.boolean().optional() }),
  types: [{ ...fileType, prepare: (spec, setting) => fileType.prepare!(spec, { ...setting, target: LOCAL_TARGET }) }],
  async connect({ name, root, settings }, context) {
    if (settings.down) throw new Unreachable('read-failed', `${name} does not answer`);
    mkdirSync(join(root, name), { recursive: true });
    return { ...connectLocally(join(root, name), context), pin: name, place: name };
  },
};

export const FOLDER_HOSTS = [{ name: 'host', prefix: 'host.', load: async () => folderHosts }];
export const ON_FOLDERS = { registry: createRegistry(FOLDER_HOSTS) };

export const TARGETS = 'targets: { web1: { type: host }, web2: { type: host }, web3: { type: host } }';
