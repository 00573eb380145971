import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { typed } from './programs.ts';

const PROGRAM = `
stack({ name: 'shop', defaults: { tags: ['shop'] }, environments: { prod: { params: { port: 443 } } } });
const { port, users } = params({ port: 8080, users: ['ann', 'bob'] });
const { token } = secrets({ token: { env: 'TOKEN' } });
const { web1, web2, cloud, cluster, hub, plane } = targets({
  web1: { type: 'host', address: 'web1.example.com' },
  web2: { type: 'host', address: 'web2.example.com' },
  cloud: { type: 'aws', region: 'eu-west-1' },
  cluster: { type: 'kubernetes' },
  hub: { type: 'github', org: 'acme' },
  plane: { type: 'cpln', org: 'acme' },
});
const site = include('site', { path: 'site.yaml', params: { port } });
const queue = aws.SQS.Queue('job-queue', { VisibilityTimeout: port, DelaySeconds: undefined }, { target: cloud, protect: true });
resource('AWS::Athena::WorkGroup', 'reports', { Name: 'reports' }, { target: cloud, dependsOn: site });
const config = host.file(
  'config',
  { path: '/etc/app.conf', content: \`#{site.outputs.url} #{token} #{expression(\`#{port} + 1\`)}\` },
  { target: [web1, web2], overrides: { web2: { mode: '0600' } } },
);
const homes = host.directory('home', { path: \`/home/#{each.value}\` }, { forEach: users, target: web1 });
host.task('reload', { command: \`echo #{queue.outputs.Arn}\` }, { triggers: [config.on(web2), homes.item('ann')] });
kubernetes.core.v1.ConfigMap('map', { metadata: { name: 'map' }, data: { port: \`#{port}\`, home: homes.item('bob').outputs.path } }, { target: cluster });
kubernetes.rbac.v1.Role('role', { metadata: { name: 'role' } }, { target: cluster });
kubernetes.networking.v1.Ingress('in', { metadata: { name: 'in' } }, { target: cluster });
kubernetes.object('widget', { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' } }, { target: cluster });
github.team('ops', { name: 'ops' }, { target: hub });
cpln.gvc('main', {}, { target: plane });
terraform.workspace('net', { module: './net' });
outputs({ second: users.at(1), path: config.on(web1).outputs.path });`;

const TWIN = `version: 1
name: shop
defaults: { tags: [shop] }
environments: { prod: { params: { port: 443 } } }
params: { port: 8080, users: [ann, bob] }
secrets: { token: { env: TOKEN } }
targets:
  web1: { type: host, address: web1.example.com }
  web2: { type: host, address: web2.example.com }
  cloud: { type: aws, region: eu-west-1 }
  cluster: { type: kubernetes }
  hub: { type: github, org: acme }
  plane: { type: cpln, org: acme }
include:
  site: { path: site.yaml, params: { port: "#{{ params.port }}" } }
resources:
  job-queue: { type: AWS::SQS::Queue, target: cloud, protect: true, spec: { VisibilityTimeout: "#{{ params.port }}" } }
  reports: { type: AWS::Athena::WorkGroup, target: cloud, dependsOn: site, spec: { Name: reports } }
  config:
    type: host.file
    target: [web1, web2]
    overrides: { web2: { mode: "0600" } }
    spec: { path: /etc/app.conf, content: "#{{ include.site.outputs.url }} #{{ secrets.token }} #{{ params.port + 1 }}" }
  home: { type: host.directory, target: web1, forEach: "#{{ params.users }}", spec: { path: "/home/#{{ each.value }}" } }
  reload:
    type: host.task
    triggers: [config@web2, "home[ann]"]
    spec: { command: "echo #{{ resources.job-queue.outputs.Arn }}" }
  map:
    type: kubernetes.object
    target: cluster
    spec:
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: map }
      data: { port: "#{{ string(params.port) }}", home: "#{{ resources.home.bob.outputs.path }}" }
  role: { type: kubernetes.object, target: cluster, spec: { apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: { name: role } } }
  in: { type: kubernetes.object, target: cluster, spec: { apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: { name: in } } }
  widget: { type: kubernetes.object, target: cluster, spec: { apiVersion: example.com/v1, kind: Widget, metadata: { name: w } } }
  ops: { type: github.team, target: hub, spec: { name: ops } }
  main: { type: cpln.gvc, target: plane, spec: {} }
  net: { type: terraform.workspace, spec: { module: ./net } }
outputs:
  second: #{{ params.users[1] }}
  path: #{{ resources["config@web1"].outputs.path }}
`.replaceAll('#{', '${');

const SITE = {
  'site.yaml': `version: 1
params: { port: 80 }
resources: { page: { type: host.file, spec: { path: page, content: hi } } }
outputs: { url: "http://shop:\${{ params.port }}" }`,
};

