import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, REGION } from './bed.ts';
import { parameter, ref, resource } from './templates.ts';

const PREAMBLE = `
Transform: AWS::LanguageExtensions
Parameters:
  Size: { Type: Number, Default: 3 }
  Names: { Type: CommaDelimitedList, Default: "a, b,c" }
  Stage: { Type: String, Default: prod }
Mappings:
  Sizes: { prod: { Memory: 512, Zones: [a, b] } }
Conditions:
  Both: !And [!Condition IsProd, !Not [!Condition IsSmall]]
  IsProd: !Equals [!Ref Stage, prod]
  IsSmall: !Or [!Equals [!Ref Size, "1"], !Equals [1, 2]]
Resources:
  Jobs: { Type: AWS::SQS::Queue, Properties: { QueueName: jobs } }
  Absent: { Type: AWS::SQS::Queue, Condition: IsSmall }
`;

const VALUES: [expression: string, value: unknown][] = [
  ['!Ref Size', '3'],
  ['!Join ["+", !Ref Names]', 'a+b+c'],
  ['!GetAtt Jobs.QueueName', 'jobs'],
  ['{ "Fn::GetAtt": [Jobs, Arn] }', `arn:aws:sqs:${REGION}:${ACCOUNT}:jobs`],
  ['!Sub "${Jobs.QueueName}-${Stage}-${!Literal}"', 'jobs-prod-${Literal}'],
  ['!Sub ["${Jobs} ${Stage}", { Jobs: shadowed }]', 'shadowed prod'],
  ['!Select ["2", !Split [",", "a,,c"]]', 'c'],
  ['!Join ["|", !Split [",", "a,,c"]]', 'a||c'],
  ['!Select [5, !Split [":", !GetAtt Jobs.Arn]]', 'jobs'],
  ['!If [Both, chosen, !Ref Absent]', 'chosen'],
  ['!Join ["", [a, !If [IsSmall, b, !Ref "AWS::NoValue"], c]]', 'ac'],
  ['!FindInMap [Sizes, !Ref Stage, Memory]', '512'],
  ['!Select [1, !FindInMap [Sizes, prod, Zones]]', 'b'],
  ['!FindInMap [Sizes, test, Memory, DefaultValue: 128]', '128'],
  ['!Base64 é', 'w6k='],
  ['!Select [1, !GetAZs ""]', `${REGION}b`],
  ['!Select [0, { "Fn::GetAZs": eu-west-1 }]', 'eu-west-1a'],
  ['!Join [" ", !Cidr [10.0.0.0/16, 2, 8]]', '10.0.0.0/24 10.0.1.0/24'],
  ['!Join [" ", !Cidr ["2001:db8::/56", 2, 64]]', '2001:db8::/64 2001:db8:0:1::/64'],
  ['{ "Fn::Length": !Ref Names }', '3'],
  [
    '{ "Fn::ToJsonString": { Version: 2012-10-17, Name: !GetAtt Jobs.QueueName } }',
    '{"Version":"2012-10-17","Name":"jobs"}',
  ],
  [
    '!Sub "${AWS::Partition} ${AWS::URLSuffix} ${AWS::StackName} ${AWS::AccountId}"',
    `aws amazonaws.com app ${ACCOUNT}`,
  ],
  ['!Select [1, !Split [/, !Ref "AWS::StackId"]]', 'app'],
  ['{ "Fn::Length": !Ref "AWS::NotificationARNs" }', '0'],
];

const MISTAKES: [expression: string, message: string][] = [
  ['!GetAtt Jobs.Url', 'has no attribute "Url"'],
  ['!Ref Job', 'there is no resource or parameter "Job"'],
  ['!Sub "${HOME}/bin"', 'there is no resource or parameter "HOME"'],
  ['!Ref Absent', 'Absent is left out by its condition'],
  ['!Select [3, !Ref Names]', 'is not among the 3 items'],
  ['!Split [",", !Ref Names]', 'must be text'],
  ['!FindInMap [Sizes, test, Memory]', 'Mappings.Sizes has no key "test"'],
  ['!If [Neither, a, b]', 'there is no condition "Neither"'],
  ['!Cidr [10.0.0.0/24, 2, 8]', 'Fn::Cidr'],
  ['!ImportValue nothing', 'no stack exports "nothing"'],
  ['{ "Fn::Transform": { Name: "AWS::Include" } }', 'the transform AWS::Include runs inside CloudFormation'],
  ['{ "Fn::Jion": [] }', 'Fn::Join'],
];

