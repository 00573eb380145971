import { describe, expect, it } from 'vitest';
import { bedConfig, newUser } from './bed.ts';
import { Deployment, hostAt } from './deployment.ts';

const stackOn =
  (targets: string, web1 = hostAt('host1')) =>
  (remote: string) =>
    `
version: 1
params:
  port: 8080
targets:
  web1: ${web1}
  web2: ${hostAt('host2')}
resources:
  # What the app reads at start.
  config:
    type: host.file
    target: ${targets}
    spec:
      path: ${remote}/etc/app.conf
      owner: daemon
      mode: "0640"   # it names the database
      content: |
        port = \${{ params.port }}
        workers = 4
`;

const HOTFIX = 'sed -i "s/workers = 4/workers = 16/" etc/app.conf';
const WORKERS = 'grep workers etc/app.conf';

describe('an edit on a host', () => {
  it.each([
    ['as root', async () => ({})],
    ['through sudo', async () => ({ user: await newUser({ sudo: true }), sudo: true })],
  ])('is drift, and is captured as one line, %s', async (_, login) => {
    const project = await Deployment.of(
      stackOn('web1', hostAt('host1', { sshConfig: bedConfig(), ...(await login()) })),
    );
    const source = project.read();
    await project.apply();
    expect(await project.sh('stat -c "%U %a" etc/app.conf; cat etc/app.conf')).toBe(
      'daemon 640\nport = 8080\nworkers = 4\n',
    );
    await project.must('drift');

    await project.sh(HOTFIX);
    expect(await project.run('drift')).toMatchObject({ status: 2, stdout: expect.stringContaining('workers = 16') });
    await project.capture();
    expect(project.read()).toBe(source.replace('workers = 4', 'workers = 16'));
    await project.must('plan', '--detailed-exitcode');

    await project.must('destroy', '--yes');
    expect(await project.sh('ls -A')).toBe('');
  });
});

describe('an edit on one of two hosts', () => {
  async function edited() {
    const project = await Deployment.of(stackOn('[web1, web2]'));
    await project.apply();
    await project.sh(HOTFIX, 'host2');
    return { project, source: project.read() };
  }

  it('is captured for both only with --from', async () => {
    const { project, source } = await edited();
    const refused = await project.run('capture', '--yes');
    expect(refused).toMatchObject({ status: 1, output: expect.stringMatching(/--from.*--per-target/s) });
    expect(project.read()).toBe(source);

    await project.capture('--from', 'web2');
    expect(project.read()).toBe(source.replace('workers = 4', 'workers = 16'));
    expect(await project.plan()).toEqual(['update config@web1 (source-changed)']);
    await project.apply();
    expect(await project.onBoth(WORKERS)).toEqual(['workers = 16\n', 'workers = 16\n']);
  });

  it('becomes an override with --per-target, where the next edit lands too', async () => {
    const { project, source } = await edited();
    await project.capture('--per-target');
    const overridden = project.read();
    expect(overridden.startsWith(source)).toBe(true);
    expect(overridden.slice(source.length)).toMatch(/^ {4}overrides:\n {6}web2:.*params\.port.*workers = 16\n$/s);
    expect(await project.plan()).toEqual([]);

    await project.sh('sed -i s/16/32/ etc/app.conf', 'host2');
    await project.capture();
    expect(project.read()).toBe(overridden.replace('workers = 16', 'workers = 32'));
    await project.apply('--param', 'port=443');
    expect(await project.onBoth('cat etc/app.conf')).toEqual([
      'port = 443\nworkers = 4\n',
      'port = 443\nworkers = 32\n',
    ]);
  });

  it('is reverted there alone by an apply', async () => {
    const { project } = await edited();
    const inode = await project.sh('stat -c %i etc/app.conf');
    expect((await project.apply()).stdout).toContain('workers = 16');
    expect(await project.onBoth(WORKERS)).toEqual(['workers = 4\n', 'workers = 4\n']);
    expect(await project.sh('stat -c %i etc/app.conf')).toBe(inode);
  });
});
