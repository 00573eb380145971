import type { Aws } from '../client/aws.ts';
import { isRefusal, unlessMissing } from '../client/errors.ts';
import { despiteLostReplies } from '../lifecycle/converge.ts';
import { createBucket } from '../native/s3/bucket.ts';

/** What the names of trueup's own bucket and repository start with. The account and region follow, as in the CDK's. */
export const OWN_STORAGE = { bucket: 'trueup-assets-', repository: 'trueup-container-assets-' } as const;

export function ownName({ account, region }: Aws, kind: keyof typeof OWN_STORAGE): string {
  return `${OWN_STORAGE[kind]}${account}-${region}`;
}

/** Anybody can make a bucket of a name that can be guessed, so each call says whose it has to be. */
export function inBucket({ account }: Aws, Bucket: string, Key?: string): object {
  return { Bucket, Key, ExpectedBucketOwner: account };
}

export async function hasBucket(aws: Aws, name: string): Promise<boolean> {
  return (await unlessMissing(aws.s3('HeadBucket', inBucket(aws, name)))) !== undefined;
}

/** Makes it on first use. All stacks of an account and region share it, so no `destroy` takes it away. */
export function ownBucket(aws: Aws): Promise<string> {
  const name = ownName(aws, 'bucket');
  return aws.once('own bucket', () =>
    despiteLostReplies(async () => {
      if (await hasBucket(aws, name)) return name;
      await createBucket(aws, name).catch((error: unknown) =>
        isRefusal(error, /OwnedByYou/) ? undefined : Promise.reject(error),
      );
      return name;
    }),
  );
}
