import type { Platform } from '../../model/platform.ts';
import { clusterSettingsSchema, SECRET_CLUSTER_SETTINGS } from './client/settings.ts';
import { type Cluster, connectCluster, isSameCluster } from './cluster.ts';
import { clusterEdges } from './edges.ts';
import { objectType } from './object-type.ts';
import { secretKeyType } from './secret-key.ts';
import { concealSecrets } from './secret-values.ts';

export const kubernetesPlatform: Platform<Cluster> = {
  name: 'kubernetes',
  targetSchema: clusterSettingsSchema,
  secretSettings: SECRET_CLUSTER_SETTINGS,
  types: [objectType, secretKeyType],
  connect: connectCluster,
  isSamePin: isSameCluster,
  conceal: concealSecrets,
  discover: async (...args) => (await import('./discover.ts')).discoverObjects(...args),
  rules: async () => (await import('./rules.ts')).RULES,
  edges: clusterEdges,
};
