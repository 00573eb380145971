import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { git as ownGit } from '../../src/git/git.ts';
import { originOfFolder } from '../../src/git/origin.ts';
import { loadSource } from '../../src/workflows/source.ts';
import { git, writeAll } from '../git/remote.ts';
import { answer, serve } from '../kubernetes/loopback.ts';
import { lacks } from '../needs.ts';
import { stackOf, Tenant } from './tenant.ts';

const configMap = (name: string) => JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const forjar = (parts: object) =>
  JSON.stringify({ version: '1.0', name: 'app', machines: {}, resources: {}, ...parts });
const usingSecret = (source: object) => ({ secrets: { it: source }, outputs: { it: '${{ secrets.it }}' } });
const reading = (contentFile: string) => ({
  resources: { copy: { type: 'host.file', spec: { path: 'copy', contentFile } } },
});

describe('the programs of a confined source', () => {
  const doors: [name: string, refusal: string, prepare: (tenant: Tenant) => unknown][] = [
    [
      'trueup.ts',
      'run a stack that is written in TypeScript',
      (tenant) => tenant.write({ 'trueup.ts': tenant.writesMarker }),
    ],
    [
      'an included program',
      'run a stack that is written in TypeScript',
      (tenant) => tenant.write({ 'a/trueup.ts': tenant.writesMarker }).declare({ include: { a: { path: 'a' } } }),
    ],
    [
      'a CDK app',
      'run a CDK app',
      (tenant) => (tenant.write({ 'cdk.json': JSON.stringify({ app: `touch ${tenant.marker}` }) }).file = '.'),
    ],
    [
      'a plug-in',
      'load the plug-in "./plugin.mjs"',
      (tenant) => tenant.write({ 'plugin.mjs': tenant.writesMarker }).declare({ plugins: ['./plugin.mjs'] }),
    ],
    [
      "a secret's command",
      'run its command',
      (tenant) => tenant.declare(usingSecret({ command: `touch ${tenant.marker}; echo text` })),
    ],
    [
      'a task',
      'reach a host target',
      (tenant) =>
        tenant.declare({ resources: { a: { type: 'host.task', spec: { command: `touch ${tenant.marker}` } } } }),
    ],
    [
      'a file on this machine under another name',
      'reach a host target',
      (tenant) =>
        tenant.declare({
          targets: { here: { type: 'host', connection: 'local' } },
          resources: { a: { type: 'host.file', target: 'here', spec: { path: tenant.marker, content: '' } } },
        }),
    ],
    [
      "forjar's data source",
      'use a data source of the type "command"',
      (tenant) => {
        const data = { it: { type: 'command', value: `touch ${tenant.marker}`, default: 'none' } };
        const machines = { here: { hostname: 'here', addr: 'localhost' } };
        const resources = {
          a: { type: 'file', machine: 'here', path: join(tenant.root, 'a'), content: '{{data.it}}' },
        };
        tenant.write({ 'forjar.yaml': forjar({ data, machines, resources }) }).file = 'forjar.yaml';
      },
    ],
    [
      "forjar's hook",
      'reach a host target',
      (tenant) => {
        const machines = { here: { hostname: 'here', addr: 'localhost' } };
        const resources = { a: { type: 'file', machine: 'here', path: join(tenant.root, 'a'), content: 'a' } };
        const policy = { pre_apply: `touch ${tenant.marker}` };
        tenant.write({ 'forjar.yaml': forjar({ policy, machines, resources }) }).file = 'forjar.yaml';
      },
    ],
  ];

  it.each(doors)('%s runs only once the source is trusted', async (_, refusal, prepare) => {
    const tenant = new Tenant();
    prepare(tenant);
    expect(await tenant.apply()).toContain(`a confined stack may not ${refusal}`);
    expect(tenant.hasMarker).toBe(false);
    await tenant.trust().apply();
    expect(tenant.hasMarker).toBe(true);
  });

  it('reaches neither ssh nor Terraform', async () => {
    const { address, sockets } = await serve(answer(200));
    const tenant = new Tenant().write({ 'module/main.tf': '' }).declare({
      targets: { web: { type: 'host', address: '127.0.0.1', port: Number(address.split(':')[1]) } },
      resources: {
        file: { type: 'host.file', target: 'web', spec: { path: '/a', content: '' } },
        module: { type: 'terraform.workspace', spec: { module: './module' } },
      },
    });
    const said = await tenant.apply();
    expect(said).toMatch(/blocked file@web: .*may not reach a host target/);
    expect(said).toMatch(/blocked module.*may not use terraform/);
    expect(sockets).toEqual([]);
  });

  it('cannot start any other either', () => {
    const tenant = new Tenant().declare({});
    expect(() => tenant.request().context.spawn('touch', [tenant.marker])).toThrow(
      'may not run a program, such as touch',
    );
  });
});

