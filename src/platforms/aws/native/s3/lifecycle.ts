import type { Facet, Tag } from '../../provider.ts';
import { ifAny, only } from '../shared.ts';

interface Rule {
  readonly Prefix?: string;
  readonly TagFilters?: readonly Tag[];
  readonly ObjectSizeGreaterThan?: number;
  readonly ObjectSizeLessThan?: number;
  readonly Transitions?: readonly object[];
  readonly NoncurrentVersionTransitions?: readonly object[];
  readonly [other: string]: unknown;
}

export interface WithLifecycle {
  readonly LifecycleConfiguration?: {
    readonly Rules: readonly Rule[];
    readonly TransitionDefaultMinimumObjectSize?: string;
  };
}

const unlessHollow = (map: object): object | undefined =>
  Object.values(map).some((value) => value !== undefined) ? map : undefined;

/** One condition stands alone, and several go under `And`. */
function filterOf({ Prefix, TagFilters = [], ObjectSizeGreaterThan, ObjectSizeLessThan }: Rule): object {
  const others = { Prefix: Prefix || undefined, ObjectSizeGreaterThan, ObjectSizeLessThan };
  const count = TagFilters.length + Object.values(others).filter((value) => value !== undefined).length;
  if (count > 1) return { And: { ...others, Tags: ifAny(TagFilters) } };
  return count === 0 ? { Prefix: '' } : { ...others, Tag: TagFilters[0] };
}

function ruleFor(rule: Rule): object {
  const {
    ExpirationDate,
    ExpirationInDays,
    ExpiredObjectDeleteMarker,
    NoncurrentVersionExpirationInDays: NoncurrentDays,
  } = rule;
  const both = (many: readonly object[] = [], one: unknown): readonly unknown[] | undefined =>
    ifAny(one ? [...many, one] : many);
  return {
    ...only(rule, 'Id Status AbortIncompleteMultipartUpload'),
    Filter: filterOf(rule),
    Expiration: unlessHollow({
      Date: ExpirationDate,
      Days: ExpirationInDays,
      ExpiredObjectDeleteMarker: ExpiredObjectDeleteMarker || undefined,
    }),
    NoncurrentVersionExpiration: rule.NoncurrentVersionExpiration ?? unlessHollow({ NoncurrentDays }),
    Transitions: both(rule.Transitions, rule.Transition),
    NoncurrentVersionTransitions: both(rule.NoncurrentVersionTransitions, rule.NoncurrentVersionTransition),
  };
}

export const lifecycle: Facet<WithLifecycle> = {
  properties: 'LifecycleConfiguration',
  async read({ aws, id }) {
    const { Rules = [], TransitionDefaultMinimumObjectSize } = await aws.s3('GetBucketLifecycleConfiguration', {
      Bucket: id,
    });
    const rules = Rules.map(({ Filter: { And, Tag: tag, ...alone } = {}, Expiration, ...rule }) => ({
      ...rule,
      ...alone,
      ...And,
      TagFilters: And?.Tags ?? (tag && [tag]),
      ExpirationDate: Expiration?.Date?.toISOString().replace('.000Z', 'Z'),
      ExpirationInDays: Expiration?.Days,
      ExpiredObjectDeleteMarker: Expiration?.ExpiredObjectDeleteMarker,
    }));
    return { LifecycleConfiguration: { Rules: rules, TransitionDefaultMinimumObjectSize } };
  },
  write({ aws, id: Bucket, props: { LifecycleConfiguration: wanted } }) {
    if (!wanted?.Rules.length) return aws.s3('DeleteBucketLifecycle', { Bucket });
    const { Rules, ...rest } = wanted;
    return aws.s3('PutBucketLifecycleConfiguration', {
      Bucket,
      ...rest,
      LifecycleConfiguration: { Rules: Rules.map(ruleFor) },
    });
  },
};
