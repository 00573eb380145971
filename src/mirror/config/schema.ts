import * as z from 'zod';
import { ADDRESS } from '../../support/http-server.ts';
import { parsePause } from '../../support/time.ts';
import type { Placement } from '../folder/placement.ts';
import type { Templates } from '../messages/messages.ts';
import { OPERATIONS, PRUNE_MODES, type PruneMode } from '../model.ts';
import type { WatchRule } from '../watch/selection.ts';
import { APPLIER_TOOLS, type Applier } from '../watch/writers.ts';

/** A config file as it is written. Its paths start at its own folder. */
export interface MirrorKeys {
  readonly server?: { readonly listen?: string; readonly certificate?: string; readonly key?: string };
  readonly audit?: {
    readonly listen: string;
    readonly certificate: string;
    readonly key: string;
    readonly nameClaim?: string;
    readonly emailClaim?: string;
  };
  readonly clusters?: Readonly<Record<string, ClusterKeys>>;
  readonly repositories: Readonly<Record<string, RepositoryKeys>>;
  readonly targets: Readonly<Record<string, TargetKeys>>;
}

export interface ClusterKeys {
  readonly context?: string | undefined;
  readonly kubeconfig?: string;
  readonly auditTokenFile?: string;
}

export interface RepositoryKeys {
  readonly url: string;
  readonly credentials?: string | undefined;
  readonly committer?: { readonly name?: string; readonly email?: string };
  readonly signingKey?: string | undefined;
  readonly generateSigningKey?: boolean;
  readonly window?: string | 0 | undefined;
  readonly pushInterval?: string | 0;
  readonly refreshInterval?: string | 0;
  readonly bufferBytes?: number;
}

export interface TargetKeys {
  readonly cluster?: string;
  readonly repository?: string;
  readonly branch: string;
  readonly parentBranch?: string;
  readonly path: string;
  readonly namespaces?: readonly string[] | undefined;
  readonly rules?: readonly WatchRule[];
  readonly prune?: PruneMode | undefined;
  readonly suspend?: boolean;
  readonly serializeNamespace?: boolean;
  readonly placement?: Placement;
  readonly messages?: Templates;
  readonly encryption?: { readonly recipients?: readonly string[] | undefined; readonly identityFile?: string };
  readonly sensitive?: readonly string[];
  readonly applier?: Applier;
}

const text = z.string().min(1);
const texts = z.array(text).min(1);
const address = z.string().regex(ADDRESS, 'must read like 127.0.0.1:9467 or :9467');
const named = (entry: z.ZodType): z.ZodType => z.record(z.string(), entry);
const pause = z.custom((value) => parsePause(String(value)) !== undefined, 'must read like 0, 200ms, 5s or 1m');
const namespace = z
  .string()
  .regex(/^(?:\*|[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)$/, 'must be the name of a namespace, or *');

const RULE = z.strictObject({
  resources: z
    .array(z.string().regex(/^(?:\*|[a-z\d-]+)$/, 'must be a plural such as deployments, with no group or subresource'))
    .min(1),
  apiGroups: z.array(z.string()).min(1).optional(),
  apiVersions: texts.optional(),
  operations: z
    .array(z.enum([...OPERATIONS, '*']))
    .min(1)
    .optional(),
  namespaces: z.array(namespace).min(1).optional(),
  scope: z.enum(['namespaced', 'cluster']).optional(),
});

export const TARGET: z.ZodObject<Record<keyof TargetKeys, z.ZodType>> = z.strictObject({
  cluster: text.optional(),
  repository: text.optional(),
  branch: text,
  parentBranch: text.optional(),
  path: text,
  namespaces: z.array(namespace).min(1).optional(),
  rules: z.array(RULE).min(1).optional(),
  prune: z.enum(PRUNE_MODES).optional(),
  suspend: z.boolean().optional(),
  serializeNamespace: z.boolean().optional(),
  placement: z.strictObject({ byType: named(text).optional(), default: text.optional() }).optional(),
  messages: z
    .strictObject({ live: z.string().optional(), reconcile: z.string().optional(), request: z.string().optional() })
    .optional(),
  encryption: z.strictObject({ recipients: texts.optional(), identityFile: text.optional() }).optional(),
  sensitive: z
    .array(z.string().regex(/^[a-z\d.-]*\/[a-z\d-]+$|^[a-z\d-]+$/, 'must read like example.com/tokens or configmaps'))
    .optional(),
  applier: z.strictObject({ tool: z.enum(APPLIER_TOOLS), name: text }).optional(),
});

const REPOSITORY = z.strictObject({
  url: text,
  credentials: text.optional(),
  committer: z.strictObject({ name: z.string().optional(), email: z.string().optional() }).optional(),
  signingKey: text.optional(),
  generateSigningKey: z.boolean().optional(),
  window: pause.optional(),
  pushInterval: pause.optional(),
  refreshInterval: pause.optional(),
  bufferBytes: z.int().min(1024).optional(),
  messages: z.custom(() => false, 'belongs to a target, not to a repository').optional(),
});

export const MIRROR_SCHEMA: z.ZodType = z.strictObject({
  version: z.literal(1),
  server: z.strictObject({ listen: address.optional(), certificate: text.optional(), key: text.optional() }).optional(),
  audit: z
    .strictObject({
      listen: address,
      certificate: text,
      key: text,
      nameClaim: text.optional(),
      emailClaim: text.optional(),
    })
    .optional(),
  clusters: named(
    z.strictObject({ context: text.optional(), kubeconfig: text.optional(), auditTokenFile: text.optional() }),
  ).optional(),
  repositories: named(REPOSITORY),
  targets: named(TARGET),
});
