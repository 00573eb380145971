import { basename, dirname, join } from 'node:path';
import type { Store } from '../../model/store.ts';
import type { Home } from '../../state/shared/store.ts';
import { stateOf } from '../../state/state.ts';
import { cached } from '../../support/collections.ts';
import { ownContext } from '../../support/confinement.ts';
import type { Location, StackRequest } from '../locate.ts';
import { chooseAddress } from './choose.ts';

export interface Neighbour {
  /** As `Location.stateName`. */
  readonly name: string;
  readonly isOwn: boolean;
  open(this: void): Promise<Store>;
}

/** The stores that one command opens, and their connections. */
export class Stores {
  readonly request: StackRequest;
  readonly location: Location;
  readonly #homes = new Map<string, Promise<Home>>();
  #address: Promise<string> | undefined;
  #own: Promise<Store> | undefined;

  private constructor(request: StackRequest, location: Location) {
    this.request = request;
    this.location = location;
  }

  static async with<T>(request: StackRequest, location: Location, work: (stores: Stores) => Promise<T>): Promise<T> {
    const stores = new Stores(request, location);
    try {
      return await work(stores);
    } finally {
      await Promise.allSettled(Array.from(stores.#homes.values(), async (home) => (await home).close()));
    }
  }

  /** Of the stack's own state. */
  address(): Promise<string> {
    return (this.#address ??= chooseAddress(this.request, this.location));
  }

  own(): Promise<Store> {
    return (this.#own ??= this.address().then((address) => this.at(address)));
  }

  /** This stack's state at some address. */
  async at(address: string): Promise<Store> {
    const { stateFolder, stateName } = this.location;
    return address === 'local' ? this.request.openStore(stateFolder) : (await this.#home(address)).open(stateName);
  }

  /** Its own state, those in the same shared place, and those that its `.trueup` folder holds or points to. */
  async neighbours(): Promise<Neighbour[]> {
    const { context, openStore } = this.request;
    const { stateFolder, stateName } = this.location;
    const own = { name: stateName, isOwn: true, open: () => this.own() };
    if (context.confinement) return [own];

    const [address, folder] = [await this.address(), dirname(stateFolder)];
    const openers = new Map<string, Neighbour['open']>();
    for (const name of (await context.files.kind(folder)) === 'folder' ? await context.files.list(folder) : []) {
      if (name === basename(stateFolder)) continue;
      openers.set(name, async () => {
        const store = openStore(join(folder, name));
        const { movedTo } = await stateOf(store);
        return movedTo === undefined ? store : (await this.#home(movedTo)).open(name);
      });
    }
    if (address !== 'local') {
      const home = await this.#home(address);
      for (const name of await home.names()) {
        const local = openers.get(name);
        // A lock alone leaves an empty state, and so does a move to another place.
        openers.set(name, async () => {
          const store = home.open(name);
          return local && (await stateOf(store)).envelope === undefined ? local() : store;
        });
      }
    }
    openers.delete(stateName);
    return [own, ...Array.from(openers, ([name, open]) => ({ name, isOwn: false, open }))];
  }

  #home(address: string): Promise<Home> {
    return cached(this.#homes, address, async () =>
      (await import('./homes.ts')).connectHome(address, this.location.root, ownContext(this.request.context)),
    );
  }
}
