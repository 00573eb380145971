import { picked } from '../../lifecycle/kind.ts';
import { scaled } from '../../lifecycle/parts.ts';
import type { Answer, Call, Provider } from '../../provider.ts';
import { words } from '../../schemas/schema.ts';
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
  readonly DeploymentController?: { readonly Type?: string };
}

const ROLLING = {
  MaximumPercent: 200,
  MinimumHealthyPercent: 100,
  DeploymentCircuitBreaker: { Enable: false, Rollback: false },
};

/** ECS keeps these when they are left out. */
const SWITCHED_OFF = {
  Alarms: { AlarmNames: [], Enable: false, Rollback: false },
  LifecycleHooks: [],
  Strategy: 'ROLLING',
};

/** CodeDeploy changes these, and ECS refuses to. */
const DEPLOYED = 'TaskDefinition LoadBalancers PlatformVersion NetworkConfiguration';

async function described({ aws, props, progress }: Call<Service>, service: string): Promise<Answer | undefined> {
  const { services = [] } = await aws.ecs('DescribeServices', {
    cluster: props.Cluster,
    services: [service],
    include: ['TAGS'],
  });
  const [found] = services;
  if (found === undefined || found.status === 'INACTIVE') return undefined;
  // An older deployment that has failed stays listed until it has drained.
  const { deployments = [], taskDefinition = '' } = found;
  const own =
    deployments.find(({ id }) => id === progress.deployment) ?? deployments.find(({ status }) => status === 'PRIMARY');
  const rollout = (state: string): string | undefined =>
    own?.rolloutState === state ? (own.rolloutStateReason ?? state) : undefined;
  const family = taskDefinition.replace(/^.*\/|:\d+$/g, '');
  return {
    ...found,
    Cluster: found.clusterArn,
    Name: found.serviceName,
    Role: found.roleArn,
    // A family alone stands for whichever revision is the latest.
    ...(props.TaskDefinition === family && { taskDefinition: family }),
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
  async update(on) {
    const { aws, id, props, applied, changed } = on;
    const undone = picked(SWITCHED_OFF, (name) => name in (applied.DeploymentConfiguration ?? {}));
    const DeploymentConfiguration = changed('DeploymentConfiguration')
      ? { ...ROLLING, ...undone, ...props.DeploymentConfiguration }
      : undefined;
    const forceNewDeployment = changed('ForceNewDeployment', 'CapacityProviderStrategy') || undefined;
    const { service: updated } = await aws.ecs('UpdateService', {
      cluster: props.Cluster,
      service: id,
      ...changedOf(on, SETTINGS),
      DeploymentConfiguration,
      forceNewDeployment,
    });
    await on.checkpoint({ deployment: updated?.deployments?.find(({ status }) => status === 'PRIMARY')?.id ?? null });
  },
  delete: ({ aws, id, props }) => aws.ecs('DeleteService', { cluster: props.Cluster, service: id, force: true }),
  // It can move to a capacity provider and back in place.
  replaces: (property, wanted, live) =>
    property === 'LaunchType' && wanted !== undefined && live.LaunchType !== undefined,
  controlled: ({ live, isPart }) => [
    ...(isPart(scaled(`service/${live.Cluster?.split('/').at(-1)}/${live.ServiceName}`)) ? [['DesiredCount']] : []),
    ...(live.DeploymentController?.Type === 'CODE_DEPLOY' ? words(DEPLOYED).map((name) => [name]) : []),
  ],
  tags: ecsTags(({ id }) => id),
};
