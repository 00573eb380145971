import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:https';
import { basename } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { TRUEUP } from '../../scripts/project.js';
import type { StackStatus } from '../../src/controller/status.ts';
import { lacksGitea, startGitea } from '../git/gitea.ts';
import { BareRemote, GIT_ENV, pushAsColleague } from '../git/remote.ts';
import { lacks } from '../needs.ts';
import { Project } from '../project.ts';
import { standIn } from '../review/stand-ins.ts';
import { ACT, send, startReceiver, until } from './server-bed.ts';

const LISTEN = ['--listen', '127.0.0.1:0'];

const stackOf = (resources: object, top = {}) => JSON.stringify({ version: 1, ...top, resources }, undefined, 2);
const file = (path: string, content: string) => ({ type: 'host.file', spec: { path, content } });
const task = (command: string) => ({ type: 'host.task', spec: { command } });
const linesOf = (text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** `trueup serve` in this process, until the test ends. */
async function serve(project: Project, ...args: string[]) {
  const printed = { text: '', interrupt: () => {}, hangup: () => {} };
  project.env = { ...GIT_ENV, TRUEUP_SERVE_TOKEN: ACT, ...project.env };
  project.world = {
    stderr: { ...project.world.stderr, write: (text) => (printed.text += text) },
    onInterrupt(listener) {
      printed.interrupt = listener;
      return () => (printed.interrupt = () => {});
    },
    onHangup(listener) {
      printed.hangup = listener;
      return () => {};
    },
  };
  const ended = project.run('serve', ...LISTEN, ...args);
  const stop = async () => {
    printed.interrupt();
    return (await ended).status;
  };
  onTestFinished(async () => {
    await stop();
  });
  const url = await until(
    () => /https?:\/\/127[\d.:]+/.exec(printed.text)?.[0] ?? Promise.reject(new Error(printed.text)),
  );
  const stacks = async (): Promise<StackStatus[]> =>
    (await send(url, 'GET /api/v1/stacks', { token: ACT })).body.stacks;
  return {
    url,
    printed,
    stop,
    stacks,
    ask: async (line: string, body?: object) => {
      const [method, path] = line.split(' ');
      const name = encodeURIComponent((await stacks())[0]?.name ?? '');
      return (await send(url, `${method} /api/v1/stacks/${name}/${path}`, { token: ACT, body })).body;
    },
    settled: (...healths: string[]) =>
      until(async () => {
        const all = await stacks();
        expect(all).toMatchObject(healths.map((health) => ({ health, activity: 'idle' })));
        return all;
      }),
  };
}

describe('trueup serve', () => {
  it('looks after the working directory with no configuration, and prints where the page is', async () => {
    const project = new Project(
      { 'trueup.yaml': stackOf({ conf: file('live/conf', 'one') }) },
      { stderr: { isTTY: true, write() {} } },
    );
    project.env = { ...project.env, TRUEUP_SERVE_TOKEN: undefined, NO_COLOR: '1' };

    const { url, printed, stop } = await serve(project);
    await until(() => expect(printed.text).toMatch(/\n\d\d:\d\d:\d\d info {2}trueup-\w+: 1 created/));

    expect(printed.text).toContain(`\nThe page is at ${url}/#token=${project.read('.trueup/serve/token')}`);
    expect((await project.run('serve', ...LISTEN)).status).toBe(1);
    expect(printed.text).toContain('another trueup is running');
    expect(await stop()).toBe(0);
    expect([project.read('live/conf'), await project.plan()]).toEqual(['one', []]);
  });

  it('takes a stack from approval to drift, a hold, a revert and a capture over its routes', async () => {
    const { received, url } = await startReceiver();
    const project = new Project({ 'site.yaml': stackOf({ conf: file('live/conf', 'one') }) });
    project.env.TRUEUP_SERVE_NOTIFY_URL = url;
    const flags = ['-f', 'site.yaml', '--on-drift', 'report', '--require-approval', '--interval', '30d'];
    const { ask, settled, printed } = await serve(project, ...flags);
    const succeeded = { outcome: 'succeeded' };
    const drift = async (text: string) => {
      project.write('live/conf', text);
      await ask('POST sync');
      await settled('drifted');
      return (await ask('GET resources')).resources[0];
    };

    expect(await settled('needs-approval')).toMatchObject([{ name: `${basename(project.folder)}/site.yaml` }]);
    const { approval, plan } = await ask('GET plan');
    expect([plan.changes[0].action, project.has('live')]).toEqual(['create', false]);
    expect(await ask('POST approve', { id: approval.id })).toMatchObject({ ...succeeded, cause: 'approve by admin' });
    expect((await ask('GET history')).runs).toMatchObject([{ id: 1 }]);
    expect((await ask('GET history/1')).changes).toMatchObject([{ action: 'create' }]);

    const { address } = await drift('two');
    expect(await ask('POST hold', { addresses: [address], for: '2h' })).toMatchObject(succeeded);
    expect((await ask('GET resources')).resources).toMatchObject([{ hold: { by: expect.stringContaining('admin') } }]);
    expect(await ask('POST release', { addresses: [address] })).toMatchObject(succeeded);
    expect(JSON.stringify(await ask('POST capture-preview'))).toContain('two');
    expect(await ask('POST capture')).toMatchObject({ captured: 1 });
    expect(project.read('site.yaml')).toContain('"two"');
    await settled('healthy');

    const { seen } = await drift('three');
    expect(await ask('POST revert', { seen: { [address]: seen } })).toMatchObject(succeeded);
    expect(project.read('live/conf')).toBe('two');

    expect(await ask('POST suspend')).toMatchObject({ health: 'suspended' });
    expect(await ask('POST sync?wait=false')).toMatchObject({ error: expect.stringContaining('suspended') });
    await until(() => expect(received.at(-1)?.body.health).toBe('suspended'));
    expect(new Set(received.map(({ body }) => body.event))).toEqual(
      new Set(['approval', 'health', 'drift', 'capture']),
    );
    expect(linesOf(printed.text).filter(({ level }) => level === 'error')).toEqual([]);
  });

  it('follows a repository from its flags, and pushes what it captures', async () => {
    const project = new Project();
    const remote = new BareRemote({ 'prod/trueup.yaml': stackOf({ conf: file(project.path('conf'), 'one') }) });
    const flags = ['--repo', remote.url, '--branch', 'main', '--path', 'prod', '--on-drift', 'capture', '--push'];
    const { ask, settled } = await serve(project, ...flags, '--schedule', '0 3 1 1 *', '--timezone', 'Asia/Tokyo');

    expect(await settled('healthy')).toMatchObject([
      { name: expect.stringMatching(/\/remote\/prod:main$/), nextSyncAt: expect.stringContaining('-12-31T18:00') },
    ]);
    project.write('conf', 'two');
    await ask('POST sync');

    expect(remote.git('show', 'main:prod/trueup.yaml')).toContain('"two"');
  });

  it('follows its config, keeps it when the new one is bad, and destroys nothing that leaves it', async () => {
    const configOf = (...names: string[]) =>
      `version: 1\nstacks:\n${names.map((name) => `  ${name}: { path: ${name} }\n`).join('')}`;
    const stack = stackOf({ conf: file('conf', 'one') });
    const project = new Project({
      'etc/serve.yaml': configOf('a'),
      'etc/a/trueup.yaml': stack,
      'etc/b/trueup.yaml': stack,
    });
    const { settled, printed, stacks } = await serve(project, '--config', 'etc/serve.yaml');
    const logs = (line: object) =>
      until(() => expect(linesOf(printed.text)).toContainEqual(expect.objectContaining(line)));
    await settled('healthy');

    project.write('etc/serve.yaml', `${configOf('b')}  c: { intervall: 1m }\n`);
    await logs({ level: 'error', file: project.path('etc/serve.yaml'), line: 4 });
    expect(await stacks()).toMatchObject([{ name: 'a' }]);

    project.write('etc/serve.yaml', configOf('b'));
    await logs({ changed: 1, dropped: 1 });
    expect(await settled('healthy')).toMatchObject([{ name: 'b' }]);
    expect([project.read('etc/a/conf'), project.read('etc/b/conf')]).toEqual(['one', 'one']);

    printed.hangup();
    await logs({ changed: 0, dropped: 0 });
  });

  it.each([
    ['--only a', "'serve' is about the whole stack, and takes no --only"],
    ['-C empty', 'there is no trueup.yaml'],
    ['-f other.yaml', 'other.yaml does not exist'],
    ['--interval 5', '--interval must be a time such as'],
    ['--interval 1m --schedule x', '--schedule cannot go with --interval'],
    ['--timezone UTC', '--timezone needs --schedule'],
    ['--branch main', '--branch needs --repo'],
    ['--path prod', '--path needs --repo'],
    ['--repo a.git --path ../b', '--path must be inside the repository'],
    ['--repo a.git --commit', 'captures would be lost'],
    ['--config serve.yaml --require-approval', '--require-approval cannot go with --config'],
    ['--config serve.yaml --param a=1', '--param cannot go with --config'],
    ['--config serve.yaml', 'serve.yaml'],
    ['--state elsewhere', 'is not the address of a state'],
    ['--config serve.yaml --state local', '--state cannot go with --config'],
    ['--listen 9470', '--listen needs an address with a port'],
    ['--tls-cert a.pem', '--tls-cert and --tls-key go together'],
    ['--allow-host a.example.com:80', '--allow-host needs a name with no port'],
    ['--secrets nowhere', 'cannot read'],
  ])('does not start with %s', async (line, message) => {
    const project = new Project({ 'trueup.yaml': stackOf({ conf: file('conf', 'one') }), 'empty/file': '' });

    const { status, stderr } = await project.run('serve', ...LISTEN, ...line.split(' '));

    expect([status, stderr, project.has('conf')]).toEqual([1, expect.stringContaining(message), false]);
  });

  it.skipIf(lacks('openssl'))('speaks HTTPS', async () => {
    const project = new Project({ 'trueup.yaml': stackOf({}) });
    const subject = '-subj /CN=test -addext subjectAltName=IP:127.0.0.1';
    const make = `req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem ${subject}`;
    execFileSync('openssl', make.split(' '), { cwd: project.folder, stdio: 'ignore' });
    const { url } = await serve(project, '--tls-cert', 'cert.pem', '--tls-key', 'key.pem');

    const [response] = await once(get(`${url}/healthz`, { ca: project.read('cert.pem'), agent: false }), 'response');

    expect(response.resume().statusCode).toBe(200);
  });

  it.skipIf(lacksGitea())("applies a commit on a real Gitea's webhook", async () => {
    const gitea = await startGitea();
    onTestFinished(() => gitea.stop());
    const { path, withToken, url: repo } = await gitea.newRepository();
    const project = new Project({
      'git/username': 'owner',
      'git/password': gitea.token,
      'own/webhook-secret': 'shared\n',
    });
    const push = (text: string) =>
      pushAsColleague(withToken, { 'trueup.yaml': stackOf({ conf: file(project.path('conf'), text) }) });
    push('one');
    const rarely = ['--poll', '30d', '--interval', '30d'];
    const { url, settled, printed } = await serve(
      project,
      '--repo',
      repo,
      '--credentials',
      'git',
      '--secrets',
      'own',
      ...rarely,
    );
    await settled('healthy');
    const config = { url: `${url}/webhook`, content_type: 'json', secret: 'shared' };
    await gitea.api('POST', `/repos/${path}/hooks`, { type: 'gitea', active: true, events: ['push'], config });

    push('two');

    await vi.waitFor(() => expect(project.read('conf')).toBe('two'), { timeout: 60_000 });
    expect(printed.text).not.toContain(gitea.token);
  });

  it("comments on a pull request with its plan, on a stand-in for GitLab's webhook", async () => {
    const forge = await standIn('gitlab');
    const project = new Project({ 'own/webhook-secret': 'shared\n' });
    const saying = (text: string) => ({ 'trueup.yaml': stackOf({ conf: file(project.path('conf'), text) }) });
    Object.assign(project.env, forge.env);
    forge.remote.push(saying('one'));
    const { url, settled } = await serve(
      project,
      '--repo',
      forge.url,
      '--secrets',
      'own',
      '--poll',
      '30d',
      ...forge.flags,
    );
    await settled('healthy');
    const hook = { method: 'POST', headers: { 'x-gitlab-token': 'shared' } };
    const body = JSON.stringify({ project: { git_http_url: forge.url } });

    for (const text of ['two', 'three']) {
      const pull = await forge.propose('topic', saying(text));
      await fetch(`${url}/webhook`, { ...hook, body });
      await expect.poll(() => forge.comments(pull)).toEqual([expect.stringContaining(`"one" → "${text}"`)]);
    }
    expect(project.read('conf')).toBe('one');
  });
});

describe('the built program', () => {
  it('takes SIGHUP to read its config, and on SIGTERM finishes and records what is under way', async () => {
    const wait = task('env > seen; while [ ! -e go ]; do sleep 0.05; done');
    const project = new Project({
      'serve.yaml': 'version: 1\nstacks:\n  web: { variables: { EXTRA: given } }\n',
      'trueup.yaml': stackOf({ wait, after: { ...file('after', ''), dependsOn: ['wait'] } }),
    });
    const env = { ...project.env, TRUEUP_SERVE_TOKEN: ACT, TRUEUP_SERVE_WEBHOOK_SECRET: 'shared' };
    const child = spawn(process.execPath, [TRUEUP, 'serve', '--config', 'serve.yaml', ...LISTEN], {
      cwd: project.folder,
      env,
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const ended = once(child, 'close');
    let text = '';
    child.stderr.on('data', (chunk) => (text += chunk));
    await until(() => expect(project.read('seen')).toContain('EXTRA=given'));

    child.kill('SIGHUP');
    await until(() => expect(text).toContain('the config has been read again'));
    child.kill('SIGTERM');
    await until(() => expect(text).toContain('stopping'));
    project.write('go', '');

    expect(await ended).toEqual([0, null]);
    expect(linesOf(text).at(-1)).toMatchObject({ message: 'stopped' });
    expect(project.read('seen')).not.toContain('TRUEUP_SERVE');
    expect(await project.plan()).toEqual(['create after (new)']);
  });
});
