import { execFile } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import type { Context } from '../../src/model/context.ts';
import { findAccess } from '../../src/platforms/kubernetes/client/access.ts';
import type { Api } from '../../src/platforms/kubernetes/client/api.ts';
import { openApi } from '../../src/platforms/kubernetes/client/connect.ts';
import { bedAccess, bedFile } from './cluster.ts';
import { apiFor, apiIn, contextWith, kubeconfigText, listen, startProxy, targetIn } from './loopback.ts';

const read = (name: string) => readFileSync(bedFile(name), 'utf8');

const { cluster, user: admin } = bedAccess();
const { server } = cluster;
const [alice, viewer] = [bedAccess('alice').user, bedAccess('viewer').user];
const carol = { cert: read('carol.crt'), key: read('carol.key') };
const serverPair = { cert: read('tls.crt'), key: read('tls.key') };
const V1 = 'client.authentication.k8s.io/v1';

async function userInfo(api: Api) {
  const { body } = await api.request({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
  });
  return (body.status as { userInfo: { username: string } }).userInfo;
}

const whoAmI = async (api: Api) => (await userInfo(api)).username;

async function expectSameAsKubectl(context: Context, username: string) {
  const { cwd, env } = context;
  const { stdout } = await promisify(execFile)('kubectl', ['auth', 'whoami', '--output=json'], { cwd, env });
  expect(await userInfo(await apiIn(context))).toEqual({ ...JSON.parse(stdout).status.userInfo, username });
}

