import { resolve as resolvePath } from 'node:path';
import { LOCAL_TARGET } from '../model/address.ts';
import { sha256 } from '../model/bytes.ts';
import { problem, UserError } from '../model/diagnostic.ts';
import type { Obstacle } from '../model/format.ts';
import type { Platform, Target } from '../model/platform.ts';
import {
  canonical,
  hasUnknown,
  type OutputLookup,
  type PlainMap,
  referencesOf,
  resolve,
  reveal,
} from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { schemaProblems } from '../support/schema-problems.ts';
import type { Stack } from './stack.ts';
import type { Destination } from './survey.ts';

/** Finds where a target's name leads: by the source or, for what has left the source, by the state. */
export class Destinations {
  readonly #stack: Stack;
  readonly #state: State;
  readonly #cipher: Cipher;
  readonly #outputs: OutputLookup;
  readonly #declared = new Map<string, Destination | undefined>();
  readonly #recorded = new Map<string, Destination>();

  constructor(stack: Stack, state: State, cipher: Cipher, outputs: OutputLookup) {
    this.#stack = stack;
    this.#state = state;
    this.#cipher = cipher;
    this.#outputs = outputs;
  }

  /** Undefined while its settings wait for another resource. */
  declared(name: string, platform: Platform): Destination | undefined {
    if (isOnLocal(name, platform)) return this.#make(name, platform, {}, this.#stack.root);
    const target = this.#stack.targets.get(name);
    if (target?.platform !== platform.name) return undefined;
    if (this.#declared.has(name)) return this.#declared.get(name);
    const settings = reveal(resolve(target.settings, this.#outputs));
    const problems =
      referencesOf(target.settings).length > 0 ? schemaProblems(platform.targetSchema, settings, 'it') : [];
    if (problems.length > 0) {
      throw new UserError(
        problems.map(({ path, message, hint }) => problem(`target ${name}: ${message}`, hint, target.locate(path))),
      );
    }
    const destination = hasUnknown(settings)
      ? undefined
      : this.#make(name, platform, settings as PlainMap, target.folder);
    this.#declared.set(name, destination);
    return destination;
  }

  /** Settings that come from outputs may lead to a successor by now, so a record goes by those it was written with. */
  ofRecord({ target: name }: ResourceRecord, platform: Platform): Destination | undefined {
    const declared = this.#stack.targets.get(name);
    const isFixed =
      isOnLocal(name, platform) ||
      (declared?.platform === platform.name && referencesOf(declared.settings).length === 0);
    const known = isFixed ? this.declared(name, platform) : undefined;
    if (known !== undefined) return known;
    const stored = this.#state.targets.get(name);
    if (stored?.platform !== platform.name) return undefined;
    const destination =
      this.#recorded.get(name) ??
      this.#make(
        name,
        platform,
        this.#cipher.unseal(stored.settings) as PlainMap,
        resolvePath(this.#stack.root, stored.folder),
      );
    this.#recorded.set(name, destination);
    return destination;
  }

  #make(name: string, platform: Platform, settings: PlainMap, folder: string): Destination {
    const { root, source, targets } = this.#stack;
    const repository: Target['repository'] = source.isNameChosen
      ? undefined
      : async (context) => (await import('../git/origin.ts')).originOfFolder(root, context);
    return destinationOf(
      { name, settings, folder, root, stack: source.name, environment: source.environment, repository },
      platform,
      targets.get(name)?.obstacle,
    );
  }
}

/** `local` is a host, and lends its name to the platforms that need no target. */
export function isOnLocal(target: string, { isLocal = false }: Platform): boolean {
  return isLocal && target === LOCAL_TARGET;
}

export function destinationOf(target: Target, platform: Platform, obstacle?: Obstacle): Destination {
  const key = `${target.name}:${platform.name}:${sha256(canonical(target.settings)).slice(0, 12)}`;
  return { ...target, platform, key, refusal: obstacle?.detail };
}
