import * as z from 'zod';
import { mapValues } from '../../model/value.ts';
import type { Thing } from './object-type.ts';

const TEXTS = [
  'billing_email',
  'name',
  'description',
  'company',
  'email',
  'blog',
  'location',
  'twitter_username',
  'secret_scanning_push_protection_custom_link',
];
const FLAGS = [
  'has_organization_projects',
  'has_repository_projects',
  ...['', 'public_', 'private_', 'internal_'].map((kind) => `members_can_create_${kind}repositories`),
  ...['', 'public_', 'private_'].map((kind) => `members_can_create_${kind}pages`),
  'members_can_fork_private_repositories',
  'web_commit_signoff_required',
  'deploy_keys_enabled_for_repositories',
  ...[
    'advanced_security',
    'dependabot_alerts',
    'dependabot_security_updates',
    'dependency_graph',
    'secret_scanning',
    'secret_scanning_push_protection',
  ].map((feature) => `${feature}_enabled_for_new_repositories`),
  'secret_scanning_push_protection_custom_link_enabled',
];

const AS_IN_THE_API = "As in GitHub's API.";

/** All that GitHub lets be set, under its own names. */
export const ORGANIZATION_SETTINGS: Readonly<Record<string, z.ZodType>> = {
  ...Object.fromEntries(TEXTS.map((key) => [key, z.string().optional().describe(AS_IN_THE_API)])),
  default_repository_permission: z
    .enum(['none', 'read', 'write', 'admin'])
    .optional()
    .describe('What every member may do in every repository.'),
  ...Object.fromEntries(FLAGS.map((key) => [key, z.boolean().optional().describe(AS_IN_THE_API)])),
};

/** The profile leaves out what is not filled in. */
const PUBLIC = new Set(TEXTS.slice(1));

export const organization: Thing<{ readonly id: number }> = {
  noun: 'organization',
  description:
    "The settings of the target's organisation. It is never created or deleted, and only what is declared is looked at.",
  example: 'default_repository_permission: read\nmembers_can_create_public_repositories: false',
  schema: z.strictObject(ORGANIZATION_SETTINGS),
  outputs: {},
  onRemove: 'keep',
  namedBy: [],
  nameIn: () => '',
  find: (look) => look.profile(),
  async view(look) {
    const profile = await look.profile();
    const settings = mapValues(ORGANIZATION_SETTINGS, (_, key) => profile[key] ?? (PUBLIC.has(key) ? '' : undefined));
    return { settings, staysAs: 'it is' };
  },
  make: (look) => look.profile(),
  async change(_, { api, look, settings }) {
    if (Object.keys(settings).length > 0) await api.send('PATCH', look.path, settings);
  },
  async remove() {},
};
