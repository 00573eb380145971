// The guides to hosts and to Kubernetes need a bed, and are followed in test/hosts/ and test/kubernetes/.
import { expect, it } from 'vitest';
import { linkPackages } from '../../scripts/linked-packages.js';
import { describeOnAws } from '../aws/bed.ts';
import { startCpln } from '../cpln/project.ts';
import { describeWithGitHub, startGitHub } from '../github/project.ts';
import { expectAsShown, guide } from './follow.ts';

describeOnAws('the guide to a CDK app', (bed) => {
  it('works as it shows', { timeout: 300_000 }, async () => {
    const { sqs } = bed.aws;
    const byHand = {
      'npm install': (folder: string) => linkPackages(folder, ['aws-cdk-lib', 'constructs', '.bin/tsx']),
      'edit in the console': async () => {
        const { QueueUrl } = await sqs('GetQueueUrl', { QueueName: 'jobs' });
        await sqs('SetQueueAttributes', { QueueUrl, Attributes: { MessageRetentionPeriod: String(14 * 86_400) } });
      },
    };
    const env = { ...bed.env, npm_config_offline: 'true', npm_config_update_notifier: 'false' };

    await expectAsShown(guide('cdk'), { env, byHand });
  });
});

it('the guide to Control Plane works as it shows', async () => {
  const { cpln, env } = await startCpln();
  const edit = () => cpln.store.edit('workload prod/api', ({ spec }) => (spec.containers[0].memory = '512Mi'));

  await expectAsShown(guide('control-plane'), { env, byHand: { 'edit in the console': edit } });
});

describeWithGitHub('the guide to claims', () => {
  it('works as it shows', async () => {
    const { github, env } = await startGitHub();
    const edit = () => (github.org.repository('api').settings.description = 'Orders and refunds');

    await expectAsShown(guide('claims'), { env, byHand: { 'edit on GitHub': edit } });
  });
});

it.each([
  ['other output', '```console\n$ echo one\ntwo\n```', 'echo one'],
  ['another exit status', '```console\n$ exit 1 # exits with 2\n```', 'exit 1'],
  ['a block that is not run', '```sh\ntrueup apply\n```', 'neither a file nor commands'],
  ['a step that nobody takes', '<!-- by hand: an edit -->', 'an edit'],
])('a guide with %s fails', async (_, page, complaint) => {
  await expect(expectAsShown(page)).rejects.toThrow(complaint);
});