describeOnAws('the template language', (bed) => {
  const values = async () =>
    Object.fromEntries(
      (await bed.aws.ssm('GetParametersByPath', { Path: '/p' })).Parameters!.map(({ Name, Value }) => [Name, Value]),
    );
  /** Fails before any change, and gives what it says. */
  async function refusal(template: string | object, ...flags: string[]) {
    let said = '';
    const writes = await bed.writesOf(async () => {
      const { status, stderr } = await bed.template(template).run('apply', '--yes', ...flags);
      expect(status).toBe(1);
      said = stderr;
    });
    expect(writes).toEqual([]);
    return said;
  }

  it('works out each function', async () => {
    const outputs = VALUES.map(([expression], index) => `  V${index}:\n    Value: ${expression}\n`);
    const project = bed.template(
      `${PREAMBLE}Outputs:\n${outputs.join('')}  Dropped: { Condition: IsSmall, Value: !Ref Absent }`,
    );
    await project.apply();
    expect(await project.json('output')).toEqual(
      Object.fromEntries(VALUES.map(([, value], index) => [`V${index}`, value])),
    );
    expect(await project.plan()).toEqual([]);
  });

  it.each(MISTAKES)('refuses %s, with its resource and line', async (expression, message) => {
    const said = await refusal(
      `${PREAMBLE}  Seen:\n    Type: AWS::SSM::Parameter\n    Properties:\n      Type: String\n      Value: ${expression}\n`,
    );
    expect(said).toContain(message);
    expect(said).toContain('Seen: ');
    expect(said).toContain('app.yaml:20');
  });

  it.each([
    [{ Type: 'String' }, undefined, 'has no value'],
    [{ Type: 'Number' }, 'x', 'must be a number'],
    [{ Type: 'Number', MaxValue: 5 }, '6', 'must be at most 5'],
    [{ Type: 'List<Number>', MinValue: 2 }, '3,1', 'must be at least 2'],
    [{ Type: 'String', AllowedValues: ['a', 1] }, 'b', 'must be one of: a, 1'],
    [{ Type: 'String', AllowedPattern: '[a-z]+' }, 'a1', 'must match [a-z]+'],
    [{ Type: 'String', MinLength: 3 }, 'ab', 'must be at least 3 characters long'],
  ])('holds a parameter to %j', async (P, value, message) => {
    const flags = value === undefined ? [] : ['--param', `P=${value}`];
    expect(await refusal({ Parameters: { P }, Resources: { Seen: parameter('x') } }, ...flags)).toContain(
      `parameter P ${message}`,
    );
  });

  it('refuses a cycle, a transform and a broken rule by name', async () => {
    expect(await refusal({ A: parameter(ref('B')), B: { ...parameter('b'), DependsOn: 'A' } })).toMatch(
      /cycle[^]*A@aws[^]*B@aws/,
    );
    expect(
      await refusal({ Transform: 'AWS::Serverless-2016-10-31', Resources: { F: resource('Serverless::Function') } }),
    ).toContain('the transform AWS::Serverless-2016-10-31');
    const Assert = { 'Fn::Contains': [['small'], ref('Size')] };
    const ruled = {
      Parameters: { Size: { Type: 'String', Default: 'large' } },
      Rules: { Small: { Assertions: [{ Assert, AssertDescription: 'only small ones' }] } },
      Resources: { Seen: parameter('x') },
    };
    expect(await refusal(ruled)).toContain('only small ones');
  });

  it('lets a rule ask about the account', async () => {
    const { VpcId } = (await bed.aws.ec2('CreateVpc', { CidrBlock: '10.0.0.0/16' })).Vpc!;
    const { SubnetId } = (await bed.aws.ec2('CreateSubnet', { VpcId, CidrBlock: '10.0.0.0/24' })).Subnet!;
    const Assertions = [
      { 'Fn::EachMemberEquals': [{ 'Fn::ValueOf': ['Subnets', 'VpcId'] }, ref('Vpc')] },
      { 'Fn::EachMemberIn': [ref('Subnets'), { 'Fn::RefAll': 'AWS::EC2::Subnet::Id' }] },
      { 'Fn::Contains': [{ 'Fn::ValueOfAll': ['AWS::EC2::Subnet::Id', 'VpcId'] }, ref('Vpc')] },
    ].map((Assert) => ({ Assert }));
    const template = {
      Parameters: {
        Vpc: { Type: 'AWS::EC2::VPC::Id' },
        Subnets: { Type: 'List<AWS::EC2::Subnet::Id>', Default: SubnetId },
      },
      Rules: { Together: { Assertions } },
      Resources: { Seen: parameter('x') },
    };
    expect(await refusal(template, '--param', 'Vpc=vpc-1')).toContain('break this rule');
    await bed.template(template).apply('--param', `Vpc=${VpcId}`);
  });

  it('expands loops, and deletes a resource whose condition turns false', async () => {
    const project = bed.template(
      `
      Transform: AWS::LanguageExtensions
      Parameters: { More: { Type: String, Default: "true" } }
      Conditions: { HasMore: !Equals [!Ref More, true] }
      Resources:
        Fn::ForEach::Each:
          - Name
          - [a, b-c]
          - P&{Name}:
              Type: AWS::SSM::Parameter
              Properties: { Type: String, Name: !Sub "/p/\${Name}", Value: !Ref Name }
        Extra:
          Type: AWS::SSM::Parameter
          Condition: HasMore
          Properties: { Type: String, Name: /p/extra, Value: !Ref Pbc }
    `.replaceAll('\n      ', '\n'),
    );
    await project.apply();
    expect(await values()).toEqual({ '/p/a': 'a', '/p/b-c': 'b-c', '/p/extra': '/p/b-c' });
    await project.apply('--param', 'More=false', '--allow-delete');
    expect(await values()).toEqual({ '/p/a': 'a', '/p/b-c': 'b-c' });
  });

  it('looks a parameter up in Parameter Store on each run', async () => {
    const store = (Value: string) =>
      bed.aws.ssm('PutParameter', { Name: '/colour', Type: 'String', Value, Overwrite: true });
    const project = bed.template({
      Parameters: { Colour: { Type: 'AWS::SSM::Parameter::Value<String>', Default: '/colour' } },
      Resources: { Seen: parameter(ref('Colour'), { Name: '/p/seen' }) },
    });
    for (const colour of ['red', 'green']) {
      await store(colour);
      await project.apply();
      expect(await values()).toEqual({ '/p/seen': colour });
    }
  });

  it('takes a number or a policy in the form of text, and changing the form changes nothing', async () => {
    const policy = { deadLetterTargetArn: { 'Fn::GetAtt': 'Dead.Arn' }, maxReceiveCount: 3 };
    const queues = (VisibilityTimeout: unknown, RedrivePolicy: unknown) => ({
      Dead: resource('SQS::Queue'),
      Jobs: resource('SQS::Queue', { VisibilityTimeout, RedrivePolicy }),
    });
    const project = bed.template(
      queues('60', { 'Fn::Sub': '{"deadLetterTargetArn":"${Dead.Arn}","maxReceiveCount":3}' }),
    );
    await project.apply();
    project.declare(queues(60, policy));
    expect(await bed.writesOf(() => project.apply())).toEqual([]);
  });

  it('warns of the policies that it does not act on', async () => {
    const { stderr } = await bed
      .template({ Seen: { ...parameter('x'), UpdatePolicy: {}, CreationPolicy: {} } })
      .apply();
    expect(stderr).toMatch(/does not act on UpdatePolicy[^]*does not act on CreationPolicy/);
  });

  it('nests a template from a file beside it, or from S3', async () => {
    const child = JSON.stringify({
      Parameters: { Name: { Type: 'String' } },
      Resources: { Seen: parameter('child', { Name: ref('Name') }) },
      Outputs: { Name: { Value: ref('Seen') } },
    });
    await bed.aws.s3('CreateBucket', {
      Bucket: 'templates',
      CreateBucketConfiguration: { LocationConstraint: REGION },
    });
    await bed.aws.s3('PutObject', { Bucket: 'templates', Key: 'child.json', Body: child });
    const project = bed.template({
      Near: resource('CloudFormation::Stack', { TemplateURL: 'child.json', Parameters: { Name: '/p/near' } }),
      Far: resource('CloudFormation::Stack', {
        TemplateURL: 'https://templates.s3.amazonaws.com/child.json',
        Parameters: { Name: { 'Fn::Sub': '${Near.Outputs.Name}-far' } },
      }),
    });
    project.write('child.json', child);
    await project.apply();
    expect(await values()).toEqual({ '/p/near': 'child', '/p/near-far': 'child' });
    expect(await project.plan()).toEqual([]);
  });
});
