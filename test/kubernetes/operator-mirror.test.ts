import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { POLICY_LEAD_MS } from '../../src/controller/operator/mirror/submitter.ts';
import { Facts } from '../../src/mirror/audit/facts.ts';
import { receiveAudit } from '../../src/mirror/audit/receiver.ts';
import { overHttp } from '../git/http-remote.ts';
import { git, writeAll } from '../git/remote.ts';
import { CONFIG_MAPS, deleted, mirrored } from '../mirror/changes.ts';
import { parse } from '../mirror/folder.ts';
import { freePort } from '../ports.ts';
import { scratchFolder } from '../scratch.ts';
import { AgeKey, lacksSops } from '../sops/sops.ts';
import { bedFile } from './cluster.ts';
import { DEPLOY, Gateway, kubectl, Operating, type Space } from './operating.ts';

const ADMISSION = join(DEPLOY, 'admission.yaml');
const TOKEN = 'a-token-for-the-audit';
const API = { apiVersion: 'trueup.dev/v1alpha1' };

const manifest = (name: string, data: Record<string, string>, more = '') =>
  `# By hand\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${more}data:\n${Object.entries(data)
    .map(([key, value]) => `  ${key}: ${value}\n`)
    .join('')}`;

function mirror(bed: Operating, name: string, spec: object = {}, space = bed.tenant) {
  const what = { rules: [{ resources: ['*'], apiGroups: [''] }], placement: { default: '{name}.yaml' } };
  const where = { repo: bed.repo, branch: 'main', path: name, window: '0s', refreshInterval: '1s' };
  return space.create('mirrors', { ...API, kind: 'Mirror', metadata: { name }, spec: { ...what, ...where, ...spec } });
}

/** A Stack that runs only when it is asked, unless `stack` says otherwise, and its Mirror. */
async function pair(bed: Operating, spec: object = {}, stack: object = {}) {
  await mirror(bed, 'prod', { applier: { stackName: 'prod' }, ...spec });
  await bed.stack('prod', { branch: 'main', file: '.', poll: '1h', interval: '1h', watch: false, ...stack });
}

async function ready(space: Space, name: string, plural = 'mirrors') {
  const { conditions = [] } = (await space.get(plural, name))?.status ?? {};
  const [{ status = '', reason = '', message = '' } = {}] = conditions;
  return `${status} ${reason}: ${message}`;
}

const following = (space: Space, name = 'prod') => expect.poll(() => ready(space, name)).toBe('True Following: ');
const inGit = (bed: Operating, path: string) => (parse(bed.remote.read(path))[0] as { data?: object })?.data;
const live = async (bed: Operating, name: string) => (await bed.tenant.get('configmaps', name))?.data;
const add = (space: Space, name: string) => space.create('configmaps', { metadata: { name }, data: { value: 'one' } });
const byMirror = (bed: Operating) => bed.remote.log('%an').filter((author) => author === 'trueup').length;

async function applied(bed: Operating) {
  const tip = bed.remote.git('rev-parse', 'main');
  await expect.poll(() => bed.tenant.status('prod')).toMatchObject({ appliedCommit: tip });
}

async function ask(space: Space, name: string, spec: object = {}, user = 'alice') {
  const asked = { mirrorName: 'prod', message: `Message of ${name}`, submitter: user, closeDelaySeconds: 0, ...spec };
  const body = JSON.stringify({ ...API, kind: 'CommitRequest', metadata: { name }, spec: asked });
  await kubectl(
    ['create', `--kubeconfig=${bedFile(`${user}.kubeconfig`)}`, '-n', space.name, '--validate=false', '-f', '-'],
    body,
  );
}

async function answer(space: Space, name: string) {
  const status = async () => (await space.get('commitrequests', name)).status;
  await expect.poll(status).toHaveProperty('result');
  return status();
}

