import { isMap, type ValueMap } from '../../../../model/value.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Provider } from '../../provider.ts';
import { except, hasTag } from '../shared.ts';
import { ec2Tags, filters, succeeded, tagged } from './common.ts';

export const flowLog: Provider = {
  handles: `ResourceId ResourceType TrafficType DeliverCrossAccountRole DeliverLogsPermissionArn DestinationOptions LogDestination
    LogDestinationType LogFormat LogGroupName MaxAggregationInterval TagFieldSpecifications Tags`,
  fixed: 'TagFieldSpecifications',
  unread: 'ResourceType',
  isMarked: true,
  // The CDK writes these with a small first letter.
  respell({ DestinationOptions: options, ...rest }) {
    const capitalised = (map: ValueMap): ValueMap =>
      Object.fromEntries(
        Object.entries(map).map(([key, value]) => [key.replace(/^./, (letter) => letter.toUpperCase()), value]),
      );
    return options === undefined
      ? rest
      : { ...rest, DestinationOptions: isMap(options) ? capitalised(options) : options };
  },
  async find(on) {
    const { FlowLogs = [] } = await on.aws.ec2('DescribeFlowLogs', {
      Filter: filters({ 'resource-id': on.props.ResourceId }),
    });
    return FlowLogs.find(({ Tags }) => hasTag(Tags, TOKEN_TAG, on.token))?.FlowLogId;
  },
  async create({ aws, props, token }) {
    const request = {
      ...tagged('vpc-flow-log', except(props, 'ResourceId')),
      ResourceIds: [props.ResourceId],
      ClientToken: token,
    };
    return succeeded('CreateFlowLogs', await aws.ec2('CreateFlowLogs', request)).FlowLogIds?.[0];
  },
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeFlowLogs', { FlowLogIds: [id] })).FlowLogs ?? [];
    return found && { ...found, Id: id };
  },
  delete: async ({ aws, id }) => succeeded('DeleteFlowLogs', await aws.ec2('DeleteFlowLogs', { FlowLogIds: [id] })),
  tags: ec2Tags,
};
