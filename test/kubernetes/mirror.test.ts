import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from '../mirror/folder.ts';
import { AgeKey, lacksSops } from '../sops/sops.ts';
import { Mirroring } from './mirroring.ts';
import { refuseWith, relayFor } from './relay.ts';

const key = await AgeKey.generate();
const configMap = (name: string, namespace: string) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: ${name}, namespace: ${namespace} }\n`;

describe('one snapshot', () => {
  it('has what people declared, names what it leaves, and applies as it is', async () => {
    const project = new Mirroring();
    const { namespace, remote } = project;
    await project.kubectl('create', 'deployment', 'api', '--image=app:1');
    await project.kubectl('create', 'service', 'clusterip', 'api', '--tcp=80');
    await project.kubectl('create', 'secret', 'generic', 'db', '--from-literal=password=hunter2-hunter2');
    await expect
      .poll(() => project.kubectl('get', 'replicasets,configmaps', '--output=name'))
      .toMatch(/replicaset.*kube-root/s);
    const { stdout } = await project.must('mirror', ...project.flags, '--once');

    expect(remote.names()).toEqual([
      `prod/${namespace}/apps/deployments/api.yaml`,
      `prod/${namespace}/services/api.yaml`,
    ]);
    expect(remote.log('%an <%ae> %s')).toEqual([
      expect.stringMatching(`^trueup <noreply@trueup.invalid> chore: reconcile 3 resources in ${namespace}`),
    ]);
    expect(stdout).toContain('last resync: 2 created, 1 skipped');
    expect(stdout).toContain(`skipped: v1/secrets/${namespace}/db: it is written only encrypted`);
    expect(stdout).toMatch(/left out, as a controller made it: .*kube-root-ca.crt/);

    await project.must('mirror', ...project.flags, '--once');
    expect(remote.log()).toHaveLength(1);
    for (const name of remote.names()) project.write(name, remote.read(name) ?? '');
    expect((await project.json('plan', '-f', 'prod')).changes.flatMap(({ fields }) => fields)).toEqual([]);
  });

  it('has a Job that can be created again', async () => {
    const project = new Mirroring();
    await project.kubectl('create', 'job', 'once', '--image=app:1');
    await project.must('mirror', ...project.flags, '--once');
    const input = project.remote.read(`prod/${project.namespace}/batch/jobs/once.yaml`) ?? '';
    expect(input).not.toMatch(/controller-uid|labels/);
    await project.kubectl('delete', 'job', 'once');
    expect(await project.kubectl('create', '-f', '-', { input })).toContain('created');
  });

  it('retains the documents of a CRD that is gone', async () => {
    const project = new Mirroring();
    const path = 'prod/mice/m.yaml';
    project.remote.push({ [path]: 'apiVersion: gone.example.com/v1\nkind: Mouse\nmetadata: { name: m }\n' });
    await project.set('admin', 'a', 'one');
    const { stdout } = await project.must('mirror', ...project.flags, '--once', '--prune-mode', 'Always');
    expect(project.remote.names()).toEqual([path, `prod/${project.namespace}/configmaps/a.yaml`].toSorted());
    expect(stdout).toContain('Mouse.gone.example.com: the cluster does not serve it');
  });

  it.each(['v1/configmaps', 'configmap', 'confgmaps', 'deployments'])(
    'writes nothing if "sensitive" says %s',
    async (type) => {
      const project = new Mirroring();
      project.configure({ target: { sensitive: [type], placement: {}, encryption: { recipients: [key.recipient] } } });
      await project.set('admin', 'a', 'one');
      const { status, output } = await project.run('mirror', '--config', 'mirror.yaml', '--once');
      expect([status, project.remote.has(), output]).toEqual([1, false, expect.stringContaining('Did you mean')]);
    },
  );

  it("of a whole cluster has none of the cluster's own objects", async () => {
    const project = new Mirroring();
    await project.set('admin', 'a', 'one');
    await project.run('mirror', ...project.flags.slice(0, -2), '--once');
    const names = project.remote.names();
    expect(names).toEqual(
      expect.arrayContaining([
        `prod/_cluster/namespaces/${project.namespace}.yaml`,
        `prod/${project.namespace}/configmaps/a.yaml`,
      ]),
    );
    expect(
      names.filter((name) =>
        /kube-system|system%3A|replicasets|leases|events|flowschemas|default\/services\/kubernetes/.test(name),
      ),
    ).toEqual([]);
  });

  it('sweeps nothing of a type whose list failed or is forbidden', async () => {
    const project = new Mirroring();
    const { namespace, remote } = project;
    const kept = {
      'prod/a.yaml': configMap('a', namespace),
      'prod/role.yaml': configMap('a', namespace)
        .replace('v1', 'rbac.authorization.k8s.io/v1')
        .replace('ConfigMap', 'Role'),
    };
    remote.push({ ...kept, 'prod/swept.yaml': configMap('a', namespace).replace('ConfigMap', 'Service') });
    const relay = await relayFor(project);
    relay.meddlers.set(/roles\?/, refuseWith(403, 'forbidden'));
    relay.meddlers.set(/configmaps\?.*continue/, refuseWith(410, 'the list has expired'));
    relay.meddlers.set(/configmaps\?/, (response) => response.end('{"metadata":{"continue":"more"},"items":[]}'));
    const { status, stdout } = await project.run('mirror', ...project.flags, '--once', '--prune-mode', 'Always');

    expect([status, remote.names()]).toEqual([1, Object.keys(kept)]);
    expect(stdout).toMatch(/stalled, as cannot read v1\/configmaps.*expired[^]*roles.*: the account may not read it/);
  });

  it('fails, without showing the password, if the remote cannot be reached', async () => {
    const project = new Mirroring();
    const relay = await relayFor(project);
    const url = /http:\/\/[\d.:]+/.exec(readFileSync(project.env.KUBECONFIG ?? '', 'utf8'))?.[0] ?? '';
    relay.meddlers.set(/info\/refs/, refuseWith(500, 'down'));
    const { status, output } = await project.run(
      'mirror',
      '--repo',
      `${url.replace('//', '//me:hunter22@')}/a.git`,
      ...project.flags.slice(2),
      '--once',
    );
    expect([status, output]).toEqual([1, expect.stringContaining(`cannot fetch from ${url}/a.git`)]);
    expect(output).not.toMatch(/hunter22|me@/);
  });
});

describe('a running mirror', () => {
  it('needs only its flags, follows edits as the committer, and pushes what it has when it is stopped', async () => {
    const project = new Mirroring();
    await project.start([...project.flags, '--listen', '127.0.0.1:0', '--window', '10m']);
    await project.set('alice', 'a', 'one');
    await project.set('bob', 'b', 'one');
    await project.set('alice', 'a', 'two');
    await project.until(({ branches }) => (branches[0]?.queuedBytes ?? 0) > 500);
    const { stdout } = await project.must('mirror', 'commit', '-m', 'Named', '--delay', '500ms');
    expect(stdout).toBe(`Pushed ${project.remote.git('rev-parse', 'main')} to main.\n`);
    await project.unset('bob', 'b');
    await project.until(({ branches }) => branches[0]?.queuedBytes);

    expect(await project.stop()).toBe(0);
    expect(project.remote.log('%an: %B')).toEqual([
      'trueup: Named\n',
      `trueup: chore: sync 1 resource\n\n- [DELETE] v1/configmaps/${project.namespace}/b\n`,
    ]);
    expect(project.remote.read(`prod/${project.namespace}/configmaps/a.yaml`)).toContain('two');
  });

  it('takes up a type that appears later, and follows only the operations of its rules', async () => {
    const project = new Mirroring();
    const group = `${project.namespace}.example.com`;
    project.configure({
      target: {
        rules: [
          { apiGroups: [group], resources: ['*'] },
          { resources: ['configmaps'], operations: ['CREATE'] },
        ],
      },
    });
    await project.start();
    const version = { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } };
    const spec = { group, scope: 'Namespaced', names: { kind: 'Mouse', plural: 'mice' }, versions: [version] };
    await project.kubectl('create', '-f', '-', {
      input: JSON.stringify({
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `mice.${group}` },
        spec,
      }),
    });
    await project.kubectl('wait', '--for=condition=established', `crd/mice.${group}`);
    await project.kubectl('create', '-f', '-', {
      input: JSON.stringify({ apiVersion: `${group}/v1`, kind: 'Mouse', metadata: { name: 'm' } }),
    });
    await expect.poll(() => project.remote.names()).toContain('prod/mice/m.yaml');

    for (const [name = '', value = ''] of ['a1', 'a2', 'b1']) await project.set('alice', name, value);
    await expect.poll(() => project.values()).toMatchObject({ a: '1', b: '1' });
  });

  it('follows its config: suspended, then resumed with a wider prune mode', async () => {
    const project = new Mirroring();
    project.remote.push({ 'prod/gone.yaml': configMap('gone', project.namespace) });
    project.configure();
    await project.start();
    const metrics = await (await fetch(`${project.url}/metrics`)).text();
    expect(metrics).toContain('trueup_mirror_unmirrored_objects{target="shop",outcome="retained"} 1');
    expect((await project.must('mirror', 'status')).stdout).toMatch(/retained: v1\/configmaps\/.*\/gone: .*OnEvent/);

    project.configure({ target: { suspend: true, prune: 'Always' } });
    await project.until(({ targets }) => targets[0]?.state === 'suspended');
    await project.set('alice', 'a', 'one');
    expect(await project.run('mirror', 'commit', '-m', 'a', '--allow-empty')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('suspended'),
    });
    project.write('mirror.yaml', 'version: 2');
    await expect.poll(() => project.log).toContain('goes on with the config that it had');
    expect(project.remote.log()).toHaveLength(1);

    project.configure({ target: { prune: 'Always' } });
    await expect.poll(() => project.remote.names()).toEqual(['prod/configmaps/a.yaml']);
  });

  it('writes nothing to a folder that is refused, and catches up once that is mended', async () => {
    const project = await Mirroring.started();
    await project.set('alice', 'old', 'one');
    await expect.poll(() => project.values()).toEqual({ old: 'one' });
    project.remote.push({ 'prod/run.sh': '' });
    await project.until(({ targets }) => targets[0]?.reason === 'prod/run.sh is not a manifest');
    await project.set('alice', 'new', 'one');
    await project.unset('alice', 'old');
    await project.until(({ targets }) => targets[0]?.droppedChanges);
    expect([
      project.values(),
      (await fetch(`${project.url}/readyz`)).status,
      (await fetch(`${project.url}/healthz`)).status,
    ]).toEqual([{ old: 'one' }, 503, 200]);

    project.remote.push({ 'prod/.trueupignore': '*.sh\n' });
    await expect.poll(() => project.values()).toEqual({ new: 'one' });
    expect(project.log.match(/the folder is refused/g)).toHaveLength(1);
  });

  it('fills a branch again that somebody has deleted', async () => {
    const project = await Mirroring.started();
    await project.set('alice', 'a', 'one');
    await expect.poll(() => project.values()).toEqual({ a: 'one' });
    project.remote.git('update-ref', '-d', 'refs/heads/main');
    await project.set('alice', 'b', 'one');
    await expect.poll(() => project.values()).toEqual({ a: 'one', b: 'one' });
    expect(project.log).toContain('deleted or rewound the branch');
  });

  it('lets a resync stand in for what its buffer cannot hold while the remote is down, and says so', async () => {
    const project = await Mirroring.started({ repository: { bufferBytes: 2000 } });
    await project.set('alice', 'doomed', 'one');
    await expect.poll(() => project.values()).toEqual({ doomed: 'one' });
    project.remote.setDown(true);
    const values = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`n${index}`, 'one']));
    for (const name of Object.keys(values)) await project.set('alice', name, 'one');
    await project.unset('alice', 'doomed');
    await expect.poll(() => project.log).toContain('a resync takes their place');
    await project.until(({ targets }) => (targets[0]?.droppedChanges ?? 0) > 5);
    const metrics = await (await fetch(`${project.url}/metrics`)).text();
    for (const name of ['commits_total', 'push_failures_total', 'queue_bytes', 'oldest_unpushed_seconds'])
      expect(metrics).toMatch(new RegExp(`^trueup_mirror_${name}\\{.*\\} (?!0$)`, 'm'));

    project.remote.setDown(false);
    await expect.poll(() => project.values()).toEqual(values);
    expect(project.remote.log('%b')[1]).toContain('/n0');
  });

  it('shares one worker between spellings of a URL, and gives an overlapping folder to the older target', async () => {
    const project = new Mirroring();
    const target = (repository: string, path: string) => ({
      repository,
      branch: 'main',
      path,
      namespaces: [project.namespace],
    });
    const repositories = {
      a: { url: project.remote.url, window: 0 },
      b: { url: `file://${project.remote.url}/`, committer: { name: 'Second' } },
    };
    const targets = { y: target('a', 'one'), z: target('b', 'two') };
    project.configure({ more: { repositories, targets } });
    await project.start();
    project.configure({ more: { repositories, targets: { x: target('a', 'one/inner'), ...targets } } });
    await project.until((status) => status.targets.length === 3);
    await project.set('alice', 'a', 'one');

    await expect.poll(() => project.remote.log('%cn')).toEqual(['trueup', 'trueup']);
    expect(await project.status()).toMatchObject({
      branches: [{}],
      targets: [{ name: 'y' }, { name: 'z' }, { name: 'x', reason: 'its folder overlaps with that of the target y' }],
    });
  });

  it('takes no echo of a declared applier for an edit', async () => {
    const project = new Mirroring();
    const manifest = (value: string) => `${configMap('a', project.namespace)}data: { value: ${value} }\n`;
    project.remote.push({ 'prod/a.yaml': manifest('ahead') });
    project.configure({ target: { applier: { tool: 'flux', name: 'apps' } } });
    await project.start();
    await project.kubectl('apply', '--server-side', '--field-manager=kustomize-controller', '-f', '-', {
      input: manifest('late'),
    });
    await project.set('alice', 'b', 'one');
    await expect.poll(() => project.values()).toEqual({ b: 'one' });
    expect(project.remote.read('prod/a.yaml')).toBe(manifest('ahead'));
    await project.set('alice', 'a', 'edited');
    await expect.poll(() => project.remote.read('prod/a.yaml')).toBe(manifest('edited'));
  });

  it.skipIf(lacksSops())('writes a Secret that sops and apply both read, and not again after a restart', async () => {
    const project = await Mirroring.started({ target: { encryption: { recipients: [key.recipient] } } });
    const manifest = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'db' },
      stringData: { password: 'hunter2-hunter2' },
    };
    await project.kubectl('apply', '-f', '-', { input: JSON.stringify(manifest) });
    await expect.poll(() => project.remote.names()).toEqual(['prod/.sops.yaml', 'prod/secrets/db.sops.yaml']);
    const text = project.remote.read('prod/secrets/db.sops.yaml') ?? '';
    const { data } = await project.get('secret', 'db');
    expect(parse(key.decrypt(text))).toMatchObject([{ data }]);
    expect(project.remote.git('log', '--patch', 'main') + project.log).not.toMatch(
      new RegExp(`hunter2|${data.password}`),
    );

    await project.stop('SIGKILL');
    await project.start();
    await project.stop();
    expect(project.remote.log()).toHaveLength(1);
    project.write('prod/db.sops.yaml', text);
    project.env.SOPS_AGE_KEY = key.identity;
    expect(await project.plan('-f', 'prod')).toEqual([expect.stringMatching(/^adopt/)]);
  });
});
