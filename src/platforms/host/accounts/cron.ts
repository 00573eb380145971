import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import {
  type DeleteRequest,
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type Present,
  type ReadRequest,
  type Setting,
  type Written,
} from '../../../model/resource-type.ts';
import type { PlainMap, ValueMap } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { isSameJob, type Job, jobLine, markedLines, parseTable, type Table } from './cron-jobs.ts';
import { findJob, type Sighting, type Trace, traceOf } from './cron-search.ts';
import { editCrontab, OWN_CRONTAB, readCrontab } from './crontab.ts';
import { nameSchema } from './database.ts';
import { scheduleProblem, tidySchedule } from './schedule.ts';

const IDENTITY = /^cron (".*")(?: of (\S+))?$/s;
const BARE_PERCENT = /(?:^|[^\\])%/;

export const cronType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.cron',
  description: `One job in a user's crontab, under the comment \`# trueup: NAME\`. The other lines stay.

A job that forjar wrote under the same name, or an unmarked one with the same schedule and command, is adopted.`,
  example: `name: backup
user: postgres
schedule: 30 2 * * *
command: pg_dump shop >/srv/backup/shop-$(date +\\%F).sql`,
  schema: z.lazy(() =>
    z.strictObject({
      name: z
        .string()
        .regex(/^\s*\S[^\n\r\0]*$/, 'must be one line')
        .describe("Tells it from the user's other jobs."),
      user: nameSchema().optional().describe('Whose crontab it is in. Left out, the user that trueup acts as.'),
      schedule: z.string().optional().describe('Five fields, such as `*/15 * * * *`, or a word such as `@daily`.'),
      command: z
        .string()
        .optional()
        .describe(
          'One line, written as it is typed. So cron ends it at the first `%`; write `\\%` for a percent sign.',
        ),
      enabled: z.boolean().optional().describe('`false` keeps the job commented out.'),
    }),
  ),
  outputs: {},
  parallelism: 256,
  identity: {
    fields: [['name'], ['user']],
    of: ({ name, user }) => cronIdentity(name as string, user as string | undefined),
  },
  prepare,
  read: (host, requests) => Promise.all(requests.map((request) => read(host, request).catch(notObserved))),
  create: (host, request, operation) => put(host, request, undefined, operation),
  update: (host, request, operation) => put(host, request, request.live, operation),
  delete: remove,
};

export function cronIdentity(name: string, user: string | undefined): string {
  return `cron ${JSON.stringify(name)}${user === undefined ? '' : ` of ${user}`}`;
}

function placeOf({ identity = '' }: Handle): { name: string; user: string } {
  const [, name = '""', user = OWN_CRONTAB] = IDENTITY.exec(identity) ?? [];
  return { name: JSON.parse(name) as string, user };
}

function prepare(spec: ValueMap, { absent }: Setting): ValueMap {
  const missing = absent ? undefined : ['schedule', 'command'].find((field) => spec[field] === undefined);
  if (missing !== undefined) throw new InvalidSpec([missing], `a job needs "${missing}"`, 'Add it.');
  const { name, schedule, command, sudo } = spec;
  return {
    ...(sudo === true && { user: 'root' }),
    enabled: true,
    ...spec,
    ...(typeof name === 'string' && { name: name.trim() }),
    ...(typeof schedule === 'string' && { schedule: prepareSchedule(schedule) }),
    ...(typeof command === 'string' && { command: prepareCommand(command) }),
  };
}

function prepareSchedule(text: string): string {
  const schedule = tidySchedule(text);
  const problem = scheduleProblem(schedule);
  const hint = 'Give the minute, hour, day of the month, month and day of the week, such as "30 2 * * *".';
  if (problem !== undefined) throw new InvalidSpec(['schedule'], `"schedule" ${problem}`, hint);
  return schedule;
}