/** Stands in for the API server's audit webhook. */
async function audit(url: string, username: string, verb: string, responseObject: object) {
  const now = new Date().toISOString();
  const times = { requestReceivedTimestamp: now, stageTimestamp: now };
  const event = { stage: 'ResponseComplete', verb, user: { username }, responseStatus: { code: 201 }, responseObject };
  const options = {
    method: 'POST',
    ca: readFileSync(bedFile('tls.crt')),
    headers: { authorization: `Bearer ${TOKEN}` },
  };
  const outgoing = request(`${url}/audit/cluster`, options);
  const [response] = await once(
    outgoing.end(JSON.stringify({ kind: 'EventList', items: [{ ...event, ...times }] })),
    'response',
  );
  expect(response.resume().statusCode).toBe(200);
}

const auditFolder = () =>
  scratchFolder({
    'tls.crt': readFileSync(bedFile('tls.crt'), 'utf8'),
    'tls.key': readFileSync(bedFile('tls.key'), 'utf8'),
    token: TOKEN,
  });

let policyAt = 0;

async function installPolicy() {
  await kubectl(['apply', '--validate=false', '-f', ADMISSION]);
  policyAt ||= Date.now();
}

const policyInForce = async () => {
  await installPolicy();
  await sleep(Math.max(policyAt + POLICY_LEAD_MS + 1000 - Date.now(), 0));
};

beforeAll(async () => {
  await kubectl(['delete', '--ignore-not-found', '-f', ADMISSION]);
});

it('does not believe a submitter that was written before the admission policy was in force', async () => {
  const bed = await Operating.open();
  await mirror(bed, 'prod');
  const forged = { submitter: 'bob', whenNothingToCommit: 'CommitEmpty' };
  await expect.poll(() => ask(bed.tenant, 'forged', forged)).toBeUndefined();
  await installPolicy();
  await bed.start();
  expect(await answer(bed.tenant, 'forged')).toMatchObject({ result: 'Unverified' });
  expect(bed.remote.log()).toHaveLength(1);
});

