import { describe, expect, it, onTestFinished } from 'vitest';
import { Project } from '../project.ts';
import { bedConfig, connectTo, newUser, onHost, unique } from './bed.ts';
import { afterTest } from './system-stack.ts';

async function connected(settings = {}) {
  const host = await connectTo(settings);
  onTestFinished(() => host.close());
  return host;
}

describe('a connection', () => {
  it('knows the host and the route to it, through sudo and a chatty profile too', async () => {
    const user = await newUser({ sudo: true, login: 'printf "Welcome, and no newline"' });

    expect(await connected({ user, sudo: true })).toMatchObject({
      uid: 0,
      facts: { os: 'debian', osFamily: 'debian', osVersion: '12', arch: (await onHost('uname -m')).trim() },
      route: { clientAddress: '10.77.1.1', serverAddress: '10.77.1.2', serverPort: 22 },
    });
  });

  it('logs out to rest, and in again when it is needed', async () => {
    const user = await newUser();
    const host = await connected({ user });
    const shells = () => onHost(`pgrep -c -x -u ${user} sh || true`);
    expect(await shells()).toBe('1\n');

    await host.rest!();
    await expect.poll(shells).toBe('0\n');

    const replies = await Promise.all([host.query('echo one'), host.run({ script: 'echo two' })]);
    expect(replies.map(({ stdout }) => stdout.toString())).toEqual(['one\n', 'two\n']);
    expect(await shells()).toBe('1\n');
  });

  it('does not go on with another machine after a rest', async () => {
    const host = await connected();
    await host.rest!();
    const name = (await onHost('uname -n; hostname other')).trim();
    afterTest(`hostname ${name}`);

    await expect(host.query('true')).rejects.toThrow('become another machine');
  });
});

describe('sudo on one resource', () => {
  async function stackFor(user: string) {
    const folder = unique('/srv/test-');
    await onHost(`mkdir -m 700 ${folder}`);
    afterTest(`rm -rf ${folder}`);
    const on = (type: string, spec: object, keys = {}) => ({ type, target: 'web', spec, ...keys });
    const resources = {
      own: on('host.file', { path: `/home/${user}/own`, content: 'x' }),
      roots: on('host.file', { path: `${folder}/roots`, content: 'x', sudo: true }),
      never: on('host.file', { path: `${folder}/never`, sudo: true }, { absent: true }),
      who: on('host.task', { command: `id -un > ${folder}/who`, sudo: true }),
    };
    const targets = { web: { type: 'host', address: 'host1', user, sshConfig: bedConfig() } };
    return { folder, project: new Project({ 'trueup.yaml': JSON.stringify({ version: 1, targets, resources }) }) };
  }

  it('makes only that one act as root, from its create to its delete', async () => {
    const user = await newUser({ sudo: true });
    const { folder, project } = await stackFor(user);

    await project.apply();
    expect(await onHost(`stat -c %U /home/${user}/own ${folder}/roots; cat ${folder}/who`)).toBe(
      `${user}\nroot\nroot\n`,
    );
    expect(await project.plan()).toEqual([]);

    await project.must('destroy', '--yes');
    expect(await onHost(`ls ${folder}`)).toBe('who\n');
  });

  it('blocks only that one if sudo wants a password', async () => {
    const { project } = await stackFor(await newUser());

    expect(await project.plan()).toEqual([
      'create own@web (new)',
      ...['roots', 'never', 'who'].map((id) => `blocked ${id}@web (no-credentials)`),
    ]);
  });
});
