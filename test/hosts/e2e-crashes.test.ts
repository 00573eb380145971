import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, describe, expect, it } from 'vitest';
import { bedConfig } from './bed.ts';
import { Deployment, hostAt } from './deployment.ts';
import { newPausingUser } from './pause.ts';

let login: Awaited<ReturnType<typeof newPausingUser>>;
beforeAll(async () => {
  login = await newPausingUser();
});

function newProject() {
  const stack = (remote: string) => `
version: 1
params: { release: one }
targets:
  web: ${hostAt('host1', { user: login.user, sshConfig: bedConfig() })}
resources:
  config:
    type: host.file
    target: web
    spec: { path: ${remote}/etc/app/app.conf, content: "\${{ params.release }}" }
  rules:
    type: host.file
    target: web
    spec: { path: ${remote}/etc/rules/all, content: "\${{ params.release }}", validate: "pause validating %s" }
  current:
    type: host.symlink
    target: web
    dependsOn: [reload]
    spec: { path: ${remote}/srv/current, target: "\${{ params.release }}" }
  reload:
    type: host.task
    target: web
    triggers: [config]
    spec: { cwd: ${remote}, command: "pause reloading; cat etc/app/app.conf >>loaded" }
`;
  return Deployment.of(stack, login.user);
}

const NAMES = 'etc etc/app etc/app/app.conf etc/rules etc/rules/all loaded srv srv/current';

async function namesIn(project: Deployment) {
  return (await project.sh('find . -mindepth 1 -printf "%P\\n" | sort | xargs')).trim();
}

async function heldAt(point: string, project: Deployment, command: string) {
  await login.arm(point);
  const running = project.start(command, '--yes');
  await login.reached();
  return running;
}

type Blow = (trueup: ChildProcess) => unknown;
const kill: Blow = (trueup) => trueup.kill('SIGKILL');
const drop: Blow = () => login.dropConnection();

async function cutShort(project: Deployment, command: string, point: string, blow: Blow) {
  const { child, ended } = await heldAt(point, project, command);
  await blow(child);
  const ran = await ended;
  // A task is left waiting: the host must end it.
  if (/ (?:mv|rm) /.test(point)) await login.resume();
  await login.ended();
  return ran;
}

async function expectRecovery(project: Deployment, release: string) {
  await project.apply();
  expect(await namesIn(project)).toBe(NAMES);
  const values = 'cat etc/app/app.conf etc/rules/all; tail -c 3 loaded; readlink -n srv/current';
  expect(await project.sh(values)).toBe(release.repeat(4));
  expect(await project.plan()).toEqual([]);
  await project.must('destroy', '--yes');
  expect(await namesIn(project)).toBe('loaded');
}

async function withNewRelease() {
  const project = await newProject();
  await project.apply();
  project.edit('trueup.yaml', 'release: one', 'release: two');
  return project;
}

describe('after kill -9, the next run ends as an undisturbed one would', () => {
  it.each(['before mv *app.conf*', 'after mv *app.conf*', 'validating *', 'reloading', 'after mv *current*'])(
    'in a first apply, %s',
    async (point) => {
      const project = await newProject();
      await cutShort(project, 'apply', point, kill);
      await expectRecovery(project, 'one');
    },
  );

  it.each(['after mv *app.conf*', 'reloading'])('in an update, %s', async (point) => {
    const project = await withNewRelease();
    await cutShort(project, 'apply', point, kill);
    await expectRecovery(project, 'two');
  });

  it.each(['after rm *current*', 'after rm *app.conf*'])('in a destroy, %s', async (point) => {
    const project = await newProject();
    await project.apply();
    await cutShort(project, 'destroy', point, kill);
    await project.must('destroy', '--yes');
    expect(await namesIn(project)).toBe('loaded');
  });

  it('with no draft left, even if the change is then called off', async () => {
    const project = await withNewRelease();
    await cutShort(project, 'apply', 'validating *', kill);
    project.edit('trueup.yaml', 'release: two', 'release: one');
    await expectRecovery(project, 'one');
  });
});

describe('a dropped connection', () => {
  it.each(['after mv *app.conf*', 'validating *', 'reloading'])(
    '%s fails the run, and loses nothing',
    async (point) => {
      const project = await withNewRelease();
      const ran = await cutShort(project, 'apply', point, drop);
      expect(ran).toMatchObject({ status: 1, output: expect.stringContaining('the connection was lost') });
      await expectRecovery(project, 'two');
    },
  );
});

describe('one Ctrl-C', () => {
  it('lets the task in flight finish, records it, and starts nothing more', async () => {
    const project = await newProject();
    const { child, ended } = await heldAt('reloading', project, 'apply');
    let said = '';
    child.stderr.on('data', (data) => (said += data));
    process.kill(-child.pid!, 'SIGINT');
    while (!said.includes('Stopping')) await once(child.stderr, 'data');
    await login.resume();

    expect((await ended).status).toBe(1);
    expect(await project.sh('cat loaded')).toBe('one');
    expect(await project.plan('--exclude', 'rules')).toEqual(['create current@web (new)']);
  });
});
