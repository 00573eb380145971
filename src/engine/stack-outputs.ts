import { Bytes } from '../model/bytes.ts';
import { UserError } from '../model/diagnostic.ts';
import {
  hasSecret,
  hasUnknown,
  mapLeaves,
  type OutputLookup,
  type Plain,
  resolve,
  reveal,
  type Value,
} from '../model/value.ts';
import type { Cipher } from '../support/cipher.ts';
import type { Entry } from '../state/entries.ts';
import type { State } from '../state/state.ts';
import { stringifyJson } from '../support/json.ts';
import type { Keys } from './compare.ts';
import type { Stack } from './stack.ts';

export interface StackOutput {
  readonly value: Plain;
  readonly secret: boolean;
}

export type StackOutputs = ReadonlyMap<string, StackOutput>;

export function storedOutputs(state: State, cipher: Cipher): StackOutputs {
  return new Map(state.outputs === undefined ? [] : (cipher.unseal(state.outputs) as [string, StackOutput][]));
}

/** Those of the source's outputs that can be worked out. */
export function computeOutputs({ source }: Stack, lookup: OutputLookup, { secrets }: Keys): StackOutputs {
  const outputs = new Map<string, StackOutput>();
  for (const [name, declared] of Object.entries(source.outputs)) {
    try {
      const value = resolve(declared, lookup);
      if (hasUnknown(value)) continue;
      const storable = mapLeaves(
        reveal(value),
        (leaf): Value => (leaf instanceof Bytes ? `sha256:${leaf.sha256}` : leaf),
      );
      outputs.set(name, { value: storable as Plain, secret: hasSecret(value) || secrets.foundIn(value) });
    } catch (error) {
      // Its resource has no such output yet, such as a manual task that has never run.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return outputs;
}

/** Stores `fresh`. An output among `names` that is not in it keeps its last value. */
export function outputEntries(names: readonly string[], fresh: StackOutputs, state: State, cipher: Cipher): Entry[] {
  const stored = storedOutputs(state, cipher);
  const next = names.flatMap((name) => {
    const output = fresh.get(name) ?? stored.get(name);
    return output ? [[name, output]] : [];
  });
  return stringifyJson(next) === stringifyJson([...stored]) ? [] : [{ op: 'outputs', outputs: cipher.seal(next) }];
}
