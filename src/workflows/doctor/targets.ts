import { resolve as resolvePath } from 'node:path';
import type { Catalog } from '../../engine/catalog.ts';
import { destinationOf, isOnLocal } from '../../engine/destinations.ts';
import type { Observer } from '../../engine/observer.ts';
import { resolveSpec } from '../../engine/resolve.ts';
import { isChosen } from '../../engine/selection.ts';
import { isPinOf, placeOf } from '../../engine/survey.ts';
import { LOCAL_TARGET } from '../../model/address.ts';
import { didYouMean, fail } from '../../model/diagnostic.ts';
import type { Declaration, Source, TargetDeclaration } from '../../model/format.ts';
import type { Need } from '../../model/need.ts';
import { type Inquiry, notObserved, type Peer, type Platform } from '../../model/platform.ts';
import {
  hasSecret,
  hasUnknown,
  type PlainMap,
  referencesOf,
  resolve,
  reveal,
  UNKNOWN,
  type ValueMap,
} from '../../model/value.ts';
import type { Ledger } from '../../state/ledger.ts';
import { cached } from '../../support/collections.ts';
import { targetNeed } from '../../support/needs.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import type { StackRequest } from '../locate.ts';

export interface TargetNeed extends Need {
  /** Left out for a need of the source or the state. */
  readonly target?: string | undefined;
}

interface Setting {
  readonly request: StackRequest;
  readonly root: string;
  readonly catalog: Catalog;
  readonly observer: Observer;
  /** Left out if the state cannot be opened. */
  readonly ledger: Ledger | undefined;
  /** As `Selectors.targets`. */
  readonly chosen: readonly string[] | undefined;
}

/** What a stack has on one target, of one platform. */
interface Use {
  readonly target: TargetDeclaration;
  readonly platform: Platform;
  readonly resources: Peer[];
  /** What the records say that the target is. */
  readonly pins: Set<string>;
}

const REACH = "Check the target's settings, and the network to it.";

/** The needs of each target that a declaration or a record is on, and of `others`. */
export async function targetNeeds(
  setting: Setting,
  source: Source,
  others: readonly TargetDeclaration[],
): Promise<TargetNeed[]> {
  const { chosen = [] } = setting;
  const uses = await usesOf(setting, source, others);
  const names = uses.map(({ target }) => target.name);
  const strange = chosen.find((name) => !uses.some(({ target }) => isChosen(target, [name])));
  if (strange !== undefined)
    fail(`--target ${strange} matches no resource`, didYouMean(strange, names) ?? `Use one of: ${names.join(', ')}.`);
  const asking = uses
    .filter(({ target }) => isChosen(target, chosen))
    .map(async (use) => (await inquire(setting, source, use)).map((need) => ({ ...need, target: use.target.name })));
  return (await Promise.all(asking)).flat();
}

async function usesOf(setting: Setting, source: Source, others: readonly TargetDeclaration[]): Promise<Use[]> {
  const { catalog, ledger, root } = setting;
  const declared = new Map(source.targets.map((target) => [target.name, target]));
  const records = [...(ledger?.state.records.values() ?? [])];
  await catalog.loadTypes([...source.declarations, ...records]);
  const uses = new Map<string, Use>();
  const use = (target: TargetDeclaration, platform: Platform): Use =>
    cached(uses, `${target.name} ${platform.name}`, () => ({ target, platform, resources: [], pins: new Set() }));
  const useByName = (name: string, platform: Platform): Use | undefined => {
    const bare = { name, platform: platform.name, settings: {}, folder: root, locate: () => nowhere(root) };
    const isBare = isOnLocal(name, platform) || (name === LOCAL_TARGET && platform.name === 'host');
    const target = [declared.get(name), isBare ? bare : asRecorded(setting, name)].find(
      (each) => each?.platform === platform.name,
    );
    return target && use(target, platform);
  };

  for (const declaration of source.declarations) {
    const platform = catalog.kind(declaration)?.platform;
    if (platform) useByName(declaration.address.target, platform)?.resources.push(...peerOf(setting, declaration));
  }
  for (const record of records) {
    const platform = catalog.kind(record)?.platform;
    const pins = platform && useByName(record.target, platform)?.pins;
    if (record.pin !== undefined) pins?.add(record.pin);
  }
  for (const target of others) {
    const platform = await catalog.loadPlatform(target.platform);
    if (platform) use(target, platform);
  }
  return [...uses.values()];
}

const nowhere = (file: string): ReturnType<TargetDeclaration['locate']> => ({ file, line: 1, column: 1 });

function asRecorded({ ledger, root }: Setting, name: string): TargetDeclaration | undefined {
  const stored = ledger?.state.targets.get(name);
  if (!ledger || !stored) return undefined;
  const settings = ledger.cipher.unseal(stored.settings) as ValueMap;
  return { ...stored, name, settings, folder: resolvePath(root, stored.folder), locate: () => nowhere(root) };
}

/** None for a spec that is not valid, which is among the source's problems. */
function peerOf({ catalog, root }: Setting, declaration: Declaration): Peer[] {
  const { type, absent } = declaration;
  const kind = catalog.kindDeclaredBy(declaration);
  try {
    const { spec, identity } = kind ? resolveSpec(declaration, kind, root, () => UNKNOWN) : {};
    return spec ? [{ type, spec, absent, identity: typeof identity === 'string' ? identity : undefined }] : [];
  } catch (error) {
    diagnosticsOf(error);
    return [];
  }
}

async function inquire(setting: Setting, source: Source, { target, platform, resources, pins }: Use): Promise<Need[]> {
  const { request, root, observer } = setting;
  const { name, obstacle } = target;
  // Settings that come from outputs are tried as the last apply had them.
  const { settings: written, folder } =
    (referencesOf(target.settings).length > 0 && asRecorded(setting, name)) || target;
  const all = reveal(resolve(written, () => UNKNOWN)) as ValueMap;
  // Settings become the arguments of a process, so none is used that the source's check refuses.
  const isUsable = !hasUnknown(all) && platform.targetSchema.safeParse(all).success && !exposes(written, platform);
  const settings = (isUsable ? all : {}) as PlainMap;
  const { environment } = request;
  const destination = destinationOf(
    { name, settings, folder, root, stack: source.name, environment },
    platform,
    obstacle,
  );

  return observer.visit(destination, async () => {
    const reached =
      isUsable &&
      (await observer.link(destination).then(
        (link) => ({ link }),
        (error: unknown) => ({ failure: notObserved(error) }),
      ));
    const inquiry: Inquiry = { target: destination, context: request.context, resources, ...reached };
    const needs = await needsOf(platform, inquiry);
    const pin = inquiry.link?.pin;
    const former = pin && [...pins].find((recorded) => !isPinOf(placeOf(destination, pin), recorded));
    if (!former) return [...needs];
    const hint = 'Point it back there. If it is meant to have moved, apply with --retarget.';
    return [
      ...needs.filter((need) => need.kind !== 'target' || need.name !== name),
      { kind: 'target', name, status: 'missing', detail: `it was ${former} and now leads to ${pin}`, hint },
    ];
  });
}

async function needsOf(platform: Platform, inquiry: Inquiry): Promise<readonly Need[]> {
  try {
    return (await platform.needs?.(inquiry)) ?? [targetNeed(inquiry, REACH)];
  } catch (error) {
    return [targetNeed({ ...inquiry, failure: notObserved(error) }, REACH)];
  }
}

function exposes(settings: ValueMap, { secretSettings = [] }: Platform): boolean {
  return Object.entries(settings).some(([key, value]) => hasSecret(value) && !secretSettings.includes(key));
}
