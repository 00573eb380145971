/**
 * Does what a page of docs/guides/ says, with the built command, and expects what the page shows.
 *
 * - A block with `title="PATH"` is a file to write.
 * - A `console` block has commands after `$ `, each with all that it prints. One that does not exit with 0 ends in
 *   `# exits with N`.
 * - `<!-- by hand: NAME -->` marks what the reader does elsewhere, such as in a web console. The test supplies it.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { ROOT, TRUEUP } from '../../scripts/project.js';
import { scratchFolder } from '../scratch.ts';

export interface Reader {
  readonly env?: NodeJS.ProcessEnv;
  readonly byHand?: Readonly<Record<string, (folder: string) => unknown>>;
  /** Names that the test has made up, and what the page calls each. */
  readonly aliases?: Readonly<Record<string, string>>;
}

const STEP = /^```(?<info>.*)\n(?<body>[^]*?)^```$|^<!-- by hand: (?<deed>.+) -->$/gm;

export const guide = (name: string) => readFileSync(join(ROOT, 'docs/guides', `${name}.md`), 'utf8');

export async function expectAsShown(page: string, { env = {}, byHand = {}, aliases = {} }: Reader = {}) {
  const [folder, home] = [scratchFolder(), scratchFolder()];
  symlinkSync(TRUEUP, join(home, 'trueup'));
  const shell = { cwd: folder, env: { ...env, HOME: home, PATH: home + delimiter + (env.PATH ?? process.env.PATH) } };
  const steps = Array.from(page.matchAll(STEP), ({ groups }) => groups!);
  expect(steps.flatMap(({ deed }) => deed ?? [])).toEqual(Object.keys(byHand));

  for (const { info = '', body = '', deed } of steps) {
    const file = /title="(.+)"/.exec(info)?.[1];
    if (deed) await byHand[deed]!(folder);
    else if (file) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), body);
    } else {
      expect(`${info} ${body}`, 'a block that is neither a file nor commands').toMatch(/^console \$ /);
      for (const exchange of body.split(/^\$ /m).slice(1)) {
        const [command = '', ...shown] = exchange.split('\n');
        const child = spawn('sh', ['-c', `exec 2>&1; ${command}`], { ...shell, stdio: ['ignore', 'pipe', 'ignore'] });
        const [printed, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
        const renamed = Object.entries(aliases).reduce((all, [name, alias]) => all.replaceAll(name, alias), printed);
        expect(timeless(renamed), command).toBe(timeless(shown.join('\n')));
        expect(status, command).toBe(Number(/# exits with (\d)$/.exec(command)?.[1] ?? 0));
      }
    }
  }
}

/** Without what depends on the clock: times, how long a change took, and the lines that a slow run adds. */
function timeless(output: string) {
  return output
    .replaceAll(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC/g, 'TIME')
    .replaceAll(/^(?:Reading |\d+ of \d+ done).*\n/gm, '')
    .replaceAll(/ \((?:\d+[ms] ?)+\)$| +$/gm, '')
    .trim();
}
