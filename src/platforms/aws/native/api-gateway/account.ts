import type { Aws } from '../../client/aws.ts';
import type { Provider } from '../../provider.ts';

const set = (aws: Aws, value: unknown = ''): Promise<unknown> =>
  aws.apiGateway('UpdateAccount', {
    patchOperations: [{ op: 'replace', path: '/cloudwatchRoleArn', value }],
  });

/** A region has one such role, and each stack with an API sets its own. Another stack's does as well, so it is no drift. */
export const account: Provider = {
  handles: 'CloudWatchRoleArn',
  unread: 'CloudWatchRoleArn',
  resumes: true,
  idOf: ({ aws }) => aws.account,
  create: ({ aws, props }) => set(aws, props.CloudWatchRoleArn),
  async read({ aws, id, props }) {
    const { cloudwatchRoleArn } = await aws.apiGateway('GetAccount');
    return cloudwatchRoleArn || !props.CloudWatchRoleArn ? { Id: id, cloudwatchRoleArn } : undefined;
  },
  update: ({ aws, props }) => set(aws, props.CloudWatchRoleArn),
  async delete({ aws, props, live }) {
    if (live.CloudWatchRoleArn === props.CloudWatchRoleArn) await set(aws);
  },
};
