import { unlessMissing } from '../../client/errors.ts';
import type { Facet } from '../../provider.ts';
import { words } from '../../schemas/schema.ts';
import { only } from '../shared.ts';

export interface Settings {
  readonly AccessControl?: string;
  readonly NotificationConfiguration?: {
    readonly EventBridgeConfiguration?: { readonly EventBridgeEnabled?: boolean };
  };
  readonly ObjectLockConfiguration?: object;
  readonly WebsiteConfiguration?: { readonly IndexDocument?: string; readonly ErrorDocument?: string };
}

const allBlocks = (isOn: boolean): Record<string, boolean> =>
  Object.fromEntries(
    words('BlockPublicAcls BlockPublicPolicy IgnorePublicAcls RestrictPublicBuckets').map((name) => [name, isOn]),
  );

export const BLOCK_ALL: Readonly<Record<string, boolean>> = allBlocks(true);

const publicAccess: Facet<Settings> = {
  properties: 'PublicAccessBlockConfiguration',
  isSecurity: true,
  async read({ aws, id }) {
    const found = await unlessMissing(aws.s3('GetPublicAccessBlock', { Bucket: id }));
    return { PublicAccessBlockConfiguration: { ...allBlocks(false), ...found?.PublicAccessBlockConfiguration } };
  },
  write: ({ aws, id, props }) =>
    aws.s3('PutPublicAccessBlock', {
      Bucket: id,
      PublicAccessBlockConfiguration: { ...allBlocks(false), ...(props.PublicAccessBlockConfiguration as object) },
    }),
};

const ownership: Facet<Settings> = {
  properties: 'OwnershipControls',
  isSecurity: true,
  async read({ aws, id }) {
    const found = await unlessMissing(aws.s3('GetBucketOwnershipControls', { Bucket: id }));
    return { OwnershipControls: found?.OwnershipControls ?? { Rules: [{ ObjectOwnership: 'ObjectWriter' }] } };
  },
  write: ({ aws, id, props }) =>
    aws.s3('PutBucketOwnershipControls', { Bucket: id, ...only(props, 'OwnershipControls') }),
};

const acl: Facet<Settings> = {
  properties: 'AccessControl',
  async write({ aws, id, props: { AccessControl = 'Private' }, applied }) {
    // A bucket whose ACLs are switched off refuses the call, and is private anyway.
    if (AccessControl === (applied.AccessControl ?? 'Private')) return;
    await aws.s3('PutBucketAcl', { Bucket: id, ACL: AccessControl.replace(/\B[A-Z]/g, '-$&').toLowerCase() });
  },
};

const encryption: Facet<Settings> = {
  properties: 'BucketEncryption',
  isSecurity: true,
  read: async ({ aws, id }) => ({
    BucketEncryption: (await aws.s3('GetBucketEncryption', { Bucket: id })).ServerSideEncryptionConfiguration,
  }),
  write: ({ aws, id: Bucket, props: { BucketEncryption } }) =>
    BucketEncryption
      ? aws.s3('PutBucketEncryption', { Bucket, ServerSideEncryptionConfiguration: BucketEncryption })
      : aws.s3('DeleteBucketEncryption', { Bucket }),
};

const versioning: Facet<Settings> = {
  properties: 'VersioningConfiguration',
  async read({ aws, id, props }) {
    // A lock switches it on for good.
    if (props.ObjectLockEnabled && props.VersioningConfiguration === undefined) return {};
    const { Status } = await aws.s3('GetBucketVersioning', { Bucket: id });
    return Status ? { VersioningConfiguration: { Status } } : {};
  },
  write: ({ aws, id, props }) =>
    aws.s3('PutBucketVersioning', { Bucket: id, ...only(props, 'VersioningConfiguration') }),
};

const objectLock: Facet<Settings> = {
  properties: 'ObjectLockConfiguration ObjectLockEnabled',
  async read({ aws, id }) {
    const { ObjectLockConfiguration } = await aws.s3('GetObjectLockConfiguration', { Bucket: id });
    return ObjectLockConfiguration?.ObjectLockEnabled === 'Enabled'
      ? { ObjectLockConfiguration, ObjectLockEnabled: true }
      : {};
  },
  async write({ aws, id, props, live, applied }) {
    if (!props.ObjectLockEnabled && !props.ObjectLockConfiguration && !live.ObjectLockEnabled) return;
    if (!props.ObjectLockConfiguration && Object.keys(applied).length === 0) return;
    await aws.s3('PutObjectLockConfiguration', {
      Bucket: id,
      ObjectLockConfiguration: { ObjectLockEnabled: 'Enabled', ...props.ObjectLockConfiguration },
    });
  },
};

