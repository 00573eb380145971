import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadStack, registryOf, yaml } from '../../../test/formats/stack-harness.ts';
import type { Format, LoadRequest } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { referencesOf } from '../../model/value.ts';
import { stackFormat } from './format.ts';

const files = {
  'site/trueup.yaml': yaml`
    version: 1
    params: { domain: , port: 80 }
    resources:
      conf: { type: demo.thing, spec: { listen: "#{{ params.domain }}:#{{ params.port }}" } }
      app: { type: demo.thing, dependsOn: conf }
    outputs:
      id: #{{ resources.app.outputs.id }}
    moved: [{ from: old, to: app }]
  `,
};

describe('a module', () => {
  it('gets its scope, params, target, defaults and order from each entry', async () => {
    const { source, addresses, at, folder } = await loadStack(
      yaml`
        targets: { web: { type: demo } }
        include:
          shop: { path: site, target: web, params: { domain: shop.test }, onDrift: capture }
          blog: { path: site, params: { domain: blog.test, port: 81 }, dependsOn: shop }
          wiki: { path: site, when: false }
        resources:
          dns: { type: demo.thing, dependsOn: [blog/conf, wiki], spec: { to: "#{{ include.shop.outputs.id }}" } }
      `,
      { files },
    );
    expect(source).toMatchObject({ diagnostics: [], includes: ['shop', 'blog'], switchedOff: [{ id: 'wiki' }] });
    expect(addresses).toEqual(['shop/conf@web', 'shop/app@web', 'blog/conf', 'blog/app', 'dns']);
    expect(at('shop/conf@web')).toMatchObject({
      spec: { listen: 'shop.test:80' },
      folder: join(folder, 'site'),
      lifecycle: { onDrift: 'capture' },
    });
    expect(at('blog/app').dependsOn).toEqual(['blog/conf', 'shop/conf@web', 'shop/app@web']);
    expect(at('dns').dependsOn).toEqual(['blog/conf']);
    expect(referencesOf(at('dns').spec)).toEqual(['shop/app@web']);
    expect(source.moves.map(({ from }) => from.scope)).toEqual([['shop'], ['blog']]);
  });

  it('has a missing or misspelt param reported at the entry', async () => {
    const { problems, source } = await loadStack(
      yaml`
        include:
          a: { path: site }
          b: { path: site, params: { domian: x } }
          c: { path: nowhere }
      `,
      { files },
    );
    expect(problems).toEqual([
      'trueup.yaml:3: param "domain" must be given. Set it under "params" in the include entry.',
      'trueup.yaml:4: there is no param "domian". Did you mean "domain"?',
      'trueup.yaml:5: there is nothing at nowhere. A relative path starts at this file.',
    ]);
    expect(source.incomplete).toContainEqual({ scope: [], id: 'c' });
    expect(source.incomplete).toContainEqual({ scope: ['a'], id: 'conf' });
  });

  it('cannot give a target of the stack another meaning', async () => {
    const { problems } = await loadStack('targets: { web: { type: demo } }\ninclude: { a: { path: a.yaml } }', {
      files: { 'a.yaml': 'version: 1\ntargets: { web: { type: host } }' },
    });
    expect(problems).toEqual([expect.stringContaining('a.yaml:2: target "web" is declared twice, differently')]);
  });
});

describe('includes', () => {
  const including = (path: string) => `include: { next: { path: ${path} } }`;

  it('that form a circle have it printed whole', async () => {
    const { problems } = await loadStack(including('a.yaml'), { files: { 'a.yaml': `version: 1\n${including('.')}` } });
    expect(problems).toEqual([expect.stringContaining('trueup.yaml -> a.yaml -> trueup.yaml')]);
  });

  it('nest no deeper than the limit', async () => {
    const chain = Array.from({ length: 20 }, (_, n) => [`${n}.yaml`, `version: 1\n${including(`${n + 1}.yaml`)}`]);
    const { problems } = await loadStack(including('0.yaml'), { files: Object.fromEntries(chain) });
    expect(problems).toEqual([expect.stringContaining(`the limit of ${LIMITS.includeDepth}`)]);
  });

  it('of another format are loaded through the registry, and can have their params edited', async () => {
    const requests: LoadRequest[] = [];
    const foreign: Format = {
      name: 'foreign',
      detect: async () => false,
      async load(request) {
        requests.push(request);
        const empty = { declarations: [], targets: [], moves: [], environments: [], includes: [], diagnostics: [] };
        return { ...empty, name: 'foreign', outputs: { url: 'x.test' }, switchedOff: [], incomplete: [] };
      },
    };
    const { source } = await loadStack(
      yaml`
        include: { app: { path: app.txt, format: foreign, params: { size: 2 }, policy: observe } }
        outputs: { url: "#{{ include.app.outputs.url }}" }
      `,
      { files: { 'app.txt': '' }, registry: registryOf(foreign) },
    );
    expect(source.outputs).toEqual({ url: 'x.test' });
    expect(requests).toMatchObject([
      { params: { size: 2 }, defaults: { policy: 'observe' }, parent: { scope: ['app'] } },
    ]);
    expect((await requests[0]?.parent?.proposeParam(['size'], 3))?.candidates[0]).toMatchObject([{ text: '3' }]);
  });
});

describe('detection', () => {
  it.each([
    ['site', true],
    ['broken.yaml', true],
    ['pod.yaml', false],
    ['template.json', false],
    ['empty', false],
  ])('of %s gives %s', async (name, isStack) => {
    const others = {
      'broken.yaml': 'a: [',
      'pod.yaml': 'apiVersion: v1\nkind: Pod',
      'template.json': '{ "Resources": {} }',
      'empty/notes.txt': '',
    };
    const { folder, context } = await loadStack('', { files: { ...files, ...others } });
    expect(await stackFormat.detect(join(folder, name), context.files)).toBe(isStack);
  });
});
