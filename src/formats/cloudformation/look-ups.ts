import { didYouMean, fail } from '../../model/diagnostic.ts';
import {
  asMap,
  isList,
  member,
  type Plain,
  type PlainMap,
  UNKNOWN,
  Unknown,
  type Value,
  type ValueMap,
} from '../../model/value.ts';
import { type Aws, allPages } from '../../platforms/aws/client/aws.ts';
import { Refusal } from '../../platforms/aws/client/errors.ts';
import { type Export, exportsIn } from '../../platforms/aws/own/exports.ts';
import type { Spot } from './evaluate.ts';
import type { Scope } from './scope.ts';

export function availabilityZones(scope: Scope, region: string): Value {
  return scope.lookUp(`the availability zones of ${region || 'the region'}`, async (aws) => {
    const there = await aws.elsewhere({ region: region || undefined });
    const { AvailabilityZones = [] } = await there.ec2('DescribeAvailabilityZones');
    const usual = AvailabilityZones.filter(
      ({ State, ZoneType = 'availability-zone' }) => State === 'available' && ZoneType === 'availability-zone',
    );
    return usual.map(({ ZoneName = '' }) => ZoneName).toSorted();
  });
}

/** Those of trueup's stacks, and of CloudFormation's. */
export function accountExports(scope: Scope): readonly Export[] | Unknown {
  return scope.lookUp('the exports of the account', async (aws) => {
    const theirs = allPages(async (NextToken) => {
      const page = await aws.cloudFormation('ListExports', { NextToken });
      const named = page.Exports?.map(({ Name = '', Value = '', ExportingStackId = '' }) => ({
        name: Name,
        value: Value,
        stack: ExportingStackId.split('/')[1] ?? '',
      }));
      return [named, page.NextToken];
    });
    return (await Promise.all([exportsIn(aws), theirs])).flat();
  });
}

/** An export of a stack in the same source is used directly, so that one run can make both. */
export function importedValue(name: string, spot: Spot): Value {
  const { scope } = spot;
  scope.root.imports.add(name);
  const peers = scope.peers.filter(
    ({ account }) => account.id === scope.account.id && account.region === scope.account.region,
  );
  for (const peer of peers.filter((each) => each !== scope.root)) {
    const exported = peer.exports().find((each) => each.name === name);
    if (exported === undefined) continue;
    scope.root.imports.delete(name);
    return exported.scope.output(exported.output, spot);
  }
  const all = accountExports(scope);
  if (all instanceof Unknown) return all;
  const found = all.find(
    (each) => each.name === name && (scope.isPast || !peers.some((peer) => peer.name === each.stack)),
  );
  if (found === undefined)
    return scope.awaiting(
      `no stack exports "${name}"`,
      didYouMean(
        name,
        all.map((each) => each.name),
      ) ?? 'Apply the stack that exports it first.',
    );
  spot.note?.(found.value);
  return found.value;
}

export interface DescribedStack {
  readonly StackId?: string | undefined;
  readonly StackName?: string | undefined;
  readonly StackStatus?: string | undefined;
  readonly Tags?: readonly { readonly Key?: string | undefined; readonly Value?: string | undefined }[] | undefined;
  readonly Outputs?:
    | readonly { readonly OutputKey?: string | undefined; readonly OutputValue?: string | undefined }[]
    | undefined;
  readonly Parameters?:
    | readonly { readonly [Key in 'ParameterKey' | 'ParameterValue' | 'ResolvedValue']?: string | undefined }[]
    | undefined;
}

export async function describedStack(aws: Aws, StackName: string): Promise<DescribedStack | undefined> {
  try {
    return (await aws.cloudFormation('DescribeStacks', { StackName })).Stacks?.[0];
  } catch (error) {
    if (error instanceof Refusal && error.message.includes('does not exist')) return undefined;
    throw error;
  }
}

