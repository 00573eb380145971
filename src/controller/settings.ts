/** A stack's settings as people write them, the same in the file of `serve` and in a `Stack` resource. */
import * as z from 'zod';
import type { ForgeKind } from '../git/forges/forge.ts';
import { type Defaults, ON_DRIFT, ON_REMOVE, POLICIES, type Timing } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';
import type { PlainMap } from '../model/value.ts';
import type { SchemaProblem } from '../support/schema-problems.ts';
import { parseDuration } from '../support/time.ts';
import { scheduleProblem, type TimingProblem, timezoneProblem } from '../support/timing.ts';
import { DEFAULT_SETTINGS, type StackDefinition, type StackSettings } from './definition.ts';

type Verbatim = Omit<StackSettings, 'timing' | 'forge' | 'signingKey' | 'timeoutMs' | 'retryDelayMs'>;

/** What names a file or a credential of the process is not here, as each front end has its own way to give that. */
export interface StackKeys extends Partial<Verbatim>, Omit<Defaults, 'tags'>, RunOptions {
  readonly file?: string | undefined;
  readonly format?: string | undefined;
  readonly env?: string | undefined;
  readonly state?: string | undefined;
  readonly params?: PlainMap | undefined;
  readonly interval?: string | undefined;
  readonly schedule?: string | undefined;
  readonly timezone?: string | undefined;
  readonly poll?: string | undefined;
  readonly forge?: ForgeKind | undefined;
  readonly forgeUrl?: string | undefined;
  readonly timeout?: string | undefined;
  readonly retryDelay?: string | undefined;
}

const USUAL_POLL_MS = { git: 60_000, folder: 2000 };

const text = z.string().min(1);
const count = z.int().min(0);
const map = z.record(z.string(), z.unknown());
const awsProperties = z.array(z.string().regex(/^\w+(?:::\w+)+:[\w.]+$/, 'must read like AWS::RDS::DBInstance:Engine'));
const duration = z
  .string('must be a time with its unit, such as 30s, 5m, 2h or 1d')
  .refine((written) => (parseDuration(written) ?? 0) >= 1000, 'must be a time such as 30s, 5m, 2h or 1d');

/** For `z.strictObject`. Each may be left out. */
export const STACK_KEYS: Readonly<Record<keyof StackKeys, z.ZodType>> = z
  .object({
    file: text.describe("The stack's file or folder, as -f."),
    format: text.describe('Read it as this format, rather than detect one.'),
    env: text.describe('The environment, which has its own state.'),
    state: text.describe('Where its state is, as --state.'),
    params: map.describe("Values for the stack's params."),
    onDrift: z.enum(ON_DRIFT).describe('The default onDrift.'),
    onRemove: z.enum(ON_REMOVE).describe('The default onRemove.'),
    policy: z.enum(POLICIES).describe('The default policy.'),

    interval: duration.describe('The time from one routine sync to the next. 1m by default.'),
    schedule: text.describe('When routine syncs start, as for cron, in place of an interval.'),
    timezone: text.describe("The schedule's time zone. UTC by default."),
    poll: duration.describe('How often to look for a change of the source.'),
    watch: z.boolean().describe('Whether an edit that a platform reports starts a sync. True by default.'),
    syncPolicy: z.enum(POLICIES).describe('The most that a routine sync may do.'),
    suspend: z.boolean().describe('Start no run.'),

    requireApproval: z.boolean().describe('Every plan that writes waits for approval.'),
    maxDeletes: count.describe('A plan that deletes or replaces more waits for approval. 10 by default.'),
    allowDelete: z.boolean().describe('As --allow-delete.'),
    adopt: z.boolean().describe('As --adopt.'),
    allowStale: z.boolean().describe('As --allow-stale.'),
    timeout: duration.describe('The longest that one run may take. 1d by default.'),
    retryDelay: duration.describe('The wait before the first retry, which doubles with each. 5m by default.'),
    retryLimit: count.max(30).describe('How many retries there are. 5 by default.'),

    captures: z.enum(['pull-request', 'push', 'commit', 'files']).describe('Where captured edits go.'),
    pullRequests: z.enum(['off', 'offline', 'trust-branches']).describe('How pull requests get their plan.'),
    forge: z.enum(['github', 'gitlab', 'gitea']).describe('What hosts the repository, if its address does not tell.'),
    forgeUrl: text.describe("The root of the forge's API."),

    org: text.describe('As --org.'),
    gvc: text.describe('As --gvc.'),
    stackName: text.describe('As --stack-name.'),
    cdkContext: map.describe('As --cdk-context.'),
    allowUnsupportedProperties: awsProperties.describe('As --allow-unsupported-properties.'),
    allowUnsupportedTypes: z
      .array(z.string().regex(/^\w+(?:::\w+)+$/, 'must read like AWS::Glue::Table'))
      .describe('As --allow-unsupported-types.'),
    replaceOn: awsProperties.describe('As --replace-on.'),
    forceStatefulRecreation: z.boolean().describe('As --force-stateful-recreation.'),
  })
  .partial().shape;

