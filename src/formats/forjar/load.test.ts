import { hostname } from 'node:os';
import { describe, expect, it } from 'vitest';
import { loadConfig, yaml } from '../../../test/formats/forjar-harness.ts';

const A_FILE = 'resources: { a: { type: file, path: /a } }\n';

describe('a config', () => {
  it('reports all its problems at once, each with its line', async () => {
    const { errors } = await loadConfig(yaml`
      machines:
        web: { hostname: web }
      policy: { failure: stop_on_frist }
      resources:
        a: { type: file, path: /a, content: "{{params.nope}}", owner: "{{item}}" }
        b: { type: file, path: /b, mode: 644 }
        c: { type: package, packages: { a: b } }
        d: { type: cron, name: d, depends_on: [z] }
        e: { type: file, path: /e, machine: web, depends_on: [c] }
    `);
    expect(errors.toSorted()).toEqual([
      '2: machine "web" needs "addr"',
      '3: "failure" must be one of: stop_on_first, continue_independent',
      '5: there is no param "nope"',
      '5: there is no {{item}} here',
      '6: "mode" must be four octal digits',
      '7: "packages" must be a list of texts',
      '8: resource "d" needs "schedule" and "command"',
      '8: there is no resource "z"',
    ]);
  });

  it('warns of an unknown key with a suggestion, and of one that its type does not read', async () => {
    const { source, errors } = await loadConfig(
      'resources: { a: { type: user, name: a, system: true, mode: "0644" } }',
    );
    expect(errors).toEqual([]);
    expect(source.diagnostics).toMatchObject([
      { message: 'resource "a" has no key "system"', hint: 'Did you mean "system_user"?' },
      { message: '"mode" has no effect on a resource of type user' },
    ]);
  });

  it('reads null and empty lists as unset', async () => {
    const { source, spec } = await loadConfig(
      'resources: { a: { type: file, path: /a, state: null, for_each: [], packages: [], inputs: {}, system_user: false } }',
    );
    expect(source.diagnostics).toEqual([]);
    expect(spec('a')).toEqual({ path: '/a' });
  });

  it('refuses a duplicate key, and still checks the rest', async () => {
    const { errors, warnings } = await loadConfig(yaml`
      resources:
        a: { type: file, path: /a }
        a: { type: file, path: /b }
        b: { type: file, path: /c, onwer: x }
    `);
    expect(errors).toEqual([expect.stringMatching(/^3: .*"a"/)]);
    expect(warnings).toEqual(['4: resource "b" has no key "onwer"']);
  });

  it('refuses another version', async () => {
    const { errors } = await loadConfig('', { files: { 'forjar.yaml': 'version: "2.0"\nname: x\n' } });
    expect(errors).toEqual(['1: "version" must be "1.0"']);
  });

  it('reads the same with CRLF and a byte order mark', async () => {
    const text =
      '\uFEFFversion: 1.0\r\nname: x\r\nresources:\r\n  a:\r\n    type: file\r\n    path: /a\r\n    content: |\r\n      hi\r\n';
    expect((await loadConfig('', { files: { 'forjar.yaml': text } })).spec('a')).toEqual({
      path: '/a',
      content: 'hi\n',
    });
  });
});

describe('includes', () => {
  const main = 'includes: [more.yaml]\nparams: { p: main }\npolicy: { failure: continue_independent }\n';

  it('lets the included file win, with a warning, and keeps the policy that it lacks', async () => {
    const files = { 'more.yaml': 'params: { p: more }\nresources: { a: { type: file, path: "/{{params.p}}" } }' };
    const { spec, warnings, source } = await loadConfig(main, { files });
    expect(spec('a')).toEqual({ path: '/more' });
    expect(warnings).toEqual(['more.yaml:1: "params.p" replaces the one in forjar.yaml']);
    expect(source.procedure?.stopsAtFailure).toBe(false);
  });

  it('replaces the policy whole, and goes one level deep', async () => {
    const files = { 'more.yaml': 'policy: { parallel_resources: true }\nincludes: [deeper.yaml]' };
    const { source, warnings } = await loadConfig(main, { files });
    expect(source.procedure).toMatchObject({ stopsAtFailure: true, isSequential: false });
    expect(warnings).toContain('more.yaml:2: "includes" has no effect in an included file');
  });

  it('reports one that is missing at its entry', async () => {
    expect((await loadConfig(main)).errors).toEqual(['1: cannot read ./more.yaml: no such file or directory']);
  });
});

