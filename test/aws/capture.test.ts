import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { localStore } from '../../src/state/local-store.ts';
import { stateOf } from '../../src/state/state.ts';
import { describeOnAws } from './bed.ts';
import { json } from './proxy.js';
import { allow, policy, resource, role, tags, trust } from './templates.ts';

const TEMPLATE = `# The shop's queues.
Parameters:
  Delay:
    Type: Number
    Default: 5 # seconds
  Team: { Type: String, Default: data }
Mappings:
  Sizes:
    us-west-2: { Retention: 600 }
Conditions:
  IsWest: !Equals [!Ref "AWS::Region", us-west-2]
Resources:
  Dead:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: dead
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: jobs
      VisibilityTimeout: "60"   # twice the handler's
      DelaySeconds: !Ref Delay
      MessageRetentionPeriod: !FindInMap [Sizes, !Ref "AWS::Region", Retention]
      MaximumMessageSize: !If [IsWest, 2048, 4096]
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt Dead.Arn
        maxReceiveCount: 3
      Tags:
        - Key: owner
          Value: !Sub "team-\${Team} in \${AWS::Region}"
        - Key: dead
          Value: !GetAtt Dead.QueueName
`;

describeOnAws('drift and capture of a template', (bed) => {
  const urlOf = async (QueueName = 'jobs') => (await bed.aws.sqs('GetQueueUrl', { QueueName })).QueueUrl;
  const set = async (Attributes: object) => bed.aws.sqs('SetQueueAttributes', { QueueUrl: await urlOf(), Attributes });
  const tag = async (Tags: object) => bed.aws.sqs('TagQueue', { QueueUrl: await urlOf(), Tags });
  async function deployed(template: string | object = TEMPLATE, ...flags: string[]) {
    const project = bed.template(template, ...flags);
    await project.apply();
    return project;
  }

  it.each([
    ['a literal', () => set({ VisibilityTimeout: 90 }), '"60"', '"90"'],
    ["a parameter's default", () => set({ DelaySeconds: 9 }), 'Default: 5', 'Default: 9'],
    ['a mapping entry', () => set({ MessageRetentionPeriod: 700 }), 'Retention: 600', 'Retention: 700'],
    ['the branch that is taken', () => set({ MaximumMessageSize: 3000 }), '2048', '3000'],
    ['the text of a Sub', () => tag({ owner: 'squad-data in us-west-2' }), '"team-', '"squad-'],
    ['a parameter inside a Sub', () => tag({ owner: 'team-web in us-west-2' }), 'Default: data', 'Default: web'],
    [
      'a value beside a function',
      () =>
        set({ RedrivePolicy: { deadLetterTargetArn: 'arn:aws:sqs:us-west-2:123456789012:dead', maxReceiveCount: 5 } }),
      'maxReceiveCount: 3',
      'maxReceiveCount: 5',
    ],
    [
      'a tag that was added',
      () => tag({ on: 'call' }),
      'Dead.QueueName\n',
      'Dead.QueueName\n        - Key: "on"\n          Value: call\n',
    ],
    [
      'a property that was added',
      () => set({ ReceiveMessageWaitTimeSeconds: 7 }),
      'Dead.QueueName\n',
      'Dead.QueueName\n      ReceiveMessageWaitTimeSeconds: 7\n',
    ],
  ])('edits %s, and nothing else', async (_, edit, from, to) => {
    const project = await deployed();
    await edit();
    expect(await project.drift()).toHaveLength(1);
    await project.capture();
    expect(project.read('app.yaml')).toBe(TEMPLATE.replace(from, to));
    expect([await project.plan(), await project.drift()]).toEqual([[], []]);
  });

  it.each([
    ['comes from an attribute', () => tag({ dead: 'other' }), [], 'Fn::GetAtt'],
    ['was given by --param', () => set({ DelaySeconds: 9 }), ['--param', 'Delay=6'], 'given by --param'],
    ['would be a dynamic reference', () => tag({ more: '{{resolve:ssm:a}}' }), [], 'dynamic reference'],
  ])('refuses a value that %s, and captures the rest', async (_, edit, flags, reason) => {
    const project = await deployed(TEMPLATE, ...flags);
    await edit();
    await set({ VisibilityTimeout: 90 });
    const { status, output } = await project.run('capture', '--yes');
    expect([status, project.read('app.yaml')]).toEqual([1, TEMPLATE.replace('"60"', '"90"')]);
    expect(output).toContain(reason);
  });

  it('leaves a parameter that another resource uses too', async () => {
    const shared = TEMPLATE.replace('QueueName: dead', 'QueueName: dead\n      DelaySeconds: !Ref Delay');
    const project = await deployed(shared);
    await set({ DelaySeconds: 9 });
    expect([(await project.run('capture', '--yes')).status, project.read('app.yaml')]).toEqual([1, shared]);
  });

  it('keeps JSON as it is written', async () => {
    const project = await deployed({
      Jobs: resource('SQS::Queue', { QueueName: 'jobs', DelaySeconds: 1, Tags: tags({ a: 'b' }) }),
    });
    const before = JSON.parse(project.read('app.json'));
    await set({ DelaySeconds: 2 });
    await tag({ c: 'd' });
    await project.capture();
    Object.assign(before.Resources.Jobs.Properties, { DelaySeconds: 2, Tags: tags({ a: 'b', c: 'd' }) });
    expect(project.read('app.json')).toBe(JSON.stringify(before, undefined, 2));
  });

  it('removes the declaration of what was deleted, with --prune', async () => {
    const project = await deployed();
    await bed.aws.sqs('DeleteQueue', { QueueUrl: await urlOf() });
    await project.capture('--prune');
    expect(project.read('app.yaml')).toBe(TEMPLATE.slice(0, TEMPLATE.indexOf('  Jobs:')));
  });

  it('reads tags and security settings in a plan, and all the rest in drift', async () => {
    const project = await deployed({ Files: resource('S3::Bucket', { BucketName: 'files' }) });
    const Bucket = 'files';
    await bed.aws.s3('PutBucketTagging', { Bucket, Tagging: { TagSet: tags({ a: 'b' }) } });
    await bed.aws.s3('PutPublicAccessBlock', { Bucket, PublicAccessBlockConfiguration: { BlockPublicAcls: true } });
    await bed.aws.s3('PutBucketCors', {
      Bucket,
      CORSConfiguration: { CORSRules: [{ AllowedMethods: ['GET'], AllowedOrigins: ['*'] }] },
    });
    const namesIn = async (command: string) =>
      new Set((await project.json(command)).changes[0]!.fields.map(({ path }) => /^\w+/.exec(path)![0]));
    expect(await namesIn('plan')).toEqual(new Set(['Tags', 'PublicAccessBlockConfiguration']));
    expect(await namesIn('drift')).toEqual(new Set(['Tags', 'PublicAccessBlockConfiguration', 'CorsConfiguration']));
    await project.capture();
    expect([await project.plan(), await project.drift()]).toEqual([[], []]);
  });

  it('names the author, with a stand-in for CloudTrail', async () => {
    const project = await deployed();
    const event = (arn: string, more: object = {}) => ({
      EventTime: 1_800_000_000,
      CloudTrailEvent: JSON.stringify({ userIdentity: { arn }, ...more }),
    });
    const Events = [
      event('reader', { readOnly: true }),
      event('denied', { errorCode: 'AccessDenied' }),
      event('on-call'),
      event('ci', { userAgent: 'aws-sdk-js trueup' }),
    ];
    bed.on(/^cloudtrail LookupEvents/, () => json({ Events }));
    await set({ VisibilityTimeout: 90 });
    expect((await project.json('drift')).changes).toMatchObject([
      { changedBy: 'on-call', changedAt: '2027-01-15T08:00:00.000Z' },
    ]);
    bed.refuse(/^cloudtrail/, 'AccessDeniedException');
    expect(await project.drift()).toEqual(['Jobs VisibilityTimeout']);
  });

  it('records the parts of what it adopts', async () => {
    const Policies = [{ PolicyName: 'own', PolicyDocument: policy(allow('s3:GetObject')) }];
    const project = await deployed({
      Resources: { Role: role('lambda', { RoleName: 'app', Description: 'one', Policies }) },
    });
    const parts = async () => [...(await stateOf(localStore(project.path(folder)))).records.values()][0]?.parts;
    const folder = `.trueup/${readdirSync(project.path('.trueup')).find((name) => !name.startsWith('.'))}`;
    const made = await parts();
    expect(made).toHaveLength(1);
    project.remove('.trueup');
    await bed.aws.iam('UpdateRole', { RoleName: 'app', Description: 'two' });
    await project.capture('--prefer', 'live');
    expect(await parts()).toEqual(made);
  });

  it('takes a new tag for no version of one that has gone', async () => {
    const project = await deployed();
    await bed.aws.sqs('UntagQueue', { QueueUrl: await urlOf(), TagKeys: ['owner'] });
    await tag({ ticket: 'OPS-12' });
    await project.capture();
    expect(project.read('app.yaml')).toContain('Default: data');
    expect([project.read('app.yaml').includes('owner'), await project.plan()]).toEqual([false, []]);
  });

  it.each(['arn:aws:s3:::a', '!Sub arn:${AWS::Partition}:s3:::a', '!Ref Arn'])(
    'makes a list of %s when a policy gets a second',
    async (written) => {
      const project = await deployed(`Parameters:
  Arn: { Type: String, Default: "arn:aws:s3:::a" }
Resources:
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: worker
      AssumeRolePolicyDocument: ${JSON.stringify(trust('lambda.amazonaws.com'))}
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: s3:GetObject
                Resource: ${written}
`);
      const PolicyDocument = policy(allow('s3:GetObject', ['arn:aws:s3:::a', 'arn:aws:s3:::b']));
      await bed.aws.iam('PutRolePolicy', { RoleName: 'worker', PolicyName: 'own', PolicyDocument });
      await project.capture();
      expect(project.read('app.yaml').split('Resource:')[1]).toBe(
        `\n                  - ${written}\n                  - arn:aws:s3:::b\n`,
      );
      expect(await project.plan()).toEqual([]);
    },
  );
});
