/** A platform of feature flags. A target is a folder that an application reads, with one JSON file for each flag. */
/** @import { ObjectType, Observation, PlainMap, Platform, Plugin, Present, Toolkit } from 'trueup/plugin' */
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';

/** @typedef {{ folder: string, close(): Promise<void> }} Store */

/** @type {Plugin} */
export default (toolkit) => ({ platforms: [flagsPlatform(toolkit)] });

/** @type {(toolkit: Toolkit) => Platform<Store>} */
export const flagsPlatform = (toolkit) => ({
  name: 'flags',
  targetSchema: z.strictObject({ folder: z.string().describe('Where the flags are kept.') }),
  types: [flagType(toolkit)],
  connect: async ({ folder, settings }) => ({
    folder: resolve(folder, /** @type {string} */ (settings.folder)),
    close: async () => {},
  }),
});

/** @type {(toolkit: Toolkit) => ObjectType<Store>} */
export function flagType({ Untouched, notObserved }) {
  /** @type {(store: Store, name?: string) => string} */
  const fileOf = ({ folder }, name) => join(folder, `${name}.json`);

  /** @type {(store: Store, name?: string) => Promise<Observation>} */
  async function look(store, name) {
    try {
      const text = await readFile(fileOf(store, name), 'utf8');
      return { status: 'present', value: { ...JSON.parse(text), name }, version: text };
    } catch (error) {
      // Only a missing file is an absence. Any other failure blocks the flag, and deletes or captures nothing.
      return /** @type {{ code?: string }} */ (error).code === 'ENOENT' ? { status: 'absent' } : notObserved(error);
    }
  }

  /** @type {(now: Observation, planned: Present) => void} */
  function refuseIfMoved(now, planned) {
    if (now.status !== 'present' || now.version !== planned.version)
      throw new Untouched('the flag has changed since the plan');
  }

  /**
   * Readers see the old flag or the new one, never half of one.
   * @type {(store: Store, value: PlainMap, putInPlace: typeof rename) => Promise<void>}
   */
  async function save(store, { name, ...fields }, putInPlace) {
    const file = fileOf(store, /** @type {string} */ (name));
    await mkdir(store.folder, { recursive: true });
    await writeFile(`${file}.draft`, `${JSON.stringify(fields, null, 2)}\n`);
    await putInPlace(`${file}.draft`, file).finally(() => rm(`${file}.draft`, { force: true }));
  }

  return {
    kind: 'object',
    name: 'flags.flag',
    description: 'A feature that can be switched on for some or all users.',
    example: '{ name: dark-mode, enabled: true, percent: 50 }',
    schema: z.strictObject({
      name: z.string().regex(/^[\w-]+$/, 'must be letters, digits and dashes'),
      enabled: z.boolean(),
      percent: z.int().min(0).max(100).optional().describe('The share of users who get it.'),
    }),
    outputs: {},
    identity: { fields: [['name']], of: ({ name }) => /** @type {string} */ (name) },

    // The engine compares what this returns with the spec, field by field. Drift and capture need nothing more.
    read: (store, requests) => Promise.all(requests.map(({ identity }) => look(store, identity))),

    async create(store, { spec }) {
      // Unlike a rename, a link fails if the name is taken.
      await save(store, spec, link).catch((error) => {
        throw error.code === 'EEXIST' ? new Untouched('a flag of that name has appeared since the plan') : error;
      });
      return { value: spec };
    },

    async update(store, { identity, spec, live }) {
      refuseIfMoved(await look(store, identity), live);
      // What the spec does not declare is somebody else's, and stays.
      const value = { ...live.value, ...spec };
      await save(store, value, rename);
      return { value };
    },

    async delete(store, { identity, live }) {
      const now = await look(store, identity);
      if (now.status === 'absent') return;
      refuseIfMoved(now, live);
      await rm(fileOf(store, identity));
    },
  };
}
