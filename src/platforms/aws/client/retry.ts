import { setTimeout as sleep } from 'node:timers/promises';
import { LostReply, Refusal } from './errors.ts';

interface Backoff {
  readonly tries: number;
  readonly firstMs: number;
  readonly longestMs: number;
}

const THROTTLED: Backoff = { tries: 12, firstMs: 250, longestMs: 8000 };
const IAM_DELAY: Backoff = { tries: 26, firstMs: 250, longestMs: 2000 };
const NOT_VISIBLE_YET: Backoff = { tries: 6, firstMs: 250, longestMs: 2000 };
/** The name of a deleted queue is free after a minute. */
const NAME_RESTS: Backoff = { tries: 20, firstMs: 1000, longestMs: 8000 };
const UNANSWERED: Backoff = { tries: 4, firstMs: 100, longestMs: 2000 };

const THROTTLING =
  /Throttl|TooManyRequests|RequestLimitExceeded|SlowDown|ProvisionedThroughputExceeded|PriorRequestNotComplete|TooManyUpdates/;
const BUSY = /^(?:ConcurrentModification|ConcurrentOperation|OperationAborted|UpdateInProgress)/;
const BUSY_WORDS =
  /update is in progress|concurrent (?:modification|update)|in the following state: Pending|being (?:enabled|created|updated)|rate exceeded|can be (?:created|updated).* simultaneously/i;

/** Each service has its own words for a role, key policy or permission that is too new for it to see. */
const TOO_FRESH = new RegExp(
  [
    'cannot be assumed',
    '(?:unable|not able|not authorized|failed) to assume',
    'could not (?:be assumed|assume)',
    'invalid principals?',
    'invalid (?:iam )?instance profile',
    'execution role does not have permissions?',
    'role (?:defined|provided).* (?:does not|cannot)',
    'role.* is not authorized to (?:access|perform: (?:logs|kms|sqs|sns))',
    'not authorized to (?:access the log destination|create managed-rule)',
    'role ARN does not have required permissions',
    'CloudWatch Logs role ARN must be set',
    'unable to validate the following destination',
    'invalid value for the parameter policy',
    'policy contains a statement with one or more invalid',
    'PrincipalNotFound',
    'KMS key is invalid for CreateGrant',
    'ensure (?:that )?the role (?:can perform|has)',
    'trust (?:policy|relationship)',
  ].join('|'),
  'i',
);

/** Whether a failure is that of a call which came too soon after a change to IAM. */
export function isTooFresh(message: string): boolean {
  return TOO_FRESH.test(message);
}

function backoffFor(operation: string, error: unknown): Backoff | undefined {
  const isRead = /^(?:Get|List|Describe|Head|Lookup|AssumeRole)/.test(operation);
  // Only the caller can find out what became of a write.
  if (error instanceof LostReply) return isRead ? UNANSWERED : undefined;
  if (!(error instanceof Refusal)) return undefined;
  const { code, status, message } = error;
  if (status === 429 || THROTTLING.test(code) || BUSY.test(code) || BUSY_WORDS.test(message)) return THROTTLED;
  if (isRead || /^(?:Delete|Detach|Disassociate|Release|Revoke|Remove)/.test(operation)) return undefined;
  if (code.includes('QueueDeletedRecently')) return NAME_RESTS;
  if (/^Invalid\w+\.NotFound$|^NoSuch(?:Bucket|Entity)/.test(code)) return NOT_VISIBLE_YET;
  return isTooFresh(message) ? IAM_DELAY : undefined;
}

export async function withRetries<T>(operation: string, send: () => Promise<T>, signal: AbortSignal): Promise<T> {
  const tries = new Map<Backoff, number>();
  for (;;) {
    try {
      return await send();
    } catch (error) {
      const backoff = backoffFor(operation, error);
      const tried = backoff && (tries.get(backoff) ?? 0) + 1;
      if (!tried || tried >= backoff.tries) throw error;
      tries.set(backoff, tried);
      // The jitter keeps calls that were throttled together from coming back together.
      const delay = Math.min(backoff.firstMs * 2 ** (tried - 1), backoff.longestMs) * (0.75 + Math.random() / 2);
      await sleep(delay, undefined, { signal }).catch(() => Promise.reject(error));
    }
  }
}
