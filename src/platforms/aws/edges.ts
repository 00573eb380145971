import type { Peer } from '../../model/platform.ts';
import { groupBy } from '../../support/collections.ts';
import { words } from './schemas/schema.ts';

/** What templates leave unsaid: each of the first is made after, and deleted before, each of the second. */
const ORDER: readonly (readonly [later: string, earlier: string])[] = [
  [
    'EC2::NatGateway EC2::EIP EC2::Route EC2::Instance ElasticLoadBalancingV2::LoadBalancer',
    'EC2::VPCGatewayAttachment',
  ],
  ['ECS::Service', 'EC2::VPCGatewayAttachment EC2::Route ECS::ClusterCapacityProviderAssociations'],
  ['ApiGateway::Deployment', 'ApiGateway::Method'],
  ['ApiGateway::Stage', 'ApiGateway::Account'],
  [
    'CloudFront::Distribution',
    'CloudFront::CachePolicy CloudFront::ResponseHeadersPolicy CloudFront::OriginRequestPolicy CloudFront::OriginAccessControl',
  ],
  ['CloudWatch::CompositeAlarm', 'CloudWatch::Alarm'],
];

/** Where one names another in plain text rather than by `Ref`: the type and property of each. */
const BY_NAME: readonly (readonly [later: string, naming: string, earlier: string, named: string])[] = [
  ['Events::Rule', 'EventBusName', 'Events::EventBus', 'Name'],
  ['S3::BucketPolicy', 'Bucket', 'S3::Bucket', 'BucketName'],
  ['Lambda::Permission', 'FunctionName', 'Lambda::Function', 'FunctionName'],
];

export function* awsEdges(resources: readonly Peer[]): Generator<readonly [number, number]> {
  const byType = groupBy(resources.keys(), (index) => resources[index]?.type);
  const among = (types: string): number[] => words(types).flatMap((type) => byType.get(`AWS::${type}`) ?? []);
  for (const [laterTypes, earlierTypes] of ORDER)
    for (const later of among(laterTypes)) for (const earlier of among(earlierTypes)) yield [later, earlier];
  for (const [laterType, naming, earlierType, named] of BY_NAME) {
    const owners = new Map(among(earlierType).map((index) => [resources[index]?.spec[named], index]));
    for (const later of among(laterType)) {
      const name = resources[later]?.spec[naming];
      const earlier = typeof name === 'string' ? owners.get(name) : undefined;
      if (earlier !== undefined) yield [later, earlier];
    }
  }
}
