import { type Aws, allPages } from '../../../platforms/aws/client/aws.ts';
import { hasTag } from '../../../platforms/aws/native/shared.ts';
import { theOne } from './matches.ts';

interface BalancerQuery {
  readonly loadBalancerType: string;
  readonly loadBalancerArn?: string | undefined;
  readonly loadBalancerTags?: readonly { readonly key: string; readonly value: string }[];
}

interface ListenerQuery extends BalancerQuery {
  readonly listenerArn?: string;
  readonly listenerProtocol?: string;
  readonly listenerPort?: number;
}

interface Balancer {
  readonly loadBalancerArn: string | undefined;
  readonly securityGroupIds: readonly string[];
}

async function balancers(
  aws: Aws,
  { loadBalancerType, loadBalancerArn, loadBalancerTags = [] }: BalancerQuery,
): Promise<Balancer[]> {
  const LoadBalancerArns = loadBalancerArn && [loadBalancerArn];
  const all = await allPages((Marker) =>
    aws
      .elb('DescribeLoadBalancers', { LoadBalancerArns, Marker })
      .then((page) => [page.LoadBalancers, page.NextMarker]),
  );
  const matches = [];
  for (const found of all.filter(({ Type }) => Type === loadBalancerType)) {
    const tags =
      loadBalancerTags.length > 0
        ? await aws.elb('DescribeTags', { ResourceArns: [found.LoadBalancerArn] })
        : undefined;
    if (!loadBalancerTags.every(({ key, value }) => hasTag(tags?.TagDescriptions?.[0]?.Tags, key, value))) continue;
    matches.push({
      loadBalancerArn: found.LoadBalancerArn,
      loadBalancerCanonicalHostedZoneId: found.CanonicalHostedZoneId,
      loadBalancerDnsName: found.DNSName,
      vpcId: found.VpcId,
      securityGroupIds: found.SecurityGroups ?? [],
      ipAddressType: found.IpAddressType ?? 'ipv4',
    });
  }
  return matches;
}

export async function loadBalancer(aws: Aws, query: BalancerQuery): Promise<unknown> {
  return theOne(await balancers(aws, query), 'load balancer');
}

export async function listener(aws: Aws, query: ListenerQuery): Promise<unknown> {
  const { listenerArn, listenerPort, listenerProtocol } = query;
  const named = listenerArn && (await aws.elb('DescribeListeners', { ListenerArns: [listenerArn] })).Listeners?.[0];
  const matches = [];
  for (const { loadBalancerArn, securityGroupIds } of await balancers(
    aws,
    named ? { ...query, loadBalancerArn: named.LoadBalancerArn } : query,
  )) {
    const all = await allPages((Marker) =>
      aws
        .elb('DescribeListeners', { LoadBalancerArn: loadBalancerArn, Marker })
        .then((page) => [page.Listeners, page.NextMarker]),
    );
    for (const { ListenerArn, Port, Protocol } of all) {
      const fits =
        (listenerArn ?? ListenerArn) === ListenerArn &&
        (listenerPort ?? Port) === Port &&
        (listenerProtocol ?? Protocol) === Protocol;
      if (fits) matches.push({ listenerArn: ListenerArn, listenerPort: Port, securityGroupIds });
    }
  }
  return theOne(matches, 'listener');
}
