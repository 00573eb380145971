import { expect, it } from 'vitest';
import { describeOnAws } from './bed.ts';
import { json } from './proxy.js';
import { allow, att, parameter, policy, ref, resource, role, table } from './templates.ts';

describeOnAws('the life of a resource', (bed) => {
  const topics = async () =>
    (await bed.aws.sns('ListTopics')).Topics!.map(({ TopicArn }) => TopicArn!.split(':').at(-1)!).toSorted();
  const tables = async () => (await bed.aws.dynamoDb('ListTables')).TableNames!;
  const topic = (TopicName: string, policies: object = {}) => ({
    News: resource('SNS::Topic', { TopicName }, policies),
    Seen: parameter(ref('News'), { Name: '/seen' }),
  });
  const keyedBy = (AttributeName: string, more: object = {}) => ({
    Orders: table({
      KeySchema: [{ AttributeName, KeyType: 'HASH' }],
      AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }],
      ...more,
    }),
  });

  it('is replaced by create, repoint, delete, with both ids shown', async () => {
    const project = bed.template(topic('old'));
    await project.apply();
    project.declare(topic('new'));
    let output = '';
    const writes = await bed.writesOf(async () => ({ output } = await project.apply()));
    expect(writes).toEqual(['sns CreateTopic', 'ssm PutParameter', 'sns DeleteTopic']);
    expect(output).toMatch(/arn:aws:sns:\S+:new replaces arn:aws:sns:\S+:old[^]*deleted +News@aws \(the old one\)/);
    expect([await topics(), await project.plan()]).toEqual([['new'], []]);
  });

  it('keeps the old one while a dependant cannot be repointed', async () => {
    const project = bed.template(topic('old'));
    await project.apply();
    project.declare(topic('new'));
    bed.refuse(/PutParameter/, 'AccessDeniedException', 'no', 1);
    await project.run('apply', '--yes');
    expect(await topics()).toEqual(['new', 'old']);
    await project.apply();
    expect(await topics()).toEqual(['new']);
  });

  it.each([
    [{ DeletionPolicy: 'Retain' }, ['new']],
    [{ DeletionPolicy: 'RetainExceptOnCreate' }, ['new']],
    [{ UpdateReplacePolicy: 'Retain' }, ['old']],
    [{ DeletionPolicy: 'Retain', UpdateReplacePolicy: 'Retain' }, ['new', 'old']],
  ])('with %j leaves %j, though its entry is gone by then', async (policies, left) => {
    const project = bed.template(topic('old', policies));
    for (const next of [topic('new', policies), {}]) {
      await project.apply();
      project.declare(next);
    }
    await project.apply();
    expect(await topics()).toEqual(left);
  });

  it('is not replaced without consent if it holds data', async () => {
    const project = bed.template(keyedBy('a'));
    await project.apply();
    const before = await tables();
    project.declare(keyedBy('b'));
    expect(await project.change('Orders@aws')).toMatchObject({
      action: 'blocked',
      detail: expect.stringContaining('--force-stateful-recreation'),
    });
    await project.run('apply', '--yes');
    expect(await tables()).toEqual(before);
    await project.apply('--force-stateful-recreation');
    expect(await tables()).toHaveLength(1);
    expect(await tables()).not.toEqual(before);
  });

  it('says in the plan that a fixed name stands in the way', async () => {
    const project = bed.template(keyedBy('a', { TableName: 'orders' }));
    await project.apply();
    project.declare(keyedBy('b', { TableName: 'orders' }));
    expect((await project.change('Orders@aws', '--force-stateful-recreation')).detail).toContain(
      'the fixed name orders',
    );
  });

  it('takes over nothing that differs and has its name, and does not delete what it adopts', async () => {
    await bed.aws.sns('CreateTopic', { Name: 'news', Attributes: { DisplayName: 'theirs' } });
    const named = (DisplayName: string) =>
      bed.template({ News: resource('SNS::Topic', { TopicName: 'news', DisplayName }) }, '--on-drift', 'report');
    expect(await bed.writesOf(() => named('ours').run('apply', '--yes'))).toEqual([]);
    const project = named('theirs');
    expect(await bed.writesOf(() => project.apply().then(() => project.destroy()))).toEqual([]);
  });

  it('is not written to once it has changed under a saved plan', async () => {
    const project = bed.template({ Seen: parameter('one', { Name: '/seen' }) });
    await project.apply();
    project.declare({ Seen: parameter('two', { Name: '/seen' }) });
    await project.must('plan', '--out', 'next.plan');
    const put = (Value: string) =>
      bed.aws.ssm('PutParameter', { Name: '/seen', Value, Overwrite: true, Type: 'String' });
    await put('hotfix');
    expect(await bed.writesOf(() => project.run('apply', 'next.plan', '--yes'))).toEqual([]);
    await put('one');
    expect(await bed.writesOf(() => project.apply('next.plan'))).toEqual(['ssm PutParameter']);
  });

  it('takes what another resource attaches for no drift, and leaves it in an update', async () => {
    const stack = (Description: string) => ({
      Role: role('lambda', {
        RoleName: 'worker',
        Description,
        Policies: [{ PolicyName: Description, PolicyDocument: policy(allow('s3:*')) }],
      }),
      Extra: resource('IAM::Policy', {
        PolicyName: 'extra',
        Roles: [ref('Role')],
        PolicyDocument: policy(allow('sqs:*')),
      }),
    });
    const project = bed.template(stack('one'));
    await project.apply();
    expect(await project.drift()).toEqual([]);
    project.declare(stack('two'));
    await project.apply();
    expect((await bed.aws.iam('ListRolePolicies', { RoleName: 'worker' })).PolicyNames!.toSorted()).toEqual([
      'extra',
      'two',
    ]);
  });

  it('keeps its attributes over an update', async () => {
    const stack = (DataCompressionType: string) => ({
      Files: resource('FSx::FileSystem', {
        FileSystemType: 'LUSTRE',
        StorageCapacity: 1200,
        SubnetIds: ['subnet-1'],
        LustreConfiguration: { DataCompressionType },
      }),
      Seen: parameter(att('Files', 'DNSName'), { Name: '/seen' }),
    });
    const project = bed.template(stack('NONE'));
    await project.apply();
    // moto cannot update a file system. This one then does not say its DNS name either.
    bed.on(/UpdateFileSystem/, () => {
      bed.rewrite(/DescribeFileSystems/, (body) => body.replace('"NONE"', '"LZ4"').replace(/"DNSName": "[^"]*",/, ''));
      return json({});
    });
    project.declare(stack('LZ4'));
    expect(await bed.writesOf(() => project.apply())).toEqual(['fsx UpdateFileSystem']);
    expect(await project.plan()).toEqual([]);
  });

  it('is warned of when it is slow, and fails at the deadline with its id recorded', async () => {
    const ready = bed.rewrite(/DescribeTable$/, (body) => body.replaceAll('"ACTIVE"', '"CREATING"'));
    const project = bed.template(keyedBy('a'));
    const { status, output } = await project.run('apply', '--yes', '--timeout', '2s');
    const [name] = await tables();
    expect(status).toBe(1);
    expect(output).toMatch(new RegExp(`still waiting for ${name}[^]*gave up`));
    expect((await project.must('state', 'show', 'Orders@aws')).stdout).toContain(name);
    ready();
    await project.apply();
    expect([await tables(), await project.plan()]).toEqual([[name], []]);
  });

  it('is not waited for with --no-wait', async () => {
    bed.rewrite(/DescribeTable$/, (body) => body.replaceAll('"ACTIVE"', '"CREATING"'));
    const project = bed.template(keyedBy('a'));
    await project.apply('--no-wait');
    expect(await project.json('status')).toMatchObject({ resources: [{ ready: false }] });
  });

  it('is waited for while what was deleted before it lingers', async () => {
    const project = bed.template({ Vpc: resource('EC2::VPC', { CidrBlock: '10.0.0.0/16' }) });
    await project.apply();
    bed.refuse(/DeleteVpc/, 'DependencyViolation', 'it has dependencies', 2);
    expect(await bed.writesOf(() => project.destroy())).toEqual(Array(3).fill('ec2 DeleteVpc'));
  });
});
