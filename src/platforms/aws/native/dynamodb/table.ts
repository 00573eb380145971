import { allPages } from '../../client/aws.ts';
import { scaled } from '../../lifecycle/parts.ts';
import type { Call, Facet, Provider } from '../../provider.ts';
import { busyUnless, dropping, ifAny, only } from '../shared.ts';
import { capacityUpdates, type Indexed, indexes, NO_LIMITS, reshapedIndex } from './indexes.ts';

interface Table extends Indexed {
  readonly StreamSpecification?: object;
  readonly TimeToLiveSpecification?: { readonly Enabled?: boolean; readonly AttributeName?: string };
}

type Capacity = { readonly ReadCapacityUnits?: number | undefined } | undefined;

/** A table that is paid by request reports a capacity of none. */
const provisioned = (capacity: Capacity): Capacity => (capacity?.ReadCapacityUnits ? capacity : undefined);
const limited = (limits: object = {}): object =>
  Object.fromEntries(Object.entries(limits).filter(([, limit]) => limit !== -1));
const arnOf = ({ aws, id }: Call<Table>): string => aws.arn('dynamodb', `table/${id}`);

/** DynamoDB takes one kind of change in a call. */
function setting(property: string, blank?: object): Facet<Table> {
  return {
    properties: property,
    isCreated: true,
    write: ({ aws, id, props }) => aws.dynamoDb('UpdateTable', { TableName: id, [property]: props[property] ?? blank }),
  };
}

const billing: Facet<Table> = {
  properties: 'BillingMode ProvisionedThroughput',
  isCreated: true,
  write(on) {
    // What Auto Scaling had set is still among the properties.
    if (on.props.BillingMode === 'PAY_PER_REQUEST')
      return on.aws.dynamoDb('UpdateTable', { TableName: on.id, ...only(on.props, 'BillingMode') });
    const GlobalSecondaryIndexUpdates = on.changed('BillingMode')
      ? ifAny(capacityUpdates(on, 'ProvisionedThroughput'))
      : undefined;
    const request = { ...only(on.props, 'BillingMode ProvisionedThroughput'), GlobalSecondaryIndexUpdates };
    return on.aws.dynamoDb('UpdateTable', { TableName: on.id, ...request });
  },
};

const stream: Facet<Table> = {
  properties: 'StreamSpecification',
  isCreated: true,
  async write({ aws, id: TableName, props, live, settled }) {
    if (live.StreamSpecification)
      await aws.dynamoDb('UpdateTable', { TableName, StreamSpecification: { StreamEnabled: false } });
    if (props.StreamSpecification === undefined) return;
    await settled();
    await aws.dynamoDb('UpdateTable', {
      TableName,
      StreamSpecification: { StreamEnabled: true, ...props.StreamSpecification },
    });
  },
};

const timeToLive: Facet<Table> = {
  properties: 'TimeToLiveSpecification',
  async read({ aws, id }) {
    const { TimeToLiveStatus, AttributeName } =
      (await aws.dynamoDb('DescribeTimeToLive', { TableName: id })).TimeToLiveDescription ?? {};
    return TimeToLiveStatus?.startsWith('ENABL') ? { TimeToLiveSpecification: { Enabled: true, AttributeName } } : {};
  },
  async write({ aws, id, props: { TimeToLiveSpecification: wanted }, live: { TimeToLiveSpecification: now } }) {
    const TimeToLiveSpecification = wanted?.Enabled ? wanted : now && { ...now, Enabled: false };
    const isSet = wanted?.Enabled && wanted.AttributeName === now?.AttributeName;
    if (TimeToLiveSpecification && !isSet)
      await aws.dynamoDb('UpdateTimeToLive', { TableName: id, TimeToLiveSpecification });
  },
};

const recovery: Facet<Table> = {
  properties: 'PointInTimeRecoverySpecification',
  async read({ aws, id }) {
    const { ContinuousBackupsDescription } = await aws.dynamoDb('DescribeContinuousBackups', { TableName: id });
    const { PointInTimeRecoveryStatus, RecoveryPeriodInDays } =
      ContinuousBackupsDescription?.PointInTimeRecoveryDescription ?? {};
    return {
      PointInTimeRecoverySpecification: {
        PointInTimeRecoveryEnabled: PointInTimeRecoveryStatus === 'ENABLED',
        RecoveryPeriodInDays,
      },
    };
  },
  write: ({ aws, id, props }) =>
    aws.dynamoDb('UpdateContinuousBackups', { TableName: id, ...only(props, 'PointInTimeRecoverySpecification') }),
};

