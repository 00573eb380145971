import { isRefusal } from '../../client/errors.ts';
import type { Call, Provider } from '../../provider.ts';
import { dropping, only } from '../shared.ts';
import { filters } from './common.ts';

async function detach({ aws, live }: Call): Promise<void> {
  await aws.ec2('DetachInternetGateway', only(live, 'VpcId InternetGatewayId')).catch((error: unknown) => {
    if (!isRefusal(error, /NotAttached/)) throw error;
  });
}

export const gatewayAttachment: Provider<{ readonly VpcId: string }> = {
  handles: 'VpcId InternetGatewayId',
  drops: dropping('VpnGatewayId', 'the native provider attaches internet gateways only'),
  namedBy: 'VpcId InternetGatewayId',
  idOf: ({ props }) => `IGW|${props.VpcId}`,
  create: ({ aws, props }) => aws.ec2('AttachInternetGateway', props),
  async read({ aws, props: { VpcId } }) {
    const { InternetGateways = [] } = await aws.ec2('DescribeInternetGateways', {
      Filters: filters({ 'attachment.vpc-id': VpcId }),
    });
    return InternetGateways.map(({ InternetGatewayId }) => ({ VpcId, InternetGatewayId, AttachmentType: 'IGW' }))[0];
  },
  async update(on) {
    await detach(on);
    await on.aws.ec2('AttachInternetGateway', on.props);
  },
  delete: detach,
};