export function stackOutput(request: Plain, spot: Spot): Value {
  const { scope } = spot;
  const {
    StackName,
    OutputName,
    Region: region = scope.account.region,
    RoleArn: roleArn,
  } = asMap(request) as Record<string, string | undefined>;
  if (typeof StackName !== 'string' || typeof OutputName !== 'string')
    fail('Fn::GetStackOutput needs StackName and OutputName', 'Add them.');
  const accountId = roleArn?.split(':')[4] ?? scope.account.id;
  const peer = scope.peers.find(
    ({ name, account }) => name === StackName && account.region === region && account.id === accountId,
  );
  if (peer) return peer.output(OutputName, spot);
  const outputs = scope.lookUp(
    `the outputs of stack ${StackName} in ${region} ${roleArn ?? ''}`.trim(),
    async (aws): Promise<ValueMap | undefined> => {
      const there = await aws.elsewhere({ region, roleArn });
      const own = await scope.request.outputsOf?.(StackName, there.pin ?? '');
      const theirs = own ? undefined : await describedStack(there, StackName);
      return (
        own ??
        (theirs &&
          Object.fromEntries(
            (theirs.Outputs ?? []).map(({ OutputKey = '', OutputValue = '' }) => [OutputKey, OutputValue]),
          ))
      );
    },
  );
  if (outputs instanceof Unknown) return outputs;
  if (outputs === undefined)
    return scope.lacking(
      `there is no stack ${StackName} in ${region}`,
      'Apply it first. One that trueup deploys from elsewhere has to export the value.',
    );
  const value = member(outputs, OutputName);
  if (value === undefined)
    return scope.lacking(
      `stack ${StackName} has no output "${OutputName}"`,
      didYouMean(OutputName, Object.keys(outputs)) ?? 'Check its name.',
    );
  spot.note?.(value);
  return value;
}

type Tagged = { readonly Tags?: DescribedStack['Tags'] };

const withTags = ({ Tags = [] }: Tagged, own: Readonly<Record<string, string | undefined>>): PlainMap =>
  Object.fromEntries(
    [...Tags.map(({ Key, Value }) => [`Tags.${Key}`, Value]), ...Object.entries(own)].filter(
      ([, value]) => value !== undefined,
    ),
  ) as PlainMap;

const groupsIn = (
  aws: Aws,
): Promise<(Tagged & { readonly [Key in 'GroupId' | 'GroupName' | 'VpcId']?: string | undefined })[]> =>
  allPages((NextToken) =>
    aws.ec2('DescribeSecurityGroups', { NextToken }).then((page) => [page.SecurityGroups, page.NextToken]),
  );

/** What rules may ask about, each with its `Id` and its attributes. */
const LISTINGS: Readonly<Record<string, (aws: Aws) => Promise<PlainMap[]>>> = {
  'AWS::EC2::SecurityGroup::Id': async (aws) =>
    (await groupsIn(aws)).map((group) => withTags(group, { Id: group.GroupId })),
  'AWS::EC2::Subnet::Id': async (aws) => {
    const subnets = await allPages((NextToken) =>
      aws.ec2('DescribeSubnets', { NextToken }).then((page) => [page.Subnets, page.NextToken]),
    );
    return subnets.map(({ SubnetId: Id, VpcId, AvailabilityZone, Tags }) =>
      withTags({ Tags }, { Id, VpcId, AvailabilityZone }),
    );
  },
  'AWS::EC2::VPC::Id': async (aws) => {
    const [vpcs, acls, groups] = await Promise.all([
      allPages((NextToken) => aws.ec2('DescribeVpcs', { NextToken }).then((page) => [page.Vpcs, page.NextToken])),
      allPages((NextToken) =>
        aws.ec2('DescribeNetworkAcls', { NextToken }).then((page) => [page.NetworkAcls, page.NextToken]),
      ),
      groupsIn(aws),
    ]);
    return vpcs.map(({ VpcId: Id, Tags }) =>
      withTags(
        { Tags },
        {
          Id,
          DefaultNetworkAcl: acls.find(({ VpcId, IsDefault }) => VpcId === Id && IsDefault)?.NetworkAclId,
          DefaultSecurityGroup: groups.find(({ VpcId, GroupName }) => VpcId === Id && GroupName === 'default')?.GroupId,
        },
      ),
    );
  },
};

/** `Fn::RefAll`, `Fn::ValueOfAll` and, with `ids`, `Fn::ValueOf`. */
export function resourceValues(scope: Scope, type: string, attribute = 'Id', ids?: Plain): Value {
  const list =
    member(LISTINGS, type) ??
    fail(`a rule cannot ask about ${type}`, `It can ask about: ${Object.keys(LISTINGS).join(', ')}.`);
  const all = scope.lookUp(`each ${type}`, list);
  if (all instanceof Unknown) return UNKNOWN;
  const valueOf = (id: Plain): Plain => member(all.find(({ Id }) => Id === id) ?? {}, attribute) ?? '';
  if (ids === undefined) return all.flatMap((each) => member(each, attribute) ?? []);
  return isList(ids) ? ids.map(valueOf) : valueOf(ids);
}
