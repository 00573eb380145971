import { Destinations } from '../engine/destinations.ts';
import { declaredNames, nameKey } from '../engine/matching.ts';
import { LOCAL_TARGET } from '../model/address.ts';
import { didYouMean, fail, messageOf, UserError } from '../model/diagnostic.ts';
import type { TargetDeclaration } from '../model/format.ts';
import type { Discovered, Search } from '../model/platform.ts';
import { UNKNOWN } from '../model/value.ts';
import { listText } from '../report/text.ts';
import { Limiter } from '../support/limiter.ts';
import type { Workbench } from './workbench.ts';

export const HOST_PLATFORM = 'host';
const SEARCHES_AT_ONCE = 8;

export interface ImportSearch extends Search {
  /** Empty where it should be plain which is meant. */
  readonly targets: readonly string[];
}

export interface Searched extends Discovered {
  readonly target: TargetDeclaration;
}

/** Asks each target for its objects. */
export async function searchTargets(bench: Workbench, search: ImportSearch): Promise<Searched[]> {
  const { stack, catalog, ledger, keys, observer, request } = bench;
  const destinations = new Destinations(stack, ledger.state, keys.cipher, () => UNKNOWN);
  const declared = declaredNames(stack);
  const searchOne = async (target: TargetDeclaration): Promise<Searched> => {
    const { name } = target;
    const platform = await catalog.loadPlatform(target.platform);
    if (platform?.discover === undefined) return fail(`import cannot read a ${target.platform} target`);
    const [first] = search.named;
    if (first !== undefined && platform.name !== HOST_PLATFORM)
      fail(`--${first.kind} is for hosts, and ${name} is a ${platform.name} target`, 'Give --target a host.');
    if (search.owned && !platform.strays)
      fail(`--owned goes by tags, which a ${platform.name} target does not have`, 'Leave it out.');
    const destination =
      destinations.declared(name, platform) ?? fail(`target ${name} is not known yet`, 'Apply first.');
    const facts = { names: (identity: string) => declared.has(nameKey(name, identity)) };
    const cwd = name === LOCAL_TARGET ? request.context.cwd : undefined;
    try {
      return { ...(await platform.discover(await observer.link(destination), { ...search, cwd }, facts)), target };
    } catch (error) {
      if (error instanceof UserError) throw error;
      return fail(`cannot read target ${name}: ${messageOf(error)}`);
    }
  };
  const limiter = new Limiter(SEARCHES_AT_ONCE);
  const results = await Promise.allSettled(targetsOf(bench, search).map((each) => limiter.run(() => searchOne(each))));
  return results.map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

function targetsOf({ stack, location, request }: Workbench, search: ImportSearch): TargetDeclaration[] {
  const { source, targets } = stack;
  if (location.format.add === undefined)
    fail(`import cannot add to ${location.path}`, 'Import into a trueup.yaml, which can include that file.');
  if (location.format.name === 'manifests' || location.format.name === 'cpln') {
    const flag = search.targets.length > 0 ? 'target' : search.named[0]?.kind;
    if (flag !== undefined)
      fail(`an import into manifests takes no --${flag}`, 'Leave out -f to import into trueup.yaml.');
    return source.targets.slice(0, 1);
  }
  if (location.format.name === 'claims' && search.targets.length === 0) {
    const wanted = request.options?.org?.toLowerCase();
    const orgs = source.targets.filter(({ settings: { org } }) => org !== undefined && org === (wanted ?? org));
    return orgs.length === 1
      ? orgs
      : fail('import needs to be told which organisation to read', 'Give --org its name.');
  }
  if (search.targets.length > 0) {
    const unknown = (name: string): never =>
      fail(`--target ${name} names no target`, didYouMean(name, targets.keys()) ?? 'Declare it under "targets".');
    return Array.from(new Set(search.targets), (name) => targets.get(name) ?? unknown(name));
  }

  const isForCluster = search.allNamespaces || search.namespaces.length + search.labels.length > 0;
  const fits = ({ platform }: TargetDeclaration): boolean =>
    search.named.length > 0
      ? platform === HOST_PLATFORM
      : !isForCluster || ![HOST_PLATFORM, 'github'].includes(platform);
  const isLocalMeant =
    !source.targets.some(fits) || source.declarations.some(({ address }) => address.target === LOCAL_TARGET);
  const candidates = [...targets.values()].filter(
    (target) => fits(target) && (isLocalMeant || source.targets.includes(target)),
  );
  if (candidates.length === 1) return candidates;
  if (candidates.length === 0)
    fail(
      `${location.path} has no cluster to import from`,
      'Declare one under "targets", or give -f a folder for manifests.',
    );
  const names = listText(candidates.map(({ name }) => name));
  return fail('import needs to be told which target to read', `Give --target one or more of ${names}.`);
}
