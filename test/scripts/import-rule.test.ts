import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { importProblems } from '../../scripts/import-rule.js';
import { ROOT } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';

const problemsIn = (files: Record<string, string>) => importProblems(scratchFolder(files));

describe('the import rule', () => {
  it('allows the rows above, the same row and the package manifest', () => {
    const problems = problemsIn({
      'capture/edit.ts': `import '../engine/plan.ts'; import '../model/value.ts'; import './prove.ts';`,
      'formats/cdk/load.ts': `import '../cloudformation/load.ts'; import '../../platforms/aws/types.ts';`,
      'workflows/registry.ts': `await import('../platforms/host/index.ts');`,
      'cli/trueup.ts': `import manifest from '../../package.json' with { type: 'json' };`,
    });
    expect(problems).toEqual([]);
  });

  it.each([
    `import { plan } from '../engine/plan.ts';`,
    `import type { Plan } from '../engine/plan.ts';`,
    `export * from '../engine/plan.ts';`,
    `import '../engine/plan.ts';`,
    `await import('../engine/plan.ts');`,
  ])('refuses a row below: %s', (statement) => {
    expect(problemsIn({ 'model/value.ts': `\n${statement}` })).toEqual([
      'src/model/value.ts:2: model imports engine, which is in a row below it',
    ]);
  });

  it.each(['engine', 'capture', 'rules'])('keeps platforms and formats out of %s', (part) => {
    const text = `import '../platforms/host/file.ts';\nimport '../formats/stack/load.ts';`;
    expect(problemsIn({ [`${part}/a.ts`]: text })).toEqual([
      expect.stringContaining(`:1: ${part} imports platforms/host`),
      expect.stringContaining(`:2: ${part} imports formats/stack`),
    ]);
  });

  it('prints a cycle within a row whole, though no file is in a cycle', () => {
    const problems = problemsIn({
      'engine/a.ts': `import '../state/b.ts';`,
      'state/c.ts': `import '../report/d.ts';`,
      'report/e.ts': `import '../engine/f.ts';`,
    });
    expect(problems).toEqual(['src/report/e.ts:1: this import closes the cycle engine -> state -> report -> engine']);
  });

  it('finds a cycle between two platforms', () => {
    const problems = problemsIn({
      'platforms/aws/a.ts': `import '../host/b.ts';`,
      'platforms/host/b.ts': `import '../aws/c.ts';`,
    });
    expect(problems).toEqual([expect.stringContaining('platforms/aws -> platforms/host -> platforms/aws')]);
  });

  it('refuses a folder that has no row, and an import from outside the source', () => {
    expect(problemsIn({ 'utils/a.ts': '', 'cli/b.ts': `import '../../test/scratch.ts';` })).toEqual([
      expect.stringContaining('src/utils/a.ts:1: its folder is in no row'),
      'src/cli/b.ts:1: cli imports test/scratch.ts, which is in no row',
    ]);
  });

  it('lets unit tests import anything', () => {
    expect(problemsIn({ 'model/value.test.ts': `import '../cli/main.ts';` })).toEqual([]);
  });

  it('fails the command that checks it', () => {
    const source = scratchFolder({ 'model/value.ts': `import '../cli/main.ts';` });
    const check = spawnSync(process.execPath, [join(ROOT, 'scripts/import-rule.js'), source], { encoding: 'utf8' });
    expect(check).toMatchObject({ status: 1, stdout: expect.stringContaining('model imports cli') });
  });
});
