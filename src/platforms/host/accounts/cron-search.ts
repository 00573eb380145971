import { Untouched } from '../../../model/resource-type.ts';
import { type Entry, isAkin, isSameJob, type Job, jobLine, type Marked, type Table } from './cron-jobs.ts';

/** How a job looked when it was last seen, which finds it again if it has no marker. */
export type Trace = {
  readonly schedule: string;
  readonly command: string;
  /** The lines of other jobs that could be mistaken for an edit of it. */
  readonly lookalikes: readonly string[];
};

export interface Sighting {
  /** All that bear its name, with a job under them or not. */
  readonly markers: readonly Marked[];
  readonly job: Entry | undefined;
}

export function findJob(
  table: Table,
  name: string,
  last: Trace | undefined,
  declared?: Omit<Job, 'enabled'>,
): Sighting {
  const markers = table.marked.filter((marker) => marker.name === name);
  const jobs = markers.flatMap(({ job }) => job ?? []);
  if (new Set(jobs.map(jobLine)).size > 1) {
    const numbers = jobs.map(({ position }) => position + 1).join(' and ');
    throw new Untouched(`lines ${numbers} of the crontab are each marked as "${name}": remove all but one`);
  }
  return { markers, job: jobs[0] ?? findUnmarked(table, last, declared) };
}

function findUnmarked(
  { unmarked }: Table,
  last: Trace | undefined,
  declared?: Omit<Job, 'enabled'>,
): Entry | undefined {
  const running = unmarked.filter(({ enabled }) => enabled);
  const exact = [last, declared].map((known) => known && running.find((job) => isSameJob(job, known))).find(Boolean);
  if (exact !== undefined || last === undefined) return exact;
  // After a capture, the declaration is the newer of the two.
  const known = declared && isAkin(declared, last) ? [last, declared] : [last];
  const unknown = running.filter((job) => !last.lookalikes.includes(jobLine(job)));
  const edited = known.map((own) => unknown.filter((job) => isAkin(job, own))).find((jobs) => jobs.length > 0) ?? [];
  if (new Set(edited.map(jobLine)).size > 1) {
    const numbers = edited.map(({ position }) => position + 1).join(' and ');
    throw new Untouched(
      `lines ${numbers} of the crontab could each be this job: put "# trueup: NAME" above the one that is`,
    );
  }
  return edited[0] ?? unmarked.find((job) => isSameJob(job, last));
}

export function traceOf({ unmarked }: Table, { schedule, command }: Job): Trace {
  const own = { schedule, command };
  const lookalikes = unmarked.filter((job) => job.enabled && isAkin(job, own) && !isSameJob(job, own));
  return { ...own, lookalikes: lookalikes.map(jobLine) };
}
