import { allPages } from '../../client/aws.ts';
import type { Call, Provider } from '../../provider.ts';
import { busyUnless, changedOf, only } from '../shared.ts';

const SETTINGS = `AmazonManagedKafkaEventSourceConfig BatchSize BisectBatchOnFunctionError DestinationConfig
  DocumentDBEventSourceConfig Enabled FilterCriteria FunctionName FunctionResponseTypes KmsKeyArn LoggingConfig
  MaximumBatchingWindowInSeconds MaximumRecordAgeInSeconds MaximumRetryAttempts MetricsConfig ParallelizationFactor
  ProvisionedPollerConfig ScalingConfig SelfManagedKafkaEventSourceConfig SourceAccessConfigurations TumblingWindowInSeconds`;

interface Mapping {
  readonly EventSourceArn?: string;
  readonly Topics?: readonly string[];
  readonly Queues?: readonly string[];
  readonly SelfManagedEventSource?: { readonly Endpoints?: { readonly KafkaBootstrapServers?: unknown } };
}

const arnOf = ({ aws, id }: Call<Mapping>): string => aws.arn('lambda', `event-source-mapping:${id}`);

export const eventSourceMapping: Provider<Mapping> = {
  handles: `EventSourceArn SelfManagedEventSource StartingPosition StartingPositionTimestamp Topics Queues Tags ${SETTINGS}`,
  namedBy: 'FunctionName EventSourceArn Topics? Queues?',
  defaults: {
    BisectBatchOnFunctionError: false,
    DestinationConfig: { OnFailure: {} },
    Enabled: true,
    FilterCriteria: {},
    FunctionResponseTypes: [],
    KmsKeyArn: '',
    MaximumBatchingWindowInSeconds: 0,
    MaximumRecordAgeInSeconds: -1,
    MaximumRetryAttempts: -1,
    MetricsConfig: { Metrics: [] },
    ParallelizationFactor: 1,
    ProvisionedPollerConfig: {},
    ScalingConfig: {},
    TumblingWindowInSeconds: 0,
  },
  varying: 'BatchSize AmazonManagedKafkaEventSourceConfig SelfManagedKafkaEventSourceConfig',
  fixed: 'Topics Queues',
  settles: true,
  async find({ aws, props }) {
    const all = await allPages(async (Marker) => {
      const page = await aws.lambda('ListEventSourceMappings', {
        ...only(props, 'FunctionName EventSourceArn'),
        Marker,
      });
      return [page.EventSourceMappings, page.NextMarker];
    });
    const sourceOf = ({
      EventSourceArn,
      Topics = [],
      Queues = [],
    }: Pick<Mapping, 'EventSourceArn' | 'Topics' | 'Queues'>): string => [EventSourceArn, ...Topics, ...Queues].join();
    return all.find((mapping) => sourceOf(mapping) === sourceOf(props) && mapping.State !== 'Deleting')?.UUID;
  },
  async create({ aws, props }) {
    const KAFKA_BOOTSTRAP_SERVERS = props.SelfManagedEventSource?.Endpoints?.KafkaBootstrapServers;
    const SelfManagedEventSource = props.SelfManagedEventSource && { Endpoints: { KAFKA_BOOTSTRAP_SERVERS } };
    return (await aws.lambda('CreateEventSourceMapping', { ...props, SelfManagedEventSource })).UUID;
  },
  async read(on) {
    const { SelfManagedEventSource: own, ...found } = await on.aws.lambda('GetEventSourceMapping', { UUID: on.id });
    return {
      ...found,
      Id: on.id,
      EventSourceMappingArn: arnOf(on),
      FunctionName: found.FunctionArn,
      Enabled: !found.State?.startsWith('Disabl'),
      SelfManagedEventSource: own && { Endpoints: { KafkaBootstrapServers: own.Endpoints?.KAFKA_BOOTSTRAP_SERVERS } },
      busy: busyUnless(found.State, 'Enabled Disabled'),
    };
  },
  update(on) {
    const usualBatch = on.props.EventSourceArn?.includes(':sqs:') ? 10 : 100;
    const changes = { ...changedOf(on, SETTINGS), ...changedOf(on, 'BatchSize', usualBatch) };
    return on.aws.lambda('UpdateEventSourceMapping', { UUID: on.id, ...changes });
  },
  delete: ({ aws, id }) => aws.lambda('DeleteEventSourceMapping', { UUID: id }),
  tags: {
    list: async (on) => (await on.aws.lambda('ListTags', { Resource: arnOf(on) })).Tags,
    add: (on, Tags) => on.aws.lambda('TagResource', { Resource: arnOf(on), Tags }),
    remove: (on, TagKeys) => on.aws.lambda('UntagResource', { Resource: arnOf(on), TagKeys }),
  },
};
