import type { BuiltInRule } from '../../model/rule.ts';
import { hasUnknown, isList, isMap, type Value, type ValueMap } from '../../model/value.ts';
import { LITERAL_CREDENTIAL } from '../../support/lint/credentials.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';

const WEB_PORTS = [80, 443];

function isOpen({ CidrIp, CidrIpv6, IpProtocol, FromPort, ToPort }: ValueMap): boolean {
  if (
    (CidrIp !== '0.0.0.0/0' && CidrIpv6 !== '::/0') ||
    hasUnknown([IpProtocol ?? null, FromPort ?? null, ToPort ?? null])
  )
    return false;
  const protocol = typeof IpProtocol === 'object' ? '' : String(IpProtocol);
  const isWeb = protocol !== '-1' && Number(FromPort) === Number(ToPort) && WEB_PORTS.includes(Number(FromPort));
  return !isWeb && !/^(?:icmp(?:v6)?|1|58)$/i.test(protocol);
}

const listed = (value: Value | undefined): readonly (Value | undefined)[] => (isList(value) ? value : [value]);

/** The keys that say who asks, or from where. Anybody can meet the others, such as `aws:SecureTransport`. */
const TELLS_WHO = /^(?:aws:(?:Source|VpcSource|Vpce|Principal(?!Type)|userid|username)|s3:DataAccessPoint)/i;
/** These also hold for a request that lacks the key, or has any other value. */
const HOLDS_FOR_STRANGERS = /Not|IfExists$|^Null$|^ForAllValues:/;
const EVERYTHING = new Set<unknown>(['*', '0.0.0.0/0', '::/0']);

function limitsWho(condition: Value | undefined): boolean {
  return Object.entries(mapAt(condition)).some(
    ([operator, tests]) =>
      !HOLDS_FOR_STRANGERS.test(operator) &&
      Object.entries(mapAt(tests)).some(
        ([key, values]) => TELLS_WHO.test(key) && !listed(values).some((value) => EVERYTHING.has(value)),
      ),
  );
}

function isForAnybody(statement: Value | undefined): boolean {
  const { Effect, Principal, Condition } = mapAt(statement);
  return (
    Effect === 'Allow' &&
    !hasUnknown(Condition) &&
    !limitsWho(Condition) &&
    listed(isMap(Principal) ? Principal.AWS : Principal).includes('*')
  );
}

export const RULES: readonly BuiltInRule[] = [
  LITERAL_CREDENTIAL,
  {
    id: 'aws/open-security-group',
    severity: 'warning',
    summary: 'the whole internet may connect, to other ports than 80 and 443',
    hint: 'Name the networks or the security group that need it.',
    types: ['AWS::EC2::SecurityGroup', 'AWS::EC2::SecurityGroupIngress'],
    *check({ spec }) {
      if (isOpen(spec)) yield { path: [] };
      for (const [index, rule] of listAt(spec, 'SecurityGroupIngress').entries())
        if (isOpen(mapAt(rule))) yield { path: ['SecurityGroupIngress', index] };
    },
  },
  {
    id: 'aws/public-bucket',
    severity: 'warning',
    summary: 'the bucket is open to the world',
    hint: 'Name who may use it, or serve it through CloudFront.',
    types: ['AWS::S3::Bucket', 'AWS::S3::BucketPolicy'],
    *check({ spec }) {
      if (/^(?:PublicRead|AuthenticatedRead)/.test(textAt(spec, 'AccessControl') ?? ''))
        yield { path: ['AccessControl'] };
      for (const [index, statement] of listed(mapAt(spec.PolicyDocument).Statement).entries())
        if (isForAnybody(statement)) yield { path: ['PolicyDocument', 'Statement', index] };
    },
  },
];
