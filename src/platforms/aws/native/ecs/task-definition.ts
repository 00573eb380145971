import { mapValues, type Value } from '../../../../model/value.ts';
import type { Aws } from '../../client/aws.ts';
import { Refusal } from '../../client/errors.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Answer, Provider, Tag } from '../../provider.ts';
import { dropping, hasTag } from '../shared.ts';
import { ecsTags } from './cluster.ts';

const PROPERTIES = `Family ContainerDefinitions Cpu EnableFaultInjection EphemeralStorage ExecutionRoleArn InferenceAccelerators
  IpcMode Memory NetworkMode PidMode PlacementConstraints ProxyConfiguration RequiresCompatibilities RuntimePlatform
  TaskRoleArn Volumes`;

async function described(aws: Aws, taskDefinition: string): Promise<(Answer & { Tags: Partial<Tag>[] }) | undefined> {
  const { taskDefinition: found, tags = [] } = await aws.ecs('DescribeTaskDefinition', {
    taskDefinition,
    include: ['TAGS'],
  });
  const Tags = tags.map(({ key, value }) => ({ Key: key, Value: value }));
  return found?.status === 'ACTIVE' ? { ...found, Tags } : undefined;
}

/** ECS stores `1 vCPU` and `1 GB` as 1024. */
function inUnits(size: Value): Value {
  const [, amount] = (typeof size === 'string' && /^([\d.]+) ?(?:vcpu|gb)$/i.exec(size)) || [];
  return amount === undefined ? size : String(Number(amount) * 1024);
}

export const taskDefinition: Provider = {
  handles: `${PROPERTIES} Tags`,
  drops: dropping('TrustedExecutionConfiguration', 'the bundled SDK cannot send it'),
  name: { property: 'Family', length: 255 },
  // A family has many revisions.
  namedBy: '',
  isMarked: true,
  respell: (properties) =>
    mapValues(properties, (value, name) => (name === 'Cpu' || name === 'Memory' ? inUnits(value) : value)),
  async find({ aws, props, token }) {
    const { taskDefinitionArns = [] } = await aws.ecs('ListTaskDefinitions', {
      familyPrefix: props.Family,
      sort: 'DESC',
    });
    for (const arn of taskDefinitionArns) if (hasTag((await described(aws, arn))?.Tags, TOKEN_TAG, token)) return arn;
    return undefined;
  },
  create: async ({ aws, props }) => (await aws.ecs('RegisterTaskDefinition', props)).taskDefinition?.taskDefinitionArn,
  read: ({ aws, id }) =>
    // ECS has no error of its own for one that is not there.
    described(aws, id).catch((error: unknown) =>
      error instanceof Refusal && error.message.includes('Unable to describe task definition')
        ? undefined
        : Promise.reject(error),
    ),
  delete: ({ aws, id }) => aws.ecs('DeregisterTaskDefinition', { taskDefinition: id }),
  tags: ecsTags(({ id }) => id),
};
