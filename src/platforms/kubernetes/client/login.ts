import type { Context } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import type { ClientCertificate } from './dial.ts';

export interface Credential {
  /** The header's value. */
  readonly authorization?: string | undefined;
  readonly certificate?: ClientCertificate | undefined;
  /** When to get another, in milliseconds since 1970. */
  readonly expiry?: number | undefined;
}

/** Throws `Unreachable`. */
export type CredentialSource = (closed: AbortSignal) => Promise<Credential>;

export function bearer(token: string, owner: string, { secrets }: Context): string {
  secrets.add(token);
  if (/^[ -~]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
  throw new Unreachable('no-credentials', `the token of ${owner} has a line break or a character that is not ASCII`);
}

const FAILURE_KEPT_MS = 60_000;

/** Keeps one credential for all requests. A failure is kept too for a while, so nobody is asked to log in twice. */
export class Login {
  readonly #obtain: () => Promise<Credential>;
  readonly #now: () => Date;
  #latest: Promise<Credential> | undefined;
  /** Undefined while the next is being obtained. */
  #held: Credential | undefined;
  #mayRenew = true;
  /** When to try again after no credential was had, or none was taken. */
  #retryAt: number | undefined;

  constructor(obtain: () => Promise<Credential>, now: () => Date) {
    this.#obtain = obtain;
    this.#now = now;
  }

  current(): Promise<Credential> {
    const expiry = Math.min(this.#held?.expiry ?? Infinity, this.#retryAt ?? Infinity);
    if (expiry <= this.#now().getTime()) return this.#renew();
    return this.#latest ?? this.#renew();
  }

  /** The server took this credential, so a later refusal may be mended by getting another. */
  noteAccepted(credential: Credential): void {
    if (credential === this.#held) [this.#mayRenew, this.#retryAt] = [true, undefined];
  }

  /** A different credential to try after a 401, if there is one. */
  async replace(refused: Credential): Promise<Credential | undefined> {
    const shouldRenew = refused === this.#held && this.#mayRenew;
    if (shouldRenew) this.#mayRenew = false;
    const next = await (shouldRenew ? this.#renew() : this.current());
    this.#retryAt ??= this.#now().getTime() + FAILURE_KEPT_MS;
    const isSame = next.authorization === refused.authorization && next.certificate?.cert === refused.certificate?.cert;
    return isSame ? undefined : next;
  }

  #renew(): Promise<Credential> {
    [this.#held, this.#retryAt] = [undefined, undefined];
    this.#latest = this.#obtain().then((credential) => (this.#held = credential));
    this.#latest.catch(() => (this.#retryAt = this.#now().getTime() + FAILURE_KEPT_MS));
    return this.#latest;
  }
}
