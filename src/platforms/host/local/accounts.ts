import { readFile } from 'node:fs/promises';
import type { Context } from '../../../model/context.ts';
import { runProgram } from '../../../support/process.ts';
import type { Account } from '../host.ts';

type Database = 'passwd' | 'group';

interface Row {
  readonly name: string;
  readonly id: number;
}

/** Translates between the names and ids of this machine's users and groups. */
export class Accounts {
  readonly #context: Context;
  readonly #rows = new Map<string, Promise<Row | undefined>>();

  constructor(context: Context) {
    this.#context = context;
  }

  async nameOf(database: Database, id: number): Promise<string | undefined> {
    return (await this.#find(database, id))?.name;
  }

  /** -1, which `chown` takes as "leave it", for no account. */
  async idOf(database: Database, account: Account = -1): Promise<number> {
    if (typeof account === 'number') return account;
    const row = await this.#find(database, account);
    if (row === undefined) throw new Error(`there is no ${database === 'passwd' ? 'user' : 'group'} "${account}"`);
    return row.id;
  }

  /** To be called when a command has run, which may have added an account. */
  forget(): void {
    this.#rows.clear();
  }

  #find(database: Database, account: Account): Promise<Row | undefined> {
    const key = `${database} ${account}`;
    const row = this.#rows.get(key) ?? this.#lookUp(database, account);
    this.#rows.set(key, row);
    return row;
  }

  /** The file answers without a process; `getent` also knows directory services. */
  async #lookUp(database: Database, account: Account): Promise<Row | undefined> {
    const listed = rowIn(await readFile(`/etc/${database}`, 'utf8').catch(() => ''), account);
    if (listed !== undefined) return listed;
    const answer = await runProgram(this.#context, 'getent', [database, String(account)]).catch(() => undefined);
    return rowIn(answer?.stdout.toString() ?? '', account);
  }
}

function rowIn(table: string, account: Account): Row | undefined {
  return Array.from(table.matchAll(/^([^#:\n]+):[^:\n]*:(\d+):/gm), ([, name = '', id]) => ({
    name,
    id: Number(id),
  })).find(({ name, id }) => name === account || id === account);
}
