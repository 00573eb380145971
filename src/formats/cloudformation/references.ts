import { didYouMean, fail } from '../../model/diagnostic.ts';
import { asMap, contains, isMap, type Plain, Secret, UNKNOWN, Unknown, type Value } from '../../model/value.ts';
import { partitionOf } from '../../platforms/aws/client/settings.ts';
import { NO_ECHO } from '../../platforms/aws/own/types.ts';
import { isCustom } from '../../platforms/aws/schemas/kinds.ts';
import { schemaOf } from '../../platforms/aws/schemas/schema.ts';
import type { Spot } from './evaluate.ts';
import type { Scope } from './scope.ts';

export const NESTED_STACK = 'AWS::CloudFormation::Stack';

const PSEUDO: Readonly<Record<string, (scope: Scope) => Value | undefined>> = {
  'AWS::AccountId': ({ account }) => account.id,
  'AWS::Region': ({ account }) => account.region,
  'AWS::Partition': ({ account: { region } }) => region && partitionOf(region).partition,
  'AWS::URLSuffix': ({ account: { region } }) => region && partitionOf(region).urlSuffix,
  'AWS::StackName': ({ name }) => name,
  'AWS::StackId': ({ id }) => id,
  'AWS::NotificationARNs': () => [],
};

export function referenceTo(name: string, spot: Spot): Value | undefined {
  const { scope, outputs, note } = spot;
  if (name === 'AWS::NoValue') return undefined;
  if (Object.hasOwn(PSEUDO, name) || scope.parameters.has(name)) {
    const value = Object.hasOwn(PSEUDO, name)
      ? (PSEUDO[name]?.(scope) ?? UNKNOWN)
      : scope.parameters.valueOf(name, spot);
    note?.(value);
    return value;
  }
  if (typeOf(name, spot) !== NESTED_STACK) return outputs(scope.addressOf(name).text, 'Ref');
  const child = scope.child(name);
  return child instanceof Unknown ? child : (child.id ?? UNKNOWN);
}

export function attributeOf(id: string, attribute: string, spot: Spot): Value {
  const { scope, outputs } = spot;
  const type = typeOf(id, spot);
  if (type === NESTED_STACK) {
    const child = scope.child(id);
    if (!attribute.startsWith('Outputs.'))
      fail(`a nested stack has no attribute "${attribute}"`, 'Write Outputs.NAME.');
    return child instanceof Unknown ? child : child.output(attribute.slice('Outputs.'.length), spot);
  }
  const known = schemaOf(type)?.attributes;
  if (known && !isCustom(type) && !Object.hasOwn(known, attribute)) {
    const names = Object.keys(known);
    fail(
      `${id}, a ${type}, has no attribute "${attribute}"`,
      didYouMean(attribute, names) ?? (names.length > 0 ? `It has: ${names.join(', ')}.` : 'It has none: use Ref.'),
    );
  }
  const blocks = type === 'AWS::EC2::VPC' && attribute === 'Ipv6CidrBlocks' ? ipv6BlocksOf(id, scope) : [];
  if (blocks.length > 0) return blocks.map((block) => attributeOf(block, 'Ipv6CidrBlock', spot));
  const { text } = scope.addressOf(id);
  const value = outputs(text, attribute);
  if (!isCustom(type)) return value;
  scope.asked.add(id);
  return outputs(text, NO_ECHO) === true ? new Secret(value) : value;
}

/** A VPC gets these after it has been made, so what it said of itself then does not have them. */
function ipv6BlocksOf(vpc: string, scope: Scope): string[] {
  const isItsBlock = ([, entry]: [string, Plain]): boolean => {
    const { Type, Properties } = asMap(entry);
    if (Type !== 'AWS::EC2::VPCCidrBlock' || !isMap(Properties) || scope.holds(entry) === false) return false;
    const isIpv6 = Object.keys(Properties).some((key) => key.includes('Ipv6'));
    return isIpv6 && contains(Properties.VpcId, (part) => part === vpc || part === `${vpc}.VpcId`);
  };
  return Object.entries(scope.section('Resources'))
    .filter(isItsBlock)
    .map(([id]) => id);
}

/** Of a resource that may be referred to from here. */
function typeOf(id: string, { scope, path }: Spot): string {
  const resources = scope.section('Resources');
  const entry = Object.hasOwn(resources, id) ? resources[id] : undefined;
  if (entry === undefined) {
    const known = [...Object.keys(resources), ...scope.parameters.names, ...Object.keys(PSEUDO)];
    fail(
      `there is no resource or parameter "${id}"`,
      didYouMean(id, known) ?? 'In Fn::Sub, write ${!Name} for text that is no placeholder.',
    );
  }
  if (path[0] === 'Conditions' || path[0] === 'Rules')
    fail(`${path[0]} cannot use the resource ${id}`, 'Use a parameter.');
  if (scope.holds(entry) === false)
    fail(`${id} is left out by its condition`, 'Use it only inside an Fn::If on that condition.');
  return isMap(entry) && typeof entry.Type === 'string' ? entry.Type : '';
}
