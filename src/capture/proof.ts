import { comparableAt, isSecretAt } from '../engine/fields.ts';
import type { Plan } from '../engine/plan.ts';
import type { Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import { UserError } from '../model/diagnostic.ts';
import { withValueAt } from '../model/field-path.ts';
import { equal, UNKNOWN, type ValueMap } from '../model/value.ts';
import { groupBy } from '../support/collections.ts';
import { isOpaque, type Leave, type Movement, movementOf, movementsBetween } from './movements.ts';
import { type View, type Viewed, viewOf } from './view.ts';
import type { CaptureOptions, Want } from './wants.ts';

/** The ways to load the stack again. `undefined` is the stack with no environment chosen. */
export interface Loader {
  readonly environment: string | undefined;
  /** Throws a `UserError` if the source is not valid. */
  readonly load: (files: SourceFiles, environment: string | undefined) => Promise<Stack>;
}

/** One source, in the environment being captured and in each other one. Null is the stack with none chosen. */
export interface Views {
  readonly own: View;
  readonly others: ReadonlyMap<string | null, View>;
}

/** A movement that nobody wanted. */
export interface Stray extends Movement {
  /** Set if it is not in the environment being captured. */
  readonly environment?: string | null;
}

/** What an edited source turns out to say. */
export type Finding =
  | { readonly loads: false; readonly problem: string }
  | { readonly loads: true; readonly views: Views; readonly met: ReadonlySet<Want>; readonly strays: readonly Stray[] };

/** The source before any edit, or else why nothing can be proven. */
export async function originalViews(plan: Plan, loader: Loader, files: SourceFiles): Promise<Views | string> {
  const { environments } = plan.stack.source;
  const others = new Map<string | null, View>();
  for (const environment of environments.length > 0 ? [null, ...environments] : []) {
    if (environment === (loader.environment ?? null)) continue;
    try {
      others.set(environment, await otherView(loader, files, environment));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      // A stack that is only ever used with an environment need not load without one.
      if (environment !== null) return `environment ${environment} does not load: ${error.message}`;
    }
  }
  return { own: viewOf(plan.stack, plan.outputs), others };
}

async function otherView(loader: Loader, files: SourceFiles, environment: string | null): Promise<View> {
  return viewOf(await loader.load(files, environment ?? undefined), () => UNKNOWN);
}

/** Loads an edited source, and holds it against the original: the wanted fields may move, and nothing else. */
export class Prover {
  readonly original: Views;
  readonly #plan: Plan;
  readonly #loader: Loader;
  readonly #options: CaptureOptions;

  constructor(plan: Plan, original: Views, loader: Loader, options: CaptureOptions) {
    this.original = original;
    this.#plan = plan;
    this.#loader = loader;
    this.#options = options;
  }

  /** What finds the want's resource in any view. */
  keyOf(want: Want): string {
    return this.#before(want).key;
  }

  async examine(files: SourceFiles, wants: readonly Want[]): Promise<Finding> {
    try {
      const own = viewOf(await this.#loader.load(files, this.#loader.environment), this.#plan.outputs);
      const others = new Map<string | null, View>();
      for (const name of this.original.others.keys()) others.set(name, await otherView(this.#loader, files, name));
      const met = wants.filter((want) => this.#isMet(want, own));
      return { loads: true, views: { own, others }, met: new Set(met), strays: [...this.#strays(own, others, met)] };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { loads: false, problem: `the source would no longer load: ${error.message}` };
    }
  }

  *#strays(own: View, others: Views['others'], met: readonly Want[]): Generator<Stray> {
    const { from, allEnvironments } = this.#options;
    const byItem = groupBy(met, ({ resource }) => resource.declaration.address.item);
    const ofItem = ({ resource }: Viewed): Want[] => byItem.get(resource.declaration.address.item) ?? [];
    yield* movementsBetween(this.original.own, own, (was) =>
      leaveOf(ofItem(was).filter(({ resource, change }) => resource === was.resource || change.target === from)),
    );
    for (const [environment, after] of others) {
      const before = this.original.others.get(environment) as View;
      const moved = allEnvironments
        ? movementsBetween(before, after, (was) => leaveOf(ofItem(was)))
        : [...movementsBetween(before, after, () => leaveOf([])), ...unprovable(before, ofItem)];
      for (const movement of moved) yield { ...movement, environment };
    }
  }

  #before({ change }: Want): Viewed {
    return this.original.own.byAddress.get(change.address) as Viewed;
  }

  #isMet(want: Want, view: View): boolean {
    const { field, value } = want;
    const was = this.#before(want);
    const now = view.resources.get(was.key);
    if (field === undefined || now === undefined) return field === undefined && now === undefined;
    const isSecretIn = ({ resolved: { marked } }: Viewed): boolean =>
      marked !== undefined && isSecretAt(marked, field.path);
    if (value !== undefined && isSecretIn(was) && !isSecretIn(now)) return false;
    const wanted = (withValueAt({}, field.path, value) ?? {}) as ValueMap;
    return equal(comparableAt(now.resolved.spec, field), comparableAt(wanted, field));
  }
}

function leaveOf(wants: readonly Want[]): Leave {
  return { paths: wants.flatMap(({ field }) => (field ? [field.path] : [])), mayGo: wants.some(({ field }) => !field) };
}

function* unprovable(view: View, wantsOf: (viewed: Viewed) => readonly Want[]): Generator<Movement> {
  for (const viewed of view.resources.values()) {
    for (const { field } of wantsOf(viewed)) {
      if (field && isOpaque(viewed, field.path)) yield movementOf('change', viewed, field);
    }
  }
}