/** What the schema cannot tell, of keys that have passed it. Each path starts at the keys. */
export async function timingProblems({ interval, schedule, timezone }: StackKeys): Promise<SchemaProblem[]> {
  const found = (key: string, fault: TimingProblem | undefined | false): SchemaProblem[] =>
    fault ? [{ ...fault, path: [key] }] : [];
  if (schedule === undefined) {
    const hint = 'Add one, or remove the time zone.';
    return found('timezone', timezone !== undefined && { message: '"timezone" needs "schedule"', hint });
  }
  const both = { message: '"schedule" cannot go with "interval"', hint: 'Remove one of them.' };
  return [
    ...found('schedule', interval === undefined ? await scheduleProblem(schedule) : both),
    ...found('timezone', timezone !== undefined && timezoneProblem(timezone)),
  ];
}

/** Of keys that have passed the schema and `timingProblems`, like the rest. */
export function settingsOf(keys: StackKeys): StackSettings {
  const { forge, forgeUrl } = keys;
  const usual = DEFAULT_SETTINGS;
  return {
    timing: timingOf(keys),
    syncPolicy: keys.syncPolicy ?? usual.syncPolicy,
    captures: keys.captures,
    forge: (forge ?? forgeUrl) === undefined ? undefined : { forge, forgeUrl },
    pullRequests: keys.pullRequests ?? usual.pullRequests,
    requireApproval: keys.requireApproval ?? usual.requireApproval,
    maxDeletes: keys.maxDeletes ?? usual.maxDeletes,
    allowDelete: keys.allowDelete ?? usual.allowDelete,
    adopt: keys.adopt ?? usual.adopt,
    allowStale: keys.allowStale ?? usual.allowStale,
    suspend: keys.suspend ?? usual.suspend,
    watch: keys.watch ?? usual.watch,
    timeoutMs: parseDuration(keys.timeout ?? '') ?? usual.timeoutMs,
    retryDelayMs: parseDuration(keys.retryDelay ?? '') ?? usual.retryDelayMs,
    retryLimit: keys.retryLimit ?? usual.retryLimit,
  };
}

export function requestOf(keys: StackKeys): StackDefinition['request'] {
  const { file, format, env, state, params = {}, onDrift, onRemove, policy, org, gvc, stackName, cdkContext } = keys;
  const { allowUnsupportedProperties, allowUnsupportedTypes, replaceOn, forceStatefulRecreation } = keys;
  const aws = { stackName, cdkContext, allowUnsupportedProperties, allowUnsupportedTypes, replaceOn };
  return {
    file,
    format,
    environment: env,
    state,
    params,
    defaults: { ...(onDrift && { onDrift }), ...(onRemove && { onRemove }), ...(policy && { policy }) },
    options: { ...aws, forceStatefulRecreation, org, gvc },
  };
}

export function pollMsOf({ poll }: StackKeys, kind: StackDefinition['source']['kind']): number {
  return parseDuration(poll ?? '') ?? USUAL_POLL_MS[kind];
}

function timingOf({ interval, schedule, timezone = 'UTC' }: StackKeys): Timing {
  if (schedule !== undefined) return { schedule, timezone };
  const milliseconds = parseDuration(interval ?? '');
  return milliseconds === undefined ? DEFAULT_SETTINGS.timing : { periodSeconds: milliseconds / 1000 };
}
