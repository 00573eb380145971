import { expect, it } from 'vitest';
import { ACCOUNT, type AwsProject, describeOnAws, REGION } from './bed.ts';
import { handleCustomResources } from './handlers.ts';
import { DROP } from './proxy.js';
import { parameter, ref, resource, table, tags } from './templates.ts';

const FORCE = '--force-stateful-recreation';
const keyedBy = (AttributeName: string, more: object = {}) => ({
  Orders: table({
    KeySchema: [{ AttributeName, KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }],
    ...more,
  }),
  Seen: parameter(ref('Orders'), { Name: '/seen' }),
});

describeOnAws('no data is lost', (bed) => {
  const tables = async () => (await bed.aws.dynamoDb('ListTables')).TableNames!;
  async function deployed(template: object, ...flags: string[]) {
    const project = bed.template(template);
    await project.apply(...flags);
    return project;
  }
  async function stopHalfway(project: AwsProject, next: object, refused: RegExp) {
    project.declare(next);
    const stop = bed.refuse(refused, 'AccessDeniedException');
    expect((await project.run('apply', '--yes', FORCE)).status).toBe(1);
    stop();
  }

  it('when the source goes back while the replacement is half made', async () => {
    const project = await deployed(keyedBy('a'));
    const original = await tables();
    const recovery = { PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } };
    await stopHalfway(project, keyedBy('b', recovery), /UpdateContinuousBackups/);
    project.declare(keyedBy('a'));
    expect(await bed.writesOf(() => project.apply())).toEqual(['dynamodb DeleteTable']);
    expect([await tables(), await project.plan()]).toEqual([original, []]);
  });

  it.each([
    ['made-up names', {}, {}],
    ['fixed names', { TableName: 'first' }, { TableName: 'second' }],
  ])(
    'when it goes back after the replacement is finished, which then needs consent to go: %s',
    async (_, one, other) => {
      const project = await deployed(keyedBy('a', one));
      const original = await tables();
      await stopHalfway(project, keyedBy('b', other), /PutParameter/);
      const [newer] = (await tables()).filter((name) => !original.includes(name));
      project.declare(keyedBy('a', one));
      expect((await project.run('apply', '--yes')).output).toContain(`the data of ${newer}`);
      expect(await tables()).toHaveLength(2);
      await project.apply(FORCE);
      expect([await tables(), await project.plan()]).toEqual([original, []]);
    },
  );

  it.each([{ Id: 'a' }, { Id: 'a', More: 1 }])('when a custom resource gets its old id back by %j', async (last) => {
    const events = handleCustomResources(bed, ({ ResourceProperties: { Id } }) => ({ PhysicalResourceId: Id }));
    const stack = (properties: object) => ({
      Thing: resource('Custom::Thing', {
        ServiceToken: `arn:aws:lambda:${REGION}:${ACCOUNT}:function:f`,
        ...properties,
      }),
      Seen: parameter(ref('Thing')),
    });
    const project = await deployed(stack({ Id: 'a' }));
    await stopHalfway(project, stack({ Id: 'b' }), /PutParameter/);
    project.declare(stack(last));
    await project.apply();
    const deleted = events.filter(({ RequestType }) => RequestType === 'Delete');
    expect([deleted.map(({ PhysicalResourceId }) => PhysicalResourceId), await project.plan()]).toEqual([['b'], []]);
  });

  it('when a new logical id spells out the name that was made up', async () => {
    const project = await deployed({ Old: table() });
    const [TableName] = await tables();
    project.declare({ New: table({ TableName }) });
    expect(await project.plan()).toEqual(['move New@aws (renamed)']);
    await project.apply();
    expect(await tables()).toEqual([TableName]);
    await project.destroy();
    expect(await tables()).toEqual([]);
  });

  it('when a second declaration has named it, and the first goes', async () => {
    const project = await deployed({ Old: table() });
    const [TableName] = await tables();
    for (const next of [{ Old: table(), New: table({ TableName }) }, { New: table({ TableName }) }]) {
      project.declare(next);
      await project.apply();
    }
    expect(await tables()).toEqual([TableName]);
  });

  it('when its type changes', async () => {
    const project = await deployed({ Orders: table() });
    project.declare({ Orders: resource('SQS::Queue') });
    const writes = await bed.writesOf(async () => {
      expect((await project.run('apply', '--yes', FORCE)).output).toContain('its type cannot change');
    });
    expect(writes).toEqual([]);
  });

  it('when a parameter that a condition needs is forgotten', async () => {
    const template = (policy: object) => ({
      Parameters: { On: { Type: 'String', Default: 'no' } },
      Conditions: { IsOn: { 'Fn::Equals': [ref('On'), 'yes'] } },
      Resources: { One: { ...table(), Condition: 'IsOn' }, Two: { ...table(), Condition: 'IsOn', ...policy } },
    });
    const project = await deployed(template({}), '--param', 'On=yes');
    project.declare(template({ DeletionPolicy: 'Retain' }));
    expect(await project.plan()).toEqual(['blocked One@aws (needs-allow-delete)', 'forget Two@aws (kept)']);
    await project.apply('--allow-delete');
    expect(await tables()).toEqual([expect.stringContaining('Two')]);
  });

  it('when destroy is run without the parameter that its policy rests on', async () => {
    const template = {
      Parameters: { Policy: { Type: 'String', Default: 'Delete' } },
      Resources: { Orders: { ...table(), DeletionPolicy: ref('Policy') } },
    };
    await (await deployed(template, '--param', 'Policy=Retain')).destroy();
    expect(await tables()).toHaveLength(1);
  });

  it("and a replacement's record has nothing of the old one", async () => {
    const project = await deployed(keyedBy('a'));
    project.declare(keyedBy('b'));
    await project.apply(FORCE);
    await project.destroy('--on-drift', 'report');
    expect(await tables()).toEqual([]);
  });

  it('when a secret that exists is adopted', async () => {
    await bed.aws.secretsManager('CreateSecret', { Name: 'token', SecretString: 'in use' });
    const secret = (PasswordLength: number) => ({
      Token: resource('SecretsManager::Secret', { Name: 'token', GenerateSecretString: { PasswordLength } }),
    });
    const value = async () => (await bed.aws.secretsManager('GetSecretValue', { SecretId: 'token' })).SecretString;
    const project = await deployed(secret(20));
    expect([await value(), await project.plan()]).toEqual(['in use', []]);
    project.declare(secret(30));
    await project.apply();
    expect(await value()).toHaveLength(30);
  });

  it('when the source is made safer and then destroyed, with no apply between', async () => {
    bed.backDatabases();
    const stack = (DeletionPolicy: string, labels: Record<string, string>) => ({
      Data: resource('RDS::DBInstance', { DBInstanceIdentifier: 'data' }, { DeletionPolicy }),
      Files: resource('S3::Bucket', { BucketName: 'files', Tags: tags(labels) }),
    });
    const project = await deployed(stack('Delete', { 'aws-cdk:auto-delete-objects': 'true' }));
    await bed.aws.s3('PutObject', { Bucket: 'files', Key: 'precious', Body: 'x' });
    project.declare(stack('Snapshot', { a: 'b' }));
    expect(await bed.writesOf(() => project.run('destroy', '--yes'))).toContain('rds CreateDBSnapshot');
    expect((await bed.aws.s3('ListObjectsV2', { Bucket: 'files' })).KeyCount).toBe(1);
  });

  it('when a replacement never comes up, with --no-wait', async () => {
    const project = await deployed(keyedBy('a'));
    const [original] = await tables();
    bed.rewrite(/DescribeTable$/, (body) =>
      body.includes(original!) ? body : body.replaceAll('"ACTIVE"', '"CREATING"'),
    );
    project.declare(keyedBy('b'));
    await project.run('apply', '--yes', FORCE, '--no-wait', '--timeout', '1s');
    expect(await tables()).toContain(original);
  });
});