describe('a Mirror with a Stack', () => {
  it('starts from an empty folder, and has commits applied, edits committed and refused ones undone', async () => {
    const bed = await Operating.open();
    const { tenant, remote } = bed;
    await pair(bed, { prune: 'Never' });
    await bed.start();
    await following(tenant);
    expect(remote.names()).toEqual(['README.md', 'prod/empty-list.yaml']);
    await applied(bed);

    const fixed = (value: string) => manifest('fixed', { value }, 'immutable: true\n');
    remote.push({ 'prod/a.yaml': manifest('a', { value: 'one' }), 'prod/fixed.yaml': fixed('one') });
    await applied(bed);
    await tenant.patch('configmaps', 'a', { data: { value: 'edited' } });
    await expect.poll(() => remote.read('prod/a.yaml')).toBe(manifest('a', { value: 'edited' }));
    await tenant.delete('configmaps', 'a');
    await expect.poll(() => live(bed, 'a')).toEqual({ value: 'edited' });
    expect((await tenant.events('prod')).join()).toMatch(/Warning NotMirrored: v1\/configmaps\/.*\/a is retained/);

    await tenant.patch('mirrors', 'prod', { spec: { prune: 'OnEvent' } });
    const status = async () => (await tenant.get('mirrors', 'prod')).status;
    await expect
      .poll(status)
      .toMatchObject({ observedGeneration: 2, retention: { mode: 'OnEvent' }, unmirroredCount: 0 });
    remote.push({ 'prod/a.yaml': null, 'prod/fixed.yaml': fixed('two') });
    await expect.poll(() => tenant.values()).toEqual({ fixed: 'two' });
    await add(tenant, 'last');
    await expect.poll(() => inGit(bed, 'prod/last.yaml')).toBeDefined();
    expect([byMirror(bed), remote.read('prod/fixed.yaml')]).toEqual([3, fixed('two')]);
    await expect.poll(status).toMatchObject({ lastCommit: { hash: remote.git('rev-parse', 'main') } });
  });

  it('keeps an edit that comes between the fetch and the plan, and those made while no operator ran', async () => {
    const bed = await Operating.open({ 'prod/a.yaml': manifest('a', { live: 'one', git: 'one' }) });
    const gateway = await Gateway.start();
    await pair(bed);
    const first = await bed.start({ gateway });
    await following(bed.tenant);
    await applied(bed);

    const written: string[] = [];
    let isEdited = false;
    gateway.onRequest = ({ line, body }) => {
      if (/^PATCH .*configmaps\/a\?/.test(line)) written.push(JSON.parse(body).data.live);
      if (isEdited || !/^GET .*configmaps\/a$/.test(line)) return undefined;
      isEdited = true;
      const patch = ['patch', 'configmap', 'a', '-n', bed.tenant.name, '-p', '{"data":{"live":"two"}}'];
      execFileSync('kubectl', [`--kubeconfig=${bedFile('kubeconfig')}`, ...patch]);
      return undefined;
    };
    bed.remote.push({ 'prod/a.yaml': manifest('a', { live: 'one', git: 'two' }) });
    await expect.poll(() => live(bed, 'a')).toEqual({ live: 'two', git: 'two' });
    expect(written).toEqual(['two']);
    await applied(bed);

    await first.stop();
    await bed.tenant.patch('configmaps', 'a', { data: { live: 'three' } });
    bed.remote.push({ 'prod/a.yaml': manifest('a', { live: 'two', git: 'three' }) });
    await bed.start({ gateway });
    await expect.poll(() => live(bed, 'a')).toEqual({ live: 'three', git: 'three' });
    expect([written, inGit(bed, 'prod/a.yaml')]).toEqual([['two', 'three'], { live: 'three', git: 'three' }]);
  });

  it('loses nothing of a stream of edits and commits, beside a Stack that watches and across two replicas', async () => {
    const bed = await Operating.open({ 'prod/a.yaml': manifest('a', { first: 'one' }) });
    await pair(bed, { window: '200ms', pushInterval: '200ms' }, { watch: true, poll: '1s' });
    const replicas = [await bed.start(), await bed.start()];
    await following(bed.tenant);
    await applied(bed);
    const wanted: Record<string, string> = { first: 'one' };
    for (let round = 0; round < 6; round++) {
      Object.assign(wanted, { [`live${round}`]: 'one', [`git${round}`]: 'one' });
      await bed.tenant.patch('configmaps', 'a', { data: { [`live${round}`]: 'one' } });
      await expect.poll(() => commitKey(bed, `git${round}`)).toBe(true);
      if (round === 3) {
        const { replica } = await bed.tenant.status('prod');
        const home = replicas.find(({ name }) => name === replica)!;
        await vi.waitUntil(() => home.log.includes('pushed '), { timeout: 60_000 });
        await home.stop();
      }
      await sleep(round * 150);
    }
    await expect.poll(async () => [await live(bed, 'a'), inGit(bed, 'prod/a.yaml')]).toEqual([wanted, wanted]);
  });

  it('holds its Stack up while it cannot run, and is gone before its destroy', async () => {
    const bed = await Operating.open({ 'prod/a.yaml': manifest('a', { value: 'one' }) });
    const { tenant } = bed;
    await pair(bed);
    await bed.start();
    await applied(bed);
    await following(tenant);
    await tenant.patch('mirrors', 'prod', { spec: { serviceAccountName: 'missing' } });
    await expect.poll(() => ready(tenant, 'prod')).toMatch(/^False NotUsable: there is no ServiceAccount/);
    await tenant.patch('configmaps', 'a', { data: { value: 'edited' } });
    await tenant.annotate('prod', 'reconcile-at', 'now');
    await expect.poll(() => tenant.ready('prod')).toContain('its Mirror prod does not run');
    await tenant.patch('mirrors', 'prod', { spec: { serviceAccountName: null } });
    await expect.poll(() => inGit(bed, 'prod/a.yaml')).toEqual({ value: 'edited' });
    await applied(bed);
    expect(await tenant.values()).toEqual({ a: 'edited' });

    await tenant.delete('stacks', 'prod');
    await tenant.delete('mirrors', 'prod');
    await expect.poll(() => tenant.get('stacks', 'prod')).toBeUndefined();
    expect([await tenant.values(), inGit(bed, 'prod/a.yaml')]).toEqual([{}, { value: 'edited' }]);
  });
});

