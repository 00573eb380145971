import * as z from 'zod';
import { type Defaults, ON_DRIFT, ON_REMOVE, POLICIES, type Policy } from '../../model/lifecycle.ts';
import { type LintSettings, SEVERITIES, type Severity } from '../../model/rule.ts';
import type { PlainMap } from '../../model/value.ts';
import { PERIOD, PERIOD_RULE } from '../../support/timing.ts';

export const STACK_VERSION = 1;

/** One kind of entry in a stack file. `Settled` is what it holds once it is evaluated and checked. */
export interface Shape<Settled> {
  readonly schema: z.ZodObject;
  /** Only carries the type. */
  readonly settled?: Settled;
}

export type Names = string | readonly string[];
export type Tags = readonly (string | number)[] | Readonly<Record<string, string | number | boolean>>;

type Label = string | number | boolean;

/** A target must have all the labels. A list stands for any of its values. */
export interface Selector {
  readonly labels: Readonly<Record<string, Label | readonly Label[]>>;
}

export type Placement = Names | Selector;

/** A count, or a percentage such as `25%`. */
export type WrittenCount = number | string;

export interface SyncKeys {
  readonly period?: string;
  readonly schedule?: string;
  readonly timezone?: string;
  readonly policy?: Policy;
  readonly enabled?: boolean;
}

export interface DefaultKeys extends Omit<Defaults, 'tags'> {
  readonly sync?: SyncKeys;
  readonly tags?: Tags | null;
}

export interface ResourceKeys extends DefaultKeys {
  readonly type: string;
  readonly target?: Placement;
  readonly when?: boolean;
  readonly forEach?: unknown;
  readonly dependsOn?: Names | null;
  readonly triggers?: Names | null;
  readonly absent?: boolean;
  readonly protect?: boolean;
  readonly ignore?: Names | null;
}

export interface IncludeKeys extends DefaultKeys {
  readonly stackName?: string;
  readonly cdkContext?: PlainMap;
  readonly path: string;
  readonly format?: string;
  readonly target?: Placement;
  readonly when?: boolean;
  readonly dependsOn?: Names | null;
}

export interface SecretKeys {
  readonly env?: string;
  readonly file?: string;
  readonly command?: string;
  readonly age?: string;
  readonly sops?: string;
  readonly key?: string;
}

export interface EnvironmentKeys {
  readonly params?: PlainMap | null;
  readonly targets?: PlainMap | null;
  readonly inventory?: Names | null;
}

export interface RolloutKeys {
  readonly serial?: WrittenCount | readonly WrittenCount[];
  readonly maxFailures?: WrittenCount;
}

export interface CheckKeys {
  readonly name?: string;
  readonly target?: Placement;
}

export interface RuleKeys {
  readonly condition: string;
  readonly given?: PlainMap | null;
  readonly scope?: { readonly types?: Names; readonly tags?: Names; readonly targets?: Names } | null;
  readonly severity?: Severity;
  readonly message: string;
  readonly hint?: string;
}

export interface LintKeys {
  readonly enforce?: boolean;
  readonly severity?: LintSettings['severities'] | null;
}

const text = z.string().min(1);
const names = z.union([text, z.array(text)]);
const map = z.record(z.string(), z.unknown());
const label = z.union([z.string(), z.number(), z.boolean()]);
const selector = z.strictObject({
  labels: z
    .record(z.string(), z.union([label, z.array(label).min(1)]))
    .refine((labels) => Object.keys(labels).length > 0, 'must have at least one label')
    .describe('A target must have all of these. A list stands for any of its values.'),
});
const placement = z.union([text, z.array(text), selector]);
const inventory = names.nullish();
const when = z
  .boolean({ error: 'must be true, false, or a ${{ }} expression that gives one of them' })
  .optional()
  .describe('Left out of the stack when false.');
const dependsOn = names.nullish().describe('Ids of the resources or includes that come first.');

const sync = z.strictObject({
  period: z
    .string(PERIOD_RULE)
    .regex(PERIOD, PERIOD_RULE)
    .optional()
    .describe('From the end of one sync to the start of the next, such as 30s, 5m, 2h or 1d.'),
  schedule: text.optional().describe('In place of a period: five fields as for cron, or six with the seconds first.'),
  timezone: text.optional().describe('Of the schedule, such as Europe/Madrid. UTC by default.'),
  policy: z.enum(POLICIES).optional().describe("What such a sync may do. By default, the resource's own policy."),
  enabled: z.boolean().optional().describe('If false, only a change to the source or a request syncs it.'),
});

const defaultKeys = {
  onDrift: z.enum(ON_DRIFT).optional().describe('What happens to a change that was made live. "revert" by default.'),
  onRemove: z.enum(ON_REMOVE).optional().describe('What happens to the object when its declaration disappears.'),
  policy: z.enum(POLICIES).optional().describe('Which actions are allowed. "full-control" by default.'),
  tags: z
    .union([z.array(z.union([text, z.number()])), z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]))])
    .nullish()
    .describe('Labels for --tag: a list, or a map that is read as key=value.'),
  sync: sync.optional().describe('When "trueup serve" and the operator sync it unasked, and what they may do then.'),
};