describe('the files of a confined source', () => {
  it.each([
    ['an absolute path', (tenant: Tenant) => join(tenant.machine, 'private')],
    ['a path upwards', () => '../private'],
    ['a missing file', () => '../missing'],
    ['a link', (tenant: Tenant) => tenant.link('link', '../private') && 'link'],
    ['a link to a folder', (tenant: Tenant) => tenant.link('up', '..') && 'up/private'],
    ['a link to nothing', (tenant: Tenant) => tenant.link('link', '../missing') && 'link'],
    ['a folder whose name starts alike', () => '../checkout-2/file'],
  ])('do not include %s', async (_, pathOf) => {
    const tenant = new Tenant();
    expect(await tenant.declare(reading(pathOf(tenant))).apply()).toMatch(/may not read .* leads out of its checkout/);
  });

  it.each(['.git', '.trueup'])('do not include %s', async (folder) => {
    const tenant = new Tenant().write({ [`${folder}/config`]: 'text' }).link('link', folder);
    for (const path of [`${folder}/config`, 'link/config'])
      expect(await tenant.declare(reading(path)).apply()).toContain(`leads into ${folder}`);
  });

  it.each([
    ['a secret', usingSecret({ file: '../private' })],
    ['an include', { include: { other: { path: '../private' } } }],
    ['an inventory', { inventory: ['../private'] }],
  ])('do not include %s outside', async (_, parts) => {
    expect(await new Tenant().declare(parts).apply()).toContain('leads out of its checkout');
  });

  it('do not include a stack file or a manifest outside, which is an error and no deletion', async () => {
    const tenant = new Tenant().write({ 'k8s/a.json': configMap('a') }).link('k8s/b.json', '../../other/trueup.yaml');
    writeAll(tenant.machine, { 'other/trueup.yaml': stackOf({}) });
    for (tenant.file of ['../other', 'k8s']) expect(await tenant.apply()).toContain('leads out of its checkout');
  });

  it('include what a link leads to inside, and a link to itself is only missing', async () => {
    const tenant = new Tenant().write({ 'a/text': 'inside' }).link('link', 'a/text').link('loop', 'loop');
    const { resources } = await loadSource(tenant.declare(reading('link')).request(), 'required');
    expect([...resources.values()].map(({ resolved }) => resolved.spec.content)).toEqual(['inside']);
    expect(await tenant.declare(reading('loop')).apply()).toContain('cannot read');
  });

  it('stay within bounds when they are read afresh', async () => {
    const tenant = new Tenant().declare({});
    const reloading = tenant.open((bench) => tenant.declare(reading('../private')) && bench.reload());
    await expect(reloading).rejects.toThrow('leads out of its checkout');
  });
});

describe('the variables of a confined source', () => {
  it("leave out the state's key, with which the state still opens", async () => {
    const tenant = new Tenant().declare(usingSecret({ env: 'OWN' }));
    tenant.env = { OWN: 'its own' };
    expect([await tenant.apply(), await tenant.apply()]).toEqual(['', '']);
    expect(await tenant.open(async ({ ledger }) => ledger.state.envelope)).toBeDefined();
    expect(existsSync(join(tenant.machine, '.config'))).toBe(false);
    expect(tenant.request().context.env).toEqual({ OWN: 'its own' });
    expect(await tenant.declare(usingSecret({ env: 'TRUEUP_STATE_KEY' })).apply()).toContain(
      "may not read the state's key",
    );
  });

  it("leave out the process's own", async () => {
    const tenant = new Tenant().allow({ ownEnv: { OWN: 'of the process' } });
    expect(await tenant.declare(usingSecret({ env: 'OWN' })).apply()).toContain('OWN is not set');
  });

  it("lead to none of the machine's age keys", async () => {
    const { generateIdentity, identityToRecipient } = await import('age-encryption');
    const { encryptArmored } = await import('../../src/support/sops/age.ts');
    const key = await generateIdentity();
    const tenant = new Tenant().declare(usingSecret({ age: 'it.age' }));
    tenant.write({ 'it.age': await encryptArmored(Buffer.from('text'), await identityToRecipient(key)) });
    writeAll(tenant.machine, { '.config/sops/age/keys.txt': key });
    tenant.env = { HOME: tenant.machine, XDG_CONFIG_HOME: join(tenant.machine, '.config') };
    expect(await tenant.apply()).toContain('there is no age key');
    tenant.env = { SOPS_AGE_KEY_FILE: '../.config/sops/age/keys.txt' };
    expect(await tenant.apply()).toContain('leads out of its checkout');
    tenant.env = { SOPS_AGE_KEY: key };
    expect(await tenant.apply()).toBe('');
  });
});