describe('a trueup.ts', () => {
  it('gives what its YAML twin gives, on every platform and in each environment', async () => {
    const [program, twin] = [typed(PROGRAM, SITE), new Project({ 'trueup.yaml': TWIN, ...SITE })];
    for (const args of [[], ['--env', 'prod', '--param', 'users=[ann, bob, cy]']]) {
      const expected = (await twin.must('render', '--json', ...args)).stdout;
      expect(JSON.parse(expected).resources.length).toBeGreaterThan(14);
      expect((await program.must('render', '--json', ...args)).stdout).toBe(expected);
    }
  });

  it('takes over the state of its twin, and hands on outputs and secrets', async () => {
    const project = typed(`stack({ name: 'a' });
const { token } = secrets({ token: { env: 'TOKEN' } });
const first = host.file('first', { path: 'first', content: 'one' });
host.file('second', { path: 'second', content: JSON.stringify({ sum: first.outputs.sha256, token }) });`);
    project.env.TOKEN = 'correct-horse';
    project.write(
      'trueup.yaml',
      'version: 1\nname: a\nresources: { first: { type: host.file, spec: { path: first, content: one } } }',
    );
    await project.apply();
    project.remove('trueup.yaml');
    expect(await project.plan()).toEqual([expect.stringMatching(/^create second/)]);
    expect((await project.apply()).output).not.toContain('correct-horse');
    expect(JSON.parse(project.read('second'))).toEqual({
      sum: expect.stringMatching(/^7692c3ad/),
      token: 'correct-horse',
    });
  });

  it('keeps text as text, and what it prints apart from what it declares', async () => {
    const project = typed(`const { n } = params({ n: 5 });
console.log('{"data":{}}');
process.stderr.write('x'.repeat(200_000));
host.file('a', { path: 'a', content: '#{{ params.n }} $#{{ x }} #{{ $' + n + ' #{' + n + '}}' });
await new Promise((done) => setTimeout(done, 20));
host.file('late', { path: 'late', content: '' });`);
    expect(JSON.parse((await project.apply('--json')).stdout)).toHaveProperty('formatVersion');
    expect(project.read('a')).toBe('${{ params.n }} $${{ x }} ${{ $5 ${5}}');
    expect(project.has('late')).toBe(true);
  });

  it('imports TypeScript, JavaScript, JSON and packages, and can be included', async () => {
    const project = new Project({
      'trueup.yaml': 'version: 1\ninclude: { inner: { path: my stack/main.ts } }',
      'my stack/main.ts': `import { host } from 'trueup/stack';
import { Size, type Unused } from './lib/size.js';
import { bare } from './lib';
import data, { port } from './data.json';
import again from './data.json' with { type: 'json' };
import old from './old.cjs';
import { modern } from './modern.js';
import pad from 'pad';
import { readFile } from 'node:fs/promises';
const text: string = await readFile(new URL('note.txt', import.meta.url), 'utf8');
host.file('a', { path: 'a', content: [Size.Large, bare, port, data.port, again.port, old, modern, pad, text].join() });`,
      'my stack/lib/size.ts': 'export enum Size { Small, Large }\nexport interface Unused {}',
      'my stack/lib/index.ts': "export const bare = 'bare' satisfies string;",
      'my stack/data.json': '{ "port": 80, "class": 1 }',
      'my stack/old.cjs': "require('trueup/stack').host.file('b', { path: 'b', content: '' }); module.exports = 'old';",
      'my stack/modern.js': "export const modern = 'modern';",
      'my stack/note.txt': 'note',
      'node_modules/pad/package.json': '{ "type": "module", "exports": { "import": "./pad.js" } }',
      'node_modules/pad/pad.js': "export default 'pad';",
    });
    await project.apply();
    expect(project.read('my stack/a')).toBe('1,bare,80,80,80,old,modern,pad,note');
    expect(project.has('my stack/b')).toBe(true);
  });

  it('has an edit committed apart from what else is changed', async () => {
    const project = typed("host.file('a', { path: 'a', content: 'old' });");
    const git = (...args: string[]) => execFileSync('git', args, { cwd: project.folder, encoding: 'utf8' });
    git('init', '-q');
    git('config', 'user.name', 't');
    git('config', 'user.email', 't@example.com');
    git('add', '.');
    git('commit', '-qm', 'First');
    const committed = project.read('trueup.ts');
    await project.apply();
    project.write('a', 'new');
    project.edit('trueup.ts', 'host.file', '// Not yet.\nhost.file');
    await project.must('capture', '--yes', '--commit');
    expect(git('show', 'HEAD:trueup.ts')).toBe(committed.replace("'old'", "'new'"));
    expect(project.read('trueup.ts')).toContain("// Not yet.\nhost.file('a', { path: 'a', content: 'new' });");
  });

  it('runs as a commit has it for --baseline, with all that it reads', async () => {
    const project = typed(
      `import { readFileSync } from 'node:fs';\nhost.file('a', { path: 'a', content: readFileSync('text', 'utf8') });`,
      { text: 'old', a: 'old' },
    );
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: project.folder });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'First');
    project.write('text', 'new');
    expect((await project.change('a', '--baseline', 'HEAD')).fields).toMatchObject([
      { path: 'content', side: 'source' },
    ]);
  });
});