export const DEFAULTS: Shape<DefaultKeys> = { schema: z.strictObject(defaultKeys) };

export const RESOURCE: Shape<ResourceKeys> = {
  schema: z.strictObject({
    type: text.describe('What it is, such as host.file.'),
    description: z.string().optional().describe('A note for readers.'),
    target: placement
      .optional()
      .describe('Where it lives: a target, several, or those with some labels. "local" by default.'),
    spec: map.nullish().describe("The type's own fields."),
    overrides: z
      .record(z.string(), map.nullable())
      .nullish()
      .describe('Per target name, a partial spec laid over the common one.'),
    when,
    forEach: z
      .union([z.int().min(0), z.array(z.unknown()), map])
      .optional()
      .describe('A count, list or map: one resource for each item, with each.key and each.value.'),
    dependsOn,
    triggers: names.nullish().describe('Like dependsOn; a change to one of them also restarts or reruns this one.'),
    absent: z.boolean().optional().describe('It must not exist.'),
    protect: z.boolean().optional().describe('Refuse to delete or replace it.'),
    ignore: names.nullish().describe('Field paths that never count as drift.'),
    ...defaultKeys,
  }),
};

export const INCLUDE: Shape<IncludeKeys> = {
  schema: z.strictObject({
    path: text.describe('A file or folder, relative to this file.'),
    format: text.optional().describe('Its format, where detection is in doubt.'),
    target: placement.optional().describe('Where its resources go if they name no target.'),
    params: map.nullish().describe('Values for its params.'),
    stackName: text.optional().describe("For a template: the stack that it makes. By default, the file's name."),
    cdkContext: map.optional().describe('For a CDK app: its context.'),
    when,
    dependsOn,
    ...defaultKeys,
  }),
};

export const SECRET: Shape<SecretKeys> = {
  schema: z.strictObject({
    env: text.optional().describe('The environment variable that holds it.'),
    file: text.optional().describe('The file that holds it, relative to this file.'),
    command: text.optional().describe('A shell command that prints it.'),
    age: text.optional().describe('A file that holds it, encrypted with age.'),
    sops: text.optional().describe('A YAML or JSON file that holds it, encrypted with SOPS and age.'),
    key: text
      .optional()
      .describe("With `sops`: its key or path there, such as `db.password`. By default, the secret's name."),
  }),
};

export const TARGET: Shape<{ readonly type: string }> = {
  schema: z.looseObject({ type: text.describe('The platform, such as host.') }),
};

export const MOVE: Shape<{ readonly from: string; readonly to: string }> = {
  schema: z.strictObject({ from: text.describe('The old address.'), to: text.describe('The new address.') }),
};

export const ENVIRONMENT: Shape<EnvironmentKeys> = {
  schema: z.strictObject({
    params: map.nullish().describe('Values that replace those of the declared params.'),
    targets: map.nullish().describe('Targets, or settings laid over the base target of the same name.'),
    inventory: inventory.describe('Files of hosts, in place of the top-level ones.'),
  }),
};

export const RULE: Shape<RuleKeys> = {
  schema: z.strictObject({
    description: z.string().optional().describe('A note for readers.'),
    condition: text.describe('CEL, without ${{ }}, that must be true of each resource in scope.'),
    given: map
      .nullish()
      .describe('Values for the condition, which reads them as given.NAME. They may come from params.'),
    scope: z
      .strictObject({
        types: names.optional().describe('Types, such as host.file. A name may end in *.'),
        tags: names.optional().describe('Tags, of which a resource must have one.'),
        targets: names.optional().describe('Names of targets.'),
      })
      .nullish()
      .describe('The resources that it holds for. All by default.'),
    severity: z.enum(SEVERITIES).optional().describe('Only "error", the default, stops a plan.'),
    message: text.describe('What is wrong with a resource that breaks it.'),
    hint: text.optional().describe('What to do about it.'),
  }),
};

export const LINT: Shape<LintKeys> = {
  schema: z.strictObject({
    enforce: z.boolean().optional().describe('The errors of built-in rules stop a plan.'),
    severity: z
      .record(z.string(), z.enum([...SEVERITIES, 'off']))
      .nullish()
      .describe("By a built-in rule's id: its severity in this stack."),
  }),
};

const seconds = z.union([z.number(), text]);
const batchSize = z.union([
  z.int().min(1),
  z.string().regex(/^(?:100|[1-9]\d?)%$/, 'must be a count, or from 1% to 100%'),
]);

export const CHECK: Shape<CheckKeys> = {
  schema: z.strictObject({
    name: text.optional().describe('For its address, rollout[NAME]. Its position by default, from 1.'),
    command: text.describe('A shell command that succeeds if the host is well.'),
    timeout: seconds.optional().describe('How long each attempt may take, such as 30s.'),
    retries: z.int().min(0).optional().describe('How many more attempts follow a failed one.'),
    interval: seconds.optional().describe('The wait between two attempts, such as 5s.'),
    target: placement.optional().describe('The hosts that it checks. By default, all that have resources.'),
  }),
};

