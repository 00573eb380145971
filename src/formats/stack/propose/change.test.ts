import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadStack, type StackOptions, yaml } from '../../../../test/formats/stack-harness.ts';
import type { Plain } from '../../../model/value.ts';

/** A stack whose resource `a` has this spec, one key a line. */
function withSpec(spec: string, options?: StackOptions) {
  const head = yaml`
    params:
      port: 8080
      host: example.test
      url: http://#{{ params.host }}/
      limits:
        cpu: 1
    secrets:
      key: { env: KEY }
    environments:
      prod:
        params:
          host: prod.test
    resources:
      other: { type: demo.thing }
      a:
        type: demo.thing
        spec:
  `;
  const lines = spec.split('\n').map((line) => `      ${line.replaceAll('#{{', '${{')}\n`);
  return loadStack(head + lines.join(''), { env: { KEY: 'marked-secret' }, ...options });
}

describe('the best candidate', () => {
  it.each<[string, string, string, Plain | undefined, string]>([
    ['a literal', 'x: old # why', 'x', 'new', '- x: old # why\n+ x: new # why'],
    ['a number that is live as text', 'x: 1000', 'x', '1001', '- x: 1000\n+ x: 1001'],
    ['text like an expression', 'x: old', 'x', 'a ${{ b }}', '- x: old\n+ x: a $#{{ b }}'],
    ['a new field', 'x: 1', 'z', 2, '+ z: 2'],
    ['a removed field', 'x: 1\nz: #{{ params.port }}', 'z', undefined, '- z: #{{ params.port }}'],
    ['a param', 'x: #{{ params.port }}', 'x', 9090, '- port: 8080\n+ port: 9090'],
    ['a part of a param', 'x: #{{ params.limits }}', 'x.cpu', 2, '- cpu: 1\n+ cpu: 2'],
    ['a param in a param', 'x: #{{ params.url }}', 'x', 'http://other.org/', '- host: example.test\n+ host: other.org'],
    ['a converted param', 'x: #{{ string(params.port) }}', 'x', '81', '- port: 8080\n+ port: 81'],
    ['the branch taken', 'x: "#{{ false ? params.host : params.port }}"', 'x', 81, '- port: 8080\n+ port: 81'],
    ['a param in text', 'x: port #{{ params.port }};', 'x', 'port 81;', '- port: 8080\n+ port: 81'],
    [
      'text around expressions',
      'x: |\n  port = #{{ params.port }}\n  key = #{{ secrets.key }}\n  debug = no',
      'x',
      'port = 8080\nkey = marked-secret\ndebug = yes\n',
      '- debug = no\n+ debug = yes',
    ],
    [
      'text and a param at once',
      'x: |\n  port = #{{ params.port }}\n  debug = no',
      'x',
      'port = 81\ndebug = yes\n',
      '- port: 8080\n+ port: 81\n- debug = no\n+ debug = yes',
    ],
    [
      'a param used twice',
      'x: a #{{ params.port }} b #{{ params.port }}',
      'x',
      'a 81 b 81',
      '- port: 8080\n+ port: 81',
    ],
    ['a longer list', 'x:\n  - #{{ params.host }}\n  - b', 'x', ['first', 'example.test', 'b'], '+ - first'],
    ['a param in a list', 'x:\n  - a\n  - #{{ params.port }}', 'x', ['a', 81], '- port: 8080\n+ port: 81'],
    ['a map', 'x:\n  a: #{{ params.port }}\n  b: 1', 'x', { a: 8080, b: 2 }, '- b: 1\n+ b: 2'],
    [
      'an item found by a computed key',
      'x:\n  - name: #{{ params.host }}\n    size: 1',
      'x[name="example.test"].size',
      2,
      '- size: 1\n+ size: 2',
    ],
    ['a new keyed item', 'x:\n  - name: a', 'x[name=b]', { name: 'b' }, '+ - name: b'],
  ])('for %s', async (_, spec, field, live, diff) => {
    const { diffs, sources } = await (await withSpec(spec)).set('a', field, live);
    expect(diffs[0]).toBe(diff);
    expect(sources[0]?.diagnostics).toEqual([]);
  });

  it('keeps an output that is known by now', async () => {
    const { set } = await withSpec('x: id #{{ resources.other.outputs.id }} is old');
    const { diffs } = await set('a', 'x', 'id i-123 is new', { outputs: () => 'i-123' });
    expect(diffs[0]).toContain('+ x: id #{{ resources.other.outputs.id }} is new');
  });
});

describe('any text', () => {
  const fragments = fc.constantFrom('$', '${{', '}}', '{', ' params.port ', '8080', '\n', '"', "'", '\\', ' #', ': ');
  const texts = fc.array(fragments, { maxLength: 8 }).map((parts) => parts.join(''));

  it.each(['x: old', 'x: #{{ params.host }}', 'x: |\n  port = #{{ params.port }}\n  end'])(
    'added to %j comes back as it is',
    async (spec) => {
      const { set, at } = await withSpec(spec);
      await fc.assert(
        fc.asyncProperty(texts, async (text) => {
          const live = `${at('a').spec.x as string}${text}`;
          const { sources } = await set('a', 'x', live);
          expect(sources[0]?.declarations.at(-1)?.spec).toEqual({ x: live });
        }),
      );
    },
  );
});

