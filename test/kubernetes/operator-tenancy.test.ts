import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { overHttp } from '../git/http-remote.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { bedAccess } from './cluster.ts';
import { kubeconfigText } from './loopback.ts';
import { configMaps, Operating, type Space } from './operating.ts';

const withSecret = (name: string, secret: object) =>
  configMaps({ [name]: '${{ secrets.it }}' }, { secrets: { it: secret } });

async function expectReady(space: Space, texts: Record<string, string>) {
  for (const [name, text] of Object.entries(texts)) await expect.poll(() => space.ready(name)).toContain(text);
}

describe('a Stack of a tenant', () => {
  it("uses another namespace's Secrets only if they are shared, and acts as its own account", async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': withSecret('web', { env: 'WORD' }) });
    const [{ tenant, own }, other, commons] = [bed, await bed.addTenant(), await bed.addTenant()];
    for (const space of [other, commons, own]) await space.secret('words', { WORD: space.name });
    await tenant.editor('deployer');
    await tenant.delete('rolebindings', 'default');
    const from = ({ name }: Space) => ({ name: 'words', namespace: name });
    const shared = { path: 'web', variablesFrom: [from(commons)] };
    await bed.stack('variables', { variablesFrom: [from(other)] });
    await bed.stack('login', { credentialsSecretRef: from(own) });
    await bed.stack('cluster', { kubeconfigSecretRef: from(other) });
    await bed.stack('nobody', { ...shared, serviceAccountName: 'trueup' });
    await bed.stack('default', shared);
    await own.stack('inside', { repo: bed.repo, serviceAccountName: 'trueup' });
    await bed.start({ flags: ['--share-secrets', commons.name, '--namespace', own.name] });

    await expectReady(tenant, {
      variables: `the Secret ${other.name}/words belongs to another namespace`,
      login: `the Secret ${own.name}/words belongs to another namespace`,
      cluster: 'belongs to another namespace',
      nobody: `there is no ServiceAccount ${tenant.name}/trueup`,
      default: `User "system:serviceaccount:${tenant.name}:default" cannot`,
    });
    await expectReady(own, { inside: "is the operator's own namespace" });
    expect(await tenant.values()).toEqual({});
    await tenant.patch('stacks', 'default', { spec: { serviceAccountName: 'deployer' } });
    await expect.poll(() => tenant.values()).toEqual({ web: commons.name });
    await expect(bed.start({ flags: ['--share-secrets', own.name] })).rejects.toThrow('would give away the states');
  });

  it("gets none of the operator's variables, files, programs or Git credentials, unless its namespace is trusted", async () => {
    const folder = scratchFolder({ word: 'in a file of the operator' });
    const mark = join(folder, 'ran');
    const sources = {
      variable: withSecret('variable', { env: 'OPERATOR_WORD' }),
      key: withSecret('key', { env: 'TRUEUP_STATE_KEY' }),
      file: withSecret('file', { file: join(folder, 'word') }),
      program: withSecret('program', { command: `touch ${mark}; echo ran` }),
      state: configMaps({ state: 'x' }, { state: { type: 'kubernetes', namespace: 'no-such', name: 'other' } }),
    };
    const files = Object.entries(sources).map(([name, text]) => [`${name}/trueup.yaml`, text]);
    const bed = await Operating.open(Object.fromEntries(files));
    const [{ tenant }, trusted] = [bed, await bed.addTenant()];
    const guarded = await overHttp(bed.remote, 'git:operator-token');
    const { cluster } = bedAccess();
    await tenant.secret('exec', { value: kubeconfigText(cluster, { exec: { command: 'touch', args: [mark] } }) });
    await tenant.secret('token', { kubeconfig: kubeconfigText(cluster, { tokenFile: join(folder, 'word') }) });
    for (const name of Object.keys(sources)) await bed.stack(name);
    for (const name of ['exec', 'token']) await bed.stack(name, { kubeconfigSecretRef: { name } });
    await bed.stack('path', { repo: bed.remote.url });
    await bed.stack('url', { repo: `file://${bed.remote.url}` });
    await bed.stack('ssh', { repo: `ssh://git@${new URL(bed.repo).host}/remote.git` });
    await bed.stack('login', { repo: guarded, path: 'variable' });
    const env = { OPERATOR_WORD: 'of the operator', TRUEUP_GIT_USER: 'git', TRUEUP_GIT_TOKEN: 'operator-token' };
    const replica = await bed.start({ env, flags: ['--trust', trusted.name] });

    await expectReady(tenant, {
      variable: 'OPERATOR_WORD',
      key: "may not read the state's key",
      file: 'a confined stack may not read',
      program: 'a confined stack may not run',
      state: 'the stack file names a shared state',
      exec: 'has "exec"',
      token: 'has "tokenFile"',
      path: 'the repository is a path',
      url: 'the repository is a path',
      ssh: 'needs an SSH key',
      login: guarded,
    });
    expect([await tenant.values(), existsSync(mark)]).toEqual([{}, false]);
    expect(replica.log + JSON.stringify(await tenant.list('stacks'))).not.toContain(TEST_KEY);

    await tenant.secret('git', { username: 'git', password: 'operator-token' });
    await tenant.secret('words', { OPERATOR_WORD: 'its own', GIT_SSH_COMMAND: `touch ${mark}`, PATH: folder });
    const spec = { credentialsSecretRef: { name: 'git' }, variablesFrom: [{ name: 'words' }] };
    await tenant.patch('stacks', 'login', { spec });
    await expect.poll(() => tenant.values()).toEqual({ variable: 'its own' });

    for (const path of ['variable', 'program']) await trusted.stack(path, { repo: bed.remote.url, path });
    await expect.poll(() => trusted.values()).toEqual({ variable: 'of the operator', program: 'ran' });
  });
});
