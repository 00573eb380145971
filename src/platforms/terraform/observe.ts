import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Absent, Losses, Present, ReadRequest } from '../../model/resource-type.ts';
import {
  equal,
  hasUnknown,
  isMap,
  mapValues,
  type Plain,
  type PlainMap,
  type Value,
  type ValueMap,
} from '../../model/value.ts';
import { type Outputs, type Planned, planOn, type Shown, versionOf, type Wish } from './binary/plan.ts';
import { Stage } from './binary/stage.ts';
import type { Workshop } from './binary/workshop.ts';
import { isChanged, nestedChanges } from './changes.ts';
import { described, driftIn, valuesThatExplain } from './drift.ts';
import { isInOurs, type Kept, recovered, STATE_FILE, stateText, stored } from './kept.ts';
import { DRIFT, locationOf, type Spec } from './spec.ts';

/** The output that names those which are sensitive. */
export const SENSITIVE = 'trueup:sensitive';

const ADDRESSES_NAMED = 10;
const EMPTIED =
  'its state had resources and is empty now, so it may be another; to make them all anew, use `trueup state forget`';

/** What a write has to know of the read that it was planned on. */
export interface Sighting {
  /** As it was before the read. */
  readonly kept: Kept;
  planned?: Planned | undefined;
}

export const sightings: WeakMap<object, Sighting> = new WeakMap();

export function plannedFor(workshop: Workshop, spec: Spec, kept: Kept | undefined, wish: Wish): Promise<Planned> {
  return workshop.slots.run(async () => {
    const stage = await Stage.set(workshop, spec, {
      lock: kept?.lock,
      backend: kept?.backend,
      workspace: kept?.workspace,
    });
    if (kept?.state && isInOurs(spec)) await writeFile(join(stage.cwd, STATE_FILE), stateText(kept.state));
    return planOn(stage, wish);
  });
}

export function outputsOf(outputs: Outputs | undefined = {}): PlainMap {
  return {
    ...mapValues(outputs, ({ value = null }) => value),
    [SENSITIVE]: Object.keys(outputs).filter((name) => outputs[name]?.sensitive),
  };
}

/** Under a plan with no changes, the outputs stay as they are. */
function outputsIn({ output_changes = {} }: Shown): Outputs {
  const known = Object.entries(output_changes).filter(([, { actions }]) => !actions.includes('create'));
  return Object.fromEntries(
    known.map(([name, { before, before_sensitive }]) => [
      name,
      { value: before ?? null, sensitive: before_sensitive === true },
    ]),
  );
}

