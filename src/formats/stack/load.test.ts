import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadStack, yaml } from '../../../test/formats/stack-harness.ts';
import { Bytes } from '../../model/bytes.ts';
import { referencesOf, resolve, reveal, Secret, UNKNOWN } from '../../model/value.ts';

describe('params', () => {
  const body = yaml`
    params: { port: 80, debug: false, hosts: [a], tag: v1, url: "http://x:#{{ params.port }}" }
    environments:
      prod: { params: { port: 443 } }
    outputs:
      all: #{{ params }}
  `;

  it('take the base, then the environment, then --param', async () => {
    const { source, load } = await loadStack(body);
    expect(source.environments).toEqual(['prod']);
    expect(source.outputs.all).toMatchObject({ port: 80, url: 'http://x:80' });
    expect((await load({ environment: 'prod' })).outputs.all).toMatchObject({ port: 443, url: 'http://x:443' });
    expect((await load({ environment: 'prod', params: { port: '1' } })).outputs.all).toMatchObject({ port: 1 });
  });

  it('from --param are typed like the default, and are never expressions', async () => {
    const params = { debug: 'true', hosts: '[b, c]', tag: '12', url: '${{ params.tag }}' };
    const { source } = await loadStack(body, { params });
    expect(source.outputs.all).toEqual({ port: 80, debug: true, hosts: ['b', 'c'], tag: '12', url: params.url });
  });

  it('from --param are refused if they do not fit or are not declared', async () => {
    const { problems } = await loadStack(body, { params: { port: 'high', tags: 'x' } });
    expect(problems).toEqual([
      'trueup.yaml:2: there is no param "tags". Did you mean "tag"?',
      'trueup.yaml:2: --param port must be a number, as its default is. Write it like --param port=8080.',
    ]);
  });
});

describe('secrets', () => {
  const body = yaml`
    secrets:
      a: { env: A }
      b: { file: b.txt }
      c: { command: "echo run >> runs; echo from-command" }
      unused: { env: UNSET }
    outputs:
      all: "#{{ secrets.a }} #{{ secrets.b }} #{{ secrets.c }}"
  `;
  const files = { 'b.txt': 'from-file\n' };

  it('come from the environment, a file or a command, which runs once', async () => {
    const { source, problems, context, folder, load } = await loadStack(body, { files, env: { A: 'from-env' } });
    await load();
    expect(problems).toEqual([]);
    expect(source.outputs.all).toBeInstanceOf(Secret);
    expect(reveal(source.outputs)).toEqual({ all: 'from-env from-file from-command' });
    expect(context.secrets.scrub('from-env from-file from-command')).toBe('(secret) (secret) (secret)');
    expect(readFileSync(join(folder, 'runs'), 'utf8')).toBe('run\n');
  });

  it('are an error when used and missing', async () => {
    const { problems } = await loadStack(body, { files });
    expect(problems).toEqual(['trueup.yaml:3: secret "a" is not available: A is not set. Set A.']);
  });

  it.each(['optional', 'skipped'] as const)('are unknown when %s and missing', async (secrets) => {
    const { source, problems, context, folder } = await loadStack(body, { files, secrets });
    expect(problems).toEqual([]);
    expect(reveal(source.outputs)).toEqual({ all: UNKNOWN });
    expect(await context.files.kind(join(folder, 'runs'))).toBe(secrets === 'skipped' ? undefined : 'file');
  });
});

describe('targets', () => {
  const body = yaml`
    targets:
      a: { type: host, address: a.test, user: deploy }
      b: { type: host, address: b.test }
    environments:
      prod: { targets: { a: { address: a.prod } } }
    resources:
      conf:
        type: demo.thing
        target: [a, b]
        spec: { at: "#{{ target.name }} #{{ target.address }}", env: { X: 1, Y: 2 }, list: [1, 2] }
        overrides:
          b: { env: { Y: null, Z: 3 }, list: [3] }
      app:
        type: demo.thing
        target: [a, b]
        triggers: conf
        spec: { conf: "#{{ resources.conf.outputs.id }}" }
      report:
        type: demo.thing
        dependsOn: [conf, app@b]
        spec: { conf: '#{{ resources["conf@b"].outputs.id }}' }
  `;

  it('each get a declaration, with their override laid over the spec', async () => {
    const { addresses, at } = await loadStack(body);
    expect(addresses).toEqual(['conf@a', 'conf@b', 'app@a', 'app@b', 'report']);
    expect(at('conf@a').spec).toEqual({ at: 'a a.test', env: { X: 1, Y: 2 }, list: [1, 2] });
    expect(at('conf@b').spec).toEqual({ at: 'b b.test', env: { X: 1, Z: 3 }, list: [3] });
    expect(at('conf@b').site.locate(['spec', 'env', 'Z']).line).toBe(13);
    expect(at('conf@b').site.locate(['spec', 'env', 'X']).line).toBe(11);
  });

  it('pair up in references and triggers, where both resources have several', async () => {
    const { at } = await loadStack(body);
    expect(at('app@b').triggers).toEqual(['conf@b']);
    expect(referencesOf(at('app@a').spec)).toEqual(['conf@a']);
    expect(at('report').dependsOn).toEqual(['conf@a', 'conf@b', 'app@b']);
    expect(referencesOf(at('report').spec)).toEqual(['conf@b']);
  });

  it("take an environment's settings over their own", async () => {
    const [a] = (await loadStack(body, { environment: 'prod' })).source.targets;
    expect(a).toMatchObject({ name: 'a', platform: 'host', settings: { address: 'a.prod', user: 'deploy' } });
    expect([a?.locate(['address']).line, a?.locate(['user']).line]).toEqual([6, 3]);
  });
});

