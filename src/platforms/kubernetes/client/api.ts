import type { Plain, PlainMap } from '../../../model/value.ts';
import { textAt } from '../../../support/pick.ts';

/** One cluster's API server, as one account. */
export interface Api {
  /** Its URL, with no user or password. */
  readonly server: string;
  /** Where an object goes that names no namespace. */
  readonly namespace: string;
  readonly discovery: Discovery;
  /**
   * Waits out a 429, and sends a GET again if its connection broke. Throws an `ApiError` for any answer but a success,
   * `Unreachable` if nothing was sent, and another error if the request may have had its effect or its answer is cut.
   */
  request(request: ApiRequest): Promise<ApiResponse>;
  close(): Promise<void>;
}

/** What a command needs that follows a cluster for long. */
export interface WatchingApi extends Api {
  /** An event of type `OPENED`, then the server's own until it ends. Throws as `request` does, also for an `ERROR`. */
  watch(request: ApiRequest, signal: AbortSignal): AsyncIterable<PlainMap>;
  /** Undefined unless a token alone makes this account who it is. */
  bearerToken(): Promise<string | undefined>;
}

export interface ApiRequest {
  /** `GET` by default. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Escaped already. It starts with a slash. */
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** Sent as JSON. */
  readonly body?: Plain;
  /** Both are `application/json` by default. */
  readonly contentType?: string;
  readonly accept?: string;
  /** Called once it has its connection. If it throws, nothing is sent. */
  readonly lastCheck?: (() => void) | undefined;
}

export interface ApiResponse {
  readonly body: PlainMap;
  /** The texts of the `Warning` headers. */
  readonly warnings: readonly string[];
  /** The server's time, from the `Date` header. */
  readonly date?: string | undefined;
}

/** The server's refusal. Its message is the server's own. */
export class ApiError extends Error {
  readonly status: number;
  /** The `Status` object. Left out when something else answered, such as a proxy. */
  readonly body: PlainMap | undefined;

  constructor(status: number, message: string, body?: PlainMap) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

export const isForbidden = (error: unknown): boolean => error instanceof ApiError && error.status === 403;
export const isConflict = (error: unknown): boolean => error instanceof ApiError && error.status === 409;
export const isExpired = (error: unknown): boolean => error instanceof ApiError && error.status === 410;

/** A write that the namespace's quota could not count just now: others were counted at that moment, or nothing is yet. */
export function isQuotaBusy(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  if (isConflict(error)) return textAt(error.body, 'details', 'kind') === 'resourcequotas';
  return isForbidden(error) && error.message.includes('status unknown for quota');
}

/** What the server serves. Each answer is fetched once a run, and only for the groups that are asked about. */
export interface Discovery {
  /** Undefined only if the server says that it does not serve the kind in this version. Throws if it cannot be told. */
  resource(group: string, version: string, kind: string): Promise<ApiResource | undefined>;
  /** The kind in each version that serves it, the preferred one first. Throws if it cannot be told. */
  versionsOf(group: string, kind: string): Promise<readonly ApiResource[]>;
  /** Every kind, in its preferred version, and for each group that failed the reason. */
  all(): Promise<{ readonly resources: readonly ApiResource[]; readonly failed: ReadonlyMap<string, string> }>;
  /** The next question about this group goes to the server again. */
  forget(group: string): void;
}

/** A kind in one version. Never a subresource. */
export interface ApiResource {
  /** Empty for the core group. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly shortNames: readonly string[];
  readonly isNamespaced: boolean;
  readonly verbs: readonly string[];
}