export async function observe(workshop: Workshop, request: ReadRequest): Promise<Present | Absent> {
  const { pending, isThorough } = request;
  const recorded = (pending ? pending.checkpoint : request.data) as unknown as Kept | undefined;
  const kept = recorded && (await recovered(recorded));
  workshop.context.secrets.add(kept?.secrets ?? []);
  const spec = request.spec && !hasUnknown(request.spec) ? (request.spec as Spec) : undefined;
  if (kept === undefined && (pending || spec === undefined)) return { status: 'absent' };
  const attempt = pending && ({ attempt: 'unfinished', isUpdatable: true } as const);
  if (spec === undefined) return Object.assign(byRecord(workshop, kept as Kept), attempt);
  if (kept && hasMoved(kept.spec, spec)) throw moved(kept.spec);

  const hasNewValues = kept !== undefined && !equal(kept.spec.values ?? {}, spec.values ?? {});
  const isShown = kept === undefined || !isInOurs(spec) || hasNewValues;
  const planned = await plannedFor(workshop, spec, kept, { isShown });
  const { shown, stage } = planned;
  const secrets = kept?.secrets ?? workshop.context.secrets.within(spec as PlainMap);
  const { selectedWorkspace, initialised } = stage;
  if (selectedWorkspace && selectedWorkspace !== initialised.workspace)
    throw new Error(
      `it has its state in the workspace ${initialised.workspace}, and ${selectedWorkspace} is selected; select that again`,
    );
  const isFilled = shown?.resource_changes?.some(({ change }) => change.before) || !!shown?.resource_drift?.length;
  if (kept?.isFilled && !isFilled && !isInOurs(spec)) throw new Error(EMPTIED);
  const now: Kept = { ...kept, ...initialised, spec, secrets, ...(!isInOurs(spec) && { isFilled }) };
  const hasOutputs = Object.keys(outputsIn(shown ?? {})).length > 0;
  if (kept === undefined && !isFilled && !hasOutputs)
    return sighted<Absent>({ status: 'absent' }, { kept: now, planned });

  const drifted = driftIn(shown, workshop.context.secrets);
  const isSettled = nestedChanges(shown, workshop.context.secrets).length === 0;
  const applied = kept?.spec ?? spec;
  const own = spec.values ?? {};
  // Live has moved, and the new values want it just so: as when a captured edit comes back through a pull request.
  const isCaughtUp = hasNewValues && isSettled && !!shown?.resource_drift?.length;
  const guessed =
    isThorough && drifted.length > 0 ? await workshop.slots.run(() => valuesThatExplain(planned, drifted)) : undefined;
  const [values, former] = isCaughtUp ? [own, applied.values ?? {}] : [guessed, own];
  const drift = values ? [] : drifted;
  const isExplaining = (name: string): boolean => values?.[name] !== undefined && !equal(values[name], former[name]);
  const explaining = Object.fromEntries(Object.entries(values ?? {}).filter(([name]) => isExplaining(name)));
  const present: Present = {
    status: 'present',
    value: {
      ...(applied as PlainMap),
      ...(values && { values: { ...applied.values, ...explaining } }),
      [DRIFT]: Object.fromEntries(drift.map((each) => [each.address, described(each)])),
    },
    // Only a plan can tell what is live, so no field drifts but those that a plan has proven.
    controlled: [
      ...Object.keys({ ...applied, ...spec })
        .filter((key) => key !== 'values' || !values)
        .map((key): FieldPath => [key]),
      ...Object.keys({ ...applied.values, ...own })
        .filter((name) => !isExplaining(name))
        .map((name) => ['values', name]),
    ],
    added: drift.map(({ address }) => [DRIFT, address]),
    outputs: shown && outputsOf(outputsIn(shown)),
    data: stored(isSettled ? { ...now, untracked: undefined } : (kept ?? now)),
    outdated: kept?.leftover && 'an earlier apply was cut short',
    ...attempt,
  };
  return sighted(present, { kept: { ...now, spec: applied }, planned });
}

function sighted<Live extends object>(live: Live, sighting: Sighting): Live {
  sightings.set(live, sighting);
  return live;
}

/** A state of ours may gain a key, or lose it. */
function hasMoved(former: Spec, spec: Spec): boolean {
  const isOpen = [former, spec].every(isInOurs) && [former, spec].some(({ stateKey }) => stateKey === undefined);
  return !isOpen && locationOf(former as PlainMap) !== locationOf(spec as PlainMap);
}

function moved(former: Spec): Error {
  // The backend's settings may be secret.
  const where = isInOurs(former) ? "in trueup's" : `in ${former.root ?? `a ${former.backend?.type} backend`}`;
  const move = isInOurs(former) ? 'take the state out with `trueup state export`, push it there' : 'move the state';
  return new Error(
    `it has its state ${where}, and all would be made a second time in another; go back, or ${move} and use \`trueup state forget\``,
  );
}

/** As it was last applied, but with the credentials of today. */
function withNewSecrets({ spec, secrets = [] }: Kept, lastSpec: ValueMap | undefined): Spec {
  const renewed = (old: Plain, now: Value | undefined): Plain => {
    if (isMap(old)) return mapValues(old, (part, key) => renewed(part, valueAt(now, [key])));
    return typeof old === 'string' && typeof now === 'string' && secrets.some((each) => old.includes(each)) ? now : old;
  };
  const fresh = renewed(spec as PlainMap, lastSpec) as Spec;
  return hasMoved(spec, fresh) ? spec : fresh;
}

/** The binary is run only if its deletion comes to be planned. */
function byRecord(workshop: Workshop, kept: Kept): Present {
  const sighting: Sighting = { kept };
  async function losses(lastSpec?: ValueMap): Promise<Losses> {
    sighting.planned = await plannedFor(workshop, withNewSecrets(kept, lastSpec), kept, { isDestroy: true });
    const addresses = (sighting.planned.shown?.resource_changes ?? []).filter(isChanged).map(({ address }) => address);
    const more = addresses.length > ADDRESSES_NAMED ? [`${addresses.length - ADDRESSES_NAMED} more`] : [];
    return {
      summary: [...addresses.slice(0, ADDRESSES_NAMED), ...more].join(', '),
      identities: [],
      isPartial: false,
      version: versionOf(sighting.planned),
    };
  }
  const controlled = Object.keys(kept.spec).map((key) => [key]);
  return sighted({ status: 'present', value: kept.spec as PlainMap, controlled, data: stored(kept), losses }, sighting);
}
