import type { Platform } from '../../model/platform.ts';
import { SETTINGS } from './client/settings.ts';
import { orgEdges } from './edges.ts';
import { membership } from './membership.ts';
import { objectType } from './object-type.ts';
import { connectOrg, type Org } from './org.ts';
import { organization } from './organization.ts';
import { repository } from './repository/repository.ts';
import { team } from './team.ts';
import { variable } from './variable.ts';
import { webhook } from './webhook.ts';

export const gitHubPlatform: Platform<Org> = {
  name: 'github',
  targetSchema: SETTINGS,
  secretSettings: ['token', 'app'],
  types: [
    objectType(repository),
    objectType(team),
    objectType(membership),
    objectType(organization),
    objectType(variable),
    objectType(webhook),
  ],
  // A team that goes takes its access along, so the teams in its place get theirs first.
  deletesLast: true,
  connect: connectOrg,
  discover: async (...args) => (await import('./discover.ts')).discoverObjects(...args),
  needs: async (inquiry) => (await import('./needs.ts')).gitHubNeeds(inquiry),
  rules: async () => [(await import('../../support/lint/credentials.ts')).LITERAL_CREDENTIAL],
  edges: orgEdges,
};
