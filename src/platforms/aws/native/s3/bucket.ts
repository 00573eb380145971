import type { Aws } from '../../client/aws.ts';
import { isRefusal } from '../../client/errors.ts';
import { isOwnTag } from '../../lifecycle/reading.ts';
import type { Call, Facet, Provider, Tag } from '../../provider.ts';
import { dropping, hasTag } from '../shared.ts';
import { lifecycle, type WithLifecycle } from './lifecycle.ts';
import { BLOCK_ALL, SETTINGS, type Settings } from './settings.ts';

interface Bucket extends Settings, WithLifecycle {
  readonly BucketName: string;
  readonly Tags?: readonly Tag[];
}

/** The regions that had website endpoints before those came to be spelt with a dot. */
const DASHED = /^(?:us-east-1|us-west-[12]|ap-southeast-[12]|ap-northeast-1|eu-west-1|sa-east-1|us-gov-west-1)$/;

export function createBucket(aws: Aws, Bucket: string, ObjectLockEnabledForBucket?: unknown): Promise<unknown> {
  const CreateBucketConfiguration = aws.region === 'us-east-1' ? undefined : { LocationConstraint: aws.region };
  return aws.s3('CreateBucket', { Bucket, CreateBucketConfiguration, ObjectLockEnabledForBucket });
}

async function tagsOf({ aws, id }: Call<Bucket>): Promise<readonly Partial<Tag>[]> {
  try {
    return (await aws.s3('GetBucketTagging', { Bucket: id, ExpectedBucketOwner: aws.account })).TagSet ?? [];
  } catch (error) {
    if (isRefusal(error, /^NoSuchTagSet/)) return [];
    throw error;
  }
}

const tags: Facet<Bucket> = {
  properties: 'Tags',
  async write(on) {
    // S3 takes all tags at once, and refuses to lose those that CloudFormation has put.
    const reserved = 'Arn' in on.live ? (await tagsOf(on)).filter(({ Key = '' }) => isOwnTag(Key)) : [];
    const TagSet = [...reserved, ...(on.props.Tags ?? [])];
    await (TagSet.length > 0
      ? on.aws.s3('PutBucketTagging', { Bucket: on.id, Tagging: { TagSet } })
      : on.aws.s3('DeleteBucketTagging', { Bucket: on.id }));
  },
};

async function empty({ aws, id: Bucket }: Call<Bucket>): Promise<void> {
  for (;;) {
    const { Versions = [], DeleteMarkers = [] } = await aws.s3('ListObjectVersions', { Bucket });
    const Objects = [...Versions, ...DeleteMarkers].map(({ Key, VersionId }) => ({ Key, VersionId }));
    if (Objects.length === 0) return;
    const [failure] = (await aws.s3('DeleteObjects', { Bucket, Delete: { Objects, Quiet: true } })).Errors ?? [];
    if (failure) throw new Error(`cannot delete ${failure.Key}: ${failure.Message}`);
  }
}

export const bucket: Provider<Bucket> = {
  handles: `BucketName Tags LifecycleConfiguration ${SETTINGS.map(({ properties }) => properties).join(' ')}`,
  drops:
    dropping(`AbacStatus AccelerateConfiguration AnalyticsConfigurations BucketNamePrefix BucketNamespace DefaultStorageClass
    IntelligentTieringConfigurations InventoryConfigurations MetadataConfiguration MetadataTableConfiguration
    MetricsConfigurations`),
  name: { property: 'BucketName', length: 63, isLowerCase: true },
  defaults: {
    OwnershipControls: { Rules: [{ ObjectOwnership: 'BucketOwnerEnforced' }] },
    PublicAccessBlockConfiguration: BLOCK_ALL,
    VersioningConfiguration: { Status: 'Suspended' },
  },
  varying: 'BucketEncryption ObjectLockConfiguration OwnershipControls PublicAccessBlockConfiguration',
  chosen: `BucketEncryption.ServerSideEncryptionConfiguration.*.BlockedEncryptionTypes LifecycleConfiguration.Rules.*.Id
    LifecycleConfiguration.TransitionDefaultMinimumObjectSize ObjectLockConfiguration.ObjectLockEnabled
    ReplicationConfiguration.Rules.*.Id`,
  create: ({ aws, props, written }) => createBucket(aws, props.BucketName, written.ObjectLockEnabled),
  // Asking for its tags tells whether it is there, and whether it is this account's.
  async read(on) {
    const { partition, region, urlSuffix } = on.aws;
    return {
      Tags: await tagsOf(on),
      BucketName: on.id,
      Arn: `arn:${partition}:s3:::${on.id}`,
      DomainName: `${on.id}.s3.${urlSuffix}`,
      RegionalDomainName: `${on.id}.s3.${region}.${urlSuffix}`,
      DualStackDomainName: `${on.id}.s3.dualstack.${region}.${urlSuffix}`,
      WebsiteURL: `http://${on.id}.s3-website${DASHED.test(region) ? '-' : '.'}${region}.${urlSuffix}`,
    };
  },
  async delete(on) {
    const optsIn = ({ Tags }: Partial<Bucket>): boolean => hasTag(Tags, 'aws-cdk:auto-delete-objects', 'true');
    if ([on.written, on.props, on.live].every(optsIn)) await empty(on);
    await on.aws.s3('DeleteBucket', { Bucket: on.id });
  },
  facets: [tags, ...SETTINGS, lifecycle],
};
