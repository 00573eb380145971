import { count } from '../report/text.ts';
import type { Outcome as Written } from './folder/folder.ts';
import { keyOf, type Named, objectName, scopeOf } from './model.ts';
import type { Log, Outcome, ResyncReport, TargetReport } from './status.ts';
import type { Trouble } from './watch/follower.ts';
import type { LeftOut, Listed } from './watch/tracker.ts';

interface Note {
  readonly object: string;
  readonly scope: string;
  readonly outcome: Outcome;
  readonly reason: string;
}

/** For each write. The status has them all. */
const MOST_LOGGED = 20;

/** What one target has to say. Each thing is logged when it becomes true, and is forgotten only when it no longer is. */
export class TargetNotes {
  readonly #log: Log;
  readonly #unmirrored = new Map<string, Note>();
  readonly #leftOut = new Map<string, Note>();
  readonly #troubles = new Map<string, Trouble>();
  lastResync: ResyncReport | undefined;
  unresolvedAuthors = 0;
  droppedChanges = 0;
  templateFailures = 0;

  constructor(log: Log) {
    this.#log = log;
  }

  /** The first that somebody has to mend. */
  get trouble(): string | undefined {
    const [what, trouble] = [...this.#troubles].find(([, { isExpected }]) => !isExpected) ?? [];
    return trouble && `cannot read ${what}: ${trouble.reason}`;
  }

  troubled(what: string, trouble: Trouble | undefined): void {
    const isNew =
      trouble !== undefined && ![...this.#troubles.values()].some(({ reason }) => reason === trouble.reason);
    if (trouble === undefined) this.#troubles.delete(what);
    else this.#troubles.set(what, trouble);
    if (isNew)
      this.#log.warn(`cannot read ${what}: ${trouble.reason}`, 'The status names every type that is not read.');
  }

  leftOut(object: LeftOut): void {
    const { reason } = object;
    if (reason === undefined) this.#leftOut.delete(keyOf(object));
    else this.#leftOut.set(keyOf(object), noteOf(object, 'left-out', reason));
  }

  /** The applier has written it, so the cluster has it as Git does. */
  undone(object: Named): void {
    this.#unmirrored.delete(keyOf(object));
  }

  listed(lists: readonly Listed[]): void {
    dropScopes(this.#leftOut, lists);
    for (const { leftOut } of lists) for (const object of leftOut) this.leftOut(object);
  }

  /** `lists` are those of a resync, which has the last word on all within their scope. */
  written({ agreed, unmirrored }: Written, lists: readonly Listed[] = []): void {
    const news = unmirrored.filter((object) => this.#unmirrored.get(keyOf(object))?.reason !== object.reason);
    dropScopes(this.#unmirrored, lists);
    if (this.#unmirrored.size > 0) for (const object of agreed) this.#unmirrored.delete(keyOf(object));
    for (const object of unmirrored) this.#unmirrored.set(keyOf(object), noteOf(object, object.outcome, object.reason));
    for (const object of news.slice(0, MOST_LOGGED))
      this.#log.warn(`${objectName(object)} is ${object.outcome}: ${object.reason}`);
    if (news.length > MOST_LOGGED)
      this.#log.warn(`${count(news.length - MOST_LOGGED, 'more object')} not mirrored`, 'The status names them all.');
  }

  resynced(written: Written, lists: readonly Listed[]): void {
    this.written(written, lists);
    const [skipped = 0, placementSkipped = 0, refused = 0, retained = 0] = [
      'skipped',
      'placement-skipped',
      'refused',
      'retained',
    ].map((outcome) => written.unmirrored.filter((object) => object.outcome === outcome).length);
    this.lastResync = { ...written.counts, skipped, placementSkipped, refused, retained, prune: written.prune };
  }

  report(): Omit<TargetReport, 'name' | 'state' | 'reason' | 'prune'> {
    const { lastResync, unresolvedAuthors, droppedChanges, templateFailures } = this;
    const unread = Array.from(this.#troubles, ([what, { reason, isExpected }]) => ({
      what,
      reason,
      expected: isExpected,
    }));
    const unmirrored = [...this.#unmirrored.values(), ...this.#leftOut.values()].map(({ object, outcome, reason }) => ({
      object,
      outcome,
      reason,
    }));
    return { lastResync, unresolvedAuthors, droppedChanges, templateFailures, unread, unmirrored };
  }
}

function noteOf(object: Named, outcome: Outcome, reason: string): Note {
  return { object: objectName(object), scope: scopeOf(object.collection), outcome, reason };
}

function dropScopes(notes: Map<string, Note>, lists: readonly Listed[]): void {
  const scopes = new Set(lists.map(({ collection }) => scopeOf(collection)));
  if (scopes.size > 0) for (const [key, { scope }] of notes) if (scopes.has(scope)) notes.delete(key);
}
