import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { bedFile } from './cluster.ts';
import { configMaps, DEPLOY, Gateway, kubectl, Operating, PAGE_TOKEN } from './operating.ts';

const decoded = (secret?: { data: Record<string, string> }) =>
  Object.fromEntries(Object.entries(secret?.data ?? {}).map(([key, value]) => [key, atob(value)]));

describe('a Stack', () => {
  it('is applied, follows commits, undoes drift, and is destroyed with all that was kept of it', async () => {
    const outputs = { outputs: { port: 8080, password: '${{ secrets.password }}' } };
    const secrets = { secrets: { password: { env: 'PASSWORD' } } };
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }, { ...outputs, ...secrets }) });
    const { tenant } = bed;
    const replica = await bed.start();
    await bed.stack('web', { interval: '1s', variablesFrom: [{ name: 'variables' }] });
    await expect
      .poll(() => tenant.ready('web'))
      .toContain(`False Invalid: there is no Secret ${tenant.name}/variables`);
    await tenant.secret('variables', { PASSWORD: 'correct horse' });

    await expect
      .poll(() => tenant.conditions('web'))
      .toEqual({
        Ready: expect.stringMatching(/^True Healthy: \w{7} is applied$/),
        Reconciling: 'False Idle: ',
        Applied: expect.stringMatching(/^True/),
        InSync: 'True Agreed: ',
        Failed: 'False None: ',
      });
    expect(await tenant.status('web')).toMatchObject({
      observedGeneration: 1,
      conditions: expect.arrayContaining([expect.objectContaining({ type: 'Ready', observedGeneration: 1 })]),
      health: 'healthy',
      replica: replica.name,
      appliedCommit: bed.remote.git('rev-parse', 'main'),
      resources: { healthy: 1 },
      retryCount: 0,
      lastResult: { operation: 'change', outcome: 'succeeded', summary: '1 created' },
    });
    expect(decoded(await tenant.get('secrets', 'web-outputs'))).toEqual({ port: '8080', password: 'correct horse' });
    expect(await kubectl(['get', 'stacks.trueup.dev', '-n', tenant.name])).toMatch(
      /READY +HEALTH +RETRIES +MESSAGE +AGE\nweb +True +healthy +0 +\w{7} is applied/,
    );
    const page = await fetch(`${replica.url}/api/v1/stacks`, { headers: { authorization: `Bearer ${PAGE_TOKEN}` } });
    expect(await page.json()).toMatchObject({ stacks: [{ name: `${tenant.name}/web`, health: 'healthy' }] });

    bed.remote.push({ 'web/trueup.yaml': configMaps({ web: 'two' }, { outputs: { host: 'web' } }) });
    await expect.poll(async () => decoded(await tenant.get('secrets', 'web-outputs'))).toEqual({ host: 'web' });
    await tenant.patch('configmaps', 'web', { data: { value: 'edited' } });
    await expect.poll(() => tenant.values()).toEqual({ web: 'two' });
    expect(await tenant.events('web')).toContainEqual(expect.stringMatching(/^Normal Succeeded: .*1 created/));
    expect(await bed.kept()).toEqual(['memory', 'state']);

    const cli = new Project({ 'trueup.yaml': configMaps({ web: 'two' }) });
    cli.env.KUBECONFIG = bedFile('kubeconfig');
    const listed = await cli.must('state', 'list', '--state', `kubernetes://${bed.own.name}/${tenant.name}/web`);
    expect(listed.stdout).toContain('kubernetes.object');

    await tenant.delete('stacks', 'web');
    await expect.poll(() => tenant.get('stacks', 'web')).toBeUndefined();
    const left = [await tenant.values(), await bed.own.list('secrets'), await tenant.get('secrets', 'web-outputs')];
    expect(left).toEqual([{}, [], undefined]);
    expect([await replica.stop(), await bed.own.list('leases')]).toEqual([0, []]);
    expect(replica.log + JSON.stringify(await tenant.list('events'))).not.toContain('correct horse');
  });

  it('costs no write for a sync that finds nothing, and runs on request unless it is suspended', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }) });
    const [{ tenant }, gateway] = [bed, await Gateway.start()];
    await bed.stack('web', { interval: '1s', watch: false, poll: '1h' });
    await bed.start({ gateway });
    const syncs = () => gateway.lines.filter((line) => /^GET .*configmaps/.test(line)).length;
    const passSyncs = (count: number, before = syncs()) => expect.poll(syncs).toBeGreaterThanOrEqual(before + count);
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    await passSyncs(1);
    gateway.lines.length = 0;
    await passSyncs(3);
    expect(gateway.lines.filter((line) => !/^GET|\/leases\/|\/token$/.test(line))).toEqual([]);

    await tenant.patch('stacks', 'web', { spec: { suspend: true, interval: '1h' } });
    await expect.poll(() => tenant.ready('web')).toMatch(/^False Suspended/);
    await tenant.annotate('web', 'reconcile-at', 'first');
    expect(await tenant.status('web')).toMatchObject({ observedGeneration: 2, health: 'suspended' });
    await tenant.patch('stacks', 'web', { spec: { suspend: false } });
    await expect.poll(() => tenant.status('web')).toMatchObject({ lastHandledReconcileAt: 'first', health: 'healthy' });
    await expect.poll(() => tenant.conditions('web')).toMatchObject({ Reconciling: 'False Idle: ' });
    bed.remote.push({ 'web/trueup.yaml': configMaps({ web: 'two' }) });
    await tenant.annotate('web', 'reconcile-at', 'second');
    await expect.poll(() => tenant.status('web')).toMatchObject({ lastHandledReconcileAt: 'second' });
    expect(await tenant.values()).toEqual({ web: 'two' });
  });

  it('tells a failed check from a failed apply, and keeps its retries through a handover', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }) });
    const { tenant } = bed;
    await bed.stack('web', { interval: '1s', retryDelay: '1h', watch: false });
    const first = await bed.start();
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    await tenant.delete('rolebindings', 'default');
    await expect
      .poll(() => tenant.conditions('web'))
      .toMatchObject({
        Ready: expect.stringMatching(/^False SyncFailed: .*forbidden/),
        Applied: expect.stringMatching(/^True/),
        InSync: expect.stringMatching(/^Unknown CheckFailed/),
        Failed: expect.stringMatching(/^True/),
      });
    expect(Date.parse((await tenant.status('web')).nextRetryTime)).toBeGreaterThan(Date.now());

    await tenant.editor('default');
    await tenant.patch('stacks', 'web', { spec: { interval: '1h', retryDelay: '1s', retryLimit: 2 } });
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    bed.remote.push({ 'web/trueup.yaml': 'version: 1\nresources: [' });
    await expect.poll(() => tenant.status('web')).toSatisfy(({ retryCount }) => retryCount > 0);
    await first.stop();
    const gateway = await Gateway.start();
    const counts: number[] = [];
    gateway.onRequest = ({ line, body }) => {
      if (line.includes('/stacks/web/status')) counts.push(JSON.parse(body)[1].value.retryCount);
      return undefined;
    };
    const second = await bed.start({ gateway });
    await expect.poll(() => tenant.status('web')).toMatchObject({ retryCount: 2, replica: second.name });
    expect(counts).not.toContain(0);
    expect(await tenant.conditions('web')).toMatchObject({
      Ready: expect.stringMatching(/^False ApplyFailed: web\/trueup.yaml:\d/),
      Applied: expect.stringMatching(/^False/),
      Failed: expect.stringMatching(/^True/),
    });
    expect(await tenant.events('web')).toContainEqual(expect.stringMatching(/^Warning Failed/));
    expect(await tenant.values()).toEqual({ web: 'one' });

    await tenant.delete('stacks', 'web');
    await expect.poll(() => tenant.get('stacks', 'web')).toBeUndefined();
    expect(await tenant.values()).toEqual({});
  });

  it('applies and destroys only the plan whose id is approved', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }) });
    const { tenant } = bed;
    await bed.stack('web', { requireApproval: true });
    await bed.start();
    const pending = async () => (await tenant.status('web')).pendingPlan;
    const annotations = async () => (await tenant.get('stacks', 'web')).metadata.annotations;
    await expect
      .poll(pending)
      .toMatchObject({ summary: '1 to create', changes: [expect.stringMatching(/^create web/)] });
    const { id } = await pending();
    expect(await tenant.ready('web')).toContain(`False NeedsApproval: the plan ${id} waits`);

    bed.remote.push({ 'web/trueup.yaml': configMaps({ web: 'one', more: 'two' }) });
    await expect.poll(pending).toMatchObject({ summary: '2 to create' });
    await tenant.annotate('web', 'approve', id);
    await expect.poll(() => tenant.events('web')).toContainEqual(expect.stringMatching(/^Warning StaleApproval/));
    expect(await tenant.values()).toEqual({});
    await tenant.annotate('web', 'approve', (await pending()).id);
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    await expect.poll(annotations).toBeUndefined();

    await tenant.delete('stacks', 'web');
    await expect.poll(pending).toMatchObject({ summary: '2 to delete' });
    expect(await tenant.values()).toEqual({ web: 'one', more: 'two' });
    await tenant.annotate('web', 'approve', (await pending()).id);
    await expect.poll(() => tenant.get('stacks', 'web')).toBeUndefined();
    expect(await tenant.values()).toEqual({});
  });

  it('pushes a live edit as a signed commit, and only reports one that it is to report', async () => {
    const bed = await Operating.open({
      'web/trueup.yaml': configMaps({ web: 'one' }),
      'told/trueup.yaml': configMaps({ told: 'one' }),
    });
    const [{ tenant }, key] = [bed, join(scratchFolder(), 'key')];
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    await tenant.secret('signer', { 'ssh-privatekey': readFileSync(key, 'utf8') });
    await bed.stack('web', { onDrift: 'capture', captures: 'push', signingKeySecretRef: { name: 'signer' } });
    await bed.stack('told', { onDrift: 'report' });
    await bed.start();
    for (const name of ['web', 'told']) {
      await expect.poll(() => tenant.ready(name)).toMatch(/^True/);
      await tenant.patch('configmaps', name, { data: { value: 'edited' } });
      await tenant.annotate(name, 'reconcile-at', 'now');
    }
    await expect.poll(() => bed.remote.read('web/trueup.yaml')).toContain('"edited"');
    expect(bed.remote.git('cat-file', 'commit', 'main')).toContain('BEGIN SSH SIGNATURE');
    await expect
      .poll(() => tenant.conditions('told'))
      .toMatchObject({ Ready: expect.stringMatching(/^True Drifted/), InSync: 'False Drifted: 1 drifted' });
    expect(await tenant.values()).toEqual({ web: 'edited', told: 'edited' });
  });

  it("leaves a Secret alone that has its outputs' name and is not its own", async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }, { outputs: { port: 80 } }) });
    await bed.tenant.secret('web-outputs', { port: 'mine' });
    await bed.stack('web');
    await bed.start();
    await expect.poll(() => bed.tenant.ready('web')).toContain("the Secret web-outputs is not this stack's");
    await bed.tenant.delete('stacks', 'web');
    await expect.poll(() => bed.tenant.get('stacks', 'web')).toBeUndefined();
    expect(decoded(await bed.tenant.get('secrets', 'web-outputs'))).toEqual({ port: 'mine' });
  });

  it('says what is wrong with its spec, and goes even if it never worked', async () => {
    const bed = await Operating.open();
    const { tenant } = bed;
    await bed.start();
    await expect(bed.stack('odd', { policy: 'everything' })).rejects.toThrow('Unsupported value');
    await bed.stack('cron', { schedule: 'often', env: 'prod' });
    await expect(tenant.patch('stacks', 'cron', { spec: { env: null } })).rejects.toThrow('env cannot change');
    await bed.stack('outside', { path: '../other' });
    await bed.stack('own', { state: 's3://states/shop' });
    await bed.stack('lost', { branch: 'missing' });
    await expect.poll(() => tenant.ready('cron')).toMatch(/^False Invalid: .*schedule/);
    await expect.poll(() => tenant.ready('outside')).toContain('"path" must be a folder in the repository');
    await expect.poll(() => tenant.ready('lost')).toContain('has no branch missing');
    await expect.poll(() => tenant.ready('own')).toMatch(/^False Invalid: "state" needs .*--trust/);
    for (const name of ['cron', 'outside', 'own', 'lost']) await tenant.delete('stacks', name);
    await expect.poll(() => tenant.list('stacks')).toEqual([]);
    expect(await bed.kept()).toEqual([]);
  });
});

