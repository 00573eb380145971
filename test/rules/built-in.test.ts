import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { PLATFORMS } from '../../src/workflows/registry.ts';
import { CplnProject, gvc, identity, workload, yamlOf } from '../cpln/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import { Project } from '../project.ts';
import { fileWith, findingsOf } from './stacks.ts';

const lists = await Promise.all(PLATFORMS.map(async ({ load }) => (await (await load()).rules?.()) ?? []));
const RULES = [...new Set(lists.flat())];
const pageOf = (name: string) => readFileSync(join(ROOT, 'docs', `${name}.md`), 'utf8');
const examplesIn = (page: string) => Array.from(page.matchAll(/```yaml\n([^`]*)```/g), ([, text]) => text!);

async function lint(text: string, ...args: string[]) {
  const { valid, diagnostics, findings } = await new Project({ 'a.yaml': text }).json<Json>(
    'lint',
    '-f',
    'a.yaml',
    ...args,
  );
  expect(valid, JSON.stringify(diagnostics)).toBe(true);
  return findings.map(({ rule, severity }: Json) => `${severity} ${rule}`) as string[];
}

describe("a rule's page", () => {
  it('is there for each rule and no other, and is listed', () => {
    const pages = readdirSync(join(ROOT, 'docs/lint'), { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.md'),
    );
    expect(pages.toSorted()).toEqual(RULES.map(({ id }) => `${id}.md`).toSorted());
    for (const { id, severity } of RULES) expect(pageOf('lint')).toContain(`(lint/${id}.md) | ${severity} |`);
  });

  it.each(RULES)('of $id has an example that breaks it, and one that does not', async ({ id, severity }) => {
    const page = pageOf(`lint/${id}`);
    const [bad, good] = examplesIn(page);
    expect(page).toContain(`of severity \`${severity}\``);
    expect(await lint(bad!, ...(id === 'cpln/image-form' ? ['--org', 'acme'] : []))).toContain(`${severity} ${id}`);
    expect((await lint(good!)).filter((each) => each.startsWith('error') || each.endsWith(id))).toEqual([]);
  });
});

