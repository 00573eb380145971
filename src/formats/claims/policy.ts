import * as z from 'zod';
import {
  DEFAULT_LIFECYCLE,
  type Defaults,
  type Lifecycle,
  permitsMore,
  POLICIES,
  type Policy,
  stricter,
  type Sync,
} from '../../model/lifecycle.ts';
import { member, type Plain } from '../../model/value.ts';
import { PERIOD, PERIOD_RULE, periodSecondsOf, scheduleProblem, timezoneProblem } from '../../support/timing.ts';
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
    period: z.string('must be a time with its unit, such as 30s, 5m, 2h or 1d').regex(PERIOD, PERIOD_RULE).optional(),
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

const policyNamed = (name: Plain | undefined): Policy | undefined =>
  typeof name === 'string' ? member(NAMES, name) : undefined;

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
    policy: stricter(own, cap),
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
  const policy = stricter(asked, stricter(general, cap));
  const wrongZone = timezoneProblem(timezone);
  if (wrongZone) claim.report(at('schedule_timezone'), wrongZone.message, wrongZone.hint);
  if (schedule === undefined) return { enabled, policy, periodSeconds: periodSecondsOf(period) ?? 0 };

  const wrongSchedule = await scheduleProblem(schedule);
  if (wrongSchedule) claim.report(at('schedule'), wrongSchedule.message, wrongSchedule.hint);
  return { enabled, policy, schedule, timezone };
}