/** False if the mirror pushed first. */
function commitKey(bed: Operating, key: string) {
  const clone = scratchFolder();
  try {
    git(clone, 'clone', '--quiet', bed.remote.url, '.');
    writeAll(clone, {
      'prod/a.yaml': readFileSync(join(clone, 'prod/a.yaml'), 'utf8').replace('\ndata:\n', `\ndata:\n  ${key}: one\n`),
    });
    git(clone, 'commit', '--quiet', '--all', '--message', key);
    git(clone, 'push', '--quiet');
    return true;
  } catch {
    return false;
  }
}

describe('a Mirror', () => {
  it('pushes before it goes, and is replaced with its clone when it is made again', async () => {
    const bed = await Operating.open();
    const { tenant } = bed;
    const TMPDIR = scratchFolder();
    const clones = () => readdirSync(TMPDIR).filter((name) => name.startsWith('trueup-git-'));
    await mirror(bed, 'prod', { window: '1h' });
    await mirror(bed, 'second', { window: '1h', rules: [{ resources: ['services'] }] });
    await bed.start({ env: { TMPDIR } });
    await Promise.all([following(tenant), following(tenant, 'second')]);
    const before = clones();
    expect(before).toHaveLength(1);
    for (const spec of [{ repo: `${bed.repo}2` }, { branch: 'other' }, { path: 'other' }])
      await expect(tenant.patch('mirrors', 'prod', { spec })).rejects.toThrow('cannot be changed');

    bed.remote.hook('pre-receive', 'exit 1');
    await add(tenant, 'a');
    await tenant.delete('mirrors', 'second');
    await expect.poll(() => ready(tenant, 'second')).not.toBe('True Following: ');
    await tenant.delete('mirrors', 'prod');
    await expect.poll(() => ready(tenant, 'prod')).toMatch(/^False Flushing/);
    bed.remote.hook('pre-receive', 'exit 0');
    await expect.poll(() => tenant.list('mirrors')).toEqual([]);
    expect([inGit(bed, 'prod/a.yaml'), clones()]).toEqual([{ value: 'one' }, []]);

    await mirror(bed, 'prod');
    await following(tenant);
    const second = clones();
    await tenant.patch('mirrors', 'prod', { metadata: { finalizers: null }, spec: { suspend: false } });
    await tenant.delete('mirrors', 'prod');
    await expect.poll(() => mirror(bed, 'prod', { committer: { name: 'Successor' } })).toBeDefined();
    await following(tenant);
    await add(tenant, 'b');
    await expect.poll(() => bed.remote.log('%cn')).toEqual(['Colleague', 'trueup', 'Successor']);
    expect([clones().length, new Set([...before, ...second, ...clones()]).size]).toEqual([1, 3]);
  });

  it.skipIf(lacksSops())(
    'encrypts and signs with the keys of its Secrets, and mirrors what people declare',
    async () => {
      const [bed, age, keys] = [await Operating.open(), await AgeKey.generate(), scratchFolder()];
      const { tenant, remote } = bed;
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', join(keys, 'key')]);
      await tenant.secret('age', { 'age.agekey': age.identity });
      await tenant.secret('signing', { 'ssh-privatekey': readFileSync(join(keys, 'key'), 'utf8') });
      const refs = { encryption: { secretRef: { name: 'age' } }, signingKeySecretRef: { name: 'signing' } };
      await tenant.secret('db', { password: 'hunter2-hunter2' });
      await mirror(bed, 'prod', { ...refs, rules: undefined, placement: undefined });
      await bed.start();
      await following(tenant);
      const folder = `prod/${tenant.name}/secrets`;
      expect(remote.names().filter((name) => name.includes(tenant.name))).toEqual([`${folder}/db.sops.yaml`]);
      expect(age.decrypt(remote.read(`${folder}/db.sops.yaml`) ?? '')).toContain(btoa('hunter2-hunter2'));
      writeAll(keys, { signers: `* ${(await tenant.get('mirrors', 'prod')).status.signingKey}\n` });
      const signers = `gpg.ssh.allowedSignersFile=${join(keys, 'signers')}`;
      expect(remote.git('-c', signers, 'log', '-1', '--format=%G?', 'main')).toBe('G');
    },
  );

  it("uses nothing of another namespace's, nor of the operator's", async () => {
    const bed = await Operating.open();
    const [{ tenant }, other, repo] = [bed, await bed.addTenant(), await overHttp(bed.remote, 'bot:sesame-open')];
    await tenant.secret('git', { username: 'bot', password: 'sesame-open' });
    await tenant.secret('db', { password: 'hunter2-hunter2' });
    await other.create('serviceaccounts', { metadata: { name: 'powerless' } });
    await mirror(bed, 'prod', { repo, credentialsSecretRef: { name: 'git' } });
    await bed.start();
    await following(tenant);
    await add(other, 'theirs');
    await sleep(1000);

    const cases: Record<string, [object, RegExp]> = {
      rider: [{ repo }, /^False BranchTaken: an older Mirror of another namespace/],
      borrower: [
        { repo, branch: 'b', credentialsSecretRef: { name: 'git', namespace: tenant.name } },
        /^False NotUsable: .* belongs to another namespace/,
      ],
      local: [{ repo: bed.remote.url }, /^False NotUsable: the repository is a path/],
      reader: [
        { branch: 'c', serviceAccountName: 'powerless', rules: [{ resources: ['configmaps'] }] },
        /^False Unreadable: .*system:serviceaccount:.*:powerless/,
      ],
      spy: [{ branch: 'd', namespaces: [tenant.name], rules: [{ resources: ['secrets'] }] }, /^False Unreadable/],
      typo: [{ branch: 'e', placement: { default: '../{name}.yaml' } }, /^False NotUsable: "spec.placement.default"/],
    };
    for (const [name, [spec]] of Object.entries(cases)) await mirror(bed, name, spec, other);
    for (const [name, [, said]] of Object.entries(cases)) await expect.poll(() => ready(other, name)).toMatch(said);
    await add(tenant, 'ours');
    await expect.poll(() => bed.remote.names()).toContain('prod/ours.yaml');
    expect((await tenant.get('mirrors', 'prod')).status.unmirrored).toMatchObject([{ outcome: 'skipped' }]);

    await tenant.delete('mirrors', 'prod');
    await expect.poll(() => ready(other, 'rider')).toMatch(/^False RemoteFailing/);
    expect(bed.remote.git('log', '--all', '--name-only')).not.toContain('theirs');
  });
});

