import { Catalog } from '../../engine/catalog.ts';
import { Observer } from '../../engine/observer.ts';
import { buildStack } from '../../engine/stack.ts';
import { type Diagnostic, isError } from '../../model/diagnostic.ts';
import type { LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import type { Need } from '../../model/need.ts';
import { diagnosticsOf, placeOf } from '../../support/problems.ts';
import { lookUpsOn } from '../facts.ts';
import { locate, type StackRequest } from '../locate.ts';
import { neighbourOutputs, recordedGroups } from '../neighbours.ts';
import { Stores } from '../stores/stores.ts';
import type { Opening } from '../workbench.ts';
import { stateNeeds } from './state.ts';
import { type TargetNeed, targetNeeds } from './targets.ts';

type Scope = Pick<Opening, 'targets' | 'parallel'>;

export interface Examination {
  readonly needs: readonly TargetNeed[];
  /** The source's problems, less those that a missing need explains. */
  readonly diagnostics: readonly Diagnostic[];
  /** False if part of the source did not load, so that it may need more. */
  readonly isComplete: boolean;
}

/** Finds all that a stack needs and lacks, as far as its source can be loaded. It takes no lock, and changes nothing. */
export async function examine(request: StackRequest, scope: Scope): Promise<Examination> {
  return Stores.with(request, await locate(request), (stores) => examineIn(stores, scope));
}

async function examineIn(stores: Stores, { targets: chosen, parallel }: Scope): Promise<Examination> {
  const { request, location } = stores;
  const { context, registry, environment, params, defaults, options } = request;
  const { path, root, format } = location;
  const catalog = new Catalog(registry, options);
  const observer = new Observer(context, parallel);
  const { linkTo, factsOf } = lookUpsOn(observer, catalog, root, chosen);
  const needs: Need[] = [];
  // A source that fails to load may not tell of the targets that it asked on the way.
  const asked: TargetDeclaration[] = [];
  const load = (more: Pick<LoadRequest, 'secrets' | 'noteNeed'>): Promise<Source> =>
    format.load({
      path,
      context,
      registry,
      environment,
      params,
      defaults,
      options,
      factsOf,
      linkTo: (target) => (asked.push(target), linkTo(target)),
      // A store that cannot be read is a need of its own.
      outputsOf: async (...asking) => neighbourOutputs(request, stores)?.(...asking).catch(() => undefined),
      recordedGroups: async () => (await recordedGroups(request, stores)?.().catch(() => [])) ?? [],
      ...more,
    });
  const problemsOf = (source: Source): Promise<readonly Diagnostic[]> =>
    buildStack(source, root, catalog, registry).then(({ warnings }) => warnings, diagnosticsOf);

  try {
    const strict = await load({ secrets: 'required', noteNeed: (need) => needs.push(need) });
    const problems = await problemsOf(strict);
    // What uses a missing secret has been left out, and has needs of its own.
    const lacksSecret = needs.some(({ kind, status }) => kind === 'secret' && status === 'missing');
    const source = lacksSecret ? await load({ secrets: 'optional', noteNeed: (need) => needs.push(need) }) : strict;
    const remaining = source === strict ? problems : await problemsOf(source);
    const isComplete = !remaining.some(isError);
    const { needs: ofState, ledger } = await stateNeeds(stores);
    const setting = { request, root, catalog, observer, ledger, chosen };
    const ofTargets = await targetNeeds(setting, source, isComplete ? [] : [...asked, ...source.targets]);
    const explained = new Set(needs.filter(({ status, origin }) => status === 'missing' && origin).map(placeOf));
    return {
      needs: [...needs, ...ofTargets, ...ofState],
      diagnostics: [...problems, ...remaining].filter((found) => !explained.has(placeOf(found))),
      isComplete,
    };
  } finally {
    await observer.close();
  }
}
