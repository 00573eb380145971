import * as z from 'zod';
import { mapValues } from '../../model/value.ts';
import { LOGIN } from '../../platforms/github/client/settings.ts';
import { ORGANIZATION_SETTINGS } from '../../platforms/github/organization.ts';
import {
  BRANCH,
  COLOUR,
  FLAGS,
  OIDC,
  PAGES,
  PROTECTION,
  REPOSITORY_NAME,
  TOPICS,
} from '../../platforms/github/repository/spec.ts';
import { SCALAR, TEXT, VARIABLE_NAME } from '../../platforms/github/spec.ts';
import { POLICY, SYNC } from './policy.ts';

const flag = z.boolean().optional();
const text = z.string().optional();
/** Known, and handed on or left alone as it is. */
const passed = z.unknown().optional();
const map = z.record(z.string(), z.unknown());
const list = (item: z.ZodType): z.ZodType => z.array(item).nullish();

function reference(...kinds: string[]): z.ZodString {
  const message = `must be written as ${kinds.map((kind) => `${kind}:NAME`).join(' or ')}`;
  return z.string().regex(new RegExp(`^(?:${kinds.join('|')}):(?:[\\w.-]+/)?[\\w.-]+$`), message);
}

const OWNER = reference('user', 'group');
const GRANTEE = reference('user', 'group', 'collaborator');
const SYSTEM = reference('system').optional();
const SECRET = z.string().regex(/^ref:secretsclaim:[^:]+:.+$/, 'must be a reference, as ref:secretsclaim:NAME:KEY');

const COMMON = {
  kind: TEXT,
  apiVersion: passed,
  name: z
    .string()
    .regex(
      /^[a-z\d](?:[a-z\d._-]{0,61}[a-z\d])?$/,
      'must be at most 63 of a-z, 0-9, ".", "_" and "-", with a letter or digit at each end',
    ),
  description: text,
  type: text,
  lifecycle: text,
  version: SCALAR.optional(),
  annotations: z.record(z.string(), SCALAR).nullish(),
  profile: z.object({ displayName: text, email: text, picture: text }).nullish(),
};

const RUNNING = { policy: POLICY.optional(), sync: SYNC.optional(), tfStateKey: TEXT.optional() };

const REPOSITORY_SETTINGS = {
  description: text,
  topics: TOPICS.optional(),
  ...mapValues(FLAGS, () => flag),
  archived: flag,
  autoInit: flag,
  archiveOnDestroy: flag,
  additionalBranches: list(z.strictObject({ name: BRANCH, orphan: flag })),
  labels: list(
    z.strictObject({ name: TEXT, color: z.union([COLOUR, z.int().min(100_000).max(999_999)]), description: text }),
  ),
};