describe('a CommitRequest', () => {
  it('is by whoever the API server says, cannot be changed, and is acted on once', async () => {
    const bed = await Operating.open();
    const { tenant, remote } = bed;
    await mirror(bed, 'prod', { window: '1h', pushInterval: '0s' });
    const first = await bed.start();
    await Promise.all([following(tenant), policyInForce()]);
    await expect(ask(tenant, 'forged', { submitter: 'bob' })).rejects.toThrow('your own user name, which is alice');

    await add(tenant, 'a');
    await ask(tenant, 'real', { closeDelaySeconds: 1 });
    const committed = await answer(tenant, 'real');
    expect(committed).toMatchObject({
      result: 'Committed',
      hash: remote.git('rev-parse', 'main'),
      branch: 'main',
      submitter: 'alice',
    });
    await expect(tenant.patch('commitrequests', 'real', { spec: { submitter: 'bob' } })).rejects.toThrow(
      'cannot be changed',
    );

    for (const value of ['two', 'one']) await tenant.patch('configmaps', 'a', { data: { value } });
    await ask(tenant, 'undone', { closeDelaySeconds: 1 });
    expect(await answer(tenant, 'undone')).toMatchObject({ result: 'AlreadyPresent' });
    await ask(tenant, 'idle');
    expect(await answer(tenant, 'idle')).not.toHaveProperty('hash');
    expect(await ready(tenant, 'idle', 'commitrequests')).toMatch(/^False NoOpenWindow/);
    const empty = { whenNothingToCommit: 'CommitEmpty' };
    await ask(tenant, 'empty', empty, 'bob');
    expect(await answer(tenant, 'empty')).toMatchObject({
      result: 'NoOpenWindow',
      hash: remote.git('rev-parse', 'main'),
    });

    await ask(tenant, 'withdrawn', { ...empty, closeDelaySeconds: 300 });
    await expect.poll(() => ready(tenant, 'withdrawn', 'commitrequests')).toMatch(/^Unknown Taken/);
    await tenant.delete('commitrequests', 'withdrawn');
    await ask(tenant, 'after');
    await answer(tenant, 'after');
    await first.stop();
    // As a replica that was killed would leave it.
    await ask(tenant, 'cut', empty);
    await tenant.patch('commitrequests', 'cut/status', { status: { takenAt: new Date().toISOString() } });
    await bed.start();
    expect(await answer(tenant, 'cut')).toMatchObject({ result: 'Interrupted' });
    await following(tenant);
    expect(remote.log().slice(1)).toEqual(['trueup: Message of real', 'bob: Message of empty']);
  });

  it("closes only its submitter's window, where there is an audit", async () => {
    const bed = await Operating.open();
    const address = `127.0.0.1:${await freePort()}`;
    await mirror(bed, 'prod', { window: '1h', pushInterval: '0s' });
    await bed.start({ flags: ['--audit', auditFolder(), '--audit-listen', address] });
    await Promise.all([following(bed.tenant), policyInForce()]);
    await audit(`https://${address}`, 'alice', 'create', await add(bed.tenant, 'a'));
    await ask(bed.tenant, 'other', {}, 'bob');
    expect(await answer(bed.tenant, 'other')).toMatchObject({ result: 'NoOpenWindow' });
    await ask(bed.tenant, 'own');
    expect(await answer(bed.tenant, 'own')).toMatchObject({ result: 'Committed' });
    expect(bed.remote.log().slice(1)).toEqual(['alice: Message of own']);
  });
});

it('passes what the audit says on to the other replicas', async () => {
  const [folder, port, hosts] = [auditFolder(), await freePort(), ['127.0.0.1', '127.0.0.2']];
  const failures: unknown[] = [];
  const [, second] = await Promise.all(
    hosts.map(async (host) => {
      const facts = new Facts();
      const server = await receiveAudit(
        { listen: `${host}:${port}`, certificate: join(folder, 'tls.crt'), key: join(folder, 'tls.key') },
        new Map([['cluster', { facts, tokenFile: join(folder, 'token') }]]),
        { addresses: async () => hosts, failing: (reason) => failures.push(reason) },
      );
      onTestFinished(() => server.close());
      return facts;
    }),
  );
  await audit(`https://127.0.0.1:${port}`, 'alice', 'delete', { metadata: { uid: 'a' } });
  await expect
    .poll(() => second!.authorOf(deleted(mirrored(CONFIG_MAPS, 'a')), undefined))
    .toMatchObject({ user: 'alice' });
  expect(failures).toEqual([]);
});