describe('a value under an anchor', () => {
  it('is edited there, or else for this resource alone', async () => {
    const { set } = await loadStack(yaml`
      x-common: &common
        size: 1
      resources:
        a: { type: demo.thing, spec: { <<: *common } }
        b: { type: demo.thing, spec: *common }
    `);
    const { sources } = await set('a', 'size', 2);
    expect(sources.map(({ declarations }) => declarations.map(({ spec }) => spec.size))).toEqual([
      [2, 2],
      [2, 1],
    ]);
  });
});

describe('a refusal', () => {
  it.each<[string, Plain, string]>([
    ['x: #{{ params.port + 1 }}', 'live-value', 'computed by an expression'],
    ['x: #{{ secrets.key }}', 'live-value', 'comes from a secret'],
    ['x: key = #{{ secrets.key }}', 'key = live-value', 'comes from a secret'],
    ['x: #{{ resources.other.outputs.id }}', 'live-value', 'comes from resources.other'],
    ['x: id #{{ resources.other.outputs.id }}', 'id live-value', 'not known yet'],
    ['x: #{{ target.name }}', 'live-value', 'comes from target.name'],
    ['x: a #{{ params.port }} b #{{ params.port }}', 'a 1 b 2', 'its uses now differ'],
    ['x: ["#{{ params.port }}"]', ['live-value', 2], 'not clear which item'],
    ['x: ["#{{ params.port }}"]', 'live-value', 'of another kind'],
  ])('of %s says where and why, and quotes no value', async (spec, live, reason) => {
    const { diffs, refusal } = await (await withSpec(spec)).set('a', 'x', live);
    expect(diffs).toEqual([]);
    expect(refusal).toMatch(new RegExp(`^trueup.yaml:19: .*${reason}`));
    expect(refusal).not.toMatch(/live-value|marked-secret/);
  });

  it('of a param from the command line names it', async () => {
    const { set } = await withSpec('x: #{{ params.port }}', { params: { port: '1' } });
    expect((await set('a', 'x', 2)).refusal).toContain('trueup.yaml:3: param "port" is given by --param');
  });
});

describe('in an environment', () => {
  const prod = { environment: 'prod' };

  it('a param that it sets is edited there', async () => {
    const { set } = await withSpec('x: #{{ params.host }}', prod);
    expect((await set('a', 'x', 'new.test')).diffs).toEqual(['- host: prod.test\n+ host: new.test']);
  });

  it('any other is edited at the base, or else gets an entry', async () => {
    const { set } = await withSpec('x: #{{ params.port }}', prod);
    expect((await set('a', 'x', 81)).diffs).toEqual(['- port: 8080\n+ port: 81', '+ port: 81']);
  });

  it('a new entry keeps the expressions that still hold', async () => {
    const { set } = await withSpec('x: #{{ params.url }}', prod);
    expect((await set('a', 'x', 'https://prod.test/')).diffs.at(-1)).toBe('+ url: https://#{{ params.host }}/');
  });
});

describe('a forEach item', () => {
  const body = yaml`
    params:
      users:
        - { name: ann, shell: sh }
        - { name: bob, shell: sh }
    resources:
      port:
        type: demo.thing
        forEach:
          web: 80
        spec: { x: "listen #{{ each.value }}", key: "#{{ each.key }}" }
      user:
        type: demo.thing
        forEach: #{{ params.users }}
        spec: { shell: "#{{ each.value.shell }}" }
  `;

  it('is edited in its map, or in the param that holds its list', async () => {
    const { set } = await loadStack(body);
    expect((await set('port[web]', 'x', 'listen 81')).diffs[0]).toBe('- web: 80\n+ web: 81');
    expect((await set('user[1]', 'shell', 'zsh')).diffs).toEqual([
      '- - { name: bob, shell: sh }\n+ - { name: bob, shell: zsh }',
    ]);
  });

  it('keeps its key', async () => {
    const { set } = await loadStack(body);
    expect((await set('port[web]', 'key', 'www')).refusal).toContain('comes from each.key');
  });
});

describe("a module's param", () => {
  const body = yaml`
    params:
      domain: shop.test
    include:
      site:
        path: site.yaml
        params:
          domain: #{{ params.domain }}
          size: 1
  `;
  const files = {
    'site.yaml': yaml`
      version: 1
      params:
        domain:
        size:
        port: 80
      resources:
        a: { type: demo.thing, spec: "#{{ params }}" }
        b:
          type: demo.thing
          spec: { domain: "#{{ params.domain }}", size: "#{{ params.size }}", port: "#{{ params.port }}" }
    `,
  };

  it.each(['site/a', 'site/b'])('is edited where it is given, for %s', async (address) => {
    const { set } = await loadStack(body, { files });
    expect((await set(address, 'size', 2)).diffs).toEqual(['- size: 1\n+ size: 2']);
    expect((await set(address, 'domain', 'new.test')).diffs).toEqual(['- domain: shop.test\n+ domain: new.test']);
  });

  it("is given by the include entry rather than by changing the module's default", async () => {
    const { set } = await loadStack(body, { files });
    expect((await set('site/b', 'port', 81)).diffs).toEqual(['+ port: 81', 'site.yaml:\n- port: 80\n+ port: 81']);
  });
});
