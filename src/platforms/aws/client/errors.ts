import { messageOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';

/** AWS answered, and did not do it. */
export class Refusal extends Error {
  readonly code: string;
  readonly status: number;

  constructor(operation: string, code: string, status: number, message: string) {
    super(`${operation}: ${message || code}${message && !message.includes(code) ? ` (${code})` : ''}`);
    this.code = code;
    this.status = status;
  }
}

/** There is no telling whether the call took effect. */
export class LostReply extends Error {
  readonly operation: string;

  constructor(operation: string, message: string) {
    super(`${operation}: ${message}`);
    this.operation = operation;
  }
}

const BAD_CREDENTIALS =
  /^(?:ExpiredToken|InvalidClientTokenId|UnrecognizedClient|InvalidAccessKeyId|InvalidToken|SignatureDoesNotMatch|AuthFailure$|RequestExpired)/;

const NONE_FOUND =
  'AWS credentials are missing; set AWS_PROFILE to a profile that exists, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';

interface SdkError extends Error {
  readonly Code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

export function failureOf(operation: string, thrown: unknown): Error {
  const { name, Code, $metadata } = thrown as SdkError;
  const [code, status] = [Code ?? name, $metadata?.httpStatusCode];
  const said = messageOf(thrown).split('\n')[0] || (thrown as NodeJS.ErrnoException).code || name;
  // A proxy or a gateway answers with a page, which the SDK fails to parse.
  const isMute = /^Unknown(?:Error)?$/.test(said) || /Deserialization error/.test(messageOf(thrown));
  const message = isMute ? `status ${status}` : said;
  // EC2 also says AuthFailure of an address that is still in use.
  const isUnsigned = BAD_CREDENTIALS.test(code) && (code !== 'AuthFailure' || status === 401);
  if (thrown instanceof Unreachable) return thrown;
  // The SDK's last word when nothing is set up, and also for a profile that does not exist.
  if (name === 'CredentialsProviderError' && message.endsWith('from any providers'))
    return new Unreachable('no-credentials', NONE_FOUND);
  if (/^(?:Credentials|Token)ProviderError$/.test(name) || isUnsigned)
    return new Unreachable('no-credentials', `AWS credentials are missing, wrong or expired: ${message}`);
  // The SDK calls any 404 without a code "NotFound". AWS answers so only to a HEAD, which has no body.
  if (code === 'NotFound' && isMute && !operation.startsWith('Head'))
    return new Refusal(operation, '404', 404, message);
  const isRefused = status !== undefined && status >= 300 && (status < 500 || /SlowDown|LimitExceeded/.test(code));
  return isRefused ? new Refusal(operation, code, status, message) : new LostReply(operation, message);
}

export function isRefusal(error: unknown, code: RegExp): error is Refusal {
  return error instanceof Refusal && code.test(error.code);
}

/** A missing key or type is another matter than a missing resource. */
const MISSING = /^(?!KMS|TypeNotFound)[\w.]*(?:NotFound|NoSuch|NonExistent|DoesNotExist)/;

export function isMissing(error: unknown): boolean {
  return isRefusal(error, MISSING);
}

/** Undefined if AWS says that there is no such thing. */
export async function unlessMissing<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
