import { readdirSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { apply, plan } from '../../src/api/index.ts';
import { addressOf, settingsAt } from '../../src/workflows/stores/address.ts';
import { templateText } from '../aws/bed.ts';
import { parameter, resource } from '../aws/templates.ts';
import { Project, TEST_KEY } from '../project.ts';
import { describeOnS3, newBucket } from './s3-bed.ts';

const STACK = `version: 1
name: shop
environments: { prod: {} }
resources:
  a: { type: host.file, spec: { path: a.txt, content: one } }
outputs: { colour: blue }
`;

const failure = async (project: Project, ...args: string[]) => {
  const { status, stderr } = await project.run(...args);
  expect(status).toBe(1);
  return stderr;
};

describe("a state's address", () => {
  it.each([
    ['s3://states', { type: 's3', bucket: 'states' }],
    [
      's3://states/a%20b/it%27s%3F?region=eu-west-1&endpoint=http://127.0.0.1:9&lockSeconds=9',
      { prefix: "a b/it's?", lockSeconds: 9 },
    ],
    ['kubernetes://ops/team/shop?context=a%26b', { namespace: 'ops', name: 'team/shop', context: 'a&b' }],
    ['kubernetes://ops/team/shop?stateName=default', { name: 'team/shop', stateName: 'default' }],
  ])('%s reads and prints', (address, settings) => {
    expect(settingsAt(address)).toMatchObject(settings);
    expect(addressOf(settingsAt(address))).toBe(address);
  });

  it.each([
    ['', 'is not the address'],
    ['states/shop', 'is not the address'],
    ['gs://states/shop', 'is not the address'],
    ['s3://states/100%', 'is not the address'],
    ['s3://states/shop?bucket=other', 'is not the address'],
    ['s3://states/a/../b', 'may have no part'],
    ['s3://states/shop?regoin=x', 'Did you mean "region"?'],
    ['s3://states/shop?context=x', 'of type s3 has no key "context"'],
    ['s3://states/shop?lockSeconds=soon', 'must be a number'],
    ['s3://states/shop?stateName=default', 'is not the address'],
    ['kubernetes://ops', 'needs "name"'],
    ['kubernetes://Ops/shop', 'must be the name of a namespace'],
  ])('%j is refused before anything is done', async (address, message) => {
    const project = new Project({ 'trueup.yaml': STACK });
    expect(await failure(project, 'apply', '--yes', '--state', address)).toContain(message);
    expect(readdirSync(project.folder)).toEqual(['trueup.yaml']);
  });
});

describeOnS3('a stack with its state in S3', (bed) => {
  async function stack(files: (bucket: string) => Record<string, string> = () => ({ 'trueup.yaml': STACK })) {
    const { bucket, keys } = await newBucket(bed);
    const entry = `state:\n  type: s3\n  # Shared.\n  bucket: ${bucket}\n  prefix: shop/\n`;
    return { project: bed.project(files(bucket)), bucket, keys, entry, url: `s3://${bucket}/shop` };
  }
  const addresses = async (project: Project, ...flags: string[]) =>
    (await project.json<{ records: { address: string }[] }>('state', 'list', ...flags)).records.map((r) => r.address);

  it('has one for each environment, which a fresh checkout finds even if its source is broken', async () => {
    const { project, entry, keys } = await stack();
    project.write('trueup.yaml', STACK + entry);
    await project.must('plan');
    expect([await keys(), project.has('.trueup')]).toEqual([[], false]);
    await project.apply();
    expect(await failure(project, 'output', '--env', 'prod')).toContain('environment "prod" has no state');
    await project.apply('--env', 'prod');
    expect(await keys()).toEqual(['shop/default/head.gz', 'shop/default@prod/head.gz']);

    const other = bed.project({ 'trueup.yaml': `${STACK}broken: [\n${entry}more: "\n` });
    expect(await addresses(other)).toEqual(['a']);
    expect((await other.must('output', 'colour')).stdout).toBe('blue\n');
    expect((await other.must('history')).stdout).toContain('apply');
    await other.must('hold', 'a', '--for', '1h');
    expect((await project.must('hold')).stdout).toContain('a');
  });

  it.each([
    ['JSON', 'trueup.json', (state: object) => JSON.stringify({ version: 1, state }, undefined, 2)],
    ['a merge', 'trueup.yaml', (state: object) => `version: 1\nx-a: &a\n  state: ${JSON.stringify(state)}\n<<: *a\n`],
    ['Windows lines', 'trueup.yaml', (state: object) => `\uFEFF"state": ${JSON.stringify(state)}\r\nversion: 1\r\n`],
  ])('may name it in %s', async (_, name, text) => {
    const { project } = await stack((bucket) => ({ [name]: text({ type: 's3', bucket }) }));
    expect(await bed.callsOf(() => project.must('state', 'list'))).toEqual([expect.stringContaining('head.gz')]);
  });

  it('may name it in trueup.ts, and is found by its signpost while the program is broken', async () => {
    const { project, keys } = await stack((bucket) => ({
      'trueup.ts': `import { host } from 'trueup/stack';\nimport './place.ts';\nhost.file('a', { path: 'a.txt', content: 'one' });\n`,
      'place.ts': `import { stack } from 'trueup/stack';\nstack({ state: { type: 's3', bucket: '${bucket}' } });\n`,
    }));
    await project.apply();
    expect(await keys()).toEqual(['default/head.gz']);
    project.write('place.ts', 'throw new Error("broken");');
    expect(await addresses(project)).toEqual(['a']);
  });

  it('is not taken for empty when nothing tells where it is', async () => {
    const project = bed.project({ 'trueup.yaml': `${STACK}state: { type: s3, bucket: [\n` });
    expect(await failure(project, 'state', 'list')).toContain('trueup.yaml:');
  });

  it('needs TRUEUP_STATE_KEY, and rekeys only to another that is given', async () => {
    const { project, url, bucket } = await stack();
    const key = 'the next key, which is long enough to need no stretching';
    project.flags.push('--state', url);
    project.env.TRUEUP_STATE_KEY = undefined;
    expect(await failure(project, 'apply', '--yes')).toContain('is shared, so it needs TRUEUP_STATE_KEY');
    project.env.TRUEUP_STATE_KEY = TEST_KEY;
    await project.apply();
    expect(await failure(project, 'state', 'rekey')).toContain('Set TRUEUP_NEW_STATE_KEY');
    project.env.TRUEUP_NEW_STATE_KEY = key;
    await project.must('state', 'rekey');
    expect(await failure(project, 'plan')).toMatch(/needs the key with id.*to the right key\./s);
    project.env.TRUEUP_STATE_KEY = key;
    expect(await project.plan()).toEqual([]);
    const { Body } = await bed.aws.s3('GetObject', { Bucket: bucket, Key: 'shop/default/head.gz' });
    expect(String(gunzipSync(await Body!.transformToByteArray())).match(/keyId/g)).toHaveLength(1);
  });

  it('does not start empty beside a local state, and says how to move that', async () => {
    const { project, entry, url } = await stack();
    await project.apply();
    project.write('a.txt', 'a hotfix');
    await project.apply();
    project.write('trueup.yaml', STACK + entry);
    for (const command of [['plan'], ['apply', '--yes'], ['state', 'list']])
      expect(await failure(project, ...command)).toContain(`\`trueup state migrate local ${url}\``);

    expect((await project.must('state', 'migrate', 'local', url)).stdout).toBe(
      `Moved 1 record and their history to ${url}/default.\n`,
    );
    expect(await project.plan()).toEqual([]);
    expect((await project.must('history', '2')).stdout).toContain('a hotfix');
    expect(await failure(project, 'plan', '--state', 'local')).toContain(`but in ${url}`);

    expect((await project.must('state', 'migrate', url, 'local')).stdout).toContain('From now on');
    expect(await failure(project, 'plan')).toContain('on the machine that took it');
    expect(await project.plan('--state', 'local')).toEqual([]);
  });

  it("warns of a local state that a colleague's has replaced, and leaves it", async () => {
    const { project, url } = await stack();
    await bed.project({ 'trueup.yaml': STACK }).apply('--state', url);
    await project.apply();
    expect((await project.must('hold', 'a', '--for', '1h', '--state', url)).stderr).toContain('is out of use');
    expect(await addresses(project)).toEqual(['a']);
  });

  it('does not start empty when --state is forgotten or mistyped, or the state has gone', async () => {
    const { project, url, bucket } = await stack();
    await project.apply('--state', `${url}/`);
    expect(await failure(project, 'apply', '--yes')).toContain(`but in ${url}`);
    expect(await failure(project, 'apply', '--yes', '--state', `${url}s`)).toContain(`has one in ${url}`);
    await bed.aws.s3('DeleteObject', { Bucket: bucket, Key: 'shop/default/head.gz' });
    expect(await failure(project, 'plan', '--state', url)).toContain('though there was one');
    project.remove('.trueup');
    await project.apply('--state', url);
  });

  it('applies a saved plan to the state that it was made for', async () => {
    const { project, url } = await stack();
    await project.must('plan', '--out', 'saved.plan', '--state', url);
    expect(await failure(project, 'apply', 'saved.plan', '--yes', '--state', 'local')).toContain('its own --state');
    await project.apply('saved.plan');
    expect(await addresses(project, '--state', url)).toEqual(['a']);
    expect(await failure(project, 'apply', 'saved.plan', '--yes', '--state', url)).toContain('the state has changed');
  });

  it('is the same to the library', async () => {
    const { project, url } = await stack();
    const options = { directory: project.folder, variables: project.env, state: url };
    await apply({ ...options, approve: true, allowStale: true });
    expect(await plan(options)).toEqual(await project.json('plan', '--state', url));
    expect(await addresses(project, '--state', url)).toEqual(['a']);
  });

  it('keeps each template apart under one URL, and shows them to one another from any checkout', async () => {
    const colour = { 'Fn::GetStackOutput': { StackName: 'producer', OutputName: 'Colour' } };
    const producer = templateText({ Resources: { Own: parameter('own') }, Outputs: { Colour: { Value: 'red' } } });
    const { project, url } = await stack(() => ({ 'producer.json': producer }));
    await project.apply('-f', 'producer.json', '--state', url);

    const Seen = resource('SSM::Parameter', { Name: '/seen', Type: 'String', Value: colour });
    const other = bed.project({ 'app.json': templateText({ Seen }), 'new/producer.json': producer }, '--state', url);
    await other.apply('-f', 'app.json');
    expect((await bed.aws.ssm('GetParameter', { Name: '/seen' })).Parameter?.Value).toBe('red');
    expect(await failure(other, 'plan', '-f', 'new/producer.json')).toContain(
      `with its state in ${url}/cloudformation-producer.json`,
    );
  });
});
