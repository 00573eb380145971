import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { bundle } from '../../scripts/build.js';
import { ROOT } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';

it('bundles raw text, lazy imports and CommonJS libraries into a program that runs outside the checkout', async () => {
  const script = 'printf "%s\\n" `date` "${1:-é}"\n';
  const source = scratchFolder({
    'main.ts': `const { report } = await import('./lazy.ts'); console.log(JSON.stringify(report));`,
    'lazy.ts': `
      import { Command } from ${JSON.stringify(join(ROOT, 'node_modules/commander/index.js'))};
      import { tryLock } from 'fs-native-extensions';
      import script from './script.sh?raw';
      export const report: object = { script, name: new Command('tool').name(), native: typeof tryLock };`,
    'script.sh': script,
  });

  const program = await bundle(join(source, 'main.ts'), scratchFolder());

  expect(JSON.parse(execFileSync(program, { encoding: 'utf8' }))).toEqual({ script, name: 'tool', native: 'function' });
});
