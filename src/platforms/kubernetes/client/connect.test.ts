import { describe, expect, it } from 'vitest';
import { apiFor, apiIn, contextWith, kubeconfigText, targetIn } from '../../../../test/kubernetes/loopback.ts';
import { scratchFolder } from '../../../../test/scratch.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import { findAccess } from './access.ts';
import { clusterSettingsSchema } from './settings.ts';

const CLUSTER = { server: 'https://a.invalid' };
const USER = { token: 'the-hidden-token' };
const CONFIG = kubeconfigText(CLUSTER, USER);
const PEM = '-----BEGIN THING-----\nbm90IGEgcmVhbCBrZXk=\n-----END THING-----\n';
const POD = { KUBERNETES_SERVICE_HOST: '2001:db8::1', KUBERNETES_SERVICE_PORT: '6443' };

const refused = (reason: string, text: string) => ({ reason, message: expect.stringContaining(text) });

describe('finding the cluster', () => {
  const other = kubeconfigText({ server: 'https://b.invalid' }, USER, { namespace: 'b' });

  it.each([
    ['~/.kube/config', { KUBECONFIG: '' }, {}, 'https://a.invalid default'],
    ['KUBECONFIG', { KUBECONFIG: 'missing::empty:other:.kube/config' }, {}, 'https://b.invalid b'],
    ["the target's file", { KUBECONFIG: '.kube/config' }, { kubeconfig: '~/other' }, 'https://b.invalid b'],
    ["the target's namespace", {}, { kubeconfig: 'other', namespace: 'own' }, 'https://b.invalid own'],
    [
      "the target's server",
      { KUBECONFIG: 'other' },
      { server: 'https://c.invalid', ...USER },
      'https://c.invalid default',
    ],
  ])('goes by %s', async (_, env, settings, expected) => {
    const api = await apiIn(contextWith({ '.kube/config': CONFIG, other, empty: '' }, env), settings);
    expect(`${api.server} ${api.namespace}`).toBe(expected);
  });

  it.each([
    [{}, {}, 'there is no kubeconfig at /'],
    [{ config: CONFIG }, { kubeconfig: 'gone' }, 'there is no kubeconfig at /'],
    [{ config: CONFIG }, { context: 'tset' }, 'Did you mean "test"?'],
    [{ config: 'clusters: null\ncurrent-context: ""\n' }, {}, 'there is no current context'],
    [{ config: kubeconfigText(CLUSTER, USER, { cluster: 'gone' }) }, {}, 'the cluster "gone", which is missing'],
    [{ config: 'kind: Pod\n' }, {}, 'it holds something else'],
    [{ config: 'users: [{name: a}, {name: a}]\n' }, {}, 'defines the user "a" twice'],
    [{ config: 'users: [{name: a, user: {token: [1]}}]\n' }, {}, '"users[0].user.token" has the wrong type'],
    [{ 'config/file': '' }, {}, 'illegal operation on a directory'],
  ])('says what is wrong with %j and %j', async (files, settings, text) => {
    await expect(apiIn(contextWith(files), settings)).rejects.toMatchObject(refused('no-binding', text));
  });

  it('does not quote a broken kubeconfig', async () => {
    const context = contextWith({ config: 'users:\n- user: {token: *hidden}\n' });
    await expect(apiIn(context)).rejects.toThrow(/config: it is not valid YAML at line 2$/);
  });

  it.each([
    [{ server: '' }, 'has no server'],
    [{ server: 'ftp://a.invalid' }, 'is not an https:// or http:// URL'],
    [{ 'certificate-authority': 'gone.crt' }, 'gone.crt of the cluster "test"'],
    [{ 'certificate-authority-data': 'abcd' }, 'is not PEM in base64'],
    [{ 'certificate-authority': 'a', 'certificate-authority-data': 'b' }, 'has both'],
    [{ 'certificate-authority-data': btoa(PEM), 'insecure-skip-tls-verify': true }, 'has both'],
  ])('refuses the cluster %j', async (cluster, text) => {
    await expect(apiFor({ ...CLUSTER, ...cluster }, USER)).rejects.toMatchObject(refused('no-binding', text));
  });

  it('refuses a timeout that is not a number', async () => {
    await expect(apiFor(CLUSTER, USER, { TRUEUP_REQUEST_TIMEOUT: '5s' })).rejects.toThrow('a number of seconds');
  });
});

describe('a user', () => {
  it.each([
    [{}, 'has no credentials for https://a.invalid'],
    [{ ...USER, username: 'a' }, 'both a token and a password'],
    [{ token: 'a\nb' }, 'has a line break'],
    [{ 'client-certificate-data': btoa(PEM) }, 'no client-key'],
    [{ ...USER, 'as-groups': ['a'] }, 'but no "as"'],
    [{ 'auth-provider': { name: 'gcp' } }, 'gke-gcloud-auth-plugin'],
    [{ 'auth-provider': { name: 'oidc', config: {} } }, 'has no id-token'],
    [{ exec: { command: 'a', apiVersion: 'client.authentication.k8s.io/v1alpha1' } }, 'needs the apiVersion'],
  ])('is refused: %j', async (user, text) => {
    await expect(apiFor(CLUSTER, user)).rejects.toMatchObject(refused('no-credentials', text));
  });

  it.each([
    [USER, USER.token],
    [{ username: 'me', password: 'the-password' }, 'the-password'],
    [{ 'client-certificate-data': btoa(PEM), 'client-key-data': btoa(PEM) }, PEM.trim()],
  ])('has credentials that are masked from then on: %j', async (user, credential) => {
    const context = contextWith({ config: kubeconfigText(CLUSTER, user) });
    await apiIn(context);
    expect(context.secrets.scrub(credential)).toBe('(secret)');
  });
});

describe('in a pod', () => {
  function accessWith(files: Record<string, string>, env = {}, settings = {}) {
    const context = contextWith(files, { ...POD, ...env });
    return findAccess(targetIn(context, settings), context, scratchFolder({ token: 't', namespace: 'own\n' }));
  }

  it('the service account stands in for a kubeconfig', async () => {
    const cluster = { entry: { server: 'https://[2001:db8::1]:6443' } };
    expect(await accessWith({})).toMatchObject({ cluster, namespace: 'own' });
    expect(await accessWith({}, { POD_NAMESPACE: 'given' })).toMatchObject({ namespace: 'given' });
  });

  it("a kubeconfig comes first, with the pod's namespace if it names none", async () => {
    expect(await accessWith({ config: CONFIG })).toMatchObject({ cluster: { entry: CLUSTER }, namespace: 'own' });
  });

  it.each([{ context: 'prod' }, { kubeconfig: 'gone' }])('%j never falls back to it', async (settings) => {
    await expect(accessWith({}, {}, settings)).rejects.toMatchObject({ reason: 'no-binding' });
  });
});

it.each([
  [{ context: 'a', namespace: 'b', controllers: ['c'] }, []],
  [{ ...CLUSTER, certificateAuthority: PEM, clientCertificate: PEM, clientKey: PEM }, []],
  [{ ...CLUSTER, context: 'a' }, ['"context" cannot be given together with "server"']],
  [USER, ['"token" needs "server" too']],
  [{ ...CLUSTER, certificateAuthority: 'ca.crt' }, ['"certificateAuthority" must be PEM text, not a path or base64']],
])('checks the settings %j', (settings, messages) => {
  expect(schemaProblems(clusterSettingsSchema, settings, 'the target').map(({ message }) => message)).toEqual(messages);
});
