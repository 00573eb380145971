import type { Call, Provider } from '../../provider.ts';
import { dropping, except } from '../shared.ts';

const arnOf = ({ aws, id }: Call): string => aws.arn('cloudwatch', `alarm:${id}`);

export const alarm: Provider = {
  handles: `AlarmName ActionsEnabled AlarmActions AlarmDescription ComparisonOperator DatapointsToAlarm Dimensions
    EvaluateLowSampleCountPercentile EvaluationCriteria EvaluationInterval EvaluationPeriods ExtendedStatistic
    InsufficientDataActions MetricName Metrics Namespace OKActions Period Statistic Tags Threshold ThresholdMetricId
    TreatMissingData Unit`,
  drops: dropping('ActionConfiguration EvaluationWindow WarmUpConfiguration', 'the bundled SDK may not send it'),
  name: { property: 'AlarmName', length: 255 },
  defaults: { ActionsEnabled: true, TreatMissingData: 'missing', 'Metrics.*.ReturnData': true },
  varying: 'DatapointsToAlarm',
  create: ({ aws, props }) => aws.cloudWatch('PutMetricAlarm', props),
  async read(on) {
    const [found] = (await on.aws.cloudWatch('DescribeAlarms', { AlarmNames: [on.id] })).MetricAlarms ?? [];
    return found && { ...found, Arn: arnOf(on) };
  },
  update: ({ aws, props }) => aws.cloudWatch('PutMetricAlarm', except(props, 'Tags')),
  delete: ({ aws, id }) => aws.cloudWatch('DeleteAlarms', { AlarmNames: [id] }),
  tags: {
    list: async (on) => (await on.aws.cloudWatch('ListTagsForResource', { ResourceARN: arnOf(on) })).Tags,
    add: (on, Tags) => on.aws.cloudWatch('TagResource', { ResourceARN: arnOf(on), Tags }),
    remove: (on, TagKeys) => on.aws.cloudWatch('UntagResource', { ResourceARN: arnOf(on), TagKeys }),
  },
};
