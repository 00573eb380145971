import { isMap, member } from '../../model/value.ts';
import type { Item, Module } from './module.ts';
import type { Resource } from './resources.ts';
import { type OnTarget, type Spec, specAsWritten, specOf } from './spec.ts';

/** The specs of one resource. Targets for which nothing differs share one. */
export class Specs {
  readonly #module: Module;
  readonly #resource: Resource;
  readonly #asWritten: Spec | undefined;
  #last: { readonly item: Item | undefined; readonly spec: Spec } | undefined;

  constructor(module: Module, resource: Resource) {
    this.#module = module;
    this.#resource = resource;
    this.#asWritten = specAsWritten(resource);
  }

  /** Undefined if it has to be worked out. */
  shared({ item, target }: OnTarget): Spec | undefined {
    const last = this.#last;
    return this.#asWritten ?? (last && last.item === item && !this.#mayOverride(target) ? last.spec : undefined);
  }

  async workOut(subject: OnTarget): Promise<Spec> {
    const spec = await specOf(this.#module, this.#resource, subject);
    if (!subject.isTargetRead && !this.#mayOverride(subject.target)) this.#last = { item: subject.item, spec };
    return spec;
  }

  #mayOverride(target: string): boolean {
    const { overrides } = this.#resource.entry;
    return isMap(overrides) ? member(overrides, target) !== undefined : typeof overrides === 'string';
  }
}
