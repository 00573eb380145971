import { describe, expect, it } from 'vitest';
import { loadConfig, yaml } from '../../../../test/formats/forjar-harness.ts';
import { Catalog } from '../../../engine/catalog.ts';
import { buildStack } from '../../../engine/stack.ts';
import { referencesOf, reveal, Secret } from '../../../model/value.ts';
import { createRegistry } from '../../../workflows/registry.ts';

const MACHINES = 'machines: { m: { hostname: m, addr: m }, n: { hostname: n, addr: n } }';
const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA deploy';
const DIGEST = 'a'.repeat(64);

/** The engine has checked what it gives against the schemas of the types. */
async function declared(keys: string) {
  const text = `resources: { r: { machine: m, ${keys} } }\n${MACHINES}`;
  const loaded = await loadConfig(text, { env: { FORJAR_SECRET_S: 'hunter22' } });
  const registry = createRegistry();
  await buildStack(loaded.source, loaded.folder, new Catalog(registry), registry);
  return loaded;
}

describe('a resource', () => {
  const sudo = true;

  it.each([
    [
      'type: file, path: /a, content: "", group: g, mode: 0600',
      'file',
      { path: '/a', content: '', group: 'g', mode: '0600' },
    ],
    ['type: file, path: /a, state: directory, sudo: true', 'directory', { path: '/a', sudo }],
    ['type: file, path: /a, state: symlink, target: b', 'symlink', { path: '/a', target: 'b' }],
    ['type: file, path: /a, state: absent, content: x', 'file', { path: '/a', recursive: true }],
    [
      'type: package, provider: apt, packages: [a], version: 1.5',
      'package',
      { name: 'a', manager: 'apt', version: '1.5', sudo },
    ],
    [
      'type: package, provider: apt, packages: [a], state: latest',
      'package',
      { name: 'a', manager: 'apt', version: 'latest', sudo },
    ],
    [
      'type: package, provider: cargo, packages: [a], source: /a',
      'package',
      { name: 'a', manager: 'cargo', source: '/a' },
    ],
    [
      'type: service, name: a, state: stopped',
      'service',
      { name: 'a', running: false, enabled: true, onTrigger: 'reload' },
    ],
    ['type: service, name: a, state: disabled', 'service', { name: 'a', enabled: false, onTrigger: 'reload' }],
    [
      'type: cron, name: a, schedule: "@daily", command: b',
      'cron',
      { name: 'a', user: 'root', schedule: '@daily', command: 'b', sudo },
    ],
    [
      'type: user, name: a, uid: 7, groups: [g]',
      'user',
      { name: 'a', uid: 7, groups: ['g'], createGroups: true, sudo },
    ],
    ['type: user, name: a, state: absent', 'user', { name: 'a', removeHome: true, sudo }],
    [
      'type: mount, path: /a, source: /b, options: bind',
      'mount',
      { path: '/a', source: '/b', options: 'bind', mounted: true },
    ],
    ['type: mount, path: /a, state: unmounted', 'mount', { path: '/a', mounted: false, fstab: 'keep' }],
    [
      'type: network, port: "22", name: ssh',
      'firewall',
      { port: 22, protocol: 'tcp', action: 'allow', comment: 'ssh', sudo },
    ],
    [
      'type: task, command: a, working_dir: /w, timeout: 9, completion_check: b, output_artifacts: [o], phony: true',
      'task',
      { command: 'a', cwd: '/w', timeout: 9, check: 'b', outputs: ['o'], manual: true, shell: 'bash' },
    ],
    [
      'type: task, command: a, working_dir: ~/src, task_inputs: [i, /j]',
      'task',
      { command: "cd -- './src'\na", inputs: ['./src/i', '/j'], shell: 'bash' },
    ],
    [
      'type: docker, name: a, image: b, ports: ["80:80"], environment: [A=b=c, "P={{secrets.s}}"]',
      'container',
      { name: 'a', image: 'b', runtime: 'docker', ports: ['80:80'], env: { A: 'b=c', P: 'hunter22' }, running: true },
    ],
    ['type: docker, name: a, state: absent', 'container', { name: 'a', runtime: 'docker' }],
    [
      'type: github_release, repo: o/r, binary: b, tag: latest, asset_pattern: "linux*"',
      'download',
      { path: '/usr/local/bin/b', github: { repo: 'o/r', asset: '*linux*' }, extract: 'b', mode: '0755' },
    ],
    [
      `type: model, name: a, path: /m, source: /a b, checksum: ${DIGEST}`,
      'download',
      { path: '/m', url: 'file:///a%20b', checksum: `blake3:${DIGEST}` },
    ],
  ])('with %s', async (keys, type, spec) => {
    const { source } = await declared(keys);
    expect(source.diagnostics).toEqual([]);
    expect(source.declarations.map((each) => [each.type, reveal(each.spec), each.absent])).toEqual([
      [`host.${type}`, spec, keys.includes('absent')],
    ]);
  });

  it('has a user’s keys wait for the user', async () => {
    const { at } = await declared(`type: user, name: a, ssh_authorized_keys: ["${KEY}"]`);
    expect(at('r[keys]@m')).toMatchObject({ spec: { user: 'a', keys: [KEY] }, dependsOn: ['r@m'] });
  });

  it('builds once for all the machines that get the result', async () => {
    const { addresses, at } = await loadConfig(
      `${MACHINES}\nresources: { r: { type: build, machine: [m, localhost], build_machine: n, command: c, source: /s, target: /t } }`,
    );
    expect(addresses).toEqual(['r[build]@n', 'r@m', 'r']);
    expect(at('r[build]@n').spec).toEqual({ command: 'c', artifact: '/s' });
    expect(referencesOf(at('r@m').spec)).toEqual(['r[build]@n']);
  });

  it('gives a build’s check to the file that is installed', async () => {
    const { at } = await declared(
      'type: build, build_machine: n, command: c, source: /s, target: /t, completion_check: /t -v',
    );
    expect(at('r@m').after?.spec.command).toContain('/t -v');
    expect(at('r[build]@n').after).toBeUndefined();
  });

  it('builds again, and restarts nothing, for what it merely depends on', async () => {
    const { at } = await loadConfig(yaml`
      resources:
        pull: { type: task, command: git pull }
        make: { type: build, build_machine: localhost, command: c, source: /s, target: /t, depends_on: [pull] }
        unit: { type: service, name: a, depends_on: [pull] }
        box: { type: docker, name: a, image: b, depends_on: [pull], triggers: [unit] }
    `);
    expect(['make[build]', 'unit', 'box'].map((id) => at(id).triggers)).toEqual([
      ['pull@localhost'],
      [],
      ['unit@localhost'],
    ]);
    expect(at('box').lifecycle.onRemove).toBe('delete');
  });

  it('gives all its packages the very same hooks', async () => {
    const { at } = await declared('type: package, provider: apt, packages: [a, b], pre_apply: x');
    expect(at('r[a]@m').before?.name).toBe('pre_apply');
    expect(at('r[b]@m').before).toBe(at('r[a]@m').before);
  });

  it('hides what is sensitive', async () => {
    expect((await declared('type: task, command: a, sensitive: true')).at('r@m').spec.command).toBeInstanceOf(Secret);
  });

  it.each([
    ['type: gpu, driver_version: 550', 'forjar.gpu', '"gpu"'],
    ['type: nas_archive, archive_dirs: [a]', 'forjar.nas_archive', '"nas_archive"'],
    ['type: task, command: a, task_mode: service', 'host.task', '"task_mode: service"'],
    ['type: task, command: a, scatter: ["a:b"]', 'host.task', '"scatter"'],
    ['type: file, path: /a, phony: true', 'host.file', '"phony"'],
    ['type: file, path: /a, source: missing', 'host.file', 'no such file'],
    ['type: network, port: 0', 'host.firewall', '"port"'],
    ['type: model, name: a, path: /m, source: org/weights', 'host.download', 'a model only from a URL'],
  ])('with %s is refused by name', async (keys, type, named) => {
    const { at, warnings } = await declared(keys);
    expect(at('r@m')).toMatchObject({ type, obstacle: { detail: expect.stringContaining(named) } });
    expect(warnings).toEqual([expect.stringContaining(named)]);
  });
});

describe('a source', () => {
  const files = {
    'site/conf/own': 'own',
    'site/both': 'config',
    'work/both': 'cwd',
    'site/deep': 'deep',
    stray: 'stray',
  };

  it.each([
    ['both', 'cwd'],
    ['conf/own', 'own'],
    ['site/deep', 'deep'],
    ['stray', undefined],
  ])('%s is found as %s', async (source, content) => {
    const text = `resources: { a: { type: file, path: /a, source: ${source} } }`;
    const { at } = await loadConfig(text, { files, cwd: 'work', name: 'site/forjar.yaml' });
    expect(at('a').obstacle ? undefined : at('a').spec.content).toBe(content);
  });
});
