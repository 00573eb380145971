import { Lines } from '../text/lines.ts';
import { presentable } from '../text/lossless.ts';
import { scheduleProblem, tidySchedule } from './schedule.ts';

const MARKER = /^# (?:trueup: |forjar:|forjar-cmd:)(.*)$/;
const JOB = /^(-?(?:@[a-z]+|[\d*~][^ \t]*(?:[ \t]+[^ \t]+){4}))[ \t]+([^ \t].*)$/s;

export interface Job {
  readonly schedule: string;
  readonly command: string;
  /** False if it is commented out. */
  readonly enabled: boolean;
}

export interface Entry extends Job {
  readonly position: number;
}

/** A marker, and the job under it. */
export interface Marked {
  readonly name: string;
  /** The positions of the lines that are there for the job's sake. */
  readonly frame: readonly number[];
  readonly job: Entry | undefined;
}

/** A crontab as its jobs. */
export interface Table {
  readonly lines: Lines;
  readonly marked: readonly Marked[];
  readonly unmarked: readonly Entry[];
}

/** A carriage return is part of a command, as it is for cron. */
function trimBlanks(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ' || text[end - 1] === '\t') end--;
  return text.slice(0, end).replace(/^[ \t]+/, '');
}

export function jobLine({ schedule, command, enabled }: Job): string {
  return `${enabled ? '' : '# '}${schedule} ${command}`;
}

/** The blank line ends the entry, so that the next job is not taken for this one once this one is deleted. */
export function markedLines(name: string, job: Job): string[] {
  return [`# trueup: ${name}`, jobLine(job), ''];
}

/** Whether they do the same at the same times. */
export function isSameJob(a: Omit<Job, 'enabled'>, b: Omit<Job, 'enabled'>): boolean {
  return a.schedule === b.schedule && a.command === b.command;
}

/** Whether one edit could have made one of the other: of the schedule, or of the program's arguments. */
export function isAkin(a: Omit<Job, 'enabled'>, b: Omit<Job, 'enabled'>): boolean {
  const programOf = (command: string): string | undefined => command.split(/\s/, 1)[0];
  return a.command === b.command || (a.schedule === b.schedule && programOf(a.command) === programOf(b.command));
}

function parseJob(text: string, position: number): Entry | undefined {
  const enabled = !text.startsWith('#');
  const [, fields, command = ''] = JOB.exec(enabled ? text : text.replace(/^#+[ \t]*/, '')) ?? [];
  if (fields === undefined) return undefined;
  const schedule = tidySchedule(fields);
  // Prose may start with a number too.
  if (!enabled && scheduleProblem(schedule) !== undefined) return undefined;
  return { schedule, command: presentable(command), enabled, position };
}

export function parseTable(text = ''): Table {
  const lines = new Lines(text, ['\n']);
  const texts = lines.texts.map(trimBlanks);
  const jobs = texts.map(parseJob);
  const names = texts.map((line) => MARKER.exec(line)?.[1]?.trim());

  const marked: Marked[] = [];
  for (let at = 0; at < texts.length; at++) {
    const name = names[at];
    if (name === undefined) continue;
    const isOurs = texts[at]?.startsWith('# trueup:');
    const frame = [at];
    while (names[at + 1] === name) frame.push(++at);
    const start = at + 1;
    while (texts[at + 1]?.startsWith('#') && names[at + 1] === undefined) at++;
    const job = chooseJob(jobs.slice(start, at + 1), jobs[at + 1], isOurs === true && texts[at + 2] === '');
    const end = job === undefined ? start : job.position + 1;
    marked.push({ name, job, frame: isOurs && texts[end] === '' ? [...frame, end] : frame });
  }
  const taken = new Set(marked.map(({ job }) => job));
  return { lines, marked, unmarked: jobs.filter((job): job is Entry => job !== undefined && !taken.has(job)) };
}

/**
 * Between a marker and the next job there may be comments. One of them may be the marker's job, commented out; the
 * next job is then either its new version or somebody else's.
 */
function chooseJob(
  comments: readonly (Entry | undefined)[],
  next: Entry | undefined,
  isFramed: boolean,
): Entry | undefined {
  const commented = comments.find(Boolean);
  if (next?.enabled !== true) return commented;
  if (comments.length === 0 || isFramed) return next;
  return commented && (isAkin(commented, next) ? next : commented);
}