describe('machines', () => {
  const targetsOf = async (machine: string, id = 'm') => {
    const { source } = await loadConfig(`machines: { ${id}: { hostname: h, ${machine} } }`);
    return source.targets.map(({ name, settings }) => ({ name, ...settings }));
  };

  it('logs in as root unless told otherwise', async () => {
    expect(await targetsOf('addr: a.example.com')).toEqual([{ name: 'm', address: 'a.example.com', user: 'root' }]);
    expect(await targetsOf('addr: a, user: u, ssh_key: ~/k, roles: [web]')).toEqual([
      { name: 'm', address: 'a', user: 'u', identityFile: '~/k', labels: { web: true } },
    ]);
  });

  it.each(['localhost', '127.0.0.1', '::1', hostname()])('runs %s without SSH', async (addr) => {
    expect(await targetsOf(`addr: "${addr}"`)).toEqual([{ name: 'm', connection: 'local' }]);
  });

  it('never takes a remote machine called "local" for this one', async () => {
    expect(await targetsOf('addr: a', 'local')).toEqual([{ name: 'machine.local', address: 'a', user: 'root' }]);
  });

  it.each([
    ['addr: container', 'the transport "container"'],
    ['addr: a, transport: pepita', 'the transport "pepita"'],
    ['addr: a, allowed_operators: [release]', '"allowed_operators"'],
  ])('blocks only what is on a machine with %s', async (machine, named) => {
    const { at, source, errors } = await loadConfig(yaml`
      machines: { m: { hostname: m, ${machine} } }
      resources: { a: { type: file, path: /a, machine: [m, localhost] } }
    `);
    expect(errors).toEqual([]);
    expect(at('a@m')).toMatchObject({ type: 'host.file', obstacle: { detail: expect.stringContaining(named) } });
    expect(at('a').obstacle).toBeUndefined();
    expect(source.targets.map(({ name }) => name)).toEqual(['localhost']);
  });

  it('lets an allowed operator in', async () => {
    const text = 'machines: { m: { hostname: m, addr: a, allowed_operators: [release] } }';
    expect((await loadConfig(text, { env: { USER: 'release' } })).source.targets).toHaveLength(1);
  });

  it('takes an environment’s params and addresses, and --param over both', async () => {
    const text = yaml`
      params: { p: 1, q: 1 }
      machines: { m: { hostname: m, addr: test } }
      environments: { prod: { params: { p: 2, q: 2 }, machines: { m: { addr: prod } } } }
      outputs: { all: { value: "{{params.p}} {{params.q}} {{machine.m.addr}}" } }
    `;
    const { source } = await loadConfig(text, { environment: 'prod', params: { q: '3' } });
    expect(source).toMatchObject({ outputs: { all: '2 3 prod' }, targets: [{ settings: { address: 'prod' } }] });
    expect((await loadConfig(text, { environment: 'prd' })).errors).toEqual(['3: there is no environment "prd"']);
  });
});

describe('policy', () => {
  const fleet = 'machines: { a: { hostname: a, addr: a, cost: 5 }, b: { hostname: b, addr: b } }\n';

  it.each([
    ['{}', { targets: ['b', 'a'], serial: [1], maxFailures: { percent: 100 } }],
    ['{ parallel_machines: true, serial: 2, max_fail_percentage: 10 }', { serial: [2], maxFailures: { percent: 10 } }],
  ])('rolls %s out', async (policy, rollout) => {
    expect((await loadConfig(`${fleet}policy: ${policy}`)).source.procedure?.rollout).toMatchObject(rollout);
  });

  it('holds no machine back when they are parallel', async () => {
    const { source } = await loadConfig(`${fleet}policy: { parallel_machines: true }`);
    expect(source.procedure).toMatchObject({ rollout: undefined, isSequential: true, stopsAtFailure: true });
  });

  it('names what it cannot honour', async () => {
    const { warnings, at } = await loadConfig(
      `${A_FILE}policy: { ssh_retries: 3, tripwire: true, security_gate: high }`,
    );
    expect(warnings).toEqual([expect.stringContaining('"ssh_retries"'), expect.stringContaining('"security_gate"')]);
    expect(at('a').obstacle?.detail).toContain('"security_gate"');
  });

  it('blocks everything when pre_apply lacks a secret', async () => {
    const { at } = await loadConfig(`${A_FILE}policy: { pre_apply: "login {{secrets.token}}" }`);
    expect(at('a').obstacle?.detail).toContain('FORJAR_SECRET_TOKEN');
  });
});
