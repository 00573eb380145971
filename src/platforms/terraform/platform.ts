import * as z from 'zod';
import type { Platform } from '../../model/platform.ts';
import { Workshop } from './binary/workshop.ts';
import { workspaceType } from './workspace.ts';

export const terraformPlatform: Platform<Workshop> = {
  name: 'terraform',
  needs: async (inquiry) => (await import('./needs.ts')).terraformNeeds(inquiry),
  rules: async () => [(await import('../../support/lint/credentials.ts')).LITERAL_CREDENTIAL],
  isLocal: true,
  targetSchema: z.strictObject({}),
  types: [workspaceType],
  connect: ({ root }, context) => Workshop.open(root, context),
};