const cors: Facet<Settings> = {
  properties: 'CorsConfiguration',
  read: async ({ aws, id }) => ({ CorsConfiguration: await aws.s3('GetBucketCors', { Bucket: id }) }),
  write: ({ aws, id: Bucket, props: { CorsConfiguration } }) =>
    CorsConfiguration ? aws.s3('PutBucketCors', { Bucket, CorsConfiguration }) : aws.s3('DeleteBucketCors', { Bucket }),
};

const logging: Facet<Settings> = {
  properties: 'LoggingConfiguration',
  read: async ({ aws, id }) => ({
    LoggingConfiguration: (await aws.s3('GetBucketLogging', { Bucket: id })).LoggingEnabled,
  }),
  write({ aws, id, props: { LoggingConfiguration } }) {
    const LoggingEnabled = LoggingConfiguration && {
      DestinationBucketName: id,
      LogFilePrefix: '',
      ...LoggingConfiguration,
    };
    return aws.s3('PutBucketLogging', { Bucket: id, BucketLoggingStatus: { LoggingEnabled } });
  },
};

interface Notice {
  readonly Events?: readonly string[] | undefined;
  readonly Filter?:
    | {
        readonly Key?:
          | { readonly FilterRules?: readonly { readonly Name?: string | undefined }[] | undefined }
          | undefined;
      }
    | undefined;
}

/** A template has one event to an entry, and the names of its filters in lower case. */
function byEvent(notices: readonly Notice[] = []): object[] {
  return notices.flatMap(({ Events = [], Filter, ...rest }) => {
    const Rules = Filter?.Key?.FilterRules?.map((rule) => ({ ...rule, Name: rule.Name?.toLowerCase() }));
    return Events.map((Event) => ({ ...rest, Event, Filter: Rules && { S3Key: { Rules } } }));
  });
}

const notifications: Facet<Settings> = {
  properties: 'NotificationConfiguration',
  async read({ aws, id }) {
    const found = await aws.s3('GetBucketNotificationConfiguration', { Bucket: id });
    return {
      NotificationConfiguration: {
        EventBridgeConfiguration: found.EventBridgeConfiguration && { EventBridgeEnabled: true },
        LambdaConfigurations: byEvent(found.LambdaFunctionConfigurations),
        QueueConfigurations: byEvent(found.QueueConfigurations),
        TopicConfigurations: byEvent(found.TopicConfigurations),
      },
    };
  },
  write({ aws, id, props: { NotificationConfiguration: wanted } }) {
    const EventBridgeConfiguration = wanted?.EventBridgeConfiguration?.EventBridgeEnabled ? {} : undefined;
    return aws.s3('PutBucketNotificationConfiguration', {
      Bucket: id,
      NotificationConfiguration: { ...wanted, EventBridgeConfiguration },
    });
  },
};

const replication: Facet<Settings> = {
  properties: 'ReplicationConfiguration',
  read: async ({ aws, id }) =>
    only({ ...(await aws.s3('GetBucketReplication', { Bucket: id })) }, 'ReplicationConfiguration'),
  write({ aws, id: Bucket, props }) {
    const wanted = props.ReplicationConfiguration as { Rules: { Filter?: object }[] } | undefined;
    if (wanted === undefined) return aws.s3('DeleteBucketReplication', { Bucket });
    const Rules = wanted.Rules.map((rule) => (rule.Filter ? rule : { Prefix: '', ...rule }));
    return aws.s3('PutBucketReplication', { Bucket, ReplicationConfiguration: { ...wanted, Rules } });
  },
};

const website: Facet<Settings> = {
  properties: 'WebsiteConfiguration',
  async read({ aws, id }) {
    const found = await aws.s3('GetBucketWebsite', { Bucket: id });
    return {
      WebsiteConfiguration: {
        ...found,
        IndexDocument: found.IndexDocument?.Suffix,
        ErrorDocument: found.ErrorDocument?.Key,
      },
    };
  },
  write({ aws, id: Bucket, props: { WebsiteConfiguration: wanted } }) {
    if (wanted === undefined) return aws.s3('DeleteBucketWebsite', { Bucket });
    const { IndexDocument: Suffix, ErrorDocument: Key } = wanted;
    const documents = { IndexDocument: Suffix ? { Suffix } : undefined, ErrorDocument: Key ? { Key } : undefined };
    return aws.s3('PutBucketWebsite', { Bucket, WebsiteConfiguration: { ...wanted, ...documents } });
  },
};

/** In the order in which they allow each other. */
export const SETTINGS: readonly Facet<Settings>[] = [
  publicAccess,
  ownership,
  acl,
  encryption,
  versioning,
  objectLock,
  cors,
  logging,
  notifications,
  replication,
  website,
];
