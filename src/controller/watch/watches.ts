import { type Change, isWrite, type Plan } from '../../engine/plan.ts';
import type { Place } from '../../engine/survey.ts';
import type { Context } from '../../model/context.ts';
import type { Sighting, WatchedObject, Watching } from '../../model/platform.ts';
import type { Clock } from '../../support/clock.ts';
import { cached } from '../../support/collections.ts';
import type { Workbench } from '../../workflows/workbench.ts';
import { Damper } from './damper.ts';
import { Line } from './line.ts';

export interface WatchesOptions {
  readonly clock: Clock;
  /** These may have drifted. It may come while the run that `follow` was called from has yet to end. */
  onEdit(stack: string, addresses: readonly string[]): void;
  /** Once for each spell in which some of its resources are not watched. */
  onTrouble(stack: string, text: string): void;
}

/** One resource that is watched. */
interface Post {
  readonly line: Line;
  readonly subject: string;
  readonly damper: Damper;
  readonly end: () => void;
}

interface Followed {
  readonly name: string;
  /** These three go by address. */
  readonly posts: Map<string, Post>;
  readonly edited: Set<string>;
  readonly troubled: Set<string>;
}

/** Tells which resources of which stacks were edited live, where their platforms can say. */
export class Watches {
  readonly #options: WatchesOptions;
  readonly #stacks = new Map<string, Followed>();
  /** The newest for each key. An older one lasts until its stacks have moved over. */
  readonly #lines = new Map<string, Line>();
  /** Those that have lost a post. They close only once a whole plan is taken in, as it may bring them another. */
  readonly #left = new Set<Line>();
  readonly #closings = new Set<Promise<void>>();
  #isClosed = false;

  constructor(options: WatchesOptions) {
    this.#options = options;
  }

  /**
   * Watches what the plan has read, whether or not it was applied since. What it has not read stays as it was.
   * Stacks with an equal `scope` must have the same variables and rights, as they share connections.
   */
  follow(stack: string, bench: Workbench, plan: Plan, scope: string): void {
    if (this.#isClosed) return;
    if (plan.options.destroy) return this.drop(stack);
    const followed = cached(this.#stacks, stack, () => followedAs(stack));
    const lines = new Map<Place['destination'], Line>();
    for (const change of plan.changes) {
      const { address, place, resource } = change;
      const read = resource && readIn(change);
      if (place === undefined || read === undefined) continue;
      const { watch } = place.destination.platform;
      const subject = watch?.subjectOf(read, place.destination);
      if (watch === undefined || subject === undefined || !isWanted(plan, address)) {
        this.#leave(followed, address);
        continue;
      }
      const line = cached(lines, place.destination, () => this.#lineTo(place, watch, bench.request.context, scope));
      const post = followed.posts.get(address);
      if (post?.line !== line || post.subject !== subject)
        this.#post(followed, address, line, subject, sightingOf(read, isWrite(change.action)));
    }
    for (const address of followed.posts.keys()) if (!isWanted(plan, address)) this.#leave(followed, address);
    this.#closeIdle();
  }

  drop(stack: string): void {
    const followed = this.#stacks.get(stack);
    if (followed === undefined) return;
    for (const address of followed.posts.keys()) this.#leave(followed, address);
    this.#stacks.delete(stack);
    this.#closeIdle();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const stack of this.#stacks.keys()) this.drop(stack);
    await Promise.all(this.#closings);
  }

  #lineTo({ destination, key: target }: Place, watching: Watching, context: Context, scope: string): Line {
    const account = watching.accountOf?.(destination, context);
    const bounds = context.confinement && [context.confinement.kubeconfig];
    const key = JSON.stringify([scope, destination.key, target, account, bounds]);
    if (this.#lines.get(key)?.isExpired) this.#lines.delete(key);
    return cached(this.#lines, key, () => new Line(key, destination, watching, context, this.#options.clock));
  }

  /** Its closures outlive the run, so it takes nothing that leads back to one. */
  #post(followed: Followed, address: string, line: Line, subject: string, sighting: Sighting): void {
    const former = followed.posts.get(address);
    const damper = former?.damper ?? new Damper(this.#options.clock, () => this.#edited(followed, address));
    followed.troubled.delete(address);
    const end = line.add(subject, sighting, {
      edited: () => damper.call(),
      troubled: (reason) => this.#troubled(followed, address, reason),
    });
    followed.posts.set(address, { line, subject, damper, end });
    if (former) this.#end(former);
  }

  #leave({ posts, edited, troubled }: Followed, address: string): void {
    const post = posts.get(address);
    if (post === undefined) return;
    for (const byAddress of [posts, edited, troubled]) byAddress.delete(address);
    post.damper.stop();
    this.#end(post);
  }

  #end({ line, end }: Post): void {
    end();
    this.#left.add(line);
  }

  #closeIdle(): void {
    for (const line of this.#left) {
      if (!line.isIdle) continue;
      if (this.#lines.get(line.key) === line) this.#lines.delete(line.key);
      const closing = line.close().finally(() => this.#closings.delete(closing));
      this.#closings.add(closing);
    }
    this.#left.clear();
  }

  #edited({ name, edited }: Followed, address: string): void {
    if (edited.size === 0) {
      setImmediate(() => {
        const addresses = [...edited];
        edited.clear();
        if (addresses.length > 0) this.#options.onEdit(name, addresses);
      });
    }
    edited.add(address);
  }

  #troubled({ name, troubled }: Followed, address: string, reason: string | undefined): void {
    if (reason !== undefined && troubled.size === 0)
      this.#options.onTrouble(name, `live edits wait for the next routine sync, as they cannot be watched: ${reason}`);
    if (reason === undefined) troubled.delete(address);
    else troubled.add(address);
  }
}

function followedAs(name: string): Followed {
  return { name, posts: new Map(), edited: new Set(), troubled: new Set() };
}

function isWanted({ stack }: Plan, address: string): boolean {
  const resource = stack.resources.get(address);
  return resource !== undefined && resource.declaration.lifecycle.sync?.enabled !== false;
}

/** Undefined unless it is an object that the target has answered for. */
function readIn({ type, identity, situation }: Change): WatchedObject | undefined {
  if (identity === undefined || situation?.resolved === undefined) return undefined;
  const { live, resolved } = situation;
  return live.status === 'present' || live.status === 'absent'
    ? { type, identity, spec: resolved.spec, live }
    : undefined;
}

function sightingOf({ live }: WatchedObject, isWritten: boolean): Sighting {
  return {
    isPresent: live.status === 'present',
    version: live.status === 'present' ? live.version : undefined,
    isWritten,
  };
}
