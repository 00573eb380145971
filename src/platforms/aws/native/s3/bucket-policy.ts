import type { Call, Provider } from '../../provider.ts';

type BucketPolicy = { readonly Bucket: string };

const put = ({ aws, props }: Call<BucketPolicy>): Promise<unknown> =>
  aws.s3('PutBucketPolicy', { Bucket: props.Bucket, Policy: props.PolicyDocument });

export const bucketPolicy: Provider<BucketPolicy> = {
  handles: 'Bucket PolicyDocument',
  namedBy: 'Bucket',
  idOf: ({ props }) => props.Bucket,
  create: put,
  read: async ({ aws, props: { Bucket } }) => ({
    Bucket,
    PolicyDocument: (await aws.s3('GetBucketPolicy', { Bucket })).Policy,
  }),
  update: put,
  delete: ({ aws, props: { Bucket } }) => aws.s3('DeleteBucketPolicy', { Bucket }),
};
