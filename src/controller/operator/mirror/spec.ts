/** What a `Mirror` says, and what is said of it. */
import * as z from 'zod';
import { TARGET, type TargetKeys } from '../../../mirror/config/schema.ts';
import { PRUNE_MODES } from '../../../mirror/model.ts';
import { APPLIER_TOOLS } from '../../../mirror/watch/writers.ts';
import {
  type Identity,
  identityShape,
  objectName,
  type Reference,
  type Resource,
  type SecretReference,
  secretReference,
} from '../resource.ts';

export const MIRROR = 'Mirror';

export interface MirrorSpec extends Identity, Omit<TargetKeys, 'cluster' | 'repository' | 'encryption' | 'applier'> {
  readonly repo: string;
  readonly credentialsSecretRef?: SecretReference;
  readonly signingKeySecretRef?: SecretReference;
  readonly committer?: { readonly name?: string; readonly email?: string };
  readonly window?: string;
  readonly pushInterval?: string;
  readonly refreshInterval?: string;
  readonly encryption?: { readonly recipients?: readonly string[]; readonly secretRef?: SecretReference };
  readonly applier?: { readonly stackName?: string } & Partial<NonNullable<TargetKeys['applier']>>;
}

export type MirrorResource = Resource<MirrorSpec>;

export function applierOf({ namespace, spec }: MirrorResource): Reference | undefined {
  const name = spec.applier?.stackName;
  return name === undefined ? undefined : { kind: 'Stack', namespace, name };
}

export const rule = (test: string, message: string): Record<string, unknown> => ({
  'x-kubernetes-validations': [{ rule: test, message }],
});

const immutable = (description: string): z.ZodType =>
  z
    .string()
    .min(1)
    .max(2048)
    .meta({ description, ...rule('self == oldSelf', 'cannot be changed: delete the Mirror and create it again') });

const pause = (description: string): z.ZodType =>
  z
    .string()
    .regex(/^(0s?|\d{1,5}ms|([1-9]\d{0,3}[smh]){1,3})$/, 'must read like 0s, 200ms, 5s or 1m')
    .optional()
    .describe(description);

const { shape } = TARGET;

export const MIRROR_SPEC: z.ZodType = z.strictObject({
  repo: immutable('As for `git clone`.'),
  credentialsSecretRef: secretReference.optional().describe('A Secret with the credentials to push.'),
  signingKeySecretRef: secretReference.optional().describe('A Secret whose key `ssh-privatekey` signs the commits.'),
  committer: z.strictObject({ name: z.string().optional(), email: z.string().optional() }).optional(),
  window: pause('The quiet that ends a commit. Left out, 5s.'),
  pushInterval: pause('The least time between two pushes. Left out, 5s.'),
  refreshInterval: pause("How often the remote's tip and the cluster's types are looked at. Left out, 30s."),
  branch: immutable('The branch to write to.'),
  parentBranch: shape.parentBranch.describe("Where a new branch starts. Left out, the remote's default branch."),
  path: immutable("The folder to write to. `.` is the repository's root."),
  namespaces: shape.namespaces.describe("For the rules that name none. Left out, the Mirror's own."),
  rules: shape.rules.describe('What is mirrored. Left out, what people declare.'),
  prune: shape.prune.describe('Which documents are deleted. Left out, OnEvent.'),
  suspend: shape.suspend.describe('Writes nothing new, and neither starts nor holds up its applier.'),
  serializeNamespace: shape.serializeNamespace,
  placement: shape.placement.describe('Where new objects go.'),
  messages: shape.messages.describe('Liquid templates for commit messages.'),
  sensitive: shape.sensitive.describe('Types that are written only encrypted, as Secrets are.'),
  encryption: z
    .strictObject({
      recipients: z.array(z.string()).min(1).optional().describe('Public age keys.'),
      secretRef: secretReference.optional().describe('A Secret with private age keys, to edit files in place.'),
    })
    .optional(),
  applier: z
    .strictObject({
      stackName: objectName.optional().describe('A Stack of this namespace, with which it takes turns.'),
      tool: z.enum(APPLIER_TOOLS).optional(),
      name: z.string().min(1).optional(),
    })
    .meta({
      description: 'What applies the folder.',
      ...rule(
        'has(self.stackName) ? !has(self.tool) && !has(self.name) : has(self.tool) && has(self.name)',
        'needs either stackName, or tool and name',
      ),
    })
    .optional(),
  ...identityShape,
});

export interface LastCommit {
  readonly hash: string;
  readonly author: string;
  readonly subject: string;
  readonly pushedAt: string;
}

const [text, count] = [z.string(), z.int()];

export const MIRROR_STATUS: z.ZodType = z.object({
  destination: z.object({ repository: text, branch: text, path: text }).optional().describe('As it first ran.'),
  lastCommit: z.object({ hash: text, author: text, subject: text, pushedAt: text }).optional(),
  retention: z.object({ mode: z.enum(PRUNE_MODES), retainedDocuments: count }).optional(),
  unmirroredCount: count.optional().describe('How many objects Git does not have as the cluster does.'),
  unmirrored: z
    .array(z.object({ object: text, outcome: text, reason: text }))
    .optional()
    .describe('The first of them.'),
  unread: z
    .array(z.object({ what: text, reason: text }))
    .optional()
    .describe('Types that cannot be listed or watched.'),
  signingKey: text.optional().describe('The public half.'),
});
