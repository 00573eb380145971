import { canonical, hasUnknown, type Value } from '../../../../model/value.ts';
import type { Call, Facet } from '../../provider.ts';
import { lacking } from '../shared.ts';

export interface Index {
  readonly IndexName: string;
  readonly KeySchema?: unknown;
  readonly Projection?: unknown;
  readonly ProvisionedThroughput?: unknown;
  readonly OnDemandThroughput?: unknown;
}

export interface Indexed {
  readonly GlobalSecondaryIndexes?: readonly Index[];
}

export const NO_LIMITS = { MaxReadRequestUnits: -1, MaxWriteRequestUnits: -1 };

const nameOf = ({ IndexName }: Index): string => IndexName;

/** Each index that stays, with its new capacity. */
export function capacityUpdates(
  { props, live }: Call<Indexed>,
  which: 'ProvisionedThroughput' | 'OnDemandThroughput',
): object[] {
  return (props.GlobalSecondaryIndexes ?? []).flatMap((index) => {
    const now = live.GlobalSecondaryIndexes?.find((other) => nameOf(other) === nameOf(index));
    const wanted = index[which] ?? (which === 'OnDemandThroughput' && now?.[which] ? NO_LIMITS : undefined);
    const isChanged = now && wanted && canonical(wanted as Value) !== canonical(now[which] as Value);
    return isChanged ? { Update: { IndexName: index.IndexName, [which]: wanted } } : [];
  });
}

/** DynamoDB makes or deletes one index at a time. */
export const indexes: Facet<Indexed> = {
  properties: 'GlobalSecondaryIndexes AttributeDefinitions',
  isCreated: true,
  async write(on) {
    const { aws, id: TableName, props, live } = on;
    const [wanted, present] = [props.GlobalSecondaryIndexes, live.GlobalSecondaryIndexes];
    const steps = [
      ...capacityUpdates(on, 'OnDemandThroughput'),
      ...(on.changed('BillingMode') ? [] : capacityUpdates(on, 'ProvisionedThroughput')),
      ...lacking(present, wanted, nameOf).map(({ IndexName }) => ({ Delete: { IndexName } })),
      ...lacking(wanted, present, nameOf).map((Create) => ({ Create })),
    ];
    for (const [position, step] of steps.entries()) {
      if (position > 0) await on.settled();
      const AttributeDefinitions = 'Create' in step ? props.AttributeDefinitions : undefined;
      await aws.dynamoDb('UpdateTable', { TableName, AttributeDefinitions, GlobalSecondaryIndexUpdates: [step] });
    }
  },
};

/** The name of an index whose keys or projection would have to change. */
export function reshapedIndex(live: Indexed, wanted: Indexed): string | undefined {
  const shapeOf = ({ KeySchema, Projection }: Index): Value => [KeySchema, Projection] as Value;
  if (!Array.isArray(wanted.GlobalSecondaryIndexes)) return undefined;
  return (wanted.GlobalSecondaryIndexes as Index[]).find((index) => {
    const now = live.GlobalSecondaryIndexes?.find((other) => nameOf(other) === nameOf(index));
    return now && !hasUnknown(shapeOf(index)) && canonical(shapeOf(now)) !== canonical(shapeOf(index));
  })?.IndexName;
}
