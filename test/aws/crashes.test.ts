import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { TRUEUP } from '../../scripts/project.js';
import { runUntilCrash } from '../engine/crashing-store.ts';
import { type AwsProject, describeOnAws, isWrite } from './bed.ts';
import { FAMILIES, plain } from './families.ts';
import { DROP, refusal } from './proxy.js';
import { misread, survivorsOfDestroy } from './records.ts';
import { ref, resource, tags } from './templates.ts';

/** One of each way to find an object again: by its name, by a tag, and by a request's token. Each version replaces all. */
const version = (number: number) => ({
  Vpc: resource('EC2::VPC', { CidrBlock: `10.${number}.0.0/16` }),
  News: resource('SNS::Topic', { FifoTopic: number > 1, Tags: tags({ vpc: ref('Vpc') }) }),
  Zone: resource('Route53::HostedZone', { Name: `v${number}.example.com`, HostedZoneConfig: { Comment: ref('News') } }),
});

describeOnAws('no orphan and no duplicate', (bed) => {
  const counts = async () => [
    (await bed.aws.ec2('DescribeVpcs')).Vpcs!.filter(({ IsDefault }) => !IsDefault).length,
    (await bed.aws.sns('ListTopics')).Topics!.length,
    bed.control.objects.size,
  ];

  /** Interrupts a first apply, a replacement and a destroy. Says whether any of them got as far as that. */
  async function survives(interrupt: (project: AwsProject, command: string) => Promise<boolean>) {
    const project = bed.template({});
    let wasCut = false;
    for (const [number, command, left] of [
      [1, 'apply', 1],
      [2, 'apply', 1],
      [2, 'destroy', 0],
    ] as const) {
      project.declare(version(number));
      wasCut = (await interrupt(project, command)) || wasCut;
      await project.must(command, '--yes');
      expect(await counts()).toEqual([left, left, left]);
    }
    return wasCut;
  }

  it('whichever record of the journal is the last', async () => {
    let after = 1;
    while (
      await survives(
        async (project, command) =>
          (await runUntilCrash(project, { after, when: 'before-the-next' }, command, '--yes')).crashed,
      )
    )
      after++;
    expect(after).toBeGreaterThan(10);
  });

  it.each([1, 2, 3])('after kill -9 as write %i takes effect', async (count) => {
    const wasCut = await survives(async (project, command) => {
      const child = spawn(process.execPath, [TRUEUP, command, '--yes', ...project.flags], {
        cwd: project.folder,
        env: project.env,
        stdio: 'ignore',
      });
      let left = count;
      const stop = bed.on(/./, async ({ name }, next) => {
        const reply = await next();
        if (isWrite(name) && --left === 0) child.kill('SIGKILL');
        return left > 0 ? reply : DROP;
      });
      const [, signal] = await once(child, 'exit');
      stop();
      return signal === 'SIGKILL';
    });
    expect(wasCut).toBe(true);
  });

  it.each([
    ['with a name', (size: number) => resource('Kinesis::Stream', { ShardCount: size })],
    ['with none', (Size: number) => resource('EC2::Volume', { AvailabilityZone: 'us-west-2a', Size })],
  ])('when Cloud Control never answers a create %s, and the source then changes or goes', async (_, sized) => {
    for (const [command, left] of [
      ['apply', 1],
      ['destroy', 0],
    ] as const) {
      await bed.reset();
      const project = bed.template({ Thing: sized(1) });
      const stop = bed.loseReply(/CreateResource/, Infinity);
      await project.run('apply', '--yes');
      stop();
      project.declare({ Thing: sized(2) });
      await project.must(command, '--yes');
      expect(bed.control.objects.size).toBe(left);
    }
  });

  it.each(Object.entries(FAMILIES))('%s: when the reply to each write is lost once', async (_, family) => {
    const creates = (writes: string[]) => writes.filter((name) => /Create|Allocate|Register|POST/.test(name)).length;
    const calm = bed.template(plain(family));
    const usual = creates(await bed.writesOf(() => calm.apply()));
    await bed.reset();

    // moto's GetDeployment fails with a 500 for one that is gone.
    bed.on(/^apigateway GET .*deployments\/./, async (call, next) => {
      const reply = await next();
      return reply !== DROP && reply.status === 500 ? refusal(call, 'NotFoundException', undefined, 404) : reply;
    });
    const lost = new Set<string>();
    bed.on(/./, async ({ name }, next) => {
      const reply = await next();
      return !isWrite(name) || lost.has(name) ? reply : (lost.add(name), DROP);
    });
    const project = bed.template(plain(family));
    expect.soft(creates(await bed.writesOf(() => project.apply()))).toBe(usual);
    expect([await misread(project), await project.plan()]).toEqual([[], []]);
    expect(await survivorsOfDestroy(project)).toEqual([]);
  });
});