describe("Control Plane's rules", () => {
  const standard = (spec: object = {}, container: object = {}, top: object = {}) =>
    workload('api', { type: 'standard', ...spec }, container, top);
  const scaling = (autoscaling: object, rest: object = { capacityAI: false }) => ({
    defaultOptions: { autoscaling, ...rest },
  });
  const mounts = (...paths: string[]) => ({ volumes: paths.map((path) => ({ path, uri: 'scratch://a' })) });
  const domain = (spec: object) => ({ kind: 'domain', name: 'a.example.com', spec });
  const policy = (rest: object) => ({ kind: 'policy', name: 'a', targetKind: 'image', target: 'all', ...rest });
  const keda = { ...gvc(), spec: { ...gvc().spec, keda: { enabled: true } } };
  const twins = { containers: ['a', 'b'].map((name) => ({ name, image: 'a:1', port: 80 })) };

  it.each<[string, ...object[]]>([
    ['error literal-credential', standard({}, { args: ['postgres://app:k8Vq72xPz@db/app'] })],
    [
      '',
      standard(
        {},
        {
          env: ['changeme', '<password>', '${DB_PASSWORD}'].map((value, index) => ({
            name: `A${index}_PASSWORD`,
            value,
          })),
        },
      ),
    ],
    ['error serverless-port', workload('api', {}, { ports: [{ number: 1 }, { number: 2 }] })],
    ['warning serverless-port', workload('api', {}, { ports: [{ number: 1, protocol: 'tcp' }] })],
    ['', workload('api', {}, { ports: [{ number: 1, protocol: 'grpc' }] })],
    ['error cron-job', workload('api', { type: 'cron', job: { schedule: '* * * * *' } })],
    ['error cron-job', standard({ job: { schedule: '* * * * *' } })],
    ['error port-clash', standard(twins)],
    ['error container-size', standard({}, { cpu: '20m' })],
    ['error container-size', standard({}, { memory: '16Mi' })],
    ['', standard({}, { cpu: '0.05', memory: '1Gi' }, { tags: { 'cpln/relaxMemoryToCpuRatio': true } })],
    ['error container-size', standard({}, { memory: '2Gi' }, { tags: { 'cpln/relaxMemoryToCpuRatio': true } })],
    ['error container-size', standard({}, { cpu: 'lots' })],
    ['error scale-to-zero', workload('api', scaling({ minScale: '0', metric: 'memory' }))],
    ['', gvc(), standard(scaling({ minScale: 0 }, { suspend: true }))],
    ['error volume-size', { kind: 'volumeset', name: 'a', spec: { initialCapacity: '5' } }],
    ['error probe-handler', standard({}, { livenessProbe: { grpc: {}, tcpSocket: {} } })],
    ['error autoscaling', standard(scaling({ metric: 'rps', multi: [{ metric: 'cpu', target: 50 }] }))],
    ['error autoscaling', standard(scaling({ target: 5, multi: [{ metric: 'cpu', target: 50 }] }))],
    [
      'error autoscaling',
      standard({ localOptions: [{ capacityAI: false, autoscaling: { multi: [{ metric: 'cpu', target: 150 }] } }] }),
    ],
    ['error scale-to-zero', gvc(), standard(scaling({ minScale: 0, metric: 'keda' }))],
    ['', keda, standard(scaling({ minScale: 0, metric: 'keda' }))],
    ['warning scale-to-zero', standard(scaling({ minScale: 0 }))],
    ['', standard(scaling({ minScale: 0, maxScale: 0 }))],
    ['warning capacity-ai', standard(scaling({ metric: 'cpu' }, {}))],
    ['error capacity-ai', standard(scaling({}, { capacityAI: true }), { gpu: { nvidia: { quantity: 1 } } })],
    ['error image-form', standard({}, { image: 'docker.io/library/nginx:1.27' })],
    ['', standard({}, { image: 'localhost:5000/a@sha256:00' })],
    ['warning unpinned-image', standard({}, { image: 'localhost:5000/a' })],
    [
      'error volume-size',
      { kind: 'volumeset', name: 'a', spec: { performanceClass: 'high-throughput-ssd', initialCapacity: 100 } },
    ],
    ['error volume-size', { kind: 'volumeset', name: 'a', spec: { initialCapacity: 70_000 } }],
    ['error volume-mount', standard({}, mounts(...Array.from({ length: 16 }, (_, index) => `/${index}`)))],
    ['error volume-mount', standard({}, mounts('/a', '/a/'))],
    ['warning volume-mount', standard({}, mounts('/a', '/a/b', '/ab'))],
    ['warning broken-link', identity('api', { gvc: 'test' }), standard({ identityLink: '//identity/api' })],
    ['error broken-link', standard({ identityLink: '//secret/api' })],
    ['error domain-mode', domain({ dnsMode: 'ns', certChallengeType: 'http01' })],
    [
      'error domain-mode',
      gvc(),
      domain({ gvcLink: '//gvc/prod', ports: [{ number: 443, routes: [{ prefix: '/' }] }] }),
    ],
    ['error policy-scope', policy({ targetKind: 'secrets' })],
    ['error policy-scope', policy({ origin: 'builtin' })],
    ['warning policy-scope', policy({ targetLinks: ['//image/a'] })],
  ])('find %j in %j', async (finding, ...documents) => {
    expect(await lint(yamlOf(...documents))).toEqual(finding ? [finding.replace(' ', ' cpln/')] : []);
  });

  it('take neither a secret nor an output for a mistake', async () => {
    const env = [{ name: 'DB_PASSWORD', value: '${{ secrets.db }}' }];
    const vague = workload('b', { type: '${{ resources.a.outputs.status.type }}' }, { ports: [] });
    const project = new CplnProject().stack(
      { a: workload('a', {}, { env, cpu: '1m' }), b: vague },
      { secrets: { db: { env: 'DB' } } },
    );
    expect(await findingsOf(project)).toMatchObject([{ rule: 'cpln/container-size', address: 'a' }]);
  });

  it('each wait only for the fields that they need', async () => {
    const unknown = '${{ resources.a.outputs.endpoint }}';
    const spec = { type: 'cron', firewallConfig: { external: { outboundAllowHostname: [unknown] } } };
    const project = new CplnProject().stack({
      a: workload('a'),
      b: workload('b', spec, { cpu: '1m', ports: [], readinessProbe: unknown, livenessProbe: { periodSeconds: 3 } }),
      c: workload('c', scaling({ minScale: 0, metric: unknown }), { cpu: unknown, ports: unknown }),
    });
    expect((await findingsOf(project)).map(({ address, rule }) => `${address} ${rule}`).toSorted()).toEqual([
      'b cpln/container-size',
      'b cpln/cron-job',
      'b cpln/probe-handler',
    ]);
  });

  it('say what is wrong, and tell the findings of one line apart', async () => {
    const documents = [
      workload(
        'a',
        { identityLink: '//identity/typo' },
        { image: 'docker.io/a:1', ports: [{ number: 1, protocol: 'tcp' }] },
      ),
      ...['b', 'c'].map((name) => workload(name, {}, { image: 'x' })),
    ];
    const { stdout } = await new Project({ 'a.json': JSON.stringify(documents) }).run('lint', '-f', 'a.json');
    for (const text of [
      'identity prod/typo',
      'must not name the host',
      'this one is tcp',
      '/b]@org: its',
      '/c]@org: its',
    ])
      expect(stdout).toContain(text);
  });
});

