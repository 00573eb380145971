import { Address } from '../model/address.ts';
import { UserError } from '../model/diagnostic.ts';
import type { Stray } from '../model/platform.ts';
import type { ResourceRecord } from '../state/entries.ts';
import type { Claims } from './claims.ts';
import { overrule } from './guards.ts';
import { nameKey } from './matching.ts';
import { blocked, type Change } from './plan.ts';
import { planRemoval } from './plan-removal.ts';
import type { Planning } from './planning.ts';
import type { Removal } from './steps.ts';
import { type Destination, questionKey } from './survey.ts';

const LEFT_OVER = "it bears this stack's marks, and is neither declared nor recorded";

interface Sighting extends Stray {
  readonly address: string;
  readonly target: string;
}

/** What the targets know to be the stack's though the state does not. Only a plan of the whole stack can tell. */
export function strayRemovals(planning: Planning, claims: Claims): Removal[] {
  const { stack, state, options } = planning;
  if (options.offline || options.selected || stack.source.incomplete.length > 0) return [];
  const strays = sightings(planning);
  if (strays.length === 0) return [];
  const addresses = new Map(
    [...state.records.values(), ...strays].map(({ target, identity = '', address }) => [
      nameKey(target, identity),
      address,
    ]),
  );
  return strays
    .filter(({ address }) => options.approved?.has(address) ?? true)
    .flatMap((stray) => {
      const { address, type, target, identity, id, references } = stray;
      const dependsOn = references.flatMap((other) => addresses.get(nameKey(target, other)) ?? []);
      const record = { key: `stray:${id}`, address, type, target, identity, id, dependsOn };
      const change = planStray(planning, { ...record, standing: 'created', fields: {} }, stray, claims);
      return change ? { change } : [];
    });
}

function sightings(planning: Planning): Sighting[] {
  const { state, survey } = planning;
  const found = destinationsOf(planning).flatMap((destination) => {
    const { name: target } = destination;
    const { result } = survey.ask({ ask: 'strays', key: questionKey('strays', destination, '', ''), destination });
    return result.status === 'found'
      ? result.strays.map((stray) => ({
          ...stray,
          target,
          address: new Address({ scope: [], ...stray.label, target }).text,
        }))
      : [];
  });
  if (found.length === 0) return [];
  const recorded = new Set(Array.from(state.records.values(), ({ id }) => id));
  // Of two targets that lead to one place, the one that may prune it speaks for it.
  const ranked = found.toSorted((a, b) => Number(!a.staysAs) - Number(!b.staysAs));
  return [...new Map(ranked.map((stray) => [stray.id, stray])).values()].filter(({ id }) => !recorded.has(id));
}

function destinationsOf({ stack, catalog, destinations }: Planning): Destination[] {
  return stack.source.targets.flatMap(({ name, platform: kind }) => {
    const platform = catalog.platform(kind);
    try {
      return (platform?.strays && destinations.declared(name, platform)) ?? [];
    } catch (error) {
      // Its resources have said what is wrong with it.
      if (error instanceof UserError) return [];
      throw error;
    }
  });
}

/** Undefined if it has gone, or turns out to be declared under another name. */
function planStray(planning: Planning, record: ResourceRecord, stray: Stray, claims: Claims): Change | undefined {
  const change = planRemoval(planning, record, { claims });
  if (change.action === 'forget') return undefined;
  if (stray.staysAs)
    return overrule(change, { action: 'none', reason: 'kept', detail: `${LEFT_OVER}; it stays, as ${stray.staysAs}` });
  if (change.action !== 'delete') return change;
  return planning.options.allowDelete
    ? { ...change, detail: change.detail.replace(/^[^;]*/, LEFT_OVER) }
    : overrule(change, blocked('needs-allow-delete', `${LEFT_OVER}; give --allow-delete to delete it`));
}
