import { expect, it } from 'vitest';
import { ACCOUNT, describeOnAws, REGION } from './bed.ts';
import { handleCustomResources } from './handlers.ts';
import { refusal } from './proxy.js';
import { att, parameter, ref, resource, role } from './templates.ts';

const ServiceToken = `arn:aws:lambda:${REGION}:${ACCOUNT}:function:handler`;
const thing = (properties: object = {}) => resource('Custom::Thing', { ServiceToken, ...properties });

describeOnAws('a custom resource', (bed) => {
  const seen = async () => (await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value;
  const stack = (properties: object) => ({
    Thing: thing(properties),
    Seen: parameter({ 'Fn::Join': [' ', [ref('Thing'), att('Thing', 'Colour')]] }, { Name: '/seen' }),
  });

  it('is made, changed and deleted by its handler', async () => {
    const events = handleCustomResources(bed, ({ RequestType }) =>
      RequestType === 'Create' ? { PhysicalResourceId: 'one', Data: { Colour: 'red' } } : {},
    );
    const project = bed.template(stack({ Size: 1, Flags: [true] }));
    await project.apply();
    expect(events).toMatchObject([
      {
        RequestType: 'Create',
        ResourceType: 'Custom::Thing',
        LogicalResourceId: 'Thing',
        StackId: expect.stringContaining(':stack/app/'),
        RequestId: expect.any(String),
        ResourceProperties: { ServiceToken, Size: '1', Flags: ['true'] },
      },
    ]);
    expect([await seen(), await project.plan()]).toEqual(['one red', []]);

    project.declare(stack({ Size: 2 }));
    await project.apply();
    // The update gave no attributes, so they stay.
    expect([await seen(), await project.plan()]).toEqual(['one red', []]);
    await project.destroy();
    expect(events.slice(1)).toMatchObject([
      {
        RequestType: 'Update',
        PhysicalResourceId: 'one',
        OldResourceProperties: { Size: '1' },
        ResourceProperties: { Size: '2' },
      },
      { RequestType: 'Delete', PhysicalResourceId: 'one', ResourceProperties: { Size: '2' } },
    ]);
  });

  it('has its old id deleted once its dependants use the new one', async () => {
    const events = handleCustomResources(bed, ({ RequestType, ResourceProperties: { Size } }) =>
      RequestType === 'Delete' ? {} : { PhysicalResourceId: `id-${Size as string}`, Data: { Colour: Size } },
    );
    const project = bed.template(stack({ Size: 1 }));
    await project.apply();
    project.declare(stack({ Size: 2 }));
    const writes = await bed.writesOf(() => project.apply());
    expect(events.at(-1)).toMatchObject({
      RequestType: 'Delete',
      PhysicalResourceId: 'id-1',
      ResourceProperties: { Size: '1' },
    });
    expect(writes.indexOf('ssm PutParameter')).toBeLessThan(writes.findLastIndex((name) => name.startsWith('lambda')));
    expect([await seen(), await project.plan()]).toEqual(['id-2 2', []]);
  });

  it('is reached through a topic', async () => {
    const events = handleCustomResources(bed, () => ({ PhysicalResourceId: 'one' }));
    await bed
      .template({
        Topic: resource('SNS::Topic'),
        Thing: resource('CloudFormation::CustomResource', { ServiceToken: ref('Topic') }),
      })
      .apply();
    expect(events).toMatchObject([{ ResourceType: 'AWS::CloudFormation::CustomResource' }]);
  });

  it("fails with its handler's reason, and is cleaned up", async () => {
    const events = handleCustomResources(bed, ({ RequestType }) =>
      RequestType === 'Create' ? { Status: 'FAILED', Reason: 'no room', PhysicalResourceId: 'half' } : {},
    );
    const project = bed.template({ Thing: thing() });
    expect(await project.run('apply', '--yes')).toMatchObject({
      status: 1,
      output: expect.stringContaining('no room'),
    });
    expect(events.map(({ RequestType }) => RequestType)).toEqual(['Create', 'Delete']);
    expect(await project.plan()).toEqual(['create Thing@aws (new)']);
  });

  it('waits no longer than its ServiceTimeout', async () => {
    handleCustomResources(bed, () => undefined);
    const { output } = await bed.template({ Thing: thing({ ServiceTimeout: 1 }) }).run('apply', '--yes');
    expect(output).toContain('has not answered within 1 seconds');
  });

  it('is not asked again for an update whose answer came too late', async () => {
    const events = handleCustomResources(bed, () => ({ PhysicalResourceId: `id-${events.length}` }));
    const project = bed.template({ Thing: thing({ Size: 1 }) });
    await project.apply();
    project.declare({ Thing: thing({ Size: 2 }) });
    const stop = bed.on(/^s3 GET .*custom-resources/, (call, next) =>
      events.length > 1 ? refusal(call, 'AccessDenied', 'no', 403) : next(),
    );
    await project.run('apply', '--yes');
    stop();
    await project.apply();
    expect(events.map(({ RequestType, PhysicalResourceId }) => `${RequestType} ${PhysicalResourceId}`)).toEqual([
      'Create undefined',
      'Update id-1',
      'Delete id-1',
    ]);
  });

  it('gets a secure reference as it is written, and is not asked before a new role has settled', async () => {
    const events = handleCustomResources(bed, () => ({ PhysicalResourceId: 'one' }));
    await bed.aws.ssm('PutParameter', { Name: '/colour', Type: 'String', Value: 'red' });
    const properties = {
      Role: ref('Role'),
      Colour: '{{resolve:ssm:/colour}}',
      Token: '{{resolve:secretsmanager:token}}',
    };
    await bed.template({ Role: role(), Thing: thing(properties) }).apply();
    expect(events[0]!.ResourceProperties).toMatchObject({ Colour: 'red', Token: properties.Token });
    const at = (name: RegExp) => bed.proxy.calls.find((call) => name.test(call.name))!.at;
    expect(at(/invocations/) - at(/CreateRole/)).toBeGreaterThan(9000);
  });

  it('is asked once though the reply to the call is lost', async () => {
    const events = handleCustomResources(bed, () => ({ PhysicalResourceId: 'one' }));
    bed.loseReply(/invocations/);
    await bed.template({ Thing: thing() }).apply();
    expect(events).toHaveLength(1);
  });
});
