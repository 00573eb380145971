import { fail } from '../../src/model/diagnostic.ts';
import type { Store } from '../../src/model/store.ts';
import { localStore } from '../../src/state/local-store.ts';
import type { Project } from '../project.ts';

export interface Crash {
  /** How many journal records become durable. */
  readonly after: number;
  /** Dies as soon as the last of them is durable, or only when it has done the work that leads up to the next. */
  readonly when: 'at-once' | 'before-the-next';
}

/** Runs a command whose journal dies as a killed process's would. Says whether it got that far. */
export async function runUntilCrash(project: Project, { after, when }: Crash, ...args: string[]) {
  let left = after;
  let isDead = false;
  const die = (): never => {
    isDead = true;
    return fail('killed');
  };
  const openStore = (folder: string): Store => {
    const store = localStore(folder);
    return {
      ...store,
      async lock(holder) {
        const lease = await store.lock(holder);
        return {
          ...lease,
          writeBlob: async (name, data) => (isDead ? die() : lease.writeBlob(name, data)),
          deleteBlob: async (name) => (isDead ? die() : lease.deleteBlob(name)),
          compact: async (entries) => (isDead ? die() : lease.compact(entries)),
          async append(entries) {
            const durable = entries.slice(0, left);
            left -= durable.length;
            const isLast = durable.length < entries.length || (left === 0 && when === 'at-once');
            if (durable.length > 0) await lease.append(durable);
            if (isLast) die();
          },
        };
      },
    };
  };
  const { world } = project;
  project.world = { ...world, openStore };
  try {
    return { ...(await project.run(...args)), crashed: isDead };
  } finally {
    project.world = world;
  }
}
