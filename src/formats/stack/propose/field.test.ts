import { describe, expect, it } from 'vitest';
import { declarationAt } from '../../../../test/conformance/format.ts';
import { loadStack, yaml } from '../../../../test/formats/stack-harness.ts';
import { contentOf, digestOf } from '../../../model/bytes.ts';
import type { Source } from '../../../model/format.ts';

const BINARY = contentOf(Buffer.from([0, 255]));
const perTarget = { perTarget: true };

const specsIn = (source: Source | undefined, ...addresses: string[]) =>
  source && addresses.map((address) => declarationAt(source, address).spec);

describe('content', () => {
  const body = yaml`
    params:
      port: 80
    targets: { a: { type: host }, b: { type: host } }
    resources:
      inline: { type: host.file, spec: { content: text } }
      raw:
        type: host.file
        spec:
          path: raw
          contentFile: raw.txt
      page: { type: host.file, target: [a, b], spec: { templateFile: page.txt } }
      own: { type: host.file, target: [a, b], spec: { contentFile: "#{{ target.name }}.txt" } }
  `;
  const files = {
    'raw.txt': 'old\n',
    'page.txt': 'debug = no\nport = ${{ params.port }}\n',
    'a.txt': 'a',
    'b.txt': 'b',
  };

  it('goes into its contentFile as it is, binary or not', async () => {
    const { set } = await loadStack(body, { files });
    expect((await set('raw', 'content', '${{ new }}\n')).diffs).toEqual(['raw.txt:\n- old\n+ #{{ new }}']);
    expect((await set('raw', 'content', BINARY)).diffs).toEqual(['raw.txt:\n(bytes)']);
    expect((await set('raw', 'content', undefined)).diffs[0]).toBe('- contentFile: raw.txt');
  });

  it("goes into a templateFile's literal parts, or into its params", async () => {
    const { set } = await loadStack(body, { files });
    const [literal] = (await set('page@a', 'content', 'debug = ${{ x }}\nport = 80\n')).diffs;
    expect(literal).toBe('page.txt:\n- debug = no\n+ debug = $#{{ x }}');
    expect((await set('page@a', 'content', 'debug = no\nport = 81\n')).diffs[0]).toBe('- port: 80\n+ port: 81');
  });

  it('is written inline if it is binary and small', async () => {
    const { sources } = await (await loadStack(body, { files })).set('inline', 'content', BINARY);
    expect(specsIn(sources[0], 'inline')).toMatchObject([{ content: { sha256: digestOf(BINARY) } }]);
  });

  it('is refused where binary content has no place', async () => {
    const { set } = await loadStack(body, { files });
    expect((await set('inline', 'content', contentOf(Buffer.alloc(100_000)))).refusal).toMatch(
      /^trueup.yaml:6: .*"contentFile"/,
    );
    expect((await set('page@a', 'content', BINARY)).refusal).toMatch(/^page.txt:1: .*"contentFile"/);
  });

  it("for one target goes into an override, or into that target's own file", async () => {
    const { set } = await loadStack(body, { files });
    const { sources, diffs } = await set('page@a', 'content', 'debug = yes\nport = 80\n', perTarget);
    expect(diffs[0]).toContain('#{{ params.port }}');
    expect(specsIn(sources[0], 'page@a', 'page@b')).toEqual([
      { content: 'debug = yes\nport = 80\n' },
      { content: 'debug = no\nport = 80\n' },
    ]);
    expect((await set('own@b', 'content', 'new', perTarget)).diffs[0]).toBe('b.txt:\n- b\n+ new');
  });
});

describe('overrides', () => {
  const body = yaml`
    params: { port: 80, host: x.test }
    secrets: { key: { env: KEY } }
    targets: { a: { type: demo }, b: { type: demo } }
    resources:
      x:
        type: demo.thing
        target: [a, b]
        spec:
          size: 1
          text: "host #{{ params.host }} port #{{ params.port }}"
          key: #{{ secrets.key }}
          list: [1, 2]
          env:
            A: 1
            B: 1
        overrides:
          b:
            size: 2
            env:
              B: 2
      alone: { type: demo.thing, spec: { size: 1 } }
  `;
  const open = () => loadStack(body, { env: { KEY: 'marked-secret' } });

  it('take the edits of the fields that they set, and the spec takes the rest', async () => {
    const { set } = await open();
    expect((await set('x@b', 'size', 3)).diffs).toEqual(['- size: 2\n+ size: 3']);
    expect((await set('x@a', 'size', 3)).diffs).toEqual(['- size: 1\n+ size: 3']);
    expect((await set('x@b', 'env', { A: 5, B: 6 })).diffs).toEqual(['- A: 1\n+ A: 5\n- B: 2\n+ B: 6']);
  });

  it('remove a field with null, so that the common one does not come back', async () => {
    const { sources } = await (await open()).set('x@b', 'size', undefined);
    expect(specsIn(sources[0], 'x@a', 'x@b')?.map(({ size }) => size)).toEqual([1, undefined]);
  });

  it.each([
    ['x@a', 'size', 3, '+ a:\n+ size: 3'],
    ['x@b', 'size', 3, '- size: 2\n+ size: 3'],
    ['x@b', 'env.A', 3, '+ A: 3'],
    ['x@b', 'text', 'host x.test port 81', '+ text: host #{{ params.host }} port 81'],
    ['x@b', 'list', undefined, '+ list: null'],
    [
      'alone',
      'size',
      3,
      '- alone: { type: demo.thing, spec: { size: 1 } }\n+ alone: { type: demo.thing, spec: { size: 3 } }',
    ],
  ])('are written for %s %s when it is asked for per target', async (address, field, live, diff) => {
    expect((await (await open()).set(address, field, live, perTarget)).diffs[0]).toBe(diff);
  });

  it('hold the whole of a list, since lists do not merge', async () => {
    const { sources } = await (await open()).set('x@a', 'list[1]', 9, perTarget);
    expect(specsIn(sources[0], 'x@a', 'x@b')).toMatchObject([{ list: [1, 9] }, { list: [1, 2] }]);
  });

  it('are not written for a list whose other items are not known', async () => {
    const { set } = await loadStack(body.replace('[1, 2]', '["${{ resources.alone.outputs.id }}", 2]'), {
      secrets: 'skipped',
    });
    expect((await set('x@a', 'list[1]', 9, perTarget)).diffs).toEqual([expect.not.stringContaining('+ a:')]);
  });

  it('never take the place of a secret', async () => {
    const { diffs, refusal } = await (await open()).set('x@a', 'key', 'rotated', perTarget);
    expect(diffs).toEqual([]);
    expect(refusal).toContain('comes from a secret');
  });
});
