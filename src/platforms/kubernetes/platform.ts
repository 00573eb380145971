import type { Platform } from '../../model/platform.ts';
import { kubeconfigOf } from './client/access.ts';
import { clusterSettingsSchema, SECRET_CLUSTER_SETTINGS } from './client/settings.ts';
import { type Cluster, connectCluster, isSameCluster } from './cluster.ts';
import { clusterEdges } from './edges.ts';
import { OBJECT_TYPE } from './names.ts';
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
  needs: async (inquiry) => (await import('./needs.ts')).clusterNeeds(inquiry),
  rules: async () => (await import('./rules.ts')).RULES,
  edges: clusterEdges,
  watch: {
    subjectOf: ({ type, live }) => (type === OBJECT_TYPE ? live.canonical : undefined),
    accountOf: kubeconfigOf,
    open: async (cluster) => new (await import('./watch.ts')).ClusterWatch(cluster),
  },
};