describe('trueup is who kubectl is', () => {
  const files = { 'kube/ca': serverPair.cert, 'kube/crt': carol.cert, 'kube/key': carol.key };
  const failing = { apiVersion: V1, command: 'false', interactiveMode: 'Never' };
  const extra = { 'example.test/Scope': ['a', 'b'] };

  it.each([
    ['a token', cluster, alice, 'alice'],
    ['relative files', { server, 'certificate-authority': 'ca' }, { tokenFile: 'token' }, 'viewer'],
    ['a token and a file', cluster, { ...alice, tokenFile: 'token' }, 'viewer'],
    ['a token and a missing file', cluster, { ...alice, tokenFile: 'gone' }, 'alice'],
    ['certificate files', cluster, { 'client-certificate': 'crt', 'client-key': 'key' }, 'carol'],
    [
      'certificate data',
      cluster,
      { 'client-certificate-data': btoa(carol.cert), 'client-key-data': btoa(carol.key) },
      'carol',
    ],
    ['a token and a plugin', cluster, { ...alice, exec: failing }, 'alice'],
    [
      'a certificate and a plugin',
      cluster,
      { 'client-certificate': 'crt', 'client-key': 'key', exec: failing },
      'carol',
    ],
    ['no verification', { server, 'insecure-skip-tls-verify': true }, alice, 'alice'],
    ["the server's other name", { ...cluster, 'tls-server-name': 'kube-up.invalid' }, alice, 'alice'],
    [
      'impersonation',
      cluster,
      { ...admin, as: 'zoë', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': extra },
      'zoë',
    ],
  ])('with %s', async (_, entry, user, username) => {
    const all = { ...files, 'kube/token': `${viewer.token}\n`, 'kube/config': kubeconfigText(entry, user) };
    await expectSameAsKubectl(contextWith(all, { KUBECONFIG: 'kube/config' }), username);
  });

  it('with several files, of which the first wins and each has its own folder', async () => {
    const second = kubeconfigText({ server, 'certificate-authority': 'ca' }, admin);
    const first = 'users:\n- name: test\n  user: {tokenFile: overwritten, tokenFile: token}\n';
    const all = { ...files, 'kube/config': second, 'mine/config': first, 'mine/token': alice.token };
    await expectSameAsKubectl(contextWith(all, { KUBECONFIG: 'gone:mine/config:kube/config' }), 'alice');
  });
});

describe('logging in', () => {
  it("works with a target's own settings", async () => {
    const settings = { server, certificateAuthority: serverPair.cert };
    expect(await whoAmI(await apiIn(contextWith(), { ...settings, ...alice }))).toBe('alice');
    const pair = { clientCertificate: carol.cert, clientKey: carol.key };
    expect(await whoAmI(await apiIn(contextWith(), { ...settings, ...pair }))).toBe('carol');
  });

  it('works with an OIDC id-token', async () => {
    const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': alice.token } } };
    expect(await whoAmI(await apiFor(cluster, user))).toBe('alice');
  });

  it('sends a password', async () => {
    const echo = createServer(serverPair, ({ headers }, response) => response.end(JSON.stringify(headers)));
    const api = await apiFor(
      { ...cluster, server: `https://${(await listen(echo)).address}` },
      { username: 'a', password: 'b' },
    );
    expect((await api.request({ path: '/' })).body.authorization).toBe(`Basic ${btoa('a:b')}`);
  });

  it("works with a pod's token, and follows its rotation", async () => {
    const { hostname, port } = new URL(server);
    const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    const context = contextWith({ token: 'expired', 'ca.crt': serverPair.cert }, env);
    let now = 0;
    const api = openApi(await findAccess(targetIn(context), context, context.cwd), {
      ...context,
      now: () => new Date(now),
    });
    await expect(whoAmI(api)).rejects.toMatchObject({ reason: 'no-credentials' });
    writeFileSync(join(context.cwd, 'token'), alice.token);
    now += 61_000;
    expect(await whoAmI(api)).toBe('alice');
    await api.close();
  });

  it.each([
    [
      cluster,
      { token: 'a-wrong-token' },
      'no-credentials',
      `${server} did not accept the credentials of the user "test"`,
    ],
    [cluster, { tokenFile: 'gone' }, 'no-credentials', 'gone: no such file'],
    [
      cluster,
      { 'client-certificate-data': btoa(carol.cert), 'client-key-data': btoa(serverPair.key) },
      'no-credentials',
      'mismatch',
    ],
    [{ server }, alice, 'read-failed', 'its certificate is not trusted'],
    [{ ...cluster, 'tls-server-name': 'other.invalid' }, alice, 'read-failed', 'or set tls-server-name'],
  ])('fails, and says why: case %#', async (entry, user, reason, text) => {
    await expect(whoAmI(await apiFor(entry, user))).rejects.toMatchObject({
      reason,
      message: expect.stringContaining(text),
    });
  });
});

describe('an exec plugin', () => {
  const SCRIPT = `#!/bin/sh
    printf '%s\\n' "$KUBERNETES_EXEC_INFO" >>runs
    cat "$1$SUFFIX$(wc -l <runs)"`;

  /** Its nth run prints the nth status. */
  function withPlugin(statuses: object[], exec: Record<string, unknown> = {}, entry: object = cluster) {
    const env = [{ name: 'SUFFIX', value: '-' }];
    const plugin = {
      apiVersion: V1,
      command: './plugin',
      args: ['answer'],
      env,
      interactiveMode: 'IfAvailable',
      ...exec,
    };
    const answers = statuses.map((status, index) => [
      `answer-${index + 1}`,
      JSON.stringify({ kind: 'ExecCredential', apiVersion: plugin.apiVersion, status }, null, '\t'),
    ]);
    const files = { 'kube/config': kubeconfigText(entry, { exec: plugin }), 'kube/plugin': SCRIPT, runs: '' };
    const context = contextWith({ ...files, ...Object.fromEntries(answers) }, { KUBECONFIG: 'kube/config' });
    chmodSync(join(context.cwd, 'kube/plugin'), 0o755);
    const lines = () => readFileSync(join(context.cwd, 'runs'), 'utf8').split('\n');
    return { context, runs: () => lines().flatMap((line) => (line ? JSON.parse(line) : [])) };
  }

  const several = (api: Api) =>
    Promise.all(Array.from({ length: 40 }, () => whoAmI(api).catch(({ reason }) => reason)));

  it.each([V1, `${V1}beta1`])('is told what kubectl tells it in %s', async (apiVersion) => {
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a', tries: 2 } }];
    const exec = { apiVersion, provideClusterInfo: true };
    const { context, runs } = withPlugin([alice, alice, alice], exec, { ...cluster, extensions });
    await expectSameAsKubectl(context, 'alice');
    expect(runs().at(-1)).toEqual(runs()[0]);
    expect(context.secrets.foundIn(alice.token)).toBe(true);
  });

  it('runs when first needed, and once more when its token is refused', async () => {
    const { context, runs } = withPlugin([{ token: 'revoked' }, alice]);
    const api = await apiIn(context);
    expect(runs()).toHaveLength(0);
    expect(new Set(await several(api))).toEqual(new Set(['alice']));
    expect(runs()).toHaveLength(2);
  });

  it('does not run for each request that is refused', async () => {
    const { context, runs } = withPlugin([{ token: 'revoked' }, { token: 'revoked-too' }, alice]);
    expect(new Set(await several(await apiIn(context)))).toEqual(new Set(['no-credentials']));
    expect(runs()).toHaveLength(2);
  });

  it('runs again when its certificate expires, which then is not used any more', async () => {
    const first = { clientCertificateData: carol.cert, clientKeyData: carol.key };
    const { context } = withPlugin([{ ...first, expirationTimestamp: '2030-01-01T00:00:00Z' }, alice]);
    let now = '2029-12-31T23:59:00Z';
    const api = await apiIn({ ...context, now: () => new Date(now) });
    expect([await whoAmI(api), await whoAmI(api)]).toEqual(['carol', 'carol']);
    now = '2030-01-01T00:00:01Z';
    expect(await whoAmI(api)).toBe('alice');
  });

  it.each([
    [{}, { command: 'no-such-plugin', installHint: 'Get it\nthere.' }, /is not installed. Get it there.$/],
    [{}, { command: 'sh', args: ['-c', 'echo session ended >&2; exit 3'] }, /exited with 3: session ended$/],
    [{}, { command: 'echo', args: ['a-bare-token'] }, /did not print an ExecCredential$/],
    [{}, { interactiveMode: 'Always' }, /needs a terminal/],
    [{}, {}, /neither a token nor a certificate/],
    [{ clientKeyData: 'a key' }, {}, /only one of/],
    [{ token: 'a-token', expirationTimestamp: 'soon' }, {}, /not a time/],
  ])('that gives %j under %j is explained', async (status, exec, pattern) => {
    const api = await apiIn(withPlugin([status], exec).context);
    await expect(whoAmI(api)).rejects.toMatchObject({
      reason: 'no-credentials',
      message: expect.stringMatching(pattern),
    });
  });
});

describe('through a proxy', () => {
  const port = Number(new URL(server).port);

  it.each(['http', 'https', 'socks5'] as const)('of the kind %s, one tunnel serves many requests', async (protocol) => {
    const { address, asked } = await startProxy(protocol, port, serverPair);
    const env = { HTTPS_PROXY: `${protocol}://me:p%40ss@${address}` };
    const api = await apiFor({ ...cluster, server: 'https://kube-up.invalid:6443' }, alice, env);
    expect(await whoAmI(api)).toBe('alice');
    // This is large enough for the server to compress it.
    expect((await api.request({ path: '/openapi/v3/api/v1' })).body).toHaveProperty('components');
    expect(asked).toEqual(['me:p@ss@kube-up.invalid:6443']);
  });

  it('loopback goes only if the kubeconfig says so', async () => {
    const { address, asked } = await startProxy('http', port);
    await whoAmI(await apiFor(cluster, alice, { HTTPS_PROXY: address }));
    expect(asked).toEqual([]);
    await whoAmI(await apiFor({ ...cluster, 'proxy-url': `http://${address}` }, alice));
    expect(asked).toEqual([`@127.0.0.1:${port}`]);
  });
});
