import { expect, it } from 'vitest';
import { describeOnAws } from './bed.ts';
import { HandlerError } from './cloud-control.ts';
import { resource, tags } from './templates.ts';

const STREAM = 'AWS::Kinesis::Stream';
const stream = (more: object = {}) => ({ Stream: resource('Kinesis::Stream', { ShardCount: 1, ...more }) });

describeOnAws('Cloud Control, against its stand-in', (bed) => {
  it('patches only what has changed, and removes what has gone', async () => {
    const project = bed.template(stream({ RetentionPeriodHours: 48, Tags: tags({ a: '1' }) }));
    await project.apply();
    project.declare(stream({ ShardCount: 2, Tags: tags({ a: '1' }) }));
    await project.apply();
    expect(bed.control.patches).toEqual([
      expect.arrayContaining([
        { op: 'add', path: '/ShardCount', value: 2 },
        { op: 'remove', path: '/RetentionPeriodHours' },
      ]),
    ]);
    expect([bed.control.patches[0]!.length, await project.plan()]).toEqual([2, []]);
  });

  it("is quiet about AWS's defaults, and sees, reverts and captures a person's edits", async () => {
    bed.control.behaviours[STREAM] = { created: (model) => ({ RetentionPeriodHours: 24, ...model }) };
    const project = bed.template(stream());
    await project.apply();
    expect(await project.drift()).toEqual([]);

    bed.control.edit(STREAM, ['ShardCount'], 5);
    await project.apply();
    expect(bed.control.of(STREAM)).toMatchObject([{ ShardCount: 1, RetentionPeriodHours: 24 }]);

    bed.control.edit(STREAM, ['RetentionPeriodHours'], 72);
    expect(await project.drift()).toEqual(['Stream RetentionPeriodHours']);
    await project.capture();
    expect([JSON.parse(project.read('app.json')).Resources, await project.drift()]).toEqual([
      stream({ RetentionPeriodHours: 72 }),
      [],
    ]);
  });

  it('takes up a request that outlasted the run, by its token', async () => {
    bed.control.polls = 1000;
    const project = bed.template(stream());
    expect((await project.run('apply', '--yes', '--timeout', '1s')).output).toContain('gave up');
    bed.control.polls = 1;
    expect(await bed.writesOf(() => project.apply())).toEqual([]);
    expect([bed.control.of(STREAM).length, await project.plan()]).toEqual([1, []]);
  });

  it('makes one object though the reply is lost', async () => {
    bed.loseReply(/CreateResource/);
    await bed.template({ Zone: resource('Route53::HostedZone', { Name: 'example.com' }) }).apply();
    expect(bed.control.of('AWS::Route53::HostedZone')).toHaveLength(1);
  });

  it("cleans up what a failed create has left, but not what is somebody else's", async () => {
    for (const [code, left] of [
      ['NotStabilized', 0],
      ['AlreadyExists', 1],
    ] as const) {
      bed.control.behaviours[STREAM] = {
        created(model) {
          bed.control.objects.set(`${STREAM} half`, model);
          throw new HandlerError(code, 'it went wrong', 'half');
        },
      };
      expect((await bed.template(stream()).run('apply', '--yes')).output).toContain('it went wrong');
      expect(bed.control.of(STREAM)).toHaveLength(left);
    }
  });

  it('tries again when the handler fails on a role that is too new', async () => {
    let failures = 2;
    bed.control.behaviours[STREAM] = {
      created(model) {
        if (failures-- > 0) throw new HandlerError('InvalidRequest', 'The role cannot be assumed');
        return model;
      },
    };
    await bed.template(stream()).apply();
    expect([failures, bed.control.of(STREAM).length]).toEqual([-1, 1]);
  });

  it('says how to replace what its handler will not update', async () => {
    const project = bed.template(stream());
    await project.apply();
    bed.control.behaviours[STREAM] = {
      updated() {
        throw new HandlerError('NotUpdatable');
      },
    };
    project.declare(stream({ ShardCount: 2 }));
    expect((await project.run('apply', '--yes')).output).toContain(`--replace-on ${STREAM}:ShardCount`);
    await project.apply('--replace-on', `${STREAM}:ShardCount`, '--force-stateful-recreation');
    expect(bed.control.of(STREAM)).toMatchObject([{ ShardCount: 2 }]);
  });
});
