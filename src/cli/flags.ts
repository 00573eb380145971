import type { OnDrift, OnRemove, Policy } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';

/** The flags of all commands, as commander names them. */
export type Flags = CommonFlags & AwsFlags & OwnFlags;

interface CommonFlags {
  readonly directory?: string;
  readonly file?: string;
  readonly format?: string;
  readonly env?: string;
  readonly state?: string;
  readonly param?: readonly string[];
  readonly onDrift?: OnDrift;
  readonly onRemove?: OnRemove;
  readonly policy?: Policy;
  readonly only?: readonly string[];
  readonly exclude?: readonly string[];
  readonly tag?: readonly string[];
  readonly target?: readonly string[];
  readonly parallel?: number;
  readonly json?: boolean;
  readonly jsonErrors?: boolean;
}

type AwsFlags = Omit<RunOptions, 'cdkContext'> & { readonly cdkContext?: readonly string[] };

export const AWS_FLAGS = [
  'stackName',
  'cdkContext',
  'allowUnsupportedProperties',
  'allowUnsupportedTypes',
  'replaceOn',
  'forceStatefulRecreation',
] as const;

interface OwnFlags {
  readonly yes?: boolean;
  readonly prefer?: 'source' | 'live';
  readonly allowDelete?: boolean;
  readonly allowStale?: boolean;
  readonly adopt?: boolean;
  readonly retarget?: boolean;
  readonly wait?: boolean;
  /** In milliseconds. */
  readonly timeout?: number;
  readonly baseline?: string;
  readonly out?: string;
  readonly offline?: boolean;
  readonly destroy?: boolean;
  readonly detailedExitcode?: boolean;
  readonly dryRun?: boolean;
  readonly prune?: boolean;
  readonly from?: string;
  readonly perTarget?: boolean;
  readonly fromHistory?: string;
  readonly allEnvs?: boolean;
  readonly allowSensitive?: boolean;
  readonly allowOverride?: boolean;
  readonly path?: readonly string[];
  readonly package?: readonly string[];
  readonly service?: readonly string[];
  readonly user?: readonly string[];
  readonly cron?: readonly string[];
  readonly namespace?: readonly string[];
  readonly allNamespaces?: boolean;
  readonly kind?: readonly string[];
  readonly name?: readonly string[];
  readonly label?: readonly string[];
  readonly owned?: boolean;
  readonly sarif?: boolean;
  readonly catalog?: string;
  readonly fromCloudformation?: boolean;
  readonly fromCdkd?: boolean;
  readonly dot?: boolean;
  readonly ts?: boolean;
  readonly reveal?: boolean;
  readonly for?: string;
  readonly reason?: string;
  readonly release?: boolean;
  readonly commit?: boolean;
  readonly push?: boolean;
  readonly pr?: boolean;
  readonly message?: string;
  readonly author?: string;
  readonly forge?: 'github' | 'gitlab' | 'gitea';
  readonly forgeUrl?: string;
  readonly repo?: string;
  readonly branch?: string;
  readonly credentials?: string;
  readonly signingKey?: string;
  readonly config?: string;
  readonly context?: string;
  readonly once?: boolean;
  readonly window?: string;
  readonly pruneMode?: string;
  readonly ageRecipient?: readonly string[];
  readonly listen?: string;
  readonly interval?: string;
  readonly schedule?: string;
  readonly timezone?: string;
  readonly poll?: string;
  readonly syncPolicy?: Policy;
  readonly requireApproval?: boolean;
  readonly maxDeletes?: number;
  readonly pullRequests?: string;
  readonly trust?: readonly string[];
  readonly shareSecrets?: readonly string[];
  readonly lease?: string;
  readonly audit?: string;
  readonly auditListen?: string;
  readonly auditPeers?: string;
  readonly data?: string;
  readonly served?: string;
  readonly slots?: number;
  readonly allowHost?: readonly string[];
  readonly publicUrl?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly secrets?: string;
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error';
  readonly mirror?: string;
  readonly allowEmpty?: boolean;
  /** In milliseconds. */
  readonly delay?: number;
}

export const SELECTORS = ['only', 'exclude', 'tag', 'target'] as const;

/** The kinds of a host's objects that `import` has a flag for. */
export const HOST_KINDS = ['path', 'package', 'service', 'user', 'cron'] as const;

/** When a served stack is synced, and how far a sync may go. */
export const SYNC_FLAGS = [
  'interval',
  'schedule',
  'timezone',
  'poll',
  'syncPolicy',
  'requireApproval',
  'maxDeletes',
  'allowDelete',
  'adopt',
  'allowStale',
] as const;

export type FlagName = keyof OwnFlags;

/** As it is typed: `--dry-run` for `dryRun`. */
export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
