import { describe, expect, it } from 'vitest';
import { Deployment, hostAt } from './deployment.ts';

const WEB2 = `  web2: ${hostAt('web2', { sshConfig: 'ssh_config' })}\n`;
const TO_HOST2 = ['Host web2', 'HostName 10.77.2.2'];

/** The name web2 leads wherever the project's SSH configuration says: at first to host2. */
async function applied() {
  const project = await Deployment.of(
    (remote) => `
version: 1
targets:
  web1: ${hostAt('host1')}
${WEB2}resources:
  config:
    type: host.file
    target: [web1, web2]
    spec: { path: ${remote}/etc/app.conf, content: one }
  extra:
    type: host.file
    target: web2
    spec: { path: ${remote}/extra, content: extra }
`,
  );
  project.configureSsh(...TO_HOST2);
  await project.apply();
  return project;
}

function undeclareExtra(project: Deployment) {
  project.write('trueup.yaml', project.read().replace(/ {2}extra:.*/s, ''));
}

describe('a host that cannot be reached', () => {
  it.each([
    ['a closed port', 'Port 2', 'Connection refused'],
    ['an unknown key', 'UserKnownHostsFile /dev/null', 'host key is not known'],
  ])('for %s blocks only its own resources, and loses none', async (_, setting, reason) => {
    const project = await applied();
    project.configureSsh(...TO_HOST2, setting);
    expect(await project.run('drift')).toMatchObject({ status: 1, output: expect.stringContaining(reason) });
    await project.sh('printf hotfix >etc/app.conf');
    expect((await project.run('drift')).status).toBe(3);
    await project.sh('printf one >etc/app.conf');

    const source = project.read();
    expect((await project.run('capture', '--yes', '--prune')).status).toBe(1);
    expect(project.read()).toBe(source);

    project.edit('trueup.yaml', 'content: one', 'content: two');
    undeclareExtra(project);
    expect((await project.run('apply', '--yes', '--allow-delete')).status).toBe(1);
    expect(await project.onBoth('cat etc/app.conf')).toEqual(['two', 'one']);

    project.configureSsh(...TO_HOST2);
    expect((await project.plan()).toSorted()).toEqual([
      'delete extra@web2 (undeclared)',
      'update config@web2 (source-changed)',
    ]);
  });
});

describe('a target', () => {
  it('whose name now leads to another machine is blocked until --retarget', async () => {
    const project = await applied();
    project.edit('trueup.yaml', 'target: [web1, web2]', 'target: web2');
    await project.apply('--allow-delete');
    project.configureSsh('Host web2', 'HostName 10.77.1.2');

    const source = project.read();
    for (const command of [['apply'], ['destroy'], ['capture', '--prune']]) {
      const ran = await project.run(...command, '--yes');
      expect(ran).toMatchObject({ status: 1, output: expect.stringContaining('--retarget') });
    }
    expect([project.read(), await project.sh('ls -A')]).toEqual([source, '']);

    await project.apply('--retarget');
    expect(await project.onBoth('cat etc/app.conf extra')).toEqual(['oneextra', 'oneextra']);
    expect(await project.plan()).toEqual([]);
  });

  it('that is renamed moves its resources, and they are still its own', async () => {
    const project = await applied();
    const inodes = await project.onBoth('ls -iR');
    project.write('trueup.yaml', project.read().replaceAll(/web2(?!")/g, 'db'));
    expect(await project.plan()).toEqual(['move config@db (renamed)', 'move extra@db (renamed)']);
    await project.apply();
    expect(await project.plan()).toEqual([]);
    expect(await project.onBoth('ls -iR')).toEqual(inodes);

    await project.must('destroy', '--yes');
    expect(await project.onBoth('ls -A')).toEqual(['', '']);
  });

  it('that is removed is reached from the state, and emptied only with --allow-delete', async () => {
    const project = await applied();
    project.edit('trueup.yaml', WEB2, '');
    project.edit('trueup.yaml', '[web1, web2]', 'web1');
    undeclareExtra(project);
    const refused = await project.run('apply', '--yes');
    expect(refused).toMatchObject({ status: 1, output: expect.stringContaining('--allow-delete') });
    expect(await project.onBoth('ls -A')).toEqual(['etc\n', 'etc\nextra\n']);

    await project.apply('--allow-delete');
    expect(await project.onBoth('ls -A')).toEqual(['etc\n', '']);
    expect(await project.plan()).toEqual([]);
  });

  it('is logged in to once by each command', async () => {
    const project = await applied();
    project.edit('trueup.yaml', hostAt('host1'), hostAt('host1', { sshConfig: 'ssh_config' }));
    project.write(
      'trueup.yaml',
      `${project.read()}  task: { type: host.task, target: web2, spec: { command: "true" } }\n`,
    );
    project.configureSsh('PermitLocalCommand yes', `LocalCommand echo %n >>${project.path('logins')}`, ...TO_HOST2);

    for (const command of ['drift', 'capture --yes', 'plan', 'apply --yes', 'destroy --yes']) {
      if (command === 'drift') await project.sh('printf hotfix >extra', 'host2');
      project.write('logins', '');
      await project.run(...command.split(' '));
      expect([command, ...project.read('logins').trim().split('\n').toSorted()]).toEqual([command, 'host1', 'web2']);
    }
    expect(await project.onBoth('ls -A')).toEqual(['', '']);
  });
});
