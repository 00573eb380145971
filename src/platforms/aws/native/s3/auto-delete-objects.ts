import { ownSchema } from '../../own/types.ts';
import type { Provider } from '../../provider.ts';

/**
 * The CDK puts this beside a bucket that has the tag `aws-cdk:auto-delete-objects`. Here the bucket goes by that tag
 * when it is itself deleted, so that taking this resource away can never empty a bucket that stays.
 */
export const autoDeleteObjects: Provider<{ readonly BucketName: string }> = {
  handles: 'ServiceToken BucketName',
  schema: ownSchema({ ServiceToken: 'text', BucketName: 'text' }),
  unread: '*',
  resumes: true,
  idOf: ({ props }) => props.BucketName,
  create: async () => {},
  read: async () => ({}),
  delete: async () => {},
};
