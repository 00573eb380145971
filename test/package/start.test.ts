import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { freshMachine, INSTALLING, lacksFreshMachine } from './fresh-machine.ts';

it.skipIf(lacksFreshMachine())(
  'npm start turns a live edit into a one-line diff in a fresh clone',
  INSTALLING,
  async () => {
    const { home, clone, run } = await freshMachine();

    const output = await run(clone, 'npm', 'start');

    expect(output.match(/(?<=^\$ trueup )\w+/gm)).toEqual(['apply', 'drift', 'capture', 'plan']);
    const diff = output.slice(output.indexOf('\n5. '), output.indexOf('\n6. '));
    expect(diff.match(/^[-+] .*/gm)).toEqual(['-        workers = 4', '+        workers = 16']);
    expect(await run(clone, 'git', 'status', '--porcelain')).toBe('');
    expect(existsSync(join(home, '.config/trueup'))).toBe(false);
  },
);
