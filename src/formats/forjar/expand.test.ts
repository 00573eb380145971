import { describe, expect, it } from 'vitest';
import { loadConfig, yaml } from '../../../test/formats/forjar-harness.ts';

const TWO_MACHINES = yaml`
  machines:
    a: { hostname: a, addr: a, roles: [web, nogpu] }
    b: { hostname: b, addr: b, arch: aarch64, roles: [gpu] }
`;

describe('count and for_each', () => {
  it('make copies, with their templates filled in every field', async () => {
    const { addresses, spec } = await loadConfig(yaml`
      params: { port_api: 81 }
      resources:
        n: { type: user, name: "n{{index}}", uid: "100{{index}}", count: 2 }
        v: { type: file, path: "/{{ item }}", group: "{{upper(item)}}", content: "{{params.port_{{item}}}}", for_each: [api] }
        d: { type: file, state: directory, path: "{{item}}", for_each: [/var/a b, /日本] }
    `);
    expect(addresses).toEqual(['d-_var_a_b', 'd-_u65e5u672c', 'n-0', 'n-1', 'v-api']);
    expect(spec('n-1')).toMatchObject({ name: 'n1', uid: 1001 });
    expect(spec('v-api')).toEqual({ path: '/api', group: 'API', content: '81' });
  });

  it.each([
    ['count: 0', '"count" must be at least 1'],
    ['count: 2, for_each: [a]', '"count" and "for_each" cannot be combined'],
    ['count: 999999999999', 'the config would pass the limit of 200000 resources'],
    ['for_each: [], owner: "{{item}}"', '"for_each" is empty'],
    ['for_each: [x, x]', 'two resources get the id "a-x"'],
    ['for_each: [x/y, x y]', '"a-x/y" is too like "a-x y"'],
  ])('refuse %s', async (keys, message) => {
    expect((await loadConfig(`resources: { a: { type: file, path: /a, ${keys} } }`)).errors).toEqual([`1: ${message}`]);
  });
});

describe('when and arch', () => {
  const loadWith = (keys: string) =>
    loadConfig(
      `${TWO_MACHINES}params: { p: "x == y" }\nresources: { r: { type: file, path: /r, machine: [a, b], ${keys} } }`,
    );

  it.each([
    ['arch: [aarch64]', ['r@b']],
    [`when: '{{machine.arch}} == "x86_64"'`, ['r@a']],
    [`when: "'{{machine.hostname}}' != a"`, ['r@b']],
    [`when: '{{machine.roles}} contains "gpu"'`, ['r@b']],
    [`when: '{{machine.arch}} contains 86'`, ['r@a']],
    [`when: '{{params.p}} == "x == y"'`, ['r@a', 'r@b']],
    ['when: false', []],
  ])('%s', async (keys, expected) => {
    const { addresses, errors, source } = await loadWith(keys);
    expect([errors, addresses]).toEqual([[], expected]);
    expect(source.switchedOff).toHaveLength(2 - expected.length);
  });

  it.each([
    ['when: "{{params.q}} == 1"', 'there is no param "q"'],
    ['when: "a==b"', '"when" is neither true nor false'],
    ['when: "a == a && b == c"', '"when" takes only one comparison'],
    ['arch: [arm]', 'there is no architecture "arm"'],
  ])('%s is an error', async (keys, message) => {
    expect((await loadWith(keys)).errors).toEqual([`5: ${message}`]);
  });
});

