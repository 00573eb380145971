import { Address, type AddressParts } from '../../model/address.ts';
import type { Declaration, Obstacle } from '../../model/format.ts';
import { cached } from '../../support/collections.ts';
import { abandon } from '../../support/problems.ts';
import type { Config } from './config.ts';
import type { Placement, Resource } from './expand.ts';
import { Fields } from './fields.ts';
import { partsFor } from './ids.ts';
import { checkIgnored, hooksOf, lifecycleOf } from './lifecycle.ts';
import { Links } from './links.ts';
import type { Locks } from './locks.ts';
import type { Machines } from './machines.ts';
import type { Edge, Order } from './order.ts';
import { Shared } from './shared.ts';
import { ForjarSite } from './site.ts';
import { keysOf, translationOf } from './types/catalogue.ts';
import { type Draft, refuse, type Subject, specOf } from './types/translation.ts';

export interface Declared {
  readonly declarations: readonly Declaration[];
  readonly switchedOff: readonly AddressParts[];
}

export interface Surroundings {
  readonly config: Config;
  readonly machines: Machines;
  readonly locks: Locks;
  /** What keeps the whole config from being applied. */
  readonly obstacle: Obstacle | undefined;
}

export async function declare(order: Order, surroundings: Surroundings): Promise<Declared> {
  const declarer = new Declarer(surroundings);
  for (const [resource, edges] of order) {
    await surroundings.config.report.attempt(() => declarer.declare(resource, edges));
  }
  return { declarations: declarer.shared.declarations, switchedOff: declarer.switchedOff };
}

class Declarer {
  readonly shared = new Shared();
  readonly switchedOff: AddressParts[] = [];
  readonly #surroundings: Surroundings;
  readonly #links = new Links();
  readonly #keys = new Map<unknown, string[]>();
  /** By `Address.declaration`. */
  readonly #owners = new Map<string, Resource>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  async declare(resource: Resource, edges: readonly Edge[]): Promise<void> {
    const { config } = this.#surroundings;
    const { entry, names, placements } = resource;
    const parts = this.#partsOf(resource);
    const owner = cached(this.#owners, new Address(parts).declaration, () => resource);
    if (owner.id !== resource.id) entry.fail(`"${resource.id}" is too like "${owner.id}"`, 'Rename one of them.');
    if (owner !== resource) abandon();

    for (const { machine } of placements.filter(({ isOn }) => !isOn)) {
      this.switchedOff.push({ ...parts, target: machine.target });
      this.#links.pass(resource, edges, machine.target);
    }
    const active = placements.filter(({ isOn }) => isOn);
    if (active.length === 0) return;
    const keys = cached(this.#keys, entry.written, () => keysOf(entry));
    const fields = (await Fields.render(entry, keys, names, config.report)) ?? abandon();
    for (const placement of active) await this.#declareOn(placement, resource, edges, fields);
  }

  async #declareOn(placement: Placement, resource: Resource, edges: readonly Edge[], fields: Fields): Promise<void> {
    const { config, machines, locks } = this.#surroundings;
    const { machine } = placement;
    const parts = this.#partsOf(resource);
    const translation = translationOf(resource.entry);
    const state = (translation && (fields.choice('state', translation.states) ?? translation.states[0])) ?? 'present';
    const addressOf: Subject['addressOf'] = (key, { target }) => new Address({ ...parts, key, target }).text;
    const subject: Subject = { config, machines, machine, fields, state, addressOf };
    const drafts = translation ? await translation.translate(subject) : [untranslated(subject)];
    checkIgnored(subject, drafts);
    const when = resource.entry.at('when').text;
    const written = when === undefined ? fields.values : { ...fields.values, when };

    const hooks = hooksOf(subject, drafts.at(-1)?.verify);
    const made: Declaration[] = [];
    for (const draft of drafts) {
      const { type, spec, key } = draft;
      const address = new Address({ ...parts, key, target: (draft.machine ?? machine).target });
      const standing = type === 'host.task' && !spec.manual ? await locks.standingOf(resource, machine) : {};
      const refusal = draft.obstacle ?? phonyObstacle(subject, draft) ?? fields.obstacle ?? standing.obstacle;
      const obstacle = placement.obstacle ?? refusal ?? this.#surroundings.obstacle;
      const { dependsOn, triggers, follows } = this.#links.of(edges, address.target, draft.restartsOn);
      const siblings = made[0] !== undefined && made[0].type !== type ? [made[0].address.text] : [];
      const declaration: Declaration = {
        address,
        type,
        spec,
        folder: config.folder,
        dependsOn: [...dependsOn, ...siblings],
        triggers: state === 'absent' ? [] : triggers,
        ...(follows.length > 0 && !spec.manual && { follows }),
        absent: state === 'absent',
        lifecycle: lifecycleOf(subject, draft, resource.tags),
        ...(draft.machine === undefined && hooks),
        ...standing,
        ...(obstacle && { obstacle }),
        written,
        site: new ForjarSite({ config, resource, machine, draft }),
      };
      made.push(this.shared.add(declaration, draft.identity));
    }
    const own = new Address(parts).declaration;
    const isBorrowed = made.some(({ address }) => address.declaration !== own);
    // `moved` may name a resource that has no declaration of its own.
    if (isBorrowed) this.switchedOff.push({ ...parts, key: '', target: machine.target });
    this.#links.note(resource, machine.target, made, isBorrowed ? edges : []);
  }

  #partsOf({ path }: Resource): AddressParts {
    return partsFor(this.#surroundings.config.request.parent?.scope ?? [], path);
  }
}

function untranslated(subject: Subject): Draft {
  const { entry, values } = subject.fields;
  const type = entry.at('type').text;
  const obstacle = refuse(
    subject,
    'type',
    `trueup has no type like forjar's "${type}"`,
    'Leave it out with --exclude.',
  );
  const own = Object.keys(values).filter((key) => !['type', 'machine', 'depends_on', 'tags'].includes(key));
  return {
    type: `forjar.${type}`,
    ...specOf(subject.fields, Object.fromEntries(own.map((key) => [key, key]))),
    obstacle,
  };
}

function phonyObstacle(subject: Subject, { spec }: Draft): Obstacle | undefined {
  if (spec.manual || !subject.fields.flag('phony')) return undefined;
  return refuse(subject, 'phony', 'trueup takes "phony" only on a task', 'Make it a task, or remove the key.');
}
