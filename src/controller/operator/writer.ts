/** What the operator writes on its custom resources: status, events and finalizers. */
import { randomBytes } from 'node:crypto';
import { messageOf } from '../../model/diagnostic.ts';
import { equal, type Plain, type PlainMap } from '../../model/value.ts';
import { type Api, ApiError } from '../../platforms/kubernetes/client/api.ts';
import { collectionPath, isNotFound, objectPath, type Spot } from '../../platforms/kubernetes/find.ts';
import type { Clock } from '../../support/clock.ts';
import { cached } from '../../support/collections.ts';
import { textAt } from '../../support/pick.ts';
import type { Cache } from './cache.ts';
import type { Host } from './kind.ts';
import { AS_OPERATOR, EVENTS, mergeInto, read } from './objects.ts';
import {
  type Condition,
  conditionOf,
  conditionsIn,
  FINALIZER,
  GROUP,
  keyOf,
  type Resource,
  resourceOf,
  VERSION,
} from './resource.ts';

export interface WriterSettings extends Pick<Host, 'log' | 'owns'> {
  readonly api: Api;
  readonly cache: Cache;
  readonly clock: Clock;
  readonly replica: string;
  spotOf(resource: Resource): Spot;
}

interface LastEvent {
  readonly name: string;
  readonly text: string;
  readonly count: number;
}

/** About what the newer API for events allows a note. That of `v1` has no limit of its own. */
const LONGEST_MESSAGE = 1000;

export function clip(text: string, longest: number = LONGEST_MESSAGE): string {
  return text.length <= longest ? text : `${text.slice(0, longest - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export class Writer {
  readonly #settings: WriterSettings;
  /** By uid. Each resource's events are sent in their order. */
  readonly #events = new Map<string, Promise<LastEvent | undefined>>();

  constructor(settings: WriterSettings) {
    this.#settings = settings;
  }

  /** Brings the cache up to date, and gives what it then has. */
  async refresh(resource: Resource): Promise<Resource | undefined> {
    const { api, cache } = this.#settings;
    const object = await read(api, this.#settings.spotOf(resource));
    if (object) cache.update(resourceOf(resource.kind, object));
    else cache.remove(resource);
    return cache.get(keyOf(resource));
  }

  status(resource: Resource, fields: object, conditions: readonly Condition[]): Promise<void> {
    const { generation } = resource;
    return this.#amend(resource, '/status', (known) => {
      const stamped = conditions.map(({ type, status, reason, message = '', observedGeneration = generation }) => {
        const last = conditionOf(known, type);
        const lastTransitionTime = last?.status === status ? last.lastTransitionTime : this.#now();
        return { type, status, reason, message: clip(message), observedGeneration, lastTransitionTime };
      });
      const value = JSON.parse(
        JSON.stringify({ ...fields, observedGeneration: generation, conditions: stamped }),
      ) as Plain;
      return equal(value, known.status) ? undefined : { op: 'add', path: '/status', value };
    });
  }

  /** Leaves the rest of its status as it is. */
  notReady(resource: Resource, reason: string, message: string): Promise<void> {
    const known = this.#current(resource) ?? resource;
    const others = conditionsIn(known).filter(({ type }) => type !== 'Ready');
    const ready = { type: 'Ready', status: 'False', reason, message } as const;
    return this.status(resource, known.status, [ready, ...others]);
  }

  finalizer(resource: Resource, isWanted: boolean): Promise<void> {
    return this.#amend(resource, '', ({ finalizers }) => {
      const value = isWanted ? [...finalizers, FINALIZER] : finalizers.filter((one) => one !== FINALIZER);
      return finalizers.includes(FINALIZER) === isWanted
        ? undefined
        : { op: 'add', path: '/metadata/finalizers', value };
    });
  }

  removeAnnotation(resource: Resource, key: string): Promise<void> {
    const path = `/metadata/annotations/${key.replace('/', '~1')}`;
    return this.#amend(resource, '', ({ annotations }) =>
      annotations[key] === resource.annotations[key] ? { op: 'remove', path } : undefined,
    );
  }

  event(resource: Resource, type: 'Normal' | 'Warning', reason: string, message: string): void {
    const { log } = this.#settings;
    log(type === 'Normal' ? 'info' : 'warning', message, { resource: keyOf(resource), reason });
    const sent = cached(this.#events, resource.uid, () => Promise.resolve(undefined))
      .then((last) => this.#send(resource, { type, reason, message: clip(message) }, last))
      .catch((error: unknown) => {
        log('warning', `an event is lost: ${messageOf(error)}`, { resource: keyOf(resource) });
        return undefined;
      });
    this.#events.set(resource.uid, sent);
  }

  /** Resolves once its events are sent. */
  async forget({ uid }: Resource): Promise<void> {
    const sent = this.#events.get(uid);
    this.#events.delete(uid);
    await sent;
  }

  async #send(resource: Resource, said: PlainMap, last: LastEvent | undefined): Promise<LastEvent> {
    const { api, replica } = this.#settings;
    const { kind, namespace, name, uid } = resource;
    const [text, now] = [JSON.stringify(said), this.#now()];
    if (last?.text === text) {
      const [spot, count] = [{ resource: EVENTS, namespace, name: last.name }, last.count + 1];
      try {
        await mergeInto(api, spot, { count, lastTimestamp: now });
        return { ...last, count };
      } catch (error) {
        if (!isNotFound(error, spot)) throw error;
      }
    }
    const body = {
      ...said,
      metadata: { name: `${name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}` },
      involvedObject: { apiVersion: `${GROUP}/${VERSION}`, kind, namespace, name, uid },
      source: { component: 'trueup', host: replica },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    const answer = await api.request({ method: 'POST', path: collectionPath(EVENTS, namespace), body });
    return { name: textAt(answer.body, 'metadata', 'name') ?? '', text, count: 1 };
  }

  /**
   * `change` gives one step of a JSON patch, or nothing if all is as it should be. The write is made only on the version
   * that it was worked out for, so one that a paused replica sends late cannot undo its successor's.
   */
  async #amend(resource: Resource, part: string, change: (known: Resource) => PlainMap | undefined): Promise<void> {
    const { api, cache } = this.#settings;
    const spot = this.#settings.spotOf(resource);
    const request = { path: objectPath(spot) + part, query: AS_OPERATOR, contentType: 'application/json-patch+json' };
    for (let known = this.#current(resource); known; known = this.#current(resource)) {
      const step = change(known);
      if (step === undefined) return;
      const body = [{ op: 'replace', path: '/metadata/resourceVersion', value: known.resourceVersion }, step];
      try {
        const { body: written } = await api.request({ ...request, method: 'PATCH', body });
        const amended = resourceOf(resource.kind, written);
        // The write that ends a deletion is answered with the object's old version.
        if (amended.isDeleting && amended.finalizers.length === 0) cache.remove(amended);
        return cache.update(amended);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if ((await this.refresh(known))?.resourceVersion === known.resourceVersion) throw error;
      }
    }
  }

  /** Undefined unless this replica may write it. */
  #current(resource: Resource): Resource | undefined {
    const known = this.#settings.cache.get(keyOf(resource));
    return known?.uid === resource.uid && this.#settings.owns(resource) ? known : undefined;
  }

  #now(): string {
    return new Date(this.#settings.clock.now()).toISOString().replace(/\.\d+/, '');
  }
}