describe('deleting a Stack', () => {
  it('takes its children first and waits for its dependants, which started after it', async () => {
    const names = ['base', 'child', 'user'];
    const files = names.map((name) => [
      `${name}/trueup.yaml`,
      configMaps({ [name]: 'x' }, { outputs: { NAME: name } }),
    ]);
    const bed = await Operating.open(Object.fromEntries(files));
    const [{ tenant }, gateway] = [bed, await Gateway.start()];
    await bed.start({ gateway });
    const variablesFrom = [{ name: 'base-outputs' }];
    await bed.stack('child', { parent: 'base', variablesFrom });
    await bed.stack('user', { dependsOn: ['base'], variablesFrom });
    await bed.stack('ring', { dependsOn: ['ring'] });
    await expect.poll(() => tenant.ready('child')).toContain('it waits for the Stack base, which does not exist');
    await expect.poll(() => tenant.ready('ring')).toContain('it needs itself');
    await bed.stack('base', { suspend: true });
    await expect.poll(() => tenant.ready('user')).toContain('it waits for the Stack base to be ready');
    expect(await tenant.values()).toEqual({});
    await tenant.patch('stacks', 'base', { spec: { suspend: false } });
    for (const name of names) await expect.poll(() => tenant.ready(name)).toMatch(/^True/);

    await tenant.delete('stacks', 'base', { propagationPolicy: 'Foreground' });
    await expect.poll(() => tenant.ready('base')).toMatch(/^False WaitingForDependants: .*gone: Stack user$/);
    expect(await tenant.values()).toEqual({ base: 'x', user: 'x' });
    await tenant.delete('stacks', 'user');
    await expect.poll(() => bed.kept()).toEqual([]);
    const deleted = gateway.lines.flatMap((line) => /^DELETE .*configmaps\/(\w+)$/.exec(line)?.[1] ?? []);
    expect([deleted, await tenant.values()]).toEqual([['child', 'user', 'base'], {}]);
  });

  it('keeps what policy keeps with its state, which a new Stack of that name takes up, and stops at protection', async () => {
    const guarded = JSON.parse(configMaps({ guarded: 'x' }));
    guarded.resources.guarded.protect = true;
    const bed = await Operating.open({
      'careful/trueup.yaml': configMaps({ careful: 'x' }),
      'kept/trueup.yaml': configMaps({ kept: 'x' }),
      'guarded/trueup.yaml': JSON.stringify(guarded),
    });
    const { tenant } = bed;
    await bed.start();
    const specs = { careful: { policy: 'apply' }, kept: { deletionPolicy: 'keep' }, guarded: {} };
    for (const [name, spec] of Object.entries(specs)) await bed.stack(name, spec);
    for (const name of Object.keys(specs)) {
      await expect.poll(() => tenant.ready(name)).toMatch(/^True/);
      await tenant.delete('stacks', name);
    }
    await expect.poll(() => tenant.ready('guarded')).toMatch(/^False Blocked/);
    await expect.poll(() => tenant.list('stacks')).toHaveLength(1);
    expect(await tenant.values()).toEqual({ careful: 'x', kept: 'x', guarded: 'x' });
    expect(await bed.kept()).toEqual(['memory', 'state', 'state', 'state']);
    await expect.poll(() => tenant.events('careful')).toContainEqual(expect.stringMatching(/^Warning Kept: .*policy/));

    await bed.stack('kept');
    await expect.poll(() => tenant.ready('kept')).toMatch(/^True/);
    await tenant.delete('stacks', 'kept');
    await expect.poll(() => tenant.values()).toEqual({ careful: 'x', guarded: 'x' });
    await expect.poll(() => tenant.events('kept')).toContain('Normal Succeeded: its deletion: 1 deleted');
  });

  it('with its whole namespace destroys nothing, keeps the state, and does not hold the namespace up', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'x' }) });
    const [{ tenant }, elsewhere] = [bed, await bed.addTenant()];
    await tenant.secret('cluster', { kubeconfig: await bed.kubeconfigOf(elsewhere) });
    await bed.stack('web', { kubeconfigSecretRef: { name: 'cluster' } });
    const replica = await bed.start();
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    await tenant.delete('namespaces', tenant.name);
    await expect.poll(() => tenant.get('stacks', 'web')).toBeUndefined();
    expect([await elsewhere.values(), await bed.kept()]).toEqual([{ web: 'x' }, ['state']]);
    expect(replica.log).toContain('its objects stay, as its namespace is being deleted');
  });

  it('with the definition of its kind destroys nothing, and keeps the state', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'x' }) });
    const [{ tenant }, gateway] = [bed, await Gateway.start()];
    await bed.stack('web');
    const replica = await bed.start({ gateway });
    await expect.poll(() => tenant.ready('web')).toMatch(/^True/);
    // Other tests need the real one.
    gateway.staged.set('GET /apis/apiextensions.k8s.io/v1/customresourcedefinitions/stacks.trueup.dev', {
      metadata: { deletionTimestamp: '2030-01-01T00:00:00Z' },
    });
    await tenant.delete('stacks', 'web');
    await expect.poll(() => tenant.get('stacks', 'web')).toBeUndefined();
    expect([await tenant.values(), await bed.kept()]).toEqual([{ web: 'x' }, ['state']]);
    expect(replica.log).toContain('its objects stay, as the definition of Stack is being deleted');
  });
});

