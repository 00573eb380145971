import type { Call, Provider, Tagging } from '../../provider.ts';
import { busyUnless, changedOf } from '../shared.ts';

export const ecsTags = (arnOf: (on: Call) => unknown): Tagging<object> => ({
  add: (on, tags) => on.aws.ecs('TagResource', { resourceArn: arnOf(on), tags }),
  remove: (on, tagKeys) => on.aws.ecs('UntagResource', { resourceArn: arnOf(on), tagKeys }),
});

export const cluster: Provider = {
  handles:
    'ClusterName ClusterSettings Configuration ServiceConnectDefaults CapacityProviders DefaultCapacityProviderStrategy Tags',
  name: { property: 'ClusterName', length: 255 },
  defaults: {
    CapacityProviders: [],
    ClusterSettings: [{ Name: 'containerInsights', Value: 'disabled' }],
    Configuration: {},
    DefaultCapacityProviderStrategy: [],
    ServiceConnectDefaults: { Namespace: '' },
    'DefaultCapacityProviderStrategy.*.Base': 0,
    'DefaultCapacityProviderStrategy.*.Weight': 0,
  },
  varying: 'ClusterSettings',
  settles: true,
  create: async ({ aws, props }) => (await aws.ecs('CreateCluster', props)).cluster?.clusterName,
  async read({ aws, id }) {
    const [found] =
      (await aws.ecs('DescribeClusters', { clusters: [id], include: ['SETTINGS', 'CONFIGURATIONS', 'TAGS'] }))
        .clusters ?? [];
    if (found === undefined || found.status === 'INACTIVE') return undefined;
    return {
      ...found,
      Arn: found.clusterArn,
      busy: busyUnless(found.status, 'ACTIVE'),
      failure: found.status === 'FAILED' && found.status,
    };
  },
  update: (on) =>
    on.aws.ecs('UpdateCluster', {
      cluster: on.id,
      ...changedOf(on, 'ClusterSettings Configuration ServiceConnectDefaults'),
    }),
  delete: ({ aws, id }) => aws.ecs('DeleteCluster', { cluster: id }),
  facets: [
    {
      properties: 'CapacityProviders DefaultCapacityProviderStrategy',
      isCreated: true,
      write: ({ aws, id, props: { CapacityProviders = [], DefaultCapacityProviderStrategy = [] } }) =>
        aws.ecs('PutClusterCapacityProviders', { cluster: id, CapacityProviders, DefaultCapacityProviderStrategy }),
    },
  ],
  tags: ecsTags(({ live }) => live.Arn),
};