describe('a built-in rule', () => {
  const projectWith = (lint: string, resources = fileWith('a', '0666')) =>
    new Project({ 'trueup.yaml': `version: 1\n${lint}\nresources:${resources}\n` });

  it.each([
    ['', 0, 0],
    ['lint: { enforce: true }', 0, 0],
    ['lint: { severity: { host/world-writable: error } }', 1, 0],
    ['lint: { enforce: true, severity: { host/world-writable: error } }', 1, 1],
    ['lint: { enforce: true, severity: { host/world-writable: off } }', 0, 0],
  ])('under %j has lint exit with %d, and a plan with %d', async (settings, ofLint, ofPlan) => {
    const project = projectWith(settings);
    const [linted, planned] = [await project.run('lint'), await project.run('plan')];
    expect([linted.status, planned.status]).toEqual([ofLint, ofPlan]);
    expect([linted.stdout.includes('world-writable'), planned.stderr.includes('world-writable')]).toEqual([
      !settings.includes('off'),
      ofPlan === 1,
    ]);
  });

  it('that does not exist is an error at its line', async () => {
    const { stderr } = await projectWith('lint:\n  severity:\n    host/world-writeable: off').run('validate');
    expect(stderr).toMatch(/^trueup\.yaml:4:5: error: there is no built-in rule.*\n.*"host\/world-writable"/);
  });

  it("has an include's settings within that, unless the including file says otherwise", async () => {
    const declare = (settings: string) => {
      const project = projectWith(`${settings}\ninclude: { inner: { path: inner.yaml } }`);
      project.write(
        'inner.yaml',
        `version: 1\nlint: { severity: { host/world-writable: info } }\nresources:${fileWith('b', '0666')}`,
      );
      return findingsOf(project).then((findings) => findings.map(({ address, severity }) => `${address} ${severity}`));
    };
    expect(await declare('')).toEqual(['inner/b info', 'a warning']);
    expect(await declare('lint: { severity: { host/world-writable: error } }')).toEqual(['inner/b error', 'a error']);
  });

  it.each([
    ['mode: "0666"', 'mode: "0666" # trueup-ignore: host/world-writable', ['b']],
    [
      '      mode:',
      '      # trueup-ignore: any/other, host/world-writable -- a drop box\n      # More.\n      mode:',
      ['b'],
    ],
    ['  a:', '  # trueup-ignore: host/world-writable\n  a:', ['b']],
    ['version', '# trueup-ignore-file: host/world-writable\nversion', []],
    ['mode: "0666"', 'mode: "0666" # trueup-ignore: host/unpinned-image -- not host/world-writable', ['a', 'b']],
    ['  a:', '  # trueup-ignore: host/world-writable\n\n  a:', ['b']],
    ['content: hello', 'content: |\n        # trueup-ignore-file: host/world-writable', ['a', 'b']],
    ['content: hello', 'content: "a # trueup-ignore-file: host/world-writable"', ['a', 'b']],
    ['content: hello', 'content: hello # trueup-ignore: host/world-writable', ['a', 'b']],
  ])('is silenced as far as a comment reaches: %j to %j', async (from, to, left) => {
    const project = projectWith('', fileWith('a', '0666') + fileWith('b', '0666'));
    project.edit('trueup.yaml', from, to);
    expect((await findingsOf(project)).map(({ address }) => address)).toEqual(left);
  });

  it('is silenced across ---, and after the head of a block, and a comment that names no rule is told', async () => {
    const text = yamlOf(workload('api', {}, { image: 'a' }));
    expect(await lint(`# trueup-ignore: cpln/unpinned-image\n---\n${text}`)).toEqual([]);
    expect(await lint(text.replace('image: a', 'image: >- # trueup-ignore: cpln/unpinned-image\n        a'))).toEqual(
      [],
    );
    const project = new Project({ 'a.yaml': `# trueup-ignore: cpln/unpined-image\n# trueup-ignore\n${text}` });
    expect((await project.must('lint', '-f', 'a.yaml')).stderr).toMatch(
      /^a\.yaml:1:1: warning: there is no built-in rule.*\n.*"cpln\/unpinned-image".*\na\.yaml:2:1: warning: this comment names no rule/,
    );
  });

  it('holds for a resource that cannot be applied', async () => {
    const machines = { m: { hostname: 'm', addr: 'container', transport: 'container', container: { image: 'x' } } };
    const resources = { f: { type: 'file', machine: 'm', path: '/f', mode: '0777', content: 'a' } };
    expect(await lint(yamlOf({ version: '1.0', name: 'x', machines, resources }))).toEqual([
      'warning host/world-writable',
    ]);
  });

  it('takes a bucket for public unless a condition says who may use it', async () => {
    const conditions = {
      Tls: { Bool: { 'aws:SecureTransport': true } },
      AnyAddress: { IpAddress: { 'aws:SourceIp': ['0.0.0.0/0'] } },
      AllButOne: { StringNotEquals: { 'aws:SourceVpc': 'vpc-1' } },
      Org: { Bool: { 'aws:SecureTransport': true }, StringEquals: { 'aws:PrincipalOrgID': 'o-1' } },
    };
    const policies = Object.entries(conditions).map(([id, Condition]) => {
      const Statement = [{ Effect: 'Allow', Principal: '*', Action: 's3:*', Resource: '*', Condition }];
      return [
        id,
        { Type: 'AWS::S3::BucketPolicy', Properties: { Bucket: id.toLowerCase(), PolicyDocument: { Statement } } },
      ];
    });
    const project = new Project({ 'a.yaml': yamlOf({ Resources: Object.fromEntries(policies) }) });
    expect((await findingsOf(project, '-f', 'a.yaml')).map(({ address }) => address)).toEqual([
      'Tls',
      'AnyAddress',
      'AllButOne',
    ]);
  });

  it("is silenced in the manual's example", async () => {
    const example = examplesIn(pageOf('lint'))[1]!;
    expect([await lint(example), (await lint(example.replaceAll('trueup-', ''))).length]).toEqual([[], 2]);
  });

  it('is told in SARIF, as is a source that is not valid, with no value of a secret', async () => {
    const project = new Project({
      'my app/a.yaml': examplesIn(pageOf('lint/cpln/literal-credential'))[0]!,
      'b.yaml': 'kind: gvc\n',
    });
    const { status, stdout } = await project.run('lint', '-f', 'my app', '--sarif');
    const [{ tool, results }] = JSON.parse(stdout).runs;
    const physicalLocation = { artifactLocation: { uri: 'my%20app/a.yaml' }, region: { startLine: 4, startColumn: 9 } };
    expect([status, results]).toMatchObject([
      1,
      [{ ruleId: 'cpln/literal-credential', level: 'error', locations: [{ physicalLocation }] }],
    ]);
    expect([
      tool.driver.rules.map(({ id }: Json) => id).includes('cpln/literal-credential'),
      stdout.includes('k8Vq'),
    ]).toEqual([true, false]);
    expect(JSON.parse((await project.run('lint', '-f', 'b.yaml', '--sarif')).stdout).runs[0].results).toMatchObject([
      { ruleId: 'source/problem' },
    ]);
    const text = { text: expect.any(String) };
    expect(JSON.parse((await project.run('lint', '-f', 'nope.yaml', '--sarif')).stdout)).toMatchObject({
      $schema: expect.stringContaining('sarif-2.1.0'),
      runs: [
        {
          tool: { driver: { rules: [{ shortDescription: text, fullDescription: text, help: text }] } },
          results: [{ locations: [{ physicalLocation: { artifactLocation: { uri: 'nope.yaml' } } }] }],
        },
      ],
    });
  });
});
