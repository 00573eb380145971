import type { Aws } from '../../client/aws.ts';
import { isRefusal, Refusal, unlessMissing } from '../../client/errors.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Call, Props, Tag, Tagging } from '../../provider.ts';
import { ifAny } from '../shared.ts';

export const ec2Tags: Tagging<object> = {
  add: ({ aws, id }, Tags) => aws.ec2('CreateTags', { Resources: [id], Tags }),
  remove: ({ aws, id }, keys) => aws.ec2('DeleteTags', { Resources: [id], Tags: keys.map((Key) => ({ Key })) }),
};

/** The properties as a create takes them, with the tags in its own form. */
export function tagged(ResourceType: string, { Tags, ...rest }: Props<object>): object {
  return { ...rest, TagSpecifications: ifAny(Tags as Tag[] | undefined) && [{ ResourceType, Tags }] };
}

export function filters(values: Readonly<Record<string, unknown>>): object[] {
  return Object.entries(values).flatMap(([Name, value]) => (value === undefined ? [] : { Name, Values: [value] }));
}

/** The filter that finds what a create has made. */
export function byToken({ token }: Pick<Call, 'token'>): object[] {
  return filters({ [`tag:${TOKEN_TAG}`]: token });
}

/** Lambda cannot delete a function's network interfaces once its role has gone, so those that it has let go of are deleted here. */
export async function despiteLambda(
  aws: Aws,
  place: Readonly<Record<string, string>>,
  remove: () => Promise<unknown>,
): Promise<void> {
  await remove().catch(async (error: unknown) => {
    if (!isRefusal(error, /^DependencyViolation/)) throw error;
    const Filters = filters({ ...place, status: 'available', description: 'AWS Lambda VPC ENI*' });
    for (const { NetworkInterfaceId } of (await aws.ec2('DescribeNetworkInterfaces', { Filters })).NetworkInterfaces ??
      [])
      await unlessMissing(aws.ec2('DeleteNetworkInterface', { NetworkInterfaceId }));
    throw error;
  });
}

/** A call for many objects reports the failure of each in its answer. */
export function succeeded<
  T extends {
    readonly Unsuccessful?:
      | readonly { readonly Error?: { Code?: string | undefined; Message?: string | undefined } | undefined }[]
      | undefined;
  },
>(operation: string, answer: T): T {
  const failure = answer.Unsuccessful?.[0]?.Error;
  if (failure) throw new Refusal(operation, failure.Code ?? '', 400, failure.Message ?? '');
  return answer;
}
