import { allPages, type Aws } from '../../client/aws.ts';
import { isRefusal, Refusal } from '../../client/errors.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Provider, Tag } from '../../provider.ts';
import { except, hasTag } from '../shared.ts';

const spelt = (tags: readonly Tag[] = []): object[] =>
  tags.map(({ Key, Value = '' }) => ({ TagKey: Key, TagValue: Value }));

function tagsOf(aws: Aws, KeyId: string | undefined): Promise<Partial<Tag>[]> {
  return allPages(async (Marker) => {
    const page = await aws.kms('ListResourceTags', { KeyId, Marker });
    return [page.Tags?.map(({ TagKey, TagValue }) => ({ Key: TagKey, Value: TagValue })), page.NextMarker];
  });
}

/** The policy of a key that was made without one. */
function usualPolicy({ partition, account }: Aws): object {
  const Principal = { AWS: `arn:${partition}:iam::${account}:root` };
  const Statement = [
    { Sid: 'Enable IAM User Permissions', Effect: 'Allow', Principal, Action: 'kms:*', Resource: '*' },
  ];
  return { Version: '2012-10-17', Id: 'key-default-1', Statement };
}

export const key: Provider<{ readonly Tags?: readonly Tag[] }> = {
  handles: `BypassPolicyLockoutSafetyCheck Description Enabled EnableKeyRotation KeyPolicy KeySpec KeyUsage MultiRegion Origin
    PendingWindowInDays RotationPeriodInDays Tags`,
  defaults: {
    Description: '',
    Enabled: true,
    EnableKeyRotation: false,
    KeySpec: 'SYMMETRIC_DEFAULT',
    KeyUsage: 'ENCRYPT_DECRYPT',
    MultiRegion: false,
    Origin: 'AWS_KMS',
  },
  varying: 'KeyPolicy',
  fixed: 'KeySpec KeyUsage MultiRegion Origin',
  isMarked: true,
  async find({ aws, token }) {
    const keys = await allPages(async (Marker) => {
      const page = await aws.kms('ListKeys', { Marker });
      return [page.Keys, page.NextMarker];
    });
    for (const { KeyId } of keys) {
      // Other people's keys may not show their tags, or be gone by now.
      const tags = await tagsOf(aws, KeyId).catch((error: unknown) =>
        isRefusal(error, /AccessDenied|NotFound/) ? [] : Promise.reject(error),
      );
      if (hasTag(tags, TOKEN_TAG, token)) return KeyId;
    }
    return undefined;
  },
  async create({ aws, props }) {
    const request = {
      ...except(props, 'KeyPolicy PendingWindowInDays'),
      Policy: props.KeyPolicy,
      Tags: spelt(props.Tags),
    };
    return (await aws.kms('CreateKey', request)).KeyMetadata?.KeyId;
  },
  async read({ aws, id }) {
    const { KeyMetadata: found } = await aws.kms('DescribeKey', { KeyId: id });
    return found?.KeyState?.endsWith('Deletion') ? undefined : { ...found };
  },
  async update({ aws, id, props, changed }) {
    if (changed('Description')) await aws.kms('UpdateKeyDescription', { KeyId: id, Description: props.Description });
  },
  async delete({ aws, id, props: { PendingWindowInDays } }) {
    await aws.kms('ScheduleKeyDeletion', { KeyId: id, PendingWindowInDays }).catch((error: unknown) => {
      if (!(error instanceof Refusal && error.message.includes('pending deletion'))) throw error;
    });
  },
  facets: [
    {
      properties: 'KeyPolicy',
      isSecurity: true,
      isCreated: true,
      read: async ({ aws, id }) => ({
        KeyPolicy: (await aws.kms('GetKeyPolicy', { KeyId: id, PolicyName: 'default' })).Policy,
      }),
      write: ({ aws, id, props: { KeyPolicy = usualPolicy(aws), BypassPolicyLockoutSafetyCheck } }) =>
        aws.kms('PutKeyPolicy', {
          KeyId: id,
          PolicyName: 'default',
          Policy: KeyPolicy,
          BypassPolicyLockoutSafetyCheck,
        }),
    },
    {
      properties: 'EnableKeyRotation RotationPeriodInDays',
      isSecurity: true,
      async read({ aws, id }, { KeySpec = 'SYMMETRIC_DEFAULT', Origin = 'AWS_KMS' }) {
        if (KeySpec !== 'SYMMETRIC_DEFAULT' || Origin !== 'AWS_KMS') return {};
        return { EnableKeyRotation: (await aws.kms('GetKeyRotationStatus', { KeyId: id })).KeyRotationEnabled };
      },
      async write({ aws, id: KeyId, props, live, applied }) {
        const RotationPeriodInDays = props.RotationPeriodInDays ?? (applied.RotationPeriodInDays ? 365 : undefined);
        if (props.EnableKeyRotation) await aws.kms('EnableKeyRotation', { KeyId, RotationPeriodInDays });
        else if (live.EnableKeyRotation) await aws.kms('DisableKeyRotation', { KeyId });
      },
    },
    {
      properties: 'Enabled',
      async write({ aws, id: KeyId, props: { Enabled }, live }) {
        if (Enabled !== (live.Enabled ?? true)) await aws.kms(Enabled ? 'EnableKey' : 'DisableKey', { KeyId });
      },
    },
  ],
  tags: {
    list: ({ aws, id }) => tagsOf(aws, id),
    add: ({ aws, id }, tags) => aws.kms('TagResource', { KeyId: id, Tags: spelt(tags) }),
    remove: ({ aws, id }, TagKeys) => aws.kms('UntagResource', { KeyId: id, TagKeys }),
  },
};
