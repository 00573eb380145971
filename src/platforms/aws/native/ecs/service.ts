import { scaled } from '../../lifecycle/parts.ts';
import type { Answer, Call, Provider } from '../../provider.ts';
import { busyUnless, changedOf, dropping, except } from '../shared.ts';
import { ecsTags } from './cluster.ts';

const SETTINGS = `AvailabilityZoneRebalancing CapacityProviderStrategy DeploymentConfiguration DeploymentController DesiredCount
  EnableECSManagedTags EnableExecuteCommand HealthCheckGracePeriodSeconds LoadBalancers NetworkConfiguration
  PlacementConstraints PlacementStrategies PlatformVersion PropagateTags ServiceConnectConfiguration ServiceRegistries
  TaskDefinition VolumeConfigurations VpcLatticeConfigurations`;

interface Service {
  readonly Cluster?: string;
  readonly ServiceName: string;
  readonly DeploymentConfiguration?: object;
}

const ROLLING = {
  MaximumPercent: 200,
  MinimumHealthyPercent: 100,
  DeploymentCircuitBreaker: { Enable: false, Rollback: false },
};

async function described({ aws, props }: Call<Service>, service: string): Promise<Answer | undefined> {
  const { services = [] } = await aws.ecs('DescribeServices', {
    cluster: props.Cluster,
    services: [service],
    include: ['TAGS'],
  });
  const [found] = services;
  if (found === undefined || found.status === 'INACTIVE') return undefined;
  const rollout = (state: string): string | undefined =>
    found.deployments?.find(({ rolloutState }) => rolloutState === state)?.rolloutStateReason ?? undefined;
  return {
    ...found,
    Cluster: found.clusterArn,
    Name: found.serviceName,
    Role: found.roleArn,
    busy: busyUnless(found.status, 'ACTIVE') ?? rollout('IN_PROGRESS'),
    failure: rollout('FAILED'),
  };
}

export const service: Provider<Service> = {
  handles: `Cluster ServiceName LaunchType Role SchedulingStrategy ForceNewDeployment Tags ${SETTINGS}`,
  drops: dropping('GatewayConnectors Monitoring', 'the bundled SDK may not send it'),
  name: { property: 'ServiceName', length: 255 },
  namedBy: 'ServiceName Cluster?',
  defaults: {
    CapacityProviderStrategy: [],
    DeploymentConfiguration: ROLLING,
    DeploymentController: { Type: 'ECS' },
    EnableECSManagedTags: false,
    EnableExecuteCommand: false,
    HealthCheckGracePeriodSeconds: 0,
    LoadBalancers: [],
    PlacementConstraints: [],
    PlacementStrategies: [],
    PropagateTags: 'NONE',
    SchedulingStrategy: 'REPLICA',
    ServiceConnectConfiguration: { Enabled: false },
    ServiceRegistries: [],
    VolumeConfigurations: [],
    VpcLatticeConfigurations: [],
    'CapacityProviderStrategy.*.Base': 0,
    'CapacityProviderStrategy.*.Weight': 0,
    'NetworkConfiguration.AwsvpcConfiguration.AssignPublicIp': 'DISABLED',
  },
  chosen: 'DesiredCount DeploymentConfiguration.Strategy DeploymentConfiguration.BakeTimeInMinutes',
  varying: 'AvailabilityZoneRebalancing CapacityProviderStrategy DeploymentConfiguration PlatformVersion',
  fixed: 'LaunchType',
  unread: 'VpcLatticeConfigurations',
  settles: true,
  find: async (on) => (await described(on, on.props.ServiceName))?.serviceArn as string | undefined,
  async create({ aws, props, token }) {
    const DesiredCount = props.DesiredCount ?? (props.SchedulingStrategy === 'DAEMON' ? undefined : 1);
    return (
      await aws.ecs('CreateService', { ...except(props, 'ForceNewDeployment'), DesiredCount, clientToken: token })
    ).service?.serviceArn;
  },
  read: (on) => described(on, on.id),
  update(on) {
    const { aws, id, props, changed } = on;
    const DeploymentConfiguration = changed('DeploymentConfiguration')
      ? { ...ROLLING, ...props.DeploymentConfiguration }
      : undefined;
    const forceNewDeployment = changed('ForceNewDeployment', 'CapacityProviderStrategy') || undefined;
    return aws.ecs('UpdateService', {
      cluster: props.Cluster,
      service: id,
      ...changedOf(on, SETTINGS),
      DeploymentConfiguration,
      forceNewDeployment,
    });
  },
  delete: ({ aws, id, props }) => aws.ecs('DeleteService', { cluster: props.Cluster, service: id, force: true }),
  controlled: ({ live, isPart }) =>
    isPart(scaled(`service/${live.Cluster?.split('/').at(-1)}/${live.ServiceName}`)) ? [['DesiredCount']] : [],
  tags: ecsTags(({ id }) => id),
};
