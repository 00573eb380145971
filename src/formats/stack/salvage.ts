import { Address } from '../../model/address.ts';
import type { Source } from '../../model/format.ts';
import { Deferred, mapLeaves, Secret, UNKNOWN, type Value, type ValueMap } from '../../model/value.ts';

/** Makes what did load stand by itself, so that it can be checked: what it takes from a broken resource is unknown. */
export function dropBrokenReferences(source: Source): Source {
  const declared = new Set(source.declarations.map(({ address }) => address.text));
  const broken = new Set(source.incomplete.map((parts) => new Address(parts).declaration));
  const isSound = (address: string): boolean => declared.has(address) || !broken.has(Address.from(address).declaration);

  const mend = (value: Value): Value =>
    mapLeaves(value, (leaf) => {
      if (leaf instanceof Secret) return new Secret(mend(leaf.reveal()));
      return leaf instanceof Deferred && !leaf.references.every(isSound) ? UNKNOWN : leaf;
    });
  return {
    ...source,
    declarations: source.declarations.map((declaration) => ({
      ...declaration,
      spec: mend(declaration.spec) as ValueMap,
      dependsOn: declaration.dependsOn.filter(isSound),
      triggers: declaration.triggers.filter(isSound),
    })),
    targets: source.targets.map((target) => ({ ...target, settings: mend(target.settings) as ValueMap })),
    outputs: mend(source.outputs) as ValueMap,
  };
}