describe('deploy/', () => {
  it('builds, and the API server takes all of it', async () => {
    const { own } = await Operating.open();
    const built = (await kubectl(['kustomize', DEPLOY])).replaceAll('trueup-system', own.name);
    expect(built).toContain('image: registry.example.com/trueup:');
    const restricted = { 'pod-security.kubernetes.io/warn': 'restricted' };
    await own.patch('namespaces', own.name, { metadata: { labels: restricted } });
    const flags = ['--server-side', '--force-conflicts', '--dry-run=server', '--warnings-as-errors'];
    expect(await kubectl(['apply', ...flags, '-f', '-'], built)).toContain('deployment.apps/trueup');
  });

  it('gives the operator no right to the objects of stacks, nor to list the Secrets of tenants', async () => {
    const { own, tenant } = await Operating.open();
    const as = ['--as', `system:serviceaccount:${own.name}:trueup`, '--namespace', tenant.name];
    const rights = await kubectl(['auth', 'can-i', '--list', ...as]);
    expect(rights).toMatch(/^secrets .*\[get create patch delete\]$/m);
    expect(rights).not.toMatch(/configmaps|leases|\brole|^\*/m);
  });

  it('needs a key for the states', async () => {
    const bed = await Operating.open();
    await expect(bed.start({ env: { TRUEUP_STATE_KEY: undefined } })).rejects.toThrow('needs TRUEUP_STATE_KEY');
  });
});