export const ROLLOUT: Shape<RolloutKeys> = {
  schema: z.strictObject({
    serial: z
      .union([...batchSize.options, z.array(batchSize).min(1)])
      .optional()
      .describe('Hosts in a batch: a count, a percentage, or a list of them whose last repeats. All by default.'),
    maxFailures: z
      .union([z.int().min(0), z.string().regex(/^(?:100|[1-9]?\d)%$/, 'must be a count, or from 0% to 100%')])
      .optional()
      .describe(
        'No further batch starts once more hosts than this have failed: a count or a percentage. 0 by default.',
      ),
    checks: z
      .array(z.union([text, CHECK.schema]))
      .nullish()
      .describe('Commands that must succeed on each changed host before the next batch starts.'),
  }),
};

export interface StateSettings {
  readonly type?: 'local' | 's3' | 'kubernetes';
  readonly bucket?: string;
  readonly prefix?: string;
  readonly region?: string;
  readonly profile?: string;
  readonly roleArn?: string;
  readonly endpoint?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly lockSeconds?: number;
}

type StateKeys = Readonly<Record<'needs' | 'takes', readonly (keyof StateSettings)[]>>;

export const STATE_KEYS: Readonly<Record<NonNullable<StateSettings['type']>, StateKeys>> = {
  local: { needs: [], takes: [] },
  s3: { needs: ['bucket'], takes: ['prefix', 'region', 'profile', 'roleArn', 'endpoint', 'lockSeconds'] },
  kubernetes: { needs: ['namespace', 'name'], takes: ['context', 'kubeconfig', 'lockSeconds'] },
};

export const STATE: Shape<StateSettings> = {
  schema: z.strictObject({
    type: z.enum(['local', 's3', 'kubernetes']).optional().describe('By default local, in .trueup beside this file.'),
    bucket: text
      .regex(/^[\w.-]{3,255}$/, 'must be the name of a bucket')
      .optional()
      .describe('For s3: a bucket that exists.'),
    prefix: text
      .regex(/^(?!(?:.*\/)?\.\.?(?:\/|$))/, 'may have no part that is "." or ".."')
      .optional()
      .describe("For s3: this stack's own folder there."),
    region: text.optional().describe('For s3. By default AWS_REGION.'),
    profile: text.optional().describe('For s3. By default AWS_PROFILE.'),
    roleArn: text.optional().describe('For s3: a role to assume.'),
    endpoint: text
      .regex(/^https?:\/\/[^\s@]+$/, 'must be a URL with no user in it')
      .optional()
      .describe('For s3. By default AWS_ENDPOINT_URL.'),
    namespace: text
      .regex(/^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/, 'must be the name of a namespace')
      .optional()
      .describe('For kubernetes: a namespace that exists.'),
    name: text.optional().describe("For kubernetes: this stack's own name there."),
    context: text.optional().describe('For kubernetes. By default the current one.'),
    kubeconfig: text.optional().describe('For kubernetes: a file to use in place of KUBECONFIG.'),
    lockSeconds: z.int().min(3).max(3600).optional().describe("How long a killed run's lock lasts. 30 by default."),
  }),
};

/** The whole file. The loader checks each entry apart, so that one broken entry does not hide the others. */
export function stackSchema(entry: (shape: Shape<unknown>) => z.ZodType): z.ZodObject {
  const section = (shape: Shape<unknown>): z.ZodType => z.record(z.string(), entry(shape)).nullish();
  return z.strictObject({
    $schema: z.string().optional().describe('For editors.'),
    version: z.literal(STACK_VERSION).describe('The version of the file format.'),
    name: text.optional().describe("The stack's name. Its folder's name by default."),
    description: z.string().optional().describe('A note for readers.'),
    plugins: z.array(text).nullish().describe('Packages or paths whose code brings more platforms and formats.'),
    params: map.nullish().describe('Named values, with their defaults. An empty one must be given.'),
    secrets: section(SECRET).describe('Values that are never shown or stored in clear.'),
    targets: section(TARGET).describe('The places where resources live.'),
    inventory: inventory.describe("Files or folders of hosts, in trueup's format or Ansible's."),
    environments: section(ENVIRONMENT).describe('Variants of the stack, chosen with --env.'),
    defaults: entry(DEFAULTS).nullish().describe('What holds for every resource that does not say otherwise.'),
    include: section(INCLUDE).describe('Other files, in any format.'),
    resources: section(RESOURCE).describe('What should exist, by id.'),
    rollout: entry(ROLLOUT).nullish().describe('How an apply goes through the hosts.'),
    rules: section(RULE).describe('What must be true of the resources, by id.'),
    lint: entry(LINT).nullish().describe('How the built-in rules hold.'),
    outputs: map.nullish().describe('Values for "trueup output", or for the file that includes this one.'),
    moved: z.array(entry(MOVE)).nullish().describe('Renames, for types whose identity the source does not state.'),
    state: entry(STATE).nullish().describe('Where the state lives.'),
  });
}

export const OUTLINE: Shape<{ readonly name?: string }> = { schema: stackSchema(() => z.unknown()) };