describe('forEach and when', () => {
  it.each([
    ['[a, 7]', { 'x[a]': ['a', 'a'], 'x[7]': ['7', 7] }],
    ['[{ n: 1 }]', { 'x[0]': [0, { n: 1 }] }],
    ['{ web: 80 }', { 'x[web]': ['web', 80] }],
    ['2', { 'x[0]': [0, 0], 'x[1]': [1, 1] }],
    ['[]', {}],
  ])('keys the items of %s', async (items, expected) => {
    const { source } = await loadStack(yaml`
      resources:
        x: { type: demo.thing, forEach: ${items}, spec: { each: ["#{{ each.key }}", "#{{ each.value }}"] } }
    `);
    const found = source.declarations.map(({ address, spec }) => [address.text, spec.each]);
    expect(Object.fromEntries(found)).toEqual(expected);
  });

  it('leaves out what is switched off, and the order that names it', async () => {
    const { source, addresses, at } = await loadStack(yaml`
      resources:
        x: { type: demo.thing, forEach: [a, b], when: '#{{ each.key != "b" }}' }
        off: { type: demo.thing, when: false, spec: { never: "#{{ params.missing }}" } }
        y: { type: demo.thing, dependsOn: [x, "x[b]", "off"], spec: { a: "#{{ resources.x.a.outputs.id }}" } }
    `);
    expect(addresses).toEqual(['x[a]', 'y']);
    expect(source.switchedOff).toMatchObject([{ id: 'x', key: 'b' }, { id: 'off' }]);
    expect(at('y').dependsOn).toEqual(['x[a]']);
    expect(resolve(at('y').spec, (address, name) => `${address}.${name}`)).toEqual({ a: 'x[a].id' });
  });
});

describe('lifecycles', () => {
  const body = yaml`
    defaults: { onDrift: capture, policy: apply, tags: [all] }
    resources:
      plain: { type: demo.thing }
      own: { type: demo.thing, onDrift: revert, onRemove: keep, protect: true, absent: true, ignore: env.X, tags: { a: 1 } }
    moved: [{ from: old, to: "own@local" }]
  `;

  it('take the nearest word, and tags add up', async () => {
    const { at, source } = await loadStack(body, { defaults: { onDrift: 'report' } });
    expect(at('plain').lifecycle).toMatchObject({ onDrift: 'report', policy: 'apply', protect: false, tags: ['all'] });
    expect(at('own')).toMatchObject({
      absent: true,
      lifecycle: { onDrift: 'revert', onRemove: 'keep', protect: true, ignore: [['env', 'X']], tags: ['all', 'a=1'] },
    });
    expect(source.moves).toMatchObject([{ from: { id: 'old' }, to: { id: 'own', target: 'local' } }]);
  });
});

describe('content', () => {
  it('comes from a file as it is, or from a template', async () => {
    const files = { raw: '${{ not evaluated }}\r\n', logo: new Uint8Array([0, 255]), template: '${{ params.n }}' };
    const { at } = await loadStack(
      yaml`
        params: { n: 1 }
        resources:
          raw: { type: host.file, spec: { path: a, contentFile: raw } }
          logo: { type: host.file, spec: { path: b, contentFile: logo } }
          template: { type: host.file, spec: { path: c, templateFile: template } }
      `,
      { files },
    );
    expect(at('raw').spec).toEqual({ path: 'a', content: files.raw });
    expect(at('logo').spec.content).toBeInstanceOf(Bytes);
    expect(at('template').spec).toEqual({ path: 'c', content: '1' });
  });

  it("of an override replaces the common spec's, whichever key gives it", async () => {
    const { at } = await loadStack(yaml`
      resources:
        a: { type: host.file, spec: { path: a, contentFile: missing }, overrides: { local: { content: own } } }
    `);
    expect(at('a').spec).toEqual({ path: 'a', content: 'own' });
  });
});

describe('the text of the file', () => {
  it('may have a byte order mark, CRLF, empty documents, anchors and a bare octal mode', async () => {
    const text = yaml`
      ---
      # Nothing here.
      ---
      version: 1
      name: shop
      x-file: &file { type: host.file }
      resources:
        a: { <<: *file, spec: { path: a, mode: 0640 } }
    `;
    const files = { 'trueup.yaml': `\uFEFF${text.replaceAll('\n', '\r\n')}` };
    const { source, at } = await loadStack('', { files });
    expect(source).toMatchObject({ name: 'shop', diagnostics: [] });
    expect(at('a')).toMatchObject({ type: 'host.file', spec: { path: 'a', mode: '0640' } });
  });

  it('may use the names that objects inherit', async () => {
    const { problems, at } = await loadStack(yaml`
      params: { constructor: 1, __proto__: 2 }
      resources:
        constructor: { type: demo.thing, spec: { __proto__: "#{{ params.__proto__ + params.constructor }}" } }
    `);
    expect(problems).toEqual([]);
    expect(Object.entries(at('constructor').spec)).toEqual([['__proto__', 3]]);
  });
});
