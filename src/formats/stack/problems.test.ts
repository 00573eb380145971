import { describe, expect, it } from 'vitest';
import { loadStack, yaml } from '../../../test/formats/stack-harness.ts';
import { LIMITS } from '../../model/limits.ts';
import { UNKNOWN } from '../../model/value.ts';

const resource = (keys: string) => `resources: { a: { type: demo.thing, ${keys} }, other: { type: demo.thing } }`;
const spec = (expression: string) => resource(`spec: { x: '\${{ ${expression} }}' }`);

describe('one mistake gives one problem', () => {
  it.each([
    ['resorces: {}', 'Did you mean "resources"?'],
    [resource('protekt: true'), 'Did you mean "protect"?'],
    [resource('onDrift: captur'), 'Did you mean "capture"?'],
    [resource('dependsOn: [othre]'), 'Did you mean "other"?'],
    [resource('target: locl'), 'Did you mean "local"?'],
    [resource('overrides: { locl: {} }'), 'Did you mean "local"?'],
    ['resources: { a: { type: host.flie } }', 'Did you mean "host.file"?'],
    ['resources: { a: { type: hots.file } }', 'Did you mean "host.file"?'],
    ['targets: { a: { type: hots } }', 'Did you mean "host"?'],
    [`params: { port: 1 }\n${spec('params.prot')}`, 'Did you mean "port"?'],
    [`params: { port: 1 }\n${spec('port')}`, 'Did you mean "params.port"?'],
    [`parms: { port: 1 }\n${spec('params.port')}`, 'Did you mean "params"?'],
    ['params: { port: 1 }\nenvironments: { prod: { params: { prot: 2 } } }', 'Did you mean "port"?'],
    [spec('resources.othre.outputs.id'), 'Did you mean "other"?'],
    [spec('resources.other.outputs.idd'), 'Did you mean "id"?'],
    [spec('each.key'), '"each" has no value here'],
    [`params: { port: }\n${spec('params.port')}`, 'param "port" must be given'],
    ['params: { a: "${{ params.b }}", b: "${{ params.a }}" }', 'params.a -> params.b -> params.a'],
    ['resources: { a: {} }', 'needs "type"'],
    ['resources: { "a b": { type: demo.thing } }', 'cannot be used as a name'],
    ['name: a\nname: b', 'name'],
    [resource('when: yes'), 'must be true, false'],
    [resource('when: "${{ resources.other.outputs.id }}"'), '"when" must be known at plan time'],
    [resource('forEach: "${{ resources.other.outputs.id }}"'), '"forEach" must be known at plan time'],
    [resource('forEach: [x, x]'), 'the item "x" twice'],
    [resource('forEach: 3, spec: { x: "${{ each.value.name }}" }'), 'has no key "name"'],
    [resource('target: [local, local]'), 'listed twice'],
    [resource('ignore: ["a..b"]'), 'is not a field path'],
    ['moved: [{ from: "a b", to: c }]', 'is not an address'],
    ['secrets: { a: { env: A, file: b } }', 'must have one source'],
    ['resources: { a: { type: host.file, spec: { content: a, contentFile: b } } }', 'cannot both be given'],
    ['resources: { a: { type: host.file, spec: { contentFile: b } } }', 'cannot read b'],
    ['inventory: [hosts.yaml]', 'there is nothing at hosts.yaml'],
    ['inventory: { web1: {} }', '"inventory" must be text or a list'],
    ['rollout: { serial: 0 }', '"serial" must be at least 1'],
    ['rollout: { serial: [1, 150%] }', 'from 1% to 100%'],
    ['rollout: { maxFailure: 1 }', 'Did you mean "maxFailures"?'],
    ['rollout: { checks: [{ name: a }] }', 'needs "checks[0].command"'],
    ['rollout: { checks: [{ name: a, command: b }, { name: a, command: c }] }', 'two checks are called "a"'],
    ['state: { type: gcs }', 'must be local or s3 or kubernetes'],
    ['state: { type: s3 }', '"state" of type s3 needs "bucket"'],
    ['state: { bucket: states }', '"state" of type local has no key "bucket"'],
    ['state: { type: s3, bucket: states, prefix: a/../b }', 'may have no part that is "." or ".."'],
    ['state: { type: kubernetes, namespace: a, name: "${{ params.a }}" }', 'cannot hold an expression'],
    ['secrets: { a: { age: x, key: y } }', '"key" goes with "sops"'],
    [resource('target: { labels: { role: web } }'), 'no target has the label "role"'],
    [resource('target: { labels: {} }'), 'must have at least one label'],
    [resource('target: { label: { role: web } }'), 'Did you mean "labels"?'],
    [resource(`forEach: ${LIMITS.resources * 1000}`), `the limit of ${LIMITS.resources} resources`],
  ])('%s', async (body, explanation) => {
    const { problems } = await loadStack(body);
    expect(problems).toEqual([expect.stringContaining(explanation)]);
    expect(problems[0]).toMatch(/^trueup\.yaml:[23]: /);
  });

  it.each([
    ['', 'the stack file is empty'],
    ['- a', 'must be a map'],
    ['name: a', 'Write "version: 1"'],
    ['version: 2\nfuture: true', 'newer than this trueup can read'],
    ['version: 1\n---\nversion: 1', 'several documents'],
  ])('the whole file %j', async (text, explanation) => {
    const { problems } = await loadStack('', { files: { 'trueup.yaml': text } });
    expect(problems).toEqual([expect.stringContaining(explanation)]);
  });

  it('params that double one another', async () => {
    const doubling = Array.from(
      { length: 60 },
      (_, n) => `  p${n + 1}: ["\${{ params.p${n} }}", "\${{ params.p${n} }}"]`,
    );
    const { problems } = await loadStack(['params:', '  p0: 1', ...doubling].join('\n'));
    expect(problems).toEqual([expect.stringContaining(`the limit of ${LIMITS.aliasedValues} values`)]);
  });

  it('an environment that the file does not have', async () => {
    const { problems } = await loadStack('environments: { prod: {} }', { environment: 'prd' });
    expect(problems).toEqual(['trueup.yaml:2: there is no environment "prd". Did you mean "prod"?']);
  });
});

