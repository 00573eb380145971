import { itemKey } from '../../../model/field-path.ts';
import type { Plain } from '../../../model/value.ts';
import { isListShape, type Schema, type Shape, words } from '../schemas/schema.ts';

/** Their order is their meaning, though few schemas say so. */
const ORDERED = /(?:Command|Args|Arguments|EntryPoint|Layers|Steps|CacheBehaviors|KeySchema|PathParameterValues)$/;

/** Lists whose order means nothing, besides those that the schemas mark. */
const UNORDERED = new Set(
  words(`AttributeDefinitions ClusterSettings ContainerDefinitions Dimensions Environment GlobalSecondaryIndexes
    Groups IntegrationResponses LocalSecondaryIndexes ManagedPolicyArns MethodResponses MethodSettings Origins Policies
    Queues Roles Secrets SecurityGroupEgress SecurityGroupIds SecurityGroupIngress SecurityGroups SubnetIds Subnets
    Subscription Targets Topics Users`),
);

const KEYS = words('Key Name Id PolicyName IndexName AttributeName StatusCode');

export interface ListTraits {
  readonly order: 'matters' | 'none' | 'unknown';
  /** The property that tells its items apart. */
  readonly key?: string | undefined;
}

export function listTraits(schema: Schema, name: string, shape: Shape | undefined): ListTraits {
  if (!isListShape(shape)) return { order: 'unknown' };
  if (ORDERED.test(name)) return { order: 'matters' };
  if (!name.endsWith('Tags') && !UNORDERED.has(name) && !schema.unordered.includes(name)) return { order: 'unknown' };
  const item = typeof shape.list === 'number' ? schema.structures[shape.list] : undefined;
  return { order: 'none', key: KEYS.find((key) => item?.[key] === 'text') };
}

/** Whether the engine takes this list apart. */
export function isKeyed(items: readonly Plain[], key: string | undefined): key is string {
  if (key === undefined || items.length === 0) return false;
  const keys = new Set(items.map((item) => itemKey(item, [key])?.[key]));
  return keys.size === items.length && !keys.has(undefined);
}
