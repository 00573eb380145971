import { describe, expect, it } from 'vitest';
import { loadConfig, yaml } from '../../../../test/formats/forjar-harness.ts';

const env = { FORJAR_SECRET_S: 'hunter22' };

/** One resource, with each key on a line of its own. */
function resource(keys: string, more = '') {
  return loadConfig(`${more}\nresources:\n  r:\n${keys.replaceAll(/^|; /g, '\n    ')}\n`, { env });
}

describe('a field', () => {
  it.each([
    ['type: file; path: /a; mode: "0644"', 'mode', '0600', ['- mode: "0644"', '+ mode: "0600"']],
    ['type: file; path: /a; owner: root', 'owner', 1001, ['- owner: root', '+ owner: "1001"']],
    ['type: service; name: a', 'running', false, ['+ state: stopped']],
    ['type: service; name: a', 'enabled', false, ['+ enabled: false']],
    ['type: service; name: a; state: disabled', 'enabled', true, ['- state: disabled', '+ state: enabled']],
    ['type: mount; path: /a; source: b', 'mounted', false, ['+ state: unmounted']],
    ['type: user; name: a; uid: 7', 'uid', 8, ['- uid: 7', '+ uid: 8']],
    ['type: user; name: a; groups: [x, y]', 'groups', ['w', 'x', 'y'], ['- groups: [x, y]', '+ groups: [x, y, w]']],
    ['type: network; port: 1; name: old', 'comment', undefined, ['- name: old']],
    [
      'type: docker; name: a; image: b; environment: [A=1, "P={{secrets.s}}", B=2]',
      'env.A',
      '3',
      ['- environment: [A=1, "P={{secrets.s}}", B=2]', '+ environment: [A=3, "P={{secrets.s}}", B=2]'],
    ],
  ])('of %s: %s is written in forjar’s words', async (keys, field, value, lines) => {
    expect((await (await resource(keys)).set('r', field, value))[0]).toEqual(lines);
  });

  it('writes a package’s version under the key that its list shares', async () => {
    const { set } = await resource('type: package; provider: apt; packages: [a, b]; version: "1"');
    expect(await set('r[b]', 'version', '2')).toEqual([['- version: "1"', '+ version: "2"']]);
  });

  it.each([
    ['content: x', 'a {{ b }}', 'the live text holds "{{", for which forjar has no escape'],
    ['content: "pass={{secrets.s}}"', 'pass=other', 'the value comes from a secret'],
    ['content: "{{upper(a)}}"', 'B', 'the value comes from a function, which capture does not edit'],
  ])('%s cannot become %s', async (keys, value, reason) => {
    expect(await (await resource(`type: file; path: /a; ${keys}`)).set('r', 'content', value)).toBe(reason);
  });

  it('keeps a secret’s template while the text around it changes', async () => {
    const { set } = await resource('type: file; path: /a; content: "pass={{secrets.s}} port=1"');
    expect((await set('r', 'content', 'pass=hunter22 port=2'))[0]).toContain('+ content: "pass={{secrets.s}} port=2"');
  });

  it('goes into its source file, braces and all', async () => {
    const text = 'resources: { r: { type: file, path: /a, source: a.txt } }';
    const { set } = await loadConfig(text, { files: { 'a.txt': 'old' } });
    expect(await set('r', 'content', '{{ new }}')).toEqual([['a.txt', '- old', '+ {{ new }}']]);
  });

  it('cannot differ between machines', async () => {
    const { set } = await resource(
      'type: file; path: /a; machine: [m, localhost]',
      'machines: { m: { hostname: m, addr: m } }',
    );
    expect(await set('r', 'mode', '0600', true)).toBe('a forjar resource cannot differ between its machines');
  });
});

describe('a value from elsewhere', () => {
  const text = yaml`
    params:
      port: 80
    environments:
      prod:
        params:
          other: 1
    resources:
      r: { type: file, path: /a, content: "port = {{params.port}}" }
      s:
        type: recipe
        recipe: web
        inputs:
          port: "{{params.port}}"
          name: shop
  `;
  const files = {
    'recipes/web.yaml': yaml`
      recipe: { name: web, inputs: { port: { type: int }, name: { type: string }, size: { type: int, default: 1 } } }
      resources:
        c: { type: file, path: /c, content: "port {{inputs.port}}\nname {{inputs.name}}\nsize {{inputs.size}}" }
    `,
  };

  it('is edited at its param, or else in the environment', async () => {
    const { set } = await loadConfig(text, { files, environment: 'prod' });
    expect(await set('r', 'content', 'port = 81')).toEqual([['- port: 80', '+ port: 81'], ['+ port: 81']]);
  });

  it('is refused if --param gives it', async () => {
    const { set } = await loadConfig(text, { files, params: { port: '80' } });
    expect(await set('r', 'content', 'port = 81')).toContain('given by --param');
  });

  it.each([
    ['port 81\nname shop\nsize 1', ['- port: 80', '+ port: 81']],
    ['port 80\nname blog\nsize 1', ['- name: shop', '+ name: blog']],
    ['port 80\nname shop\nsize 2', ['+ size: 2']],
  ])('is edited at the use of a recipe, for %j', async (content, lines) => {
    expect(await (await loadConfig(text, { files })).set('s/c', 'content', content)).toEqual([lines]);
  });
});

describe('a removal', () => {
  const text = yaml`
    machines: { m: { hostname: m, addr: m } }
    moved:
      - { from: z, to: a }
    resources:
      a: { type: file, path: /a, machine: [localhost, m] }
      p: { type: package, provider: apt, packages: [x, y] }
      e: { type: file, path: "/e{{item}}", for_each: [x, y] }
      n: { type: file, path: "/n{{index}}", count: 2 }
      t:
        type: task
        command: t
        depends_on: [a, p]
  `;

  it.each([
    ['p[x]', false, 'packages: [y]'],
    ['e-x', false, 'for_each: [y]'],
    ['n-1', false, 'count: 1'],
    ['a@m', true, 'machine: [localhost]'],
  ])('of %s takes only that out', async (address, perTarget, left) => {
    const [first] = await (await loadConfig(text)).remove(address, perTarget);
    expect(first).toEqual([expect.any(String), expect.stringContaining(left)]);
  });

  it('takes the mentions of a resource along', async () => {
    expect((await (await loadConfig(text)).remove('a'))[0]).toEqual([
      '- moved:',
      '- - { from: z, to: a }',
      '- a: { type: file, path: /a, machine: [localhost, m] }',
      '- depends_on: [a, p]',
      '+ depends_on: [p]',
    ]);
  });

  it('is refused for a copy in the middle of a count', async () => {
    expect(await (await loadConfig(text)).remove('n-0')).toContain('only the last copy');
  });
});