describe('recipes', () => {
  const files = {
    'recipes/web.yaml': yaml`
      recipe:
        name: web
        inputs:
          package: { type: string }
          port: { type: int, default: 80, min: 1, max: 65535 }
          level: { type: enum, choices: [warn, info], default: warn }
      resources:
        pkg: { type: package, provider: apt, packages: ["{{inputs.package}}"] }
        conf: { type: file, path: /conf, content: "{{inputs.port}} {{inputs.level}}" }
        svc: { type: service, name: web, depends_on: [pkg], restart_on: [conf] }
    `,
  };

  it('give their children the caller’s id, machine, tags and inputs', async () => {
    const text = yaml`
      params: { server: nginx }
      resources:
        base: { type: file, path: /base, machine: a }
        site: { type: recipe, recipe: web, machine: a, tags: [t], depends_on: [base], inputs: { package: "{{params.server}}" } }
        last: { type: file, path: /last, machine: a, depends_on: [site] }
    `;
    const { at, spec, errors } = await loadConfig(TWO_MACHINES + text, { files });
    expect(errors).toEqual([]);
    expect(spec('site/conf@a')).toMatchObject({ content: '80 warn' });
    expect(at('site/pkg[nginx]@a')).toMatchObject({ dependsOn: ['base@a'], lifecycle: { tags: ['t'] } });
    expect(at('site/conf@a').dependsOn).toEqual([]);
    expect(at('site/svc@a')).toMatchObject({ triggers: ['site/conf@a'], follows: ['site/pkg'] });
    expect(at('last@a').dependsOn).toEqual(['site/svc@a']);
  });

  it('check every input', async () => {
    const text = 'resources: { s: { type: recipe, recipe: web, inputs: { port: 0, level: x, pakage: y } } }';
    const { errors, warnings } = await loadConfig(text, { files });
    expect(errors).toEqual([
      '1: the recipe needs the input "package"',
      '1: input "port" must be at least 1',
      '1: input "level" must be one of: warn, info',
    ]);
    expect(warnings).toEqual(['1: the recipe has no input "pakage"']);
  });

  const chain = (length: number, next: (index: number) => number, extra = '') =>
    Object.fromEntries(
      Array.from({ length }, (_, index) => [
        `recipes/r${index}.yaml`,
        `recipe: { name: r${index} }\nresources: { x: { type: recipe, recipe: r${next(index)}${extra} } }`,
      ]),
    );

  it.each([
    ['a circle', chain(2, (index) => 1 - index), 'in a circle: r0 -> r1 -> r0'],
    ['too deep a chain', chain(20, (index) => index + 1), 'deeper than the limit of 16'],
    ['a missing file', {}, 'cannot read ./recipes/r0.yaml'],
    [
      'an explosion',
      { ...chain(9, (index) => index + 1, ', count: 1000'), 'recipes/r9.yaml': 'recipe: { name: r9 }' },
      'the limit of 200000 resources',
    ],
  ])('refuse %s', async (_, recipes, message) => {
    const { errors } = await loadConfig('resources: { s: { type: recipe, recipe: r0 } }', { files: recipes });
    expect(errors).toEqual([expect.stringContaining(message)]);
  });
});

describe('order', () => {
  it('is breadth first, with ties by id', async () => {
    const { addresses } = await loadConfig(yaml`
      resources:
        z: { type: task, command: x }
        a: { type: task, command: x, depends_on: [m] }
        m: { type: task, command: x }
    `);
    expect(addresses).toEqual(['m', 'z', 'a']);
  });

  it('waits on the same machine where it can, for the last copy, and through what is left out', async () => {
    const text = yaml`
      resources:
        both: { type: task, command: x, machine: [a, b], count: 2 }
        arm: { type: task, command: x, machine: [a, b], arch: [aarch64], depends_on: [both] }
        next: { type: task, command: x, machine: [a, b, localhost], depends_on: [arm] }
    `;
    const { at } = await loadConfig(TWO_MACHINES + text);
    expect(at('next@a')).toMatchObject({ dependsOn: ['both-1@a'], follows: ['arm'] });
    expect(at('next@b').dependsOn).toEqual(['arm@b']);
    expect(at('next').dependsOn).toEqual(['both-1@a', 'arm@b']);
  });

  it('names a cycle', async () => {
    const { errors } = await loadConfig(yaml`
      resources:
        x: { type: task, command: x, depends_on: [a] }
        a: { type: task, command: x, depends_on: [b] }
        b: { type: task, command: x, depends_on: [a] }
    `);
    expect(errors).toEqual(['4: resources depend on each other in a cycle: a -> b -> a']);
  });

  it('puts a trigger first, unless that would close a cycle', async () => {
    const { addresses, warnings, errors } = await loadConfig(yaml`
      resources:
        a: { type: task, command: x, triggers: [b, c] }
        b: { type: task, command: x }
        c: { type: task, command: x, depends_on: [a] }
    `);
    expect([errors, addresses]).toEqual([[], ['b', 'a', 'c']]);
    expect(warnings).toEqual(['2: "c" comes after "a", so it cannot set that off in the same run']);
  });

  it('declares once a package that two resources list', async () => {
    const { addresses, at } = await loadConfig(yaml`
      resources:
        a: { type: package, provider: apt, packages: [curl], tags: [x] }
        b: { type: package, provider: apt, packages: [curl, jq], tags: [y] }
        c: { type: task, command: x, depends_on: [b] }
    `);
    expect(addresses).toEqual(['a[curl]', 'b[jq]', 'c']);
    expect(at('a[curl]').lifecycle.tags).toEqual(['x', 'y']);
    expect(at('c').dependsOn).toEqual(['a[curl]@localhost', 'b[jq]@localhost']);
  });
});
