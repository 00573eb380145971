import { member, type Value, type ValueMap } from '../../../model/value.ts';
import type { AwsKind } from './kind.ts';

/** A property of another resource, or with `item` one entry of its list. */
export function partOf(type: string, id: string, property: string, item = ''): string {
  return `${type} ${id} ${property} ${item}`.trim();
}

const texts = (value: Value | undefined): string[] => [value].flat().filter((each) => typeof each === 'string');

const PRINCIPALS = ['Role', 'User', 'Group'];

function onPrincipals(properties: ValueMap, property: string, item: Value | undefined): string[] {
  return PRINCIPALS.flatMap((principal) =>
    [...texts(properties[`${principal}s`]), ...texts(properties[`${principal}Name`])].map((name) =>
      partOf(`AWS::IAM::${principal}`, name, property, texts(item)[0]),
    ),
  );
}

type Parts = (properties: ValueMap, id: string) => string[];

const inlinePolicy: Parts = (properties) => onPrincipals(properties, 'Policies', properties.PolicyName);
const itself: Parts = (_, id) => [id];
const whole =
  (type: string, owner: string, ...names: string[]): Parts =>
  (properties) =>
    texts(properties[owner]).flatMap((id) => names.map((name) => partOf(type, id.replace(/^arn:.*\//, ''), name)));

/** The types that alter another resource. */
const PARTS: Readonly<Record<string, Parts>> = {
  'AWS::ApplicationAutoScaling::ScalableTarget': ({ ResourceId }) => texts(ResourceId).map(scaled),
  'AWS::EC2::SecurityGroupEgress': itself,
  'AWS::EC2::SecurityGroupIngress': itself,
  'AWS::ECS::ClusterCapacityProviderAssociations': whole(
    'AWS::ECS::Cluster',
    'Cluster',
    'CapacityProviders',
    'DefaultCapacityProviderStrategy',
  ),
  'AWS::IAM::GroupPolicy': inlinePolicy,
  'AWS::IAM::ManagedPolicy': (properties, arn) => onPrincipals(properties, 'ManagedPolicyArns', arn),
  'AWS::IAM::Policy': inlinePolicy,
  'AWS::IAM::RolePolicy': inlinePolicy,
  'AWS::IAM::UserPolicy': inlinePolicy,
  'Custom::LogRetention': whole('AWS::Logs::LogGroup', 'LogGroupName', 'RetentionInDays'),
  'Custom::S3BucketNotifications': whole('AWS::S3::Bucket', 'BucketName', 'NotificationConfiguration'),
};

/** Auto Scaling sets the capacity of this, as in `table/orders` or `service/cluster/web`. */
export function scaled(resourceId: string): string {
  return `scaled ${resourceId}`;
}

export function partsOf({ type, native }: AwsKind, id: string, properties: ValueMap): string[] | undefined {
  const parts = [...(member(PARTS, type)?.(properties, id) ?? []), ...(native?.parts?.(properties, id) ?? [])];
  return parts.length > 0 ? parts : undefined;
}
