import * as z from 'zod';
import type { Declaration, Registry } from '../model/format.ts';
import type { RunOptions } from '../model/options.ts';
import type { Platform } from '../model/platform.ts';
import type { ResourceType } from '../model/resource-type.ts';
import { cached } from '../support/collections.ts';
import { FieldCatalog } from './fields.ts';

/** A resource type, with what the engine keeps beside it. */
export interface Kind {
  readonly type: ResourceType;
  readonly variant: string | undefined;
  readonly platform: Platform;
  readonly fields: FieldCatalog;
}

/** The platforms that a run has needed so far, loaded ahead so that planning never waits for code. */
export class Catalog {
  readonly #registry: Registry;
  readonly #options: RunOptions;
  readonly #platforms = new Map<string, Platform>();
  readonly #kinds = new Map<string, Kind>();

  constructor(registry: Registry, options: RunOptions = {}) {
    this.#registry = registry;
    this.#options = options;
  }

  async loadPlatform(name: string): Promise<Platform | undefined> {
    const platform = this.#platforms.get(name) ?? (await this.#registry.platform(name));
    if (platform === undefined || this.#platforms.has(name)) return platform;
    this.#platforms.set(name, platform);
    for (const type of platform.types) this.#kinds.set(type.name, kindOf(type, undefined, platform));
    return platform;
  }

  /** Undefined unless it has been loaded. */
  platform(name: string): Platform | undefined {
    return this.#platforms.get(name);
  }

  async loadTypes(users: Iterable<{ readonly type: string }>): Promise<void> {
    for (const type of new Set(Array.from(users, (user) => user.type))) {
      const name = this.#registry.platformOf(type);
      const platform = name === undefined ? undefined : await this.loadPlatform(name);
      if (platform?.moreTypes?.pattern.test(type) && !this.#kinds.has(type))
        this.#kinds.set(type, kindOf(await platform.moreTypes.load(type, this.#options), undefined, platform));
    }
  }

  kind({ type, variant }: { readonly type: string; readonly variant?: string | undefined }): Kind | undefined {
    const plain = this.#kinds.get(type);
    if (plain === undefined || variant === undefined) return plain;
    return cached(this.#kinds, `${type} ${variant}`, () => kindOf(plain.type, variant, plain.platform));
  }

  kindDeclaredBy({ type, spec, obstacle }: Declaration): Kind | undefined {
    const kind = this.kind({ type, variant: this.#kinds.get(type)?.type.variantOf?.(spec) });
    return kind ?? (obstacle && unsupportedKind(type));
  }
}

/** The target makes up its names, or may: a record finds the object by its id, and a new one is made before the old goes. */
export function isFoundById({ type }: Kind): boolean {
  return type.kind === 'object' && type.identity === undefined;
}

/** For a declaration that is blocked whatever happens, so that it can be shown and depended on like any other. */
function unsupportedKind(name: string): Kind {
  const refuse = (): Promise<never> => Promise.reject(new Error(`there is no type called "${name}"`));
  const schema = z.unknown();
  const described = { name, description: '', schema, outputs: {} };
  return kindOf(
    { ...described, kind: 'task', isManual: () => false, isWatchful: () => false, probe: refuse, run: refuse },
    undefined,
    { name: '', targetSchema: schema, types: [], connect: refuse },
  );
}

function kindOf(type: ResourceType, variant: string | undefined, platform: Platform): Kind {
  return { type, variant, platform, fields: new FieldCatalog(type, variant) };
}
