import { join } from 'node:path';
import { isError, messageOf } from '../../model/diagnostic.ts';
import type { Declaration } from '../../model/format.ts';
import { cached } from '../../support/collections.ts';
import type { Config } from './config.ts';
import { Entry } from './entry.ts';
import type { Resource } from './expand.ts';
import type { Machine } from './machines.ts';

/** What forjar's own lock files say has been done. They are only ever read. */
export class Locks {
  readonly #config: Config;
  /** From a resource's id to the one that it had before. */
  readonly #formerIds: ReadonlyMap<string | undefined, string | undefined>;
  readonly #byMachine = new Map<string, Promise<Entry | undefined>>();

  constructor(config: Config, moves: readonly Entry[]) {
    this.#config = config;
    this.#formerIds = new Map(moves.map((move) => [move.at('to').text, move.at('from').text]));
  }

  async standingOf({ id, entry }: Resource, machine: Machine): Promise<Pick<Declaration, 'doneBy' | 'obstacle'>> {
    try {
      const recorded = await cached(this.#byMachine, machine.id, () => this.#read(machine));
      const found = [id, this.#formerIds.get(id) ?? id].map((name) => recorded?.at(name)).find((each) => each?.isSet);
      return found?.at('status').text === 'converged' ? { doneBy: 'forjar' } : {};
    } catch (error) {
      // To take it for empty would run again what must run only once.
      const detail = `forjar's lock file for "${machine.id}" cannot be read: ${messageOf(error)}`;
      const hint = 'Mend the file, or delete it to have its tasks run again.';
      return { obstacle: this.#config.report.refuse(entry, 'read-failed', detail, hint) };
    }
  }

  async #read({ id }: Machine): Promise<Entry | undefined> {
    const { folder, environment, request } = this.#config;
    const { files, cwd } = request.context;
    for (const start of [folder, cwd]) {
      const path = join(start, 'state', environment?.name ?? '', id, 'state.lock.yaml');
      if ((await files.kind(path)) === undefined) continue;
      const lock = await Entry.read(path, files);
      const problem = lock.file.diagnostics.find(isError);
      if (problem !== undefined) throw new Error(problem.message);
      return lock.at('resources');
    }
    return undefined;
  }
}
