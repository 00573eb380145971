import type { Platform } from '../../model/platform.ts';
import type { Aws } from './client/aws.ts';
import { awsSettingsSchema } from './client/settings.ts';
import { awsEdges } from './edges.ts';
import { typeNames } from './schemas/schema.ts';

export const awsPlatform: Platform<Aws> = {
  name: 'aws',
  targetSchema: awsSettingsSchema,
  secretSettings: ['externalId'],
  types: [],
  moreTypes: {
    pattern: /^\w+::[\w@-]+(?:::\w+)*$/,
    names: typeNames,
    async load(name, options) {
      const [{ kindOf }, { resourceType }] = await Promise.all([
        import('./kinds.ts'),
        import('./lifecycle/resource-type.ts'),
      ]);
      return resourceType(kindOf(name, options));
    },
  },
  deletesLast: true,
  connect: async (target, context) => (await import('./client/aws.ts')).connectAws(target, context),
  needs: async (inquiry) => (await import('./needs.ts')).awsNeeds(inquiry),
  rules: async () => (await import('./rules.ts')).RULES,
  edges: awsEdges,
};
