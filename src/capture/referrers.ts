import type { Stack } from '../engine/stack.ts';
import { referencesOf, type Value } from '../model/value.ts';
import { type Refusal, refuse, type Want } from './wants.ts';

/**
 * Refuses to remove what an expression still reads. The proof would too, but a source that does not load cannot say
 * which of many removals broke it.
 */
export function referrersOf({ source }: Stack, wants: readonly Want[]): (want: Want) => Refusal | undefined {
  const referrers = new Map<string, string>();
  const note = (name: string, value: Value): void => {
    for (const address of referencesOf(value)) referrers.set(address, name);
  };
  // What is itself about to be edited may lose its reference.
  const edited = new Set(wants.map(({ resource }) => resource.declaration.address.item));
  for (const { address, spec } of source.declarations) if (!edited.has(address.item)) note(address.text, spec);
  for (const { name, settings } of source.targets) note(`target ${name}`, settings);
  for (const [name, value] of Object.entries(source.outputs)) note(`output ${name}`, value);

  return (want) => {
    const { text, key } = want.resource.declaration.address;
    // An expression may range over all items, and then does not miss one.
    const referrer = want.field === undefined && key === undefined ? referrers.get(text) : undefined;
    if (referrer === undefined) return undefined;
    return refuse(
      want,
      `it was deleted live, but ${referrer} refers to it`,
      'Take that reference out, or apply to make it again.',
    );
  };
}
