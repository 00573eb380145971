import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws } from './bed.ts';
import { lambda, parameter, resource, role } from './templates.ts';

const JOBS = { Jobs: resource('SQS::Queue') };

describeOnAws('faults of AWS', (bed) => {
  it('throttling is waited out', async () => {
    bed.refuse(/CreateQueue/, 'RequestThrottled', 'slow down', 2, 403);
    bed.refuse(/CreateRole/, 'Throttling', 'Rate exceeded', 2);
    bed.refuse(/^s3 PUT/, 'SlowDown', 'slow down', 1, 503);
    bed.refuse(/GetParameter/, 'ThrottlingException', 'Rate exceeded', 2);
    const project = bed.template({ ...JOBS, Role: role(), Files: resource('S3::Bucket'), Seen: parameter('x') });
    await project.apply();
    expect(await project.plan()).toEqual([]);
  });

  it('a role that is too new is waited for, and another mistake is not', async () => {
    const create = /^lambda POST \S*functions$/;
    const tries = async (message: string) => {
      const stop = bed.refuse(create, 'InvalidParameterValueException', message, 3);
      const writes = await bed.writesOf(() => bed.template({ Role: role(), Fn: lambda() }).run('apply', '--yes'));
      stop();
      return writes.filter((name) => create.test(name)).length;
    };
    expect(await tries('The role defined for the function cannot be assumed by Lambda.')).toBe(4);
    expect(await tries('The runtime is not supported.')).toBe(1);
  });

  it.each([
    ['expired credentials', /./, 'ExpiredToken', 'no-credentials'],
    ['a denied read', /GetQueueAttributes/, 'AccessDenied', 'read-failed'],
    ['a denied read of tags', /ListQueueTags/, 'AccessDenied', 'read-failed'],
  ])('%s: not observed, and nothing is made, deleted or captured', async (_, calls, code, reason) => {
    const project = bed.template(JOBS);
    await project.apply();
    const source = project.read('app.json');
    bed.refuse(calls, code, 'no', undefined, 403);
    const writes = await bed.writesOf(async () => {
      expect(await project.plan()).toEqual([`blocked Jobs@aws (${reason})`]);
      for (const command of ['drift', 'apply --yes', 'capture --yes --prune', 'destroy --yes'])
        expect((await project.run(...command.split(' '))).status).toBe(1);
    });
    expect([writes, project.read('app.json')]).toEqual([[], source]);
  });

  it("a gateway's 404 is no absence", async () => {
    const project = bed.template({ Role: role(), Files: resource('S3::Bucket') });
    await project.apply();
    bed.on(/GetRole$|^s3 GET.*tagging/, () => ({ status: 404, body: '' }));
    expect((await project.plan()).toSorted()).toEqual([
      'blocked Files@aws (read-failed)',
      'blocked Role@aws (read-failed)',
    ]);
  });

  it('a part that is not found does not end a deletion', async () => {
    const Targets = [{ Id: 'a', Arn: `arn:aws:sqs:us-west-2:${ACCOUNT}:jobs` }];
    const project = bed.template({ Tick: resource('Events::Rule', { ScheduleExpression: 'rate(1 day)', Targets }) });
    await project.apply();
    bed.refuse(/RemoveTargets/, 'ResourceNotFoundException', 'no such target', 1);
    await project.destroy();
    expect((await bed.aws.events('ListRules')).Rules).toEqual([]);
  });

  it('a key whose reply was lost is found, though another goes during the search', async () => {
    await bed.aws.kms('CreateKey');
    bed.loseReply(/CreateKey/);
    bed.refuse(/ListResourceTags/, 'NotFoundException', 'gone', 1);
    await bed.template({ Key: resource('KMS::Key') }).apply();
    expect((await bed.aws.kms('ListKeys')).Keys).toHaveLength(2);
  });

  it('a snapshot that shows late is waited for', async () => {
    bed.backDatabases();
    const project = bed.template({ Db: resource('RDS::DBInstance', { DBInstanceIdentifier: 'db', Engine: 'mysql' }) });
    await project.apply();
    bed.refuse(/DescribeDBSnapshots/, 'DBSnapshotNotFound', 'not yet', 1, 404);
    expect((await project.destroy()).output).toContain('kept as snapshot');
  });

  it("a function's image settings that cannot be read are not taken for none", async () => {
    const project = bed.template({ Role: role(), Fn: lambda() });
    await project.apply();
    const hidden = '$&"ImageConfigResponse": { "Error": { "Message": "denied" } },';
    bed.rewrite(/^lambda GET \S*functions\/[^/]+$/, (body) => body.replace(/"Configuration": ?\{/, hidden));
    expect(await project.plan()).toEqual(['blocked Fn@aws (read-failed)']);
  });

  it('a page in place of an answer is named by its status', async () => {
    bed.on(/CreateQueue|CreateRole/, () => ({ status: 502, body: '<!doctype html><title>Bad Gateway</html>' }));
    const { stderr } = await bed.template({ ...JOBS, Role: role() }).run('apply', '--yes');
    expect(stderr.match(/Create\w+: .*/g)?.toSorted()).toEqual(['CreateQueue: status 502', 'CreateRole: status 502']);
  });

  it('another account, or another region, is blocked', async () => {
    const project = bed.template(JOBS);
    await project.apply();
    const writes = await bed.writesOf(async () => {
      const stop = bed.rewrite(/GetCallerIdentity/, (body) => body.replaceAll(ACCOUNT, '999999999999'));
      expect((await project.run('apply', '--yes')).output).toMatch(/999999999999[^]*--retarget/);
      stop();
      project.env.AWS_REGION = 'eu-west-1';
      expect((await project.run('destroy', '--yes')).output).toMatch(/eu-west-1[^]*--retarget/);
    });
    expect(writes).toEqual([]);
  });
});
