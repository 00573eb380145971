import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { TRUEUP } from '../../scripts/project.js';
import { ACCOUNT, type AwsProject, describeOnAws, REGION, templateText } from './bed.ts';
import { cdk, synthesize } from './cdk.ts';
import { ref, resource } from './templates.ts';

const stackFile = (rest: string, target = '') => ({
  'trueup.yaml': `version: 1\nname: shop\ntargets:\n  cloud: { type: aws${target} }\n${rest}`,
});

const RESOURCES = `resources:
  jobs:
    type: AWS::SQS::Queue
    target: cloud
    spec: { VisibilityTimeout: 60 }
  note:
    type: host.file
    spec:
      path: queue.txt
      content: \${{ resources.jobs.outputs.Arn }} \${{ resources.jobs.outputs.Ref }}
`;

describeOnAws('AWS in trueup.yaml', (bed) => {
  it('has resources of AWS types, whose attributes other platforms use', async () => {
    const project = bed.project(stackFile(RESOURCES));
    await project.apply();
    const [arn, QueueUrl] = project.read('queue.txt').split(' ');
    expect(arn).toMatch(new RegExp(`^arn:aws:sqs:${REGION}:${ACCOUNT}:shop-jobs-`));
    await bed.aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { VisibilityTimeout: 90 } });
    await project.capture();
    expect([project.read(), await project.plan()]).toEqual([
      stackFile(RESOURCES.replace('60', '90'))['trueup.yaml'],
      [],
    ]);
  });

  it('includes a template and an assembly, with parameters and outputs', async () => {
    const project = bed.project({
      ...stackFile(`include:
  queues: { path: queues.json, target: cloud, stackName: jobs, params: { Delay: 5 } }
  backend: { path: cdk.out, target: cloud }
outputs:
  both: \${{ include.queues.outputs.Url }} \${{ include.backend.outputs.Topic }}
`),
      'queues.json': templateText({
        Parameters: { Delay: { Type: 'Number' } },
        Resources: { Jobs: resource('SQS::Queue', { DelaySeconds: ref('Delay') }) },
        Outputs: { Url: { Value: ref('Jobs') } },
      }),
    });
    synthesize(project, (app) => {
      const stack = new cdk.Stack(app, 'Backend');
      return new cdk.CfnOutput(stack, 'Topic', { value: new cdk.aws_sns.Topic(stack, 'News').topicName });
    });
    await project.apply();
    const [QueueUrl, topic] = (await project.output('both')).split(' ');
    expect([QueueUrl, topic]).toEqual([expect.stringContaining('/jobs-Jobs-'), expect.stringMatching(/^Backend-News/)]);
    await bed.aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { DelaySeconds: 9 } });
    await project.capture();
    expect([project.read().includes('Delay: 9'), await project.plan()]).toEqual([true, []]);
  });

  it('is checked offline', async () => {
    const project = bed.project(stackFile(RESOURCES.replace('outputs.Arn', 'outputs.Arm')));
    const calls = await bed.callsOf(async () => {
      expect((await project.run('validate')).stderr).toMatch(/Arm[^]*Arn/);
      await bed.template({ Jobs: resource('SQS::Queue') }).must('validate');
    });
    expect(calls).toEqual([]);
  });
});

describeOnAws('the credentials of a target', (bed) => {
  const signers = () =>
    bed.proxy.calls
      .filter(({ name }) => name === 'sqs CreateQueue')
      .map(({ headers }) => /Credential=(\w+)\/\d+\/([\w-]+)/.exec(headers.authorization)!.slice(1));

  /** The SDK reads its files by the environment of the process, so this is one of its own. */
  function applyWithProfiles(project: AwsProject, env: object = {}) {
    project.write(
      'config',
      '[profile shop]\nregion = eu-west-1\naws_access_key_id = SHOP\naws_secret_access_key = testing\n',
    );
    const { AWS_REGION, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, ...rest } = project.env;
    return promisify(execFile)(process.execPath, [TRUEUP, 'apply', '--yes'], {
      cwd: project.folder,
      env: { ...rest, AWS_CONFIG_FILE: project.path('config'), ...env },
    });
  }

  it('come from a profile, with its region', async () => {
    await applyWithProfiles(bed.project(stackFile(RESOURCES, ', profile: shop')));
    await applyWithProfiles(bed.project(stackFile(RESOURCES)), { AWS_PROFILE: 'shop' });
    expect(signers()).toEqual([
      ['SHOP', 'eu-west-1'],
      ['SHOP', 'eu-west-1'],
    ]);
  });

  it('are missing, which is said', async () => {
    const failed = applyWithProfiles(bed.project(stackFile(RESOURCES, ', region: eu-west-1')));
    await expect(failed).rejects.toMatchObject({
      code: 1,
      stdout: expect.stringContaining('AWS credentials are missing; set AWS_PROFILE'),
    });
  });

  it('assume a role in another account', async () => {
    const project = bed.project(
      stackFile(RESOURCES, ', roleArn: "arn:aws:iam::999999999999:role/deploy", externalId: shop-1'),
    );
    await project.apply();
    expect(project.read('queue.txt')).toContain(':999999999999:');
    expect(bed.proxy.calls.filter(({ name }) => name === 'sts AssumeRole')).toMatchObject([
      { text: expect.stringContaining('ExternalId=shop-1') },
    ]);
  });
});
