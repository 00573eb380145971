import { symlinkSync } from 'node:fs';
import { machine } from 'node:os';
import { describe, expect, it } from 'vitest';
import { factsFrom } from '../../src/platforms/host/facts.ts';
import { connectLocally } from '../../src/platforms/host/local/connect.ts';
import { createContext } from '../../src/support/context.ts';
import { file, task, ToyProject } from '../toy/project.ts';

const gone = (path: string) => ({ type: 'host.file', absent: true, spec: { path, recursive: true } });

describe('recursive', () => {
  it('removes a folder with all in it, each time that it comes back, and follows no symlink', async () => {
    const project = new ToyProject({ old: gone('old') });
    project.write('kept/data', 'x');
    for (let round = 0; round < 2; round++) {
      project.write('old/deep/-file', 'x');
      symlinkSync('../kept', project.path('old/link'));

      await project.apply();

      expect([project.has('old'), project.has('kept/data')]).toEqual([false, true]);
      expect(await project.plan()).toEqual([]);
    }
  });

  it('takes nothing that is declared', async () => {
    const project = await ToyProject.applied({ conf: file('old/conf', 'x') });
    project.declare({ conf: file('old/conf', 'x'), old: gone('old') });

    expect((await project.run('apply', '--yes')).stderr).toMatch(/holds .*old.conf, which is declared/);
    expect(project.read('old/conf')).toBe('x');
  });

  it.each([
    [gone('/var/lib/'), "/var/lib is one of the system's own folders"],
    [gone('.'), 'holds the stack itself'],
    [{ ...gone('old'), absent: false }, '"recursive" needs "absent: true"'],
  ])('refuses %j', async (old, message) => {
    expect((await new ToyProject({ old }).run('validate')).stderr).toContain(message);
  });
});

describe('a task', () => {
  it('runs in bash if asked to, where a failure within a pipe counts', async () => {
    const project = new ToyProject({
      it: task({ shell: 'bash', command: 'a=(x y); echo "${a[1]}" > out; false | true' }),
    });

    expect((await project.run('apply', '--yes')).status).toBe(1);
    expect(project.read('out')).toBe('y\n');
  });

  it.each([
    [1, 1],
    [2, 0],
  ])('with %i retries exits with %i if it needs three tries', async (retries, status) => {
    const command = 'echo >> tries; [ "$(wc -l < tries)" = 3 ]';
    const project = new ToyProject({ it: task({ command, retries, interval: 0.01 }) });

    expect((await project.run('apply', '--yes')).status).toBe(status);
    expect(project.read('tries')).toHaveLength(retries + 1);
  });
});

describe("a host's facts", () => {
  it.each([
    ['ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nVERSION_CODENAME=noble\n', 'ubuntu debian 24.04 noble'],
    ['VERSION_ID="9.4"\nID="rocky"\nID_LIKE="rhel centos fedora"', 'rocky rhel 9.4 '],
    ['ID=nixos\n', 'nixos nixos  '],
    ['', 'linux linux  '],
  ])('are read from %j', (text, expected) => {
    const { os, osFamily, osVersion, osCodename } = factsFrom(text, 'x86_64', 'web1');

    expect([os, osFamily, osVersion, osCodename].join(' ')).toBe(expected);
  });

  it('are at hand for this machine too', () => {
    expect(connectLocally('/', createContext({ cwd: '/', env: {} })).facts.arch).toBe(machine());
  });
});