const VISIBILITY = z.enum(['private', 'public', 'internal']);
const ACTIONS = z.strictObject({ oidc: OIDC.optional() }).optional();
const OWNER_RULES = list(
  z.strictObject({ path: z.string().regex(/^[^\n\r#]+$/, 'must be one pattern'), owners: z.array(GRANTEE) }),
);
const SECRETS = list(z.strictObject({ name: VARIABLE_NAME, value: SECRET }));

/** What of the custom resource `overrides.spec` can set. Other keys block the repository. */
export const LAID_OVER: Readonly<Record<string, z.ZodType>> = {
  actions: ACTIONS,
  pages: PAGES.optional(),
  branchProtections: list(z.strictObject({ branch: TEXT, ...PROTECTION })),
  permissions: list(
    z
      .strictObject({ role: TEXT, team: TEXT.optional(), collaborator: LOGIN.optional() })
      .refine(({ team, collaborator }) => !team !== !collaborator, 'needs either "team" or "collaborator"'),
  ),
  repo: z
    .strictObject({
      ...REPOSITORY_SETTINGS,
      visibility: VISIBILITY.optional(),
      defaultBranch: BRANCH.optional(),
      codeowners: text,
    })
    .optional(),
};

const REPOSITORY = z.strictObject({
  name: REPOSITORY_NAME,
  org: LOGIN,
  visibility: VISIBILITY,
  ...REPOSITORY_SETTINGS,
  ...RUNNING,
  technology: z.object({ stack: text, version: SCALAR.optional() }).optional(),
  branchStrategy: z.strictObject({ name: TEXT, defaultBranch: BRANCH.optional() }),
  actions: ACTIONS,
  vars: z.strictObject({ actions: list(z.strictObject({ name: VARIABLE_NAME, value: SCALAR })) }).optional(),
  secrets: z.strictObject({ actions: SECRETS, codespaces: SECRETS, dependabot: SECRETS }).optional(),
  pages: PAGES.optional(),
  features: list(z.object({ name: TEXT })),
  orgPermissions: z.enum(['none', 'view', 'contribute']).optional(),
  additionalRules: OWNER_RULES,
  overrides: z
    .strictObject({
      additionalAdmins: list(GRANTEE),
      additionalMaintainers: list(GRANTEE),
      additionalWriters: list(GRANTEE),
      additionalReaders: list(GRANTEE),
      additionalCodeownersRules: OWNER_RULES,
      spec: z.object(LAID_OVER).nullish(),
    })
    .nullish(),
});

const NAMED = z.strictObject({ name: TEXT });

const OVERRIDABLE = {
  values: map.nullable(),
  context: z.strictObject({ providers: z.array(NAMED), backend: NAMED.optional() }),
  files: list(z.strictObject({ source: TEXT, destination: TEXT })),
  valuesSchema: TEXT.optional(),
  ...RUNNING,
};

export const WORKSPACE: z.ZodType = z.strictObject({
  name: TEXT,
  source: z.enum(['Inline', 'Remote', 'inline', 'remote']),
  module: text,
  ...OVERRIDABLE,
  // What an override holds is checked once it is merged.
  variants: list(
    z.strictObject({
      name: z
        .string()
        .max(10)
        .regex(/^[\w.-]+$/, 'must be of letters, digits, ".", "_" and "-"'),
      overrides: z.strictObject(
        mapValues({ ...OVERRIDABLE, source: 0, module: 0, name: 0 }, () => z.unknown().optional()),
      ),
    }),
  ),
});

const EXTERNAL_SECRETS = z
  .object({
    name: TEXT,
    secretStore: z.object({ name: TEXT, kind: z.enum(['SecretStore', 'ClusterSecretStore']).optional() }),
    externalSecrets: z
      .object({ refreshInterval: text, secrets: z.array(z.object({ secretName: TEXT, remoteRef: text })) })
      .optional(),
    pushSecrets: list(
      z.object({
        secretName: TEXT,
        generator: z.object({ name: TEXT, kind: text, apiVersion: text, outputKey: text, conversionStrategy: text }),
        refreshInterval: text,
        updatePolicy: text,
        deletionPolicy: text,
        conversionStrategy: text,
        data: passed,
        template: passed,
      }),
    ),
    ...RUNNING,
  })
  .refine(
    ({ externalSecrets, pushSecrets }) => externalSecrets ?? pushSecrets,
    'needs "externalSecrets" or "pushSecrets"',
  );

const ARGO = z.object({
  name: TEXT,
  project: text,
  chart: z.object({ name: TEXT, version: SCALAR, source: TEXT, oci: flag }).optional(),
  values: list(z.object({ source: TEXT, paths: z.array(TEXT), revision: SCALAR })),
  destination: z.object({ namespace: text, server: text, name: text }).optional(),
  ...RUNNING,
});

const onGitHub = (block: z.ZodType): z.ZodType => z.strictObject({ github: block.optional(), catalog: passed });
const IN_CATALOG = z.object({ catalog: passed });

const API = z.object({ name: TEXT, definitionfile: TEXT, type: TEXT });

/** The keys that are read of the shared files. Their values are checked where they end up. */
export const SHARED: Readonly<Record<'repository' | 'strategies', z.ZodType>> = {
  repository: z.object({
    repo: z.object(mapValues({ ...REPOSITORY_SETTINGS, visibility: 0, defaultBranch: 0 }, () => passed)),
    actions: passed,
    pages: passed,
    branchProtections: passed,
  }),
  strategies: z.object({
    strategies: z.array(
      z.object({ name: passed, values: z.object({ defaultBranch: passed, branchProtections: passed }) }),
    ),
  }),
};

/** By kind. Unknown keys pass where they do in Firestartr. */
export const CLAIMS: Readonly<Record<string, z.ZodType>> = mapValues(
  {
    ComponentClaim: {
      owner: OWNER,
      platformOwner: OWNER.optional(),
      maintainedBy: list(GRANTEE),
      system: SYSTEM,
      subComponentOf: reference('component').optional(),
      providesApis: z.union([z.array(API), z.record(z.string(), API.partial({ name: true }))]).nullish(),
      consumesApis: list(TEXT),
      providers: onGitHub(REPOSITORY),
    },
    GroupClaim: {
      members: list(reference('user')),
      parent: reference('group').optional(),
      children: list(reference('group')),
      providers: onGitHub(
        z.strictObject({
          name: TEXT,
          org: LOGIN,
          privacy: z.enum(['closed', 'secret']),
          description: text,
          ...RUNNING,
        }),
      ),
    },
    UserClaim: {
      providers: onGitHub(z.strictObject({ name: LOGIN, org: LOGIN, role: z.enum(['admin', 'member']), ...RUNNING })),
    },
    SystemClaim: { domain: reference('domain').optional(), owner: OWNER.optional(), providers: IN_CATALOG },
    DomainClaim: { description: z.string(), owner: OWNER, providers: IN_CATALOG },
    TFWorkspaceClaim: {
      owner: OWNER,
      system: SYSTEM,
      resourceType: text,
      providers: IN_CATALOG.extend({ terraform: WORKSPACE }),
    },
    SecretsClaim: {
      owner: OWNER,
      system: SYSTEM,
      providers: IN_CATALOG.extend({ external_secrets: EXTERNAL_SECRETS }),
    },
    OrgWebhookClaim: {
      owner: OWNER,
      system: SYSTEM,
      providers: onGitHub(
        z.strictObject({
          name: TEXT,
          orgName: LOGIN,
          webhook: z.strictObject({
            url: TEXT,
            contentType: z.enum(['json', 'form']),
            events: z.array(TEXT).min(1),
            secretRef: SECRET,
            active: flag,
          }),
          ...RUNNING,
        }),
      ),
    },
    OrgSettingsClaim: {
      providers: onGitHub(
        z.strictObject({
          ...ORGANIZATION_SETTINGS,
          name: TEXT,
          org: LOGIN,
          billing_email: TEXT,
          actions_variables: list(
            z.strictObject({
              name: VARIABLE_NAME,
              value: SCALAR,
              visibility: z.enum(['all', 'private', 'selected']),
              selected_repositories: list(reference('component')),
            }),
          ),
          ...RUNNING,
        }),
      ),
    },
    ArgoDeployClaim: { system: SYSTEM, project: text, providers: IN_CATALOG.extend({ argocd: ARGO }) },
  },
  (shape) => z.object({ ...COMMON, ...shape }),
);