function prepareCommand(text: string): string {
  const command = text.trim();
  if (/^[^\n\r\0]+$/.test(command)) return command;
  throw new InvalidSpec(['command'], '"command" must be one line', 'Join the lines with "&&", or run a script.');
}

function jobIn({ schedule, command }: ValueMap = {}): Omit<Job, 'enabled'> | undefined {
  return typeof schedule === 'string' && typeof command === 'string' ? { schedule, command } : undefined;
}

const tables = new WeakMap<object, Table>();

async function read(host: Host, request: ReadRequest): Promise<Observation> {
  const { name, user } = placeOf(request);
  const crontab = await readCrontab(host, user);
  const table = cached(tables, crontab, () => parseTable(crontab.text));
  // A baseline has values and no private data.
  const recorded = request.data === undefined ? jobIn(request.recorded()) : undefined;
  const last = recorded ? { ...recorded, lookalikes: [] } : (request.data as Trace | undefined);
  const { job } = findJob(table, name, last, jobIn(request.spec ?? request.absentSpec));
  const seen = {
    canonical: cronIdentity(name, crontab.user),
    within: user === OWN_CRONTAB ? `the crontab of ${crontab.user}` : undefined,
  };
  if (job === undefined) return { status: 'absent', ...seen };
  const { schedule, command, enabled } = job;
  return { status: 'present', ...seen, value: { name, schedule, command, enabled }, data: traceOf(table, job) };
}

/** Takes out the job, its markers, and the unmarked copies of it and of `next`, which would go on running. */
function clearing(table: Table, { markers, job }: Sighting, next?: Job): Map<number, readonly string[]> {
  const copies = table.unmarked.filter((one) => one.enabled && [job, next].some((own) => own && isSameJob(one, own)));
  const jobs = [job, ...copies, ...markers.map((marker) => marker.job)];
  const positions = [...markers.flatMap(({ frame }) => frame), ...jobs.flatMap((one) => one?.position ?? [])];
  return new Map(positions.map((position) => [position, []]));
}

function isAsRead({ job }: Sighting, { value }: Present): boolean {
  return job !== undefined && jobLine(job) === jobLine(value as PlainMap & Job);
}

async function put(
  host: Host,
  request: Handle & { readonly spec: PlainMap },
  live: Present | undefined,
  operation: Operation,
): Promise<Written> {
  const { name, user } = placeOf(request);
  const { schedule, command, enabled } = request.spec as PlainMap & Job;
  const next = { schedule, command, enabled };
  let data: Trace | undefined;
  await editCrontab(host, user, (text) => {
    const table = parseTable(text);
    const sighting = findJob(table, name, live && (request.data as Trace), next);
    if (live === undefined && sighting.job !== undefined) throw appearedSinceRead('the job');
    if (live !== undefined && !isAsRead(sighting, live)) throw changedSinceRead('the job');
    data = traceOf(table, next);

    const changes = clearing(table, sighting, next);
    const marker = sighting.markers.find(({ job }) => job !== undefined);
    const position = sighting.job?.position ?? sighting.markers[0]?.frame[0];
    if (position === undefined) return table.lines.append(markedLines(name, next));
    for (const kept of marker?.frame ?? []) changes.delete(kept);
    return table.lines.replace(changes.set(position, marker ? [jobLine(next)] : markedLines(name, next)));
  });
  if (BARE_PERCENT.test(command))
    operation.notice('cron ends the command at its first "%" and feeds it the rest; write "\\%" for a percent sign');
  return { value: { name, ...next }, data };
}

function remove(host: Host, request: DeleteRequest): Promise<void> {
  const { name, user } = placeOf(request);
  return editCrontab(host, user, (text) => {
    const table = parseTable(text);
    const sighting = findJob(table, name, request.data as Trace | undefined);
    if (sighting.job === undefined) return text;
    if (!isAsRead(sighting, request.live)) throw changedSinceRead('the job');
    return table.lines.replace(clearing(table, sighting));
  });
}