export const table: Provider<Table> = {
  handles: `TableName AttributeDefinitions KeySchema BillingMode ProvisionedThroughput OnDemandThroughput GlobalSecondaryIndexes
    LocalSecondaryIndexes SSESpecification StreamSpecification TableClass DeletionProtectionEnabled TimeToLiveSpecification
    PointInTimeRecoverySpecification Tags`,
  drops: dropping(`ContributorInsightsSpecification ImportSourceSpecification KinesisStreamSpecification ResourcePolicy
    VectorIndexes WarmThroughput StreamSpecification.ResourcePolicy StreamSpecification.Tags
    GlobalSecondaryIndexes.*.ContributorInsightsSpecification GlobalSecondaryIndexes.*.WarmThroughput`),
  name: { property: 'TableName', length: 255 },
  defaults: {
    BillingMode: 'PROVISIONED',
    DeletionProtectionEnabled: false,
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: false },
    SSESpecification: { SSEEnabled: false },
    TableClass: 'STANDARD',
    'PointInTimeRecoverySpecification.RecoveryPeriodInDays': 35,
  },
  chosen:
    'SSESpecification.SSEType SSESpecification.KMSMasterKeyId WarmThroughput GlobalSecondaryIndexes.*.WarmThroughput',
  fixed: 'KeySchema LocalSecondaryIndexes',
  volatile: 'StreamArn',
  settles: true,
  async create({ aws, props }) {
    const StreamSpecification = props.StreamSpecification && { StreamEnabled: true, ...props.StreamSpecification };
    return (await aws.dynamoDb('CreateTable', { ...props, StreamSpecification })).TableDescription?.TableName;
  },
  async read({ aws, id }) {
    const { Table: found = {} } = await aws.dynamoDb('DescribeTable', { TableName: id });
    const { SSEDescription: encryption, GlobalSecondaryIndexes = [], StreamSpecification } = found;
    const states = [found.TableStatus, ...GlobalSecondaryIndexes.map(({ IndexStatus }) => IndexStatus)];
    const keys = [found, ...GlobalSecondaryIndexes, ...(found.LocalSecondaryIndexes ?? [])].flatMap(
      ({ KeySchema = [] }) => KeySchema,
    );
    return {
      ...found,
      // That of an index which has been deleted may linger.
      AttributeDefinitions: found.AttributeDefinitions?.filter(({ AttributeName }) =>
        keys.some((key) => key.AttributeName === AttributeName),
      ),
      Arn: found.TableArn,
      StreamArn: found.LatestStreamArn,
      BillingMode: found.BillingModeSummary?.BillingMode,
      TableClass: found.TableClassSummary?.TableClass,
      ProvisionedThroughput: provisioned(found.ProvisionedThroughput),
      OnDemandThroughput: limited(found.OnDemandThroughput),
      StreamSpecification: StreamSpecification?.StreamEnabled ? StreamSpecification : undefined,
      SSESpecification: encryption && { ...encryption, SSEEnabled: true, KMSMasterKeyId: encryption.KMSMasterKeyArn },
      GlobalSecondaryIndexes: GlobalSecondaryIndexes.map((index) => ({
        ...index,
        ProvisionedThroughput: provisioned(index.ProvisionedThroughput),
        OnDemandThroughput: ifAny(Object.keys(limited(index.OnDemandThroughput))) && limited(index.OnDemandThroughput),
      })),
      busy: states.find((state) => busyUnless(state, 'ACTIVE')),
    };
  },
  delete: ({ aws, id }) => aws.dynamoDb('DeleteTable', { TableName: id }),
  facets: [
    billing,
    setting('OnDemandThroughput', NO_LIMITS),
    setting('SSESpecification'),
    setting('TableClass'),
    setting('DeletionProtectionEnabled'),
    stream,
    indexes,
    timeToLive,
    recovery,
  ],
  tags: {
    list: (on) =>
      allPages(async (NextToken) => {
        const page = await on.aws.dynamoDb('ListTagsOfResource', { ResourceArn: arnOf(on), NextToken });
        return [page.Tags, page.NextToken];
      }),
    add: (on, Tags) => on.aws.dynamoDb('TagResource', { ResourceArn: arnOf(on), Tags }),
    remove: (on, TagKeys) => on.aws.dynamoDb('UntagResource', { ResourceArn: arnOf(on), TagKeys }),
  },
  controlled: ({ id, live, isPart }) => [
    ...(isPart(scaled(`table/${id}`)) ? [['ProvisionedThroughput']] : []),
    ...(live.GlobalSecondaryIndexes ?? [])
      .filter(({ IndexName }) => isPart(scaled(`table/${id}/index/${IndexName}`)))
      .map(({ IndexName }) => ['GlobalSecondaryIndexes', { IndexName }, 'ProvisionedThroughput']),
  ],
  objection(live, wanted) {
    if (wanted === undefined)
      return live.DeletionProtectionEnabled ? 'it has deletion protection; switch that off and apply first' : undefined;
    const index = reshapedIndex(live, wanted);
    return index && `the keys and projection of index ${index} cannot change; give the new index another name`;
  },
};
