import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { Project } from '../project.ts';
import { IMPORTS } from './programs.ts';

const ACCEPTED = `${IMPORTS}
import type { Ref } from 'trueup/stack';
const { port, name, on, list, given } = params({ port: 80, name: 'a', on: true, list: ['a'], given: null });
const { web } = targets({ web: { type: 'host', address: 'web', sudo: on } });
const queue = aws.SQS.Queue('q', { DelaySeconds: port, Tags: [{ Key: 'a', Value: name }] });
export const arn: Ref<string> = queue.outputs.Arn;
export const first: Ref<string> = list.at(0);
const module = include('m', { path: 'm', target: web, params: { port }, dependsOn: queue });
host.file('a', { path: each.value, contentFile: given }, { forEach: list, when: on, overrides: { web: { mode: null } } });
host.task('b', { command: 'true' }, { target: { labels: { role: 'web' } }, triggers: [module, 'a'], onDrift: 'report' });
kubernetes.core.v1.Service('s', { metadata: { name }, spec: { ports: [{ port, targetPort: 'http' }] } });
kubernetes.object('w', { apiVersion: 'a/v1', kind: 'W', metadata: { name }, spec: { any: [1] } });
github.repository('r', { name: 'r', visibility: 'private' });
cpln.workload('c', { spec: { containers: [{ name: 'c' }] } });
outputs({ id: terraform.workspace('t', { module: './t' }).outputs.anything, os: expression('1 + 1') });
resource('AWS::Athena::WorkGroup', 'open', { Name: secrets({ s: { env: 'S' } }).s });
host.file('c', { path: 'c' }, { sync: { schedule: '0 3 * * *', timezone: 'UTC', policy: 'observe', enabled: on } });
stack({ defaults: { sync: { period: '5m' } }, rollout: { serial: '25%' }, environments: { prod: { params: { port: 1 } } } });
`;

const REFUSED = [
  "host.file('a', { path: 'a', mdoe: '0644' });",
  "host.file('a', { content: 'no path' });",
  "host.file('a', { path: port });",
  "host.flie('a', {});",
  "host.file('a', { path: 'a' }).outputs.nothing;",
  "host.file('a', { path: 'a' }, { onDrift: 'never' });",
  "host.file('a', { path: 'a' }, { sync: { perod: '5m' } });",
  "host.file('a', { path: 'a' }, { target: queue });",
  "host.file('a', { path: 'a' }, { dependsOn: [web] });",
  "host.file('a', { path: 'a' }, { overrides: { web: { mdoe: '0600' } } });",
  "aws.SQS.Queue('q', { DelaySeconds: queue.outputs.Arn });",
  "aws.SQS.Queue('q', { Tags: [{ Key: 'a', Valeu: 'b' }] });",
  "kubernetes.apps.v1.Deployment('d', { metadata: { name }, spec: { selector: {}, template: {}, replicas: 'two' } });",
  "kubernetes.core.v1.ConfigMap('c', { metadata: {} });",
  "kubernetes.core.v1.Pod('p', { metadata: { name }, spec: { containers: [{ name, imgae: 'a' }] } });",
  "github.repository('r', { name: 'r', visibility: 'hidden' });",
  "cpln.gvc('g', { sepc: {} });",
  "targets({ a: { type: 'aws', address: 'a' } });",
  "secrets({ a: { environment: 'A' } });",
  'stack({ resources: {} });',
  'port * 2;',
];

describe('trueup init --ts', () => {
  it('starts a stack that applies, with types that take what is right and refuse what is wrong', async () => {
    const project = new Project();
    await project.must('init', '--ts');
    await project.apply();
    expect(project.read('hello.txt')).toMatch(/^Hello from trueup/);
    expect((await project.must('schema', '--ts')).stdout).toBe(project.read('trueup-stack.d.ts'));

    project.write('example.ts', readFileSync(join(ROOT, 'examples/typed-stack/trueup.ts')));
    await project.must('validate', '-f', 'example.ts');
    project.write('cases.ts', ACCEPTED + REFUSED.join('\n'));
    const tsc = join(ROOT, 'node_modules/.bin/tsc');
    const { stdout } = spawnSync(tsc, ['--skipLibCheck', 'false'], { cwd: project.folder, encoding: 'utf8' });
    const faulted = Array.from(
      stdout.matchAll(/^(\S+)\((\d+),/gm),
      ([, file = '', line]) => project.read(file).split('\n')[Number(line) - 1],
    );
    expect([...new Set(faulted)], stdout).toEqual(REFUSED);
  });

  it('leaves the files that are there', async () => {
    const project = new Project({ 'tsconfig.json': '{}' });
    await project.must('init', '--ts');
    expect(project.read('tsconfig.json')).toBe('{}');
    expect((await project.run('init')).stderr).toContain('trueup.ts is there already');
  });
});
