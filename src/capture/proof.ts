import { comparableAt, isSecretAt } from '../engine/fields.ts';
import type { Plan } from '../engine/plan.ts';
import type { Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import { messageOf, UserError } from '../model/diagnostic.ts';
import { withValueAt } from '../model/field-path.ts';
import { equal, UNKNOWN, type ValueMap } from '../model/value.ts';
import { groupBy } from '../support/collections.ts';
import { isOpaque, type Leave, type Movement, movementsBetween } from './movements.ts';
import { keyOf, type View, type Viewed, viewOf } from './view.ts';
import type { CaptureOptions, Want } from './wants.ts';

/** The ways to load the stack again. `undefined` is the stack with no environment chosen. */
export interface Loader {
  readonly environment: string | undefined;
  /** Throws a `UserError` if the source is not valid. */
  readonly load: (files: SourceFiles, environment: string | undefined) => Promise<Stack>;
}

export interface Stray extends Movement {
  /** Set if it is not in the environment being captured. Null is the stack with none chosen. */
  readonly environment?: string | null;
}

/** What an edited source turns out to say. */
export type Finding =
  | { readonly loads: false; readonly problem: string }
  | { readonly loads: true; readonly view: View; readonly met: ReadonlySet<Want>; readonly strays: readonly Stray[] };

/** Loads an edited source, and holds it against the original: the wanted fields may move, and nothing else. */
export class Prover {
  readonly original: View;
  readonly #plan: Plan;
  readonly #loader: Loader;
  readonly #options: CaptureOptions;
  readonly #keys = new Map<Want, string>();
  readonly #others = new Map<string | undefined, View>();

  constructor(plan: Plan, wants: readonly Want[], loader: Loader, options: CaptureOptions) {
    this.original = viewOf(plan.stack, plan.outputs);
    this.#plan = plan;
    this.#loader = loader;
    this.#options = options;
    const keys = new Map(Array.from(this.original.resources.values(), (viewed) => [viewed.resource, keyOf(viewed)]));
    for (const want of wants) this.#keys.set(want, keys.get(want.resource) as string);
  }

  /** Says why nothing can be proven, if one of the other environments does not load as it is. */
  async prepare(files: SourceFiles): Promise<string | undefined> {
    const { environments } = this.#plan.stack.source;
    for (const environment of environments.length > 0 ? [undefined, ...environments] : []) {
      if (environment === this.#loader.environment) continue;
      try {
        this.#others.set(
          environment,
          viewOf(await this.#loader.load(files, environment), () => UNKNOWN),
        );
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        // A stack that is only ever used with an environment need not load without one.
        if (environment !== undefined) return `environment ${environment} does not load: ${error.message}`;
      }
    }
    return undefined;
  }

  /** The want's resource in an edited source. */
  find(view: View, want: Want): Viewed | undefined {
    return view.resources.get(this.#keys.get(want) as string);
  }

  async examine(files: SourceFiles): Promise<Finding> {
    try {
      const view = viewOf(await this.#loader.load(files, this.#loader.environment), this.#plan.outputs);
      const met = [...this.#keys.keys()].filter((want) => this.#isMet(want, view));
      const byKey = groupBy(met, (want) => this.#keys.get(want));
      const byItem = groupBy(met, ({ resource }) => resource.declaration.address.item);
      const ofItem = ({ resource }: Viewed): Want[] => byItem.get(resource.declaration.address.item) ?? [];
      const isLeader = ({ change }: Want): boolean => change.target === this.#options.from;
      const strays: Stray[] = movementsBetween(this.original, view, (key, was) =>
        leaveOf([...(byKey.get(key) ?? []), ...ofItem(was).filter(isLeader)]),
      );
      for (const [environment, before] of this.#others) {
        const after = viewOf(await this.#loader.load(files, environment), () => UNKNOWN);
        const moved = this.#options.allEnvironments
          ? movementsBetween(before, after, (_, was) => leaveOf(ofItem(was)))
          : [...movementsBetween(before, after, () => leaveOf([])), ...unprovable(before, ofItem)];
        for (const movement of moved) strays.push({ ...movement, environment: environment ?? null });
      }
      return { loads: true, view, met: new Set(met), strays };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { loads: false, problem: messageOf(error) };
    }
  }

  #isMet(want: Want, view: View): boolean {
    const { field, value } = want;
    const [was, now] = [this.find(this.original, want), this.find(view, want)];
    if (field === undefined || was === undefined || now === undefined) return field === undefined && now === undefined;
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
    const { address } = viewed.resource.declaration;
    for (const { field } of wantsOf(viewed)) {
      if (field && isOpaque(viewed, field.path))
        yield { address, path: field.path, what: `${field.key} of ${address.text}` };
    }
  }
}
