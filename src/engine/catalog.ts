import type { Registry } from '../model/format.ts';
import type { Platform } from '../model/platform.ts';
import type { ResourceType } from '../model/resource-type.ts';
import { FieldCatalog } from './fields.ts';

/** A resource type, with what the engine keeps beside it. */
export interface Kind {
  readonly type: ResourceType;
  readonly platform: Platform;
  readonly fields: FieldCatalog;
}

/** The platforms that a run has needed so far, loaded ahead so that planning never waits for code. */
export class Catalog {
  readonly #registry: Registry;
  readonly #platforms = new Map<string, Platform>();
  readonly #kinds = new Map<string, Kind>();

  constructor(registry: Registry) {
    this.#registry = registry;
  }

  async loadPlatform(name: string): Promise<Platform | undefined> {
    const platform = this.#platforms.get(name) ?? (await this.#registry.platform(name));
    if (platform === undefined || this.#platforms.has(name)) return platform;
    this.#platforms.set(name, platform);
    for (const type of platform.types) this.#kinds.set(type.name, { type, platform, fields: new FieldCatalog(type) });
    return platform;
  }

  async loadTypes(users: Iterable<{ readonly type: string }>): Promise<void> {
    for (const type of new Set(Array.from(users, (user) => user.type))) {
      const platform = this.#registry.platformOf(type);
      if (platform !== undefined) await this.loadPlatform(platform);
    }
  }

  kind(type: string): Kind | undefined {
    return this.#kinds.get(type);
  }
}
