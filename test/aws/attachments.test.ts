import { expect, it } from 'vitest';
import { describeOnAws } from './bed.ts';
import { allow, policy, ref, resource, role } from './templates.ts';

const PolicyDocument = policy(allow('sqs:*'));
const worker = (more: object = {}) => role('lambda', { RoleName: 'worker', ...more });
const attached = (...roles: string[]) =>
  resource('IAM::Policy', { PolicyName: 'jobs', PolicyDocument, Roles: roles.map(ref) });
const web = { IpProtocol: 'tcp', FromPort: 443, ToPort: 443, CidrIp: '10.0.0.0/8' };
const group = (more: object = {}) => resource('EC2::SecurityGroup', { GroupDescription: 'web', ...more });
const queues = { One: resource('SQS::Queue'), Two: resource('SQS::Queue') };
const onQueues = (...ids: string[]) => resource('SQS::QueuePolicy', { Queues: ids.map(ref), PolicyDocument });

describeOnAws('what passes from one resource to another stays in force', (bed) => {
  it.each([
    [
      "a role's policy",
      { Role: worker({ Policies: [{ PolicyName: 'jobs', PolicyDocument }] }) },
      { Role: worker(), Jobs: attached('Role') },
    ],
    [
      'a renamed policy',
      { Role: worker(), Other: role(), Old: attached('Role') },
      { Role: worker(), Other: role(), New: attached('Role', 'Other') },
    ],
    ["a queue's policy", { ...queues, Old: onQueues('One') }, { ...queues, New: onQueues('One', 'Two') }],
    [
      "a group's rule",
      { Group: group({ SecurityGroupIngress: [web] }) },
      { Group: group(), Web: resource('EC2::SecurityGroupIngress', { GroupId: ref('Group'), ...web }) },
    ],
    [
      'a queue that two policies trade',
      { ...queues, Three: queues.One, A: onQueues('One', 'Two'), B: onQueues('Three') },
      { ...queues, Three: queues.One, A: onQueues('One'), B: onQueues('Three', 'Two') },
    ],
  ])('%s', async (_, one, other) => {
    const project = bed.template(one);
    for (const next of [one, other, one]) {
      project.declare(next);
      await project.apply();
      expect([await project.plan(), await project.drift()]).toEqual([[], []]);
    }
  });

  it('but not what all of them let go of', async () => {
    const stack = (...more: string[]) => ({
      ...queues,
      Three: queues.One,
      A: onQueues('One', ...more),
      B: onQueues('Two', ...more),
    });
    const project = bed.template(stack('Three'));
    await project.apply();
    project.declare(stack());
    await project.apply();
    const { Attributes } = await bed.aws.sqs('GetQueueAttributes', {
      QueueUrl: await project.idOf('Three'),
      AttributeNames: ['Policy'],
    });
    expect(Attributes?.Policy).toBeFalsy();
  });

  it("and does not make another's role trueup's own", async () => {
    await bed.aws.iam('CreateRole', worker().Properties);
    const project = bed.template({
      Jobs: resource('IAM::Policy', { PolicyName: 'jobs', PolicyDocument, Roles: ['worker'] }),
    });
    await project.apply();
    project.declare({ Role: worker({ Policies: [{ PolicyName: 'jobs', PolicyDocument }] }) });
    await project.apply();
    expect(await bed.writesOf(() => project.destroy())).toEqual([]);
  });
});
