import { messageOf } from '../../../model/diagnostic.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { batcher } from '../../../support/batcher.ts';
import { cached } from '../../../support/collections.ts';
import { type Host, Moved } from '../host.ts';

const TRIES = 5;

/** Pure, as it may be called again on a newer text. `undefined` is a text that does not exist. It may throw. */
export type Edit = (text: string | undefined) => string | undefined;

export interface Reading {
  readonly text: string | undefined;
}

/** Another writer got in between. `Moved` says the same of a path. */
export class Overtaken extends Untouched {}

/** Where texts that others also edit are kept, each under a name. */
export interface TextStore<Seen extends Reading, Options> {
  read(host: Host, name: string): Promise<Seen>;
  /** Throws `Moved` or `Overtaken` unless it is still as `seen`. `options` are those of the edits that made the text. */
  write(host: Host, seen: Seen, text: string | undefined, options: readonly Options[]): Promise<void>;
}

export type Editor<Options> = (host: Host, name: string, edit: Edit, options: Options) => Promise<void>;

interface Job<Options> {
  readonly edit: Edit;
  readonly options: Options;
}

/** What each job has failed of. */
type Failures<Options> = Map<Job<Options>, unknown>;
type Queues<Options> = Map<string, (job: Job<Options>) => Promise<Failures<Options>>>;

/** Edits of one text that start together share one read and one write, and each fails alone. */
export function jointEditor<Seen extends Reading, Options>(store: TextStore<Seen, Options>): Editor<Options> {
  const queues = new WeakMap<Host, Queues<Options>>();

  async function perform(
    host: Host,
    name: string,
    jobs: readonly Job<Options>[],
    tries = TRIES,
  ): Promise<Failures<Options>> {
    const failures: Failures<Options> = new Map();
    let seen: Seen;
    try {
      seen = await store.read(host, name);
    } catch (error) {
      return new Map(jobs.map((job) => [job, new Untouched(messageOf(error))]));
    }

    let { text } = seen;
    const changing: Options[] = [];
    for (const job of jobs) {
      try {
        const edited = job.edit(text);
        if (edited !== text) changing.push(job.options);
        text = edited;
      } catch (error) {
        failures.set(job, error);
      }
    }
    if (text === seen.text) return failures;

    try {
      await store.write(host, seen, text, changing);
      return failures;
    } catch (error) {
      if ((error instanceof Moved || error instanceof Overtaken) && tries > 1)
        return perform(host, name, jobs, tries - 1);
      if (jobs.length === 1 || !(error instanceof Untouched))
        return new Map(jobs.map((job) => [job, failures.get(job) ?? error]));
    }
    // The whole was refused, perhaps for the sake of one edit.
    const half = Math.ceil(jobs.length / 2);
    const first = await perform(host, name, jobs.slice(0, half));
    return new Map([...first, ...(await perform(host, name, jobs.slice(half)))]);
  }

  return async (host, name, edit, options) => {
    const ofHost = cached(queues, host, (): Queues<Options> => new Map());
    const enqueue = cached(ofHost, name, () =>
      batcher<Job<Options>, Failures<Options>>(async (jobs) => {
        const failures = await perform(host, name, jobs);
        return jobs.map(() => failures);
      }),
    );
    const job = { edit, options };
    const failures = await enqueue(job);
    if (failures.has(job)) throw failures.get(job);
  };
}

/** Calls for one name that are made in the same tick share one answer. */
export function askedOnce<Answer>(
  ask: (host: Host, name: string) => Promise<Answer>,
): (host: Host, name: string) => Promise<Answer> {
  const open = new WeakMap<Host, Map<string, Promise<Answer>>>();
  return (host, name) => {
    const answers = cached(open, host, () => {
      process.nextTick(() => open.delete(host));
      return new Map<string, Promise<Answer>>();
    });
    return cached(answers, name, () => ask(host, name));
  };
}
