/** How a kind of custom resource plugs into the operator. `kinds.ts` lists them. */
import type { ZodType } from 'zod';
import type { Credentials } from '../../git/credentials.ts';
import type { RepositoryUrl } from '../../git/url.ts';
import type { Facts } from '../../mirror/audit/facts.ts';
import type { Environment } from '../../model/context.ts';
import type { WatchingApi } from '../../platforms/kubernetes/client/api.ts';
import type { Clock } from '../../support/clock.ts';
import type { Controller, Memories } from '../contract.ts';
import type { Condition, Identity, Reference, Resource, SecretReference } from './resource.ts';

export interface Kind<Spec = unknown> {
  readonly kind: string;
  readonly plural: string;
  readonly description: string;
  /** What it takes as input becomes the definition's schema. `.meta({ 'x-kubernetes-validations': … })` is passed on. */
  readonly spec: ZodType;
  /** An object. `conditions` and `observedGeneration` are added. */
  readonly status: ZodType;
  /** For `kubectl get`, between `Ready` and `Age`. */
  readonly columns: readonly Column[];
  /** The resources that it needs. A change to one is a reason to reconcile the other, and a `Stack` outlives all that need it. */
  needs?(resource: Resource<Spec>): readonly Reference[];
  /** The one of those on whose replica it must run. It is reconciled there before its home is. */
  home?(resource: Resource<Spec>): Reference | undefined;
  /** For one that has no home: all that have the same key share a replica. */
  shardKey?(resource: Resource<Spec>): string | undefined;
  start(host: Host): Handler<Spec>;
}

export interface Column {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'boolean' | 'date';
  readonly jsonPath: string;
  /** With 1, only `-o wide` shows it. */
  readonly priority?: 1;
}

/** Called for the resources that this replica owns, and for each one never twice at a time. */
export interface Handler<Spec> {
  /**
   * After any change to it or to a related one, its own status included, so it must be cheap to repeat. It starts long
   * work and does not wait for it. What it throws is shown as `Ready: False` and an event, and it is called again later.
   */
  reconcile(resource: Resource<Spec>): Promise<void>;
  /**
   * Stops all work on it. `moved`: another replica starts once this has resolved, and status can still be written.
   * `lost`: this replica's lease has run out, so nothing more may be written anywhere.
   */
  release(resource: Resource<Spec>, why: 'gone' | 'moved' | 'lost'): Promise<void>;
  /** While so, it is not moved merely to even out the replicas. */
  isBusy?(resource: Resource<Spec>): boolean;
}

export interface Host {
  /** With the operator's own rights. */
  readonly api: WatchingApi;
  /** The operator's own. */
  readonly namespace: string;
  /** The name of this one's Lease. */
  readonly replica: string;
  readonly leaseMs: number;
  /** Who did what in its own cluster, if it takes that cluster's audit. */
  readonly facts?: Facts | undefined;
  readonly controller: Controller;
  /** The controller's. */
  readonly memories: Memories;
  readonly clock: Clock;
  /** Absolute, and this replica's alone. */
  readonly folder: string;
  /** The operator's own, with the state's key. Only a trusted tenant may have it. */
  readonly env: Environment;
  /** For `git`. It leads to none of the operator's credentials. */
  readonly gitEnv: Environment;

  /** From the cache, whichever replica owns it. */
  find<Spec>(reference: Reference): Resource<Spec> | undefined;
  all<Spec>(kind: string): readonly Resource<Spec>[];
  /** Those whose `needs` name it. */
  dependants(reference: Reference): readonly Resource[];
  /** Whether this replica may act on it at this moment. */
  owns(reference: Reference): boolean;
  /** Has it reconciled again, now or at a time of the clock. */
  wake(reference: Reference, at?: number): void;

  /**
   * Replaces all fields and conditions, unless nothing would change or it is no longer this replica's. It adds
   * `observedGeneration` from `resource` and each condition's `lastTransitionTime`, and cuts long messages.
   */
  writeStatus(resource: Resource, fields: object, conditions: readonly Condition[]): Promise<void>;
  /** Also logged. A repeat raises the count of the last one. It never fails. */
  event(resource: Resource, type: 'Normal' | 'Warning', reason: string, message: string): void;
  /** Adds or removes `FINALIZER`, if need be. */
  setFinalizer(resource: Resource, isWanted: boolean): Promise<void>;
  /** Unless its value has changed since. */
  removeAnnotation(resource: Resource, key: string): Promise<void>;
  tenant(resource: Resource): Tenant;
  log(level: 'info' | 'warning' | 'error', message: string, fields?: Readonly<Record<string, string>>): void;
}

/** What one resource may use. Each method throws a `UserError` for what is missing or not allowed. */
export interface Tenant {
  /** The operator's flags let its namespace run code, and so use all that the operator has. */
  readonly isTrusted: boolean;
  /** Read afresh, and decoded. */
  secret(reference: SecretReference): Promise<Readonly<Record<string, string>>>;
  /** Refuses a local path. */
  repository(url: string): RepositoryUrl;
  /** From a Secret with the usual keys. SSH needs one. */
  gitCredentials(url: RepositoryUrl, reference: SecretReference | undefined): Promise<Credentials>;
  /** The path of a file with the Secret's `ssh-privatekey`. It is the same path each time. */
  signingKeyFile(reference: SecretReference): Promise<string>;
  /** The path of a kubeconfig that is safe to use as it is. Its token is kept fresh until the resource is released. */
  kubeconfig(identity: Identity): Promise<string>;
}
