import type { Host } from '../host.ts';
import type { Manager, Package } from './manager.ts';

export const LATEST = 'latest';

/** What one manager has installed at one moment. */
export class Inventory {
  readonly packages: readonly Package[];
  readonly #byName = new Map<string, Package>();

  static async of(host: Host, manager: Manager): Promise<Inventory> {
    return new Inventory(await manager.installed(host));
  }

  constructor(packages: readonly Package[]) {
    this.packages = packages;
    for (const one of packages) for (const alias of one.aliases ?? []) this.#byName.set(alias, one);
    for (const one of packages) this.#byName.set(one.name, one);
  }

  named(name: string): Package | undefined {
    return this.#byName.get(name);
  }

  providerOf(name: string): Package | undefined {
    return this.packages.find(({ provides }) => provides?.includes(name));
  }
}

/** Whether `written` means that version. It may leave out the epoch, the revision, and then the zeros at the end. */
export function isVersion(written: string, version: string, { revision }: Manager): boolean {
  return [version, version.replace(/^\d+:/, '')].some((whole) => {
    const upstream = revision ? whole.replace(revision, '') : whole;
    const isShortened = upstream.startsWith(written) && /^(?:\.0)*$/.test(upstream.slice(written.length));
    return written === whole || isShortened;
  });
}
