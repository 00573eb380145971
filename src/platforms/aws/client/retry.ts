import { setTimeout as sleep } from 'node:timers/promises';
import { LostReply, Refusal } from './errors.ts';

interface Backoff {
  readonly tries: number;
  readonly firstMs: number;
  readonly longestMs: number;
}

/** API Gateway makes and deletes one API in 30 seconds, so this lasts some minutes. */
const THROTTLED: Backoff = { tries: 30, firstMs: 250, longestMs: 8000 };
const IAM_DELAY: Backoff = { tries: 26, firstMs: 250, longestMs: 2000 };
const NOT_VISIBLE_YET: Backoff = { tries: 14, firstMs: 250, longestMs: 4000 };
/** The name of a deleted queue or secret is free after a minute. */
const NAME_RESTS: Backoff = { tries: 20, firstMs: 1000, longestMs: 8000 };
const UNANSWERED: Backoff = { tries: 4, firstMs: 100, longestMs: 2000 };

const THROTTLING =
  /Throttl|TooManyRequests|(?:Request|Bandwidth)LimitExceeded|SlowDown|ProvisionedThroughputExceeded|PriorRequestNotComplete|TooManyUpdates/;
const BUSY = /^(?:ConcurrentModification|ConcurrentOperation|OperationAborted|UpdateInProgress)/;
const BUSY_WORDS =
  /update is in progress|concurrent (?:modification|update)|in the following state: Pending|being (?:enabled|created|updated)|rate exceeded|can be (?:created|updated).* simultaneously/i;

/** Each service has its own words for a role, key policy or permission that is too new for it to see. */
const TOO_FRESH = new RegExp(
  [
    'cannot be assumed',
    '(?:unable|not able|authorized|failed|required|Scheduler) to assume',
    'could not (?:be assumed|assume)',
    'invalid principals?|principal was invalid',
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
    'while reading from provided stream',
    'required permissions for: ENHANCED_MONITORING',
    'could not deliver test message',
    'could not successfully write to CloudWatch Logs',
    'is not a valid role to allow',
    'ServiceAccessDeniedException',
    'role validation failed',
  ].join('|'),
  'i',
);

/** What the write needs has only just been made or set. */
const NOT_YET = /^Invalid\w+\.NotFound$|^NoSuch(?:Bucket|Entity)/;
const NOT_YET_WORDS =
  /Versioning must be 'Enabled'|does not have an associated load balancer|^(?:EnableKeyRotation|DisableKey): .*NotFound/;

/** Whether a failure is that of a call which came too soon after a change to IAM. */
function isTooFresh(message: string): boolean {
  return TOO_FRESH.test(message);
}

function backoffFor(operation: string, error: unknown): Backoff | undefined {
  const isRead = /^(?:Get|List|Describe|Head|Lookup|AssumeRole)/.test(operation);
  // Only the caller can find out what became of a write.
  if (error instanceof LostReply) return isRead ? UNANSWERED : undefined;
  if (!(error instanceof Refusal)) return undefined;
  const { code, status, message } = error;
  if (status === 429 || THROTTLING.test(code) || BUSY.test(code) || BUSY_WORDS.test(message)) return THROTTLED;
  // AWS gave up before it had the whole request.
  if (code.startsWith('RequestTimeout')) return UNANSWERED;
  if (isRead || /^(?:Delete|Detach|Disassociate|Release|Revoke|Remove)/.test(operation)) return undefined;
  if (code.includes('QueueDeletedRecently') || /^CreateSecret: .*scheduled for deletion/.test(message))
    return NAME_RESTS;
  if (NOT_YET.test(code) || NOT_YET_WORDS.test(message)) return NOT_VISIBLE_YET;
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
