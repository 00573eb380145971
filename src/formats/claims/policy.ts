import * as z from 'zod';
import { messageOf } from '../../model/diagnostic.ts';
import {
  DEFAULT_LIFECYCLE,
  type Defaults,
  type Lifecycle,
  POLICIES,
  type Policy,
  type Sync,
} from '../../model/lifecycle.ts';
import { member, type Plain } from '../../model/value.ts';
import { type Claim, normalised } from './claim.ts';

const NAMES: Readonly<Record<string, Policy>> = {
  ...Object.fromEntries(POLICIES.map((policy) => [policy, policy])),
  'create-update-only': 'apply',
  'observe-only': 'observe',
};

export const POLICY: z.ZodType = z.enum(Object.keys(NAMES));

export const SYNC: z.ZodType = z
  .strictObject({
    enabled: z.boolean(),
    period: z
      .string('must be a time with its unit, such as 30s, 5m, 2h or 1d')
      .regex(/^0*[1-9]\d{0,8}[smhd]$/, 'must be a time such as 30s, 5m, 2h or 1d')
      .optional(),
    schedule: z.string().optional(),
    schedule_timezone: z.string().optional(),
    policy: POLICY.optional(),
  })
  .refine(({ period, schedule }) => period === undefined || schedule === undefined, {
    path: ['schedule'],
    error: 'cannot go with "period"',
  });

interface WrittenSync {
  readonly enabled: boolean;
  readonly period?: string;
  readonly schedule?: string;
  readonly schedule_timezone?: string;
  readonly policy?: string;
}

const ANNOTATION = ['annotations', 'firestartr.dev/policy'];
const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

const policyNamed = (name: Plain | undefined): Policy | undefined =>
  typeof name === 'string' ? member(NAMES, name) : undefined;

/** Each policy permits all that the later ones do. */
const permitsMore = (one: Policy, other: Policy): boolean => POLICIES.indexOf(one) < POLICIES.indexOf(other);

/** What the claim itself says, in either place, goes before the defaults. */
function writtenPolicy({ document, blockPath, variantOf }: Claim): Plain | undefined {
  const overridden = variantOf?.parent.at([...variantOf.path, 'overrides', 'policy']);
  return overridden ?? document.at([...blockPath, 'policy']) ?? document.at(ANNOTATION);
}

/** What the command line or an include lays down can only tighten a claim's policy. */
export async function lifecycleOf(claim: Claim, defaults: Defaults): Promise<Lifecycle> {
  const annotated = claim.at(ANNOTATION);
  if (annotated !== undefined && !policyNamed(annotated))
    claim.report(ANNOTATION, 'its annotation names no policy', `Use one of: ${Object.keys(NAMES).join(', ')}.`);
  const own =
    policyNamed(writtenPolicy(claim) ?? claim.block?.policy ?? annotated) ??
    (claim.kind === 'TFWorkspaceClaim' ? 'observe' : 'full-control');
  const { policy: cap = own, onDrift = DEFAULT_LIFECYCLE.onDrift, onRemove, tags = [] } = defaults;
  const written = claim.block?.sync as WrittenSync | undefined;
  const parent = claim.variantOf?.parent;
  const lineage = parent
    ? [`claim-ref=${normalised(parent.name)}`, `variant-of=${parent.block?.name as string}`]
    : [`claim-ref=${normalised(claim.name)}`];
  return {
    onDrift,
    onRemove,
    policy: permitsMore(own, cap) ? cap : own,
    protect: false,
    ignore: DEFAULT_LIFECYCLE.ignore,
    tags: [...tags, ...lineage],
    sync: written && (await syncOf(claim, written, own, cap)),
  };
}

async function syncOf(claim: Claim, written: WrittenSync, general: Policy, cap: Policy): Promise<Sync> {
  const { enabled, period = '1m', schedule, schedule_timezone: timezone = 'UTC' } = written;
  const at = (key: string): string[] => [...claim.blockPath, 'sync', key];
  const asked = policyNamed(written.policy) ?? 'observe';
  if (enabled && permitsMore(asked, general))
    claim.report(
      at('policy'),
      `its sync policy ${asked} permits more than its policy ${general}`,
      'Lower the one, or raise the other.',
    );
  const policy = [general, cap].reduce((least, other) => (permitsMore(least, other) ? other : least), asked);
  try {
    if (timezone !== 'UTC') Intl.DateTimeFormat('en', { timeZone: timezone });
  } catch {
    claim.report(at('schedule_timezone'), `there is no time zone "${timezone}"`, 'Write it like Europe/Madrid or UTC.');
  }
  if (schedule === undefined)
    return { enabled, policy, periodSeconds: Number.parseInt(period, 10) * (SECONDS_IN[period.slice(-1)] ?? 0) };

  const { Cron } = await import('croner');
  const hint = 'Write five fields as for cron, or six with the seconds first.';
  try {
    if (![5, 6].includes(schedule.trim().split(/\s+/).length)) throw new Error('it has the wrong number of fields');
    if (new Cron(schedule, { utcOffset: 0 }).nextRun() === null) throw new Error('it never comes');
  } catch (error) {
    claim.report(at('schedule'), `its schedule is wrong: ${messageOf(error).replace(/^CronPattern: /, '')}`, hint);
  }
  return { enabled, policy, schedule, timezone };
}
