import { fail, messageOf } from '../../model/diagnostic.ts';
import { valueAt } from '../../model/field-path.ts';
import { equal, member, type Plain, type PlainMap } from '../../model/value.ts';
import { type Aws, allPages } from '../../platforms/aws/client/aws.ts';
import { isMissing } from '../../platforms/aws/client/errors.ts';
import type { Missing } from './assembly.ts';
import { ami, endpointZones, securityGroup, vpc, zones } from './look-ups/ec2.ts';
import { listener, loadBalancer } from './look-ups/load-balancers.ts';
import { NothingMatches, theOne } from './look-ups/matches.ts';

type Provider = (aws: Aws, props: never) => Promise<unknown>;

async function parameter(aws: Aws, { parameterName }: { parameterName: string }): Promise<unknown> {
  return (await aws.ssm('GetParameter', { Name: parameterName })).Parameter?.Value;
}

async function hostedZone(
  aws: Aws,
  { domainName, privateZone = false, vpcId }: { domainName: string; privateZone?: boolean; vpcId?: string },
): Promise<unknown> {
  const DNSName = domainName.replace(/\.?$/, '.');
  const { HostedZones = [] } = await aws.route53('ListHostedZonesByName', { DNSName });
  const matches = [];
  for (const { Id, Name } of HostedZones.filter(
    (zone) => zone.Name === DNSName && (zone.Config?.PrivateZone ?? false) === privateZone,
  )) {
    if (!vpcId || (await aws.route53('GetHostedZone', { Id })).VPCs?.some(({ VPCId }) => VPCId === vpcId))
      matches.push({ Id, Name });
  }
  return theOne(matches, 'hosted zone');
}

async function key(aws: Aws, { aliasName }: { aliasName: string }): Promise<unknown> {
  const aliases = await allPages((Marker) =>
    aws.kms('ListAliases', { Marker }).then((page) => [page.Aliases, page.NextMarker]),
  );
  return {
    keyId: theOne(
      aliases.filter(({ AliasName }) => AliasName === aliasName),
      'key',
    ).TargetKeyId,
  };
}

interface ResourceQuery {
  readonly typeName: string;
  readonly exactIdentifier?: string;
  readonly propertyMatch?: PlainMap;
  readonly resourceModel?: PlainMap;
  readonly propertiesToReturn: readonly string[];
  readonly expectedMatchCount?: 'any' | 'at-least-one' | 'at-most-one' | 'exactly-one';
}

async function resources(aws: Aws, query: ResourceQuery): Promise<unknown> {
  const {
    typeName: TypeName,
    exactIdentifier,
    propertyMatch = {},
    resourceModel: ResourceModel,
    expectedMatchCount = 'any',
  } = query;
  const described = exactIdentifier
    ? [(await aws.cloudControl('GetResource', { TypeName, Identifier: exactIdentifier })).ResourceDescription ?? {}]
    : await allPages((NextToken) =>
        aws
          .cloudControl('ListResources', { TypeName, ResourceModel, NextToken })
          .then((page) => [page.ResourceDescriptions, page.NextToken]),
      );
  const matches = described
    .map(({ Identifier, Properties = '{}' }) => ({
      Identifier,
      at: (path: string) => valueAt(JSON.parse(Properties) as Plain, path.split('.')),
    }))
    .filter(({ at }) => Object.entries(propertyMatch).every(([path, wanted]) => equal(at(path), wanted)));
  const isAmiss =
    matches.length === 0
      ? /least|exactly/.test(expectedMatchCount)
      : matches.length > 1 && /most|exactly/.test(expectedMatchCount);
  if (isAmiss) theOne(matches, TypeName);
  return matches.map(({ Identifier, at }) => ({
    ...Object.fromEntries(query.propertiesToReturn.map((path) => [path, at(path)])),
    Identifier,
  }));
}

/** Each gives its answer in the form that the CDK's library reads. */
const PROVIDERS: Readonly<Record<string, Provider>> = {
  ami,
  'availability-zones': zones,
  'cc-api-provider': resources,
  'endpoint-service-availability-zones': endpointZones,
  'hosted-zone': hostedZone,
  'key-provider': key,
  'load-balancer': loadBalancer,
  'load-balancer-listener': listener,
  'security-group': securityGroup,
  ssm: parameter,
  'vpc-provider': vpc,
};

/** `isMadeUp` says that nothing matches, and that the app has given a value for that case. */
export async function lookUp(
  own: Aws,
  { key: name, provider, props }: Missing,
): Promise<{ value: Plain; isMadeUp?: true }> {
  const advice = 'Correct the look-up in the app, or put its value into cdk.context.json.';
  const ask =
    member(PROVIDERS, provider) ?? fail(`trueup has no look-up called "${provider}", which ${name} needs`, advice);
  const { account = own.account, region, lookupRoleArn } = props as Readonly<Record<string, string | undefined>>;
  try {
    if (account !== own.account && !lookupRoleArn) throw new Error(`the credentials are of account ${own.account}`);
    const roleArn = account === own.account ? undefined : lookupRoleArn?.replace('${AWS::Partition}', own.partition);
    const answer = await ask(await own.elsewhere({ region, roleArn }), props as never);
    return { value: JSON.parse(JSON.stringify(answer ?? null)) as Plain };
  } catch (error) {
    const isNone = error instanceof NothingMatches || isMissing(error);
    if (isNone && props.ignoreErrorOnMissingContext && props.dummyValue !== undefined)
      return { value: props.dummyValue, isMadeUp: true };
    return fail(`cannot look up ${name}: ${messageOf(error)}`, advice);
  }
}