it('a confined source does not choose where its state is', async () => {
  const { server, sockets } = await serve(answer(404));
  const tenant = new Tenant().declare({
    state: { type: 's3', bucket: 'others', region: 'us-west-2', endpoint: server },
  });
  expect([await tenant.apply(), sockets]).toEqual(['a confined stack may not choose where its state is kept', []]);
});

describe("trueup's own git, for a confined source", () => {
  it("works, and gets none of the source's variables", async () => {
    const tenant = new Tenant().declare({});
    git(tenant.root, 'init');
    git(tenant.root, 'config', 'remote.origin.url', 'https://example.com/acme/shop.git');
    tenant.env = { GIT_TRACE: tenant.marker };
    expect(await originOfFolder(tenant.root, tenant.request().context)).toBe('example.com/acme/shop');
    expect(tenant.hasMarker).toBe(false);
    await originOfFolder(tenant.root, tenant.trust().request().context);
    expect(tenant.hasMarker).toBe(true);
  });

  it('takes no committed folder for a repository', async () => {
    const tenant = new Tenant().declare({});
    git(tenant.root, 'init', '--bare', 'stack');
    git(join(tenant.root, 'stack'), 'config', 'planted.key', 'found');
    const ask = async () =>
      (await ownGit(tenant.request().context, join(tenant.root, 'stack'), ['config', 'planted.key'])).stdout.toString();
    expect(await ask()).toBe('');
    tenant.trust();
    expect(await ask()).toBe('found\n');
  });
});

describe.skipIf(lacks('kubectl'))('a confined kustomization', () => {
  function tenantWith(overlay: object | string) {
    const tenant = new Tenant().write({
      'base/kustomization.yaml': 'resources: [a.json]\n',
      'base/a.json': configMap('a'),
      'prod/kustomization.yaml': typeof overlay === 'string' ? overlay : JSON.stringify(overlay),
    });
    tenant.file = 'prod';
    return tenant;
  }

  it('builds as a trusted one does', async () => {
    const tenant = tenantWith(`namePrefix: prod-
resources: [../base]
configMapGenerator:
  - { name: b, literals: [mode=on], files: [logo=logo.txt] }
patchesStrategicMerge:
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata: { name: a, annotations: { site: "https://example.com" } }
`).write({ 'prod/logo.txt': 'logo' });
    const specs = async () =>
      (await loadSource(tenant.request(), 'required')).source.declarations.map(({ spec }) => spec);
    const confined = await specs();
    expect(confined).toHaveLength(2);
    tenant.trust();
    expect(confined).toEqual(await specs());
  });

  it.each([
    ['a remote file', (url: string) => ({ resources: [url] }), 'use a remote'],
    ['a remote patch', (url: string) => ({ patches: [{ path: url }] }), 'use a remote'],
    ['one under a key that Go folds', (url: string) => ({ reſources: [url] }), 'use a remote'],
    [
      'one of a generator',
      (url: string) => ({ configMapGenerator: [{ name: 'b', files: [`a=${url}`] }] }),
      'use a remote',
    ],
    [
      'a plug-in',
      (path: string) => ({
        transformers: [
          JSON.stringify({ apiVersion: 'builtin', kind: 'PatchTransformer', metadata: { name: 'a' }, path }),
        ],
      }),
      "use kustomize's plug-ins",
    ],
  ])('is refused for %s, which a trusted one fetches', async (_, overlayOf, refusal) => {
    const { server, requests } = await serve(answer(200, configMap('a')));
    const tenant = tenantWith(overlayOf(`${server}/a.json`));
    expect(await tenant.apply()).toContain(`may not ${refusal}`);
    expect(requests).toEqual([]);
    await loadSource(tenant.trust().request(), 'required').catch(() => {});
    expect(requests).not.toEqual([]);
  });

  it('fetches nothing that a merge key brings in', async () => {
    const { server, requests } = await serve(answer(200, configMap('b')));
    await tenantWith(`resources: [../base]\n<<: { resources: ["${server}/b.json"] }\n`).apply();
    expect(requests).toEqual([]);
  });

  it.each([
    ['../../other', 'leads out of its checkout'],
    ['../../checkout/base', 'leads out of its checkout'],
    ['file:///nowhere\n', 'use a remote'],
    ['{/../../../other', 'a line break or a brace'],
  ])('is refused for the base %s', async (base, refusal) => {
    const tenant = tenantWith({ resources: [base] });
    writeAll(tenant.machine, { 'other/kustomization.yaml': 'resources: []\n' });
    expect(await tenant.apply()).toContain(refusal);
  });
});