describeOnAws('a create that has failed', (bed) => {
  const recovery = { TableName: 'orders', PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true } };
  async function halfMade(refused = /UpdateContinuousBackups/) {
    const project = bed.template(keyedBy('a', recovery));
    const stop = bed.on(refused, () => DROP);
    await project.run('apply', '--yes');
    stop();
    return project;
  }

  it('is finished in place once the source is corrected', async () => {
    const project = await halfMade();
    project.declare(keyedBy('a', { ...recovery, Tags: tags({ a: 'b' }) }));
    expect(await bed.writesOf(() => project.apply())).toEqual([
      'dynamodb UpdateContinuousBackups',
      'dynamodb TagResource',
      'ssm PutParameter',
    ]);
    expect(await project.plan()).toEqual([]);
  });

  it('is made anew under its fixed name only with consent, and not if it is to be kept', async () => {
    const project = await halfMade();
    const { Orders } = keyedBy('b', recovery);
    project.declare({ Orders: { ...Orders, UpdateReplacePolicy: 'Retain' } });
    expect(await project.plan(FORCE)).toEqual(['blocked Orders@aws (protected)']);
    project.declare({ Orders });
    expect(await project.plan()).toEqual(['blocked Orders@aws (refused)']);
    expect((await bed.writesOf(() => project.apply(FORCE))).slice(0, 2)).toEqual([
      'dynamodb DeleteTable',
      'dynamodb CreateTable',
    ]);
  });

  it('does not claim what somebody else has made of that name since', async () => {
    const project = await halfMade(/CreateTable/);
    await bed.aws.dynamoDb('CreateTable', keyedBy('theirs', { TableName: 'orders' }).Orders.Properties);
    expect(await bed.writesOf(() => project.run('destroy', '--yes'))).toEqual([]);
  });

  it('is not forgotten while Cloud Control will not say what became of it', async () => {
    const project = bed.template({
      Disk: resource('EC2::Volume', { AvailabilityZone: 'us-west-2a' }, { DeletionPolicy: 'Delete' }),
    });
    const stop = bed.loseReply(/CreateResource/, Infinity);
    await project.run('apply', '--yes');
    stop();
    bed.refuse(/CreateResource/, 'AccessDeniedException', 'no', 1);
    expect((await project.run('destroy', '--yes')).status).toBe(1);
    await project.destroy();
    expect(bed.control.objects.size).toBe(0);
  });

  it('is replaced if its object will never be ready', async () => {
    const Files = resource('FSx::FileSystem', {
      FileSystemType: 'LUSTRE',
      StorageCapacity: 1200,
      SubnetIds: ['subnet-1'],
    });
    let first: string | undefined;
    bed.rewrite(/DescribeFileSystems/, (body) => {
      const { FileSystems } = JSON.parse(body) as { FileSystems: { FileSystemId: string }[] };
      first ??= FileSystems[0]?.FileSystemId;
      return JSON.stringify({
        FileSystems: FileSystems.map((each) => ({
          ...each,
          Lifecycle: each.FileSystemId === first ? 'FAILED' : 'AVAILABLE',
        })),
      });
    });
    const project = bed.template({ Files });
    expect((await project.run('apply', '--yes')).output).toContain('has failed');
    await project.apply();
    const left = (await bed.aws.fsx('DescribeFileSystems')).FileSystems!.map(({ FileSystemId }) => FileSystemId);
    expect([left.length, left.includes(first)]).toEqual([1, false]);
  });
});
