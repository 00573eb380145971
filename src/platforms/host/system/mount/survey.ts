import { cached } from '../../../../support/collections.ts';
import type { Host } from '../../host.ts';
import { readShared } from '../../text/shared-file.ts';
import { type Entry, entriesIn, FSTAB } from './fstab.ts';
import { areSameOptions, isBind, optionsInForce } from './options.ts';
import { deviceOf, isMountOf, type Surroundings, sourceOf, typeInForce } from './sources.ts';
import { type Mount, mountAt, readMounts } from './table.ts';

export const ENTRY_FIELDS = ['source', 'fstype', 'options'] as const;

/** What a host has at one path. */
export interface Point {
  readonly path: string;
  readonly line: Entry | undefined;
  readonly mount: Mount | undefined;
}

/** fstab and the kernel's mounts at one moment. Nothing here touches a mount point. */
export class Survey implements Surroundings {
  readonly mounts: readonly Mount[];
  readonly deviceOf: Surroundings['deviceOf'];
  readonly #host: Host;
  readonly #lines: ReadonlyMap<string, Entry>;

  private constructor(host: Host, mounts: Mount[], fstab: string | undefined, device: Surroundings['deviceOf']) {
    this.#host = host;
    this.mounts = mounts;
    this.#lines = entriesIn(fstab);
    this.deviceOf = device;
  }

  /** The devices of `sources` are asked for in the same round trip. */
  static async of(host: Host, sources: readonly string[] = []): Promise<Survey> {
    const devices = new Map<string, Promise<string | undefined>>();
    const device: Surroundings['deviceOf'] = (source) => cached(devices, source, () => deviceOf(host, source));
    const [mounts, fstab] = await Promise.all([readMounts(host), readShared(host, FSTAB), ...sources.map(device)]);
    return new Survey(host, mounts, fstab, device);
  }

  at(path: string): Point {
    return { path, line: this.#lines.get(path), mount: mountAt(this.mounts, path) };
  }

  isMountOf(entry: Entry, mount: Mount): Promise<boolean | undefined> {
    return isMountOf(this.#host, entry, mount, this);
  }

  /** The kernel keeps little of how a mount was asked for, so this is `presumed` wherever it shows nothing else. */
  async inForce(presumed: Entry, mount: Mount): Promise<Entry> {
    const isOther = (await this.isMountOf(presumed, mount)) === false;
    return {
      source: isOther ? sourceOf(mount, this.mounts, isBind(presumed.options)) : presumed.source,
      fstype: typeInForce(presumed, mount),
      options: optionsInForce(presumed, mount),
    };
  }
}

export function isSameIn(field: keyof Entry, a: Entry, b: Entry): boolean {
  return field === 'options' ? areSameOptions(a.options, b.options) : a[field] === b[field];
}

export function isSameEntry(a: Entry, b: Entry): boolean {
  return ENTRY_FIELDS.every((field) => isSameIn(field, a, b));
}

export function versionOf({ line, mount }: Point): string {
  return JSON.stringify([line, mount]);
}
