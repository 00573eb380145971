import type { Provider } from '../../provider.ts';
import { byToken, ec2Tags, tagged } from './common.ts';

export const internetGateway: Provider = {
  handles: 'Tags',
  isMarked: true,
  find: async (on) =>
    (await on.aws.ec2('DescribeInternetGateways', { Filters: byToken(on) })).InternetGateways?.[0]?.InternetGatewayId,
  create: async ({ aws, props }) =>
    (await aws.ec2('CreateInternetGateway', tagged('internet-gateway', props))).InternetGateway?.InternetGatewayId,
  async read({ aws, id }) {
    const [found] = (await aws.ec2('DescribeInternetGateways', { InternetGatewayIds: [id] })).InternetGateways ?? [];
    return found && { ...found };
  },
  delete: ({ aws, id }) => aws.ec2('DeleteInternetGateway', { InternetGatewayId: id }),
  tags: ec2Tags,
};
