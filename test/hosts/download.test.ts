import { describe, expect, it } from 'vitest';
import { tgz } from '../host-software/archives.ts';
import { describeDownloads } from '../host-software/download-suite.ts';
import { serve, serveGitHub } from '../host-software/server.ts';
import { newBusyBoxUser, newUser, newWatchedUser, onHost, sshSite } from './bed.ts';
import { Deployment, hostAt } from './deployment.ts';

/** This process, as the hosts reach it. */
const HERE = '10.77.1.1';

let busyBoxUser: Promise<string> | undefined;

async function newBusyBoxUserWithCurl() {
  const user = await newBusyBoxUser();
  await onHost(`ln -s /usr/bin/curl /home/${user}/bin`);
  return user;
}

// The local machine runs the same suite with GNU's tools.
describeDownloads(
  'with BusyBox',
  async () => sshSite({ user: await (busyBoxUser ??= newBusyBoxUserWithCurl()) }),
  HERE,
);

const stackOf = (targets: Record<string, string>, spec: string) => (remote: string) =>
  `
version: 1
secrets:
  word: { env: WORD }
targets:
${Object.entries(targets)
  .map(([name, settings]) => `  ${name}: ${settings}`)
  .join('\n')}
resources:
  tool:
    type: host.download
    target: [${Object.keys(targets).join(', ')}]
    spec:
      path: ${remote}/opt/tool
      ${spec.split('\n').join('\n      ')}
`;

async function deploy(stack: (remote: string) => string, owner?: string) {
  const project = await Deployment.of(stack, owner);
  project.env.WORD = 'open-sesame';
  return project;
}

describe('a download over SSH', () => {
  it('is unpacked for its owner through sudo in German, and a new owner is captured', async () => {
    const { url } = await serve({ '/a': tgz({ 'top/bin/ä': 'one' }) }, HERE);
    const user = await newUser({ sudo: true, login: 'export LANG=de_DE.UTF-8 LANGUAGE=de' });
    const spec = `url: ${url}/a\nunpack: true\nstrip: 1\nowner: daemon # runs it\nsudo: true`;
    const project = await deploy(stackOf({ web: hostAt('host1', { user }) }, spec));
    const source = project.read();
    await project.apply();
    expect(await project.sh('stat -c %U opt/tool opt/tool/bin/*')).toBe('daemon\ndaemon\n');

    await project.sh('chown bin opt/tool');
    await project.capture();
    expect([project.read(), await project.plan()]).toEqual([source.replace('daemon', 'bin'), []]);
    await project.sh('rm opt/tool/bin/*');
    expect(await project.plan()).toEqual(['update tool@web (drift)']);
    await project.apply();
    expect(await project.sh('stat -c %U opt/tool/bin/*')).toBe('bin\n');
  });

  it('keeps a secret URL and a token out of arguments and messages', async () => {
    const { url, routes, requests } = await serve({}, HERE);
    const user = await newWatchedUser();
    const spec = `url: ${url}/\${{ secrets.word }}\ntoken: \${{ secrets.word }}`;
    const project = await deploy(stackOf({ web: hostAt('host1', { user }) }, spec), user);
    const failed = await project.run('apply', '--yes');
    routes['/open-sesame'] = 'one';
    const applied = await project.apply();
    expect(requests[1]).toMatchObject({ url: '/open-sesame', headers: { authorization: 'Bearer open-sesame' } });
    const seen = [failed.output, applied.output, await onHost(`cat /home/${user}/arguments`)].join('\n');
    expect(seen).toMatch(/status 404.*curl -q/s);
    expect(seen).not.toMatch(/sesame|10\.77/);
    expect(await project.plan()).toEqual([]);
  });

  it('leaves the old file on a full disk', async () => {
    const { url } = await serve({ '/1': 'one', '/2': Buffer.alloc(2 ** 21) }, HERE);
    const project = await deploy(stackOf({ web: hostAt('host1') }, `url: ${url}/1`));
    await project.sh('mkdir opt; mount -t tmpfs -o size=256k none opt');
    try {
      await project.apply();
      project.edit('trueup.yaml', `${url}/1`, `${url}/2`);
      expect(await project.run('apply', '--yes')).toMatchObject({
        status: 1,
        output: expect.stringMatching(/writing/),
      });
      expect(await project.sh('ls -A opt; cat opt/tool')).toBe('tool\none');
    } finally {
      await project.sh('umount opt');
    }
  });

  it('is finished by the next apply when trueup is killed while it fetches', async () => {
    const { url, routes } = await serve({}, HERE);
    const project = await deploy(stackOf({ web: hostAt('host1') }, `url: ${url}/1`));
    const { child, ended } = project.start('apply', '--yes');
    routes['/1'] = (response) => response.write('o', () => child.kill('SIGKILL'));
    await ended;
    routes['/1'] = 'one';
    await project.apply();
    expect([await project.sh('ls -A opt; cat opt/tool'), await project.plan()]).toEqual(['tool\none', []]);
  });

  it('looks a release up once for all targets', async () => {
    const { api, publish, lookUps } = await serveGitHub({ address: HERE, maxAge: 60 });
    publish('v1', { tool: 'one' });
    const targets = { a: hostAt('host1'), b: hostAt('host1') };
    const project = await deploy(stackOf(targets, `github: { repo: acme/tool, api: "${api.url}" }`));
    project.edit('trueup.yaml', 'opt/tool', 'opt/${{ target.name }}');
    await project.apply();
    expect([await project.sh('cat opt/a opt/b'), lookUps()]).toEqual(['oneone', 1]);
    expect([await project.plan(), lookUps()]).toEqual([[], 2]);
  });
});
