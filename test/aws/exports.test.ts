import { expect, it } from 'vitest';
import { describeOnAws, templateText } from './bed.ts';
import { parameter } from './templates.ts';

const exporting = (Value: string | undefined) => ({
  Resources: { Own: parameter('own') },
  Outputs: Value === undefined ? {} : { Colour: { Value, Export: { Name: 'shop:colour' } } },
});
const using = (value: object) => ({ Seen: parameter(value, { Name: '/seen' }) });

describeOnAws('values between stacks', (bed) => {
  const seen = async () => (await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter!.Value;

  it('an export in use is neither changed nor removed', async () => {
    const producer = bed.template(exporting('red'), '--stack-name', 'producer');
    const consumer = bed.template(using({ 'Fn::ImportValue': 'shop:colour' }), '--stack-name', 'consumer');
    await producer.apply();
    await consumer.apply();
    expect(await seen()).toBe('red');

    const writes = await bed.writesOf(async () => {
      for (const [value, command] of [
        ['green', 'apply'],
        [undefined, 'apply'],
        ['red', 'destroy'],
      ]) {
        producer.declare(exporting(value));
        expect((await producer.run(command!, '--yes')).output).toContain('while stack consumer imports it');
      }
    });
    expect(writes).toEqual([]);

    await consumer.destroy();
    await producer.destroy();
    expect((await bed.aws.ssm('DescribeParameters')).Parameters).toEqual([]);
  });

  it('the name of an export is taken once', async () => {
    await bed.template(exporting('red'), '--stack-name', 'first').apply();
    const { stderr } = await bed.template(exporting('green'), '--stack-name', 'second').run('plan');
    expect(stderr).toContain('stack first exports "shop:colour" already');
  });

  it.each([
    { 'Fn::ImportValue': 'shop:colour' },
    { 'Fn::GetStackOutput': { StackName: 'theirs', OutputName: 'Colour' } },
  ])('%j reads a stack of CloudFormation', async (value) => {
    const TemplateBody = templateText({ ...exporting('blue'), Resources: { Own: parameter('own', { Name: '/own' }) } });
    await bed.aws.cloudFormation('CreateStack', { StackName: 'theirs', TemplateBody });
    await bed.template(using(value)).apply();
    expect(await seen()).toBe('blue');
  });

  it('Fn::GetStackOutput reads a stack beside it, and does not pin it', async () => {
    const producing = (Value: string) =>
      templateText({ Resources: { Own: parameter('own') }, Outputs: { Colour: { Value } } });
    const project = bed.project({
      'app.json': templateText(using({ 'Fn::GetStackOutput': { StackName: 'producer', OutputName: 'Colour' } })),
    });
    for (const colour of ['red', 'green']) {
      project.write('producer.json', producing(colour));
      await project.apply('-f', 'producer.json');
      await project.apply('-f', 'app.json');
      expect(await seen()).toBe(colour);
    }
  });
});
