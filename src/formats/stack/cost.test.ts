import { describe, expect, it, vi } from 'vitest';
import { loadStack } from '../../../test/formats/stack-harness.ts';
import { UNKNOWN } from '../../model/value.ts';
import { parseTree } from '../../support/yaml/tree.ts';

const cel = vi.hoisted(() => ({ isLoaded: false }));

vi.mock('../../support/yaml/tree.ts', { spy: true });
vi.mock('../../support/expressions/cel.ts', (original) => {
  cel.isLoaded = true;
  return original();
});

describe('the cost of a stack', () => {
  it('includes CEL only once an expression is more than a name', async () => {
    await loadStack('params: { a: [1] }\noutputs: { a: "item ${{ params.a[0] }}" }');
    expect(cel.isLoaded).toBe(false);
    await loadStack('outputs: { a: "${{ 1 + 1 }}" }');
    expect(cel.isLoaded).toBe(true);
  });

  it('is no syntax tree for loading, and one for any number of proposals', async () => {
    const entries = Array.from({ length: 1000 }, (_, n) => `  r${n}: { type: demo.thing, spec: { x: ${n} } }`);
    const { source } = await loadStack(['resources:', ...entries].join('\n'));
    expect(parseTree).not.toHaveBeenCalled();

    const request = { kind: 'field', path: ['x'], value: 'new', perTarget: false, outputs: () => UNKNOWN } as const;
    const proposals = await Promise.all(source.declarations.slice(0, 100).map(({ site }) => site.propose(request)));
    expect(proposals.filter(({ candidates }) => candidates.length > 0)).toHaveLength(100);
    expect(parseTree).toHaveBeenCalledOnce();
  });

  it('leaves the call stack alone in a long chain of params', async () => {
    const chain = Array.from({ length: 10_000 }, (_, n) => `  p${n}: \${{ params.p${n + 1} }}`);
    const { source } = await loadStack(
      ['params:', ...chain, '  p10000: end', 'outputs:', '  a: ${{ params.p0 }}'].join('\n'),
    );
    expect(source.outputs).toEqual({ a: 'end' });
  });
});