describe('a broken stack', () => {
  it('has all its problems reported, in templates too, and keeps what did load', async () => {
    const { problems, source, at } = await loadStack(
      yaml`
        resources:
          broken: { type: demo.thnig }
          twice: { type: demo.thing, dependsOn: nothing, overrides: {}, spec: { x: "#{{ params.x }}" } }
          page: { type: host.file, spec: { path: a, templateFile: page.txt } }
          reader: { type: demo.thing, dependsOn: broken, spec: { x: "#{{ resources.twice.outputs.id }}" } }
      `,
      { files: { 'page.txt': 'one\ntwo ${{ secrets.y }}' } },
    );
    expect(problems.map((text) => text.split(': ')[0])).toEqual([
      'trueup.yaml:3',
      'trueup.yaml:4',
      'trueup.yaml:4',
      'page.txt:2',
    ]);
    expect(source.diagnostics.at(-1)?.origin?.column).toBe(5);
    expect(source.incomplete.map(({ id }) => id)).toEqual(['broken', 'twice', 'page']);
    expect(at('reader')).toMatchObject({ dependsOn: [], spec: { x: UNKNOWN } });
  });

  it.each([
    'forEach: ["${{ secrets.s }}"]',
    'forEach: "${{ secrets.s.split(\'-\') }}"',
    'target: "${{ secrets.s }}"',
    'tags: ["${{ secrets.s }}"]',
    'dependsOn: "${{ secrets.s }}"',
  ])('refuses a secret where it would be printed: %s', async (keys) => {
    const { problems } = await loadStack(`secrets: { s: { env: S } }\n${resource(keys)}`, {
      env: { S: 'marked-value' },
    });
    expect(problems).toEqual([expect.stringContaining('cannot be made from a secret')]);
    expect(problems[0]).not.toContain('marked');
  });
});
