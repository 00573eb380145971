import { setImmediate as nextTurn } from 'node:timers/promises';
import type { PlainMap } from '../../src/model/value.ts';

export interface Item {
  readonly id: string;
  readonly kind: string;
  /** Machines have none: the server names them. */
  readonly name?: string;
  readonly token: string;
  value: PlainMap;
  version: number;
  /** A machine is booted by a second call. */
  ready: boolean;
  restarts: number;
  password?: string;
  manager?: string;
  /** Who last edited it. */
  author?: string;
  controlled?: string[];
}

export class Account {
  readonly items = new Map<string, Item>();
  pin: string;

  constructor(pin: string) {
    this.pin = pin;
  }

  named(name: string) {
    return [...this.items.values()].find((item) => item.name === name);
  }

  ofKind(kind: string) {
    return [...this.items.values()].filter((item) => item.kind === kind);
  }

  /** As somebody would in a console. */
  edit(item: Item | undefined, change: PlainMap) {
    if (item === undefined) throw new Error('there is no such item');
    item.value = { ...item.value, ...change };
    item.version++;
  }
}

/** A stand-in for a cloud that exists only in tests. */
export class Cloud {
  readonly accounts = new Map([['main', new Account('account-main')]]);
  /** Every call, such as `create note a`. */
  readonly calls: string[] = [];
  /** Runs before each call. It may throw, or make the call wait. */
  intercept: (call: string) => unknown = () => {};
  #made = 0;

  get main() {
    return this.accounts.get('main')!;
  }

  get writes() {
    return this.calls.filter((call) => !/^(?:connect|read|preview|probe) /.test(call));
  }

  async call(call: string) {
    await nextTurn();
    await this.intercept(call);
    this.calls.push(call);
  }

  add(account: Account, kind: string, value: PlainMap, token = 'made by hand') {
    const name = typeof value.name === 'string' ? value.name : undefined;
    const item: Item = {
      id: `${kind}-${++this.#made}`,
      kind,
      name,
      token,
      value,
      version: 1,
      ready: kind !== 'machine',
      restarts: 0,
    };
    account.items.set(item.id, item);
    return item;
  }
}
