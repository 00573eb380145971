import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { COMMANDS } from '../../src/cli/catalogue.ts';
import { buildProgram } from '../../src/cli/program.ts';
import type { World } from '../../src/cli/world.ts';
import { ACTIONS } from '../../src/model/verdict.ts';
import { PLATFORMS } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';
import { exampleOf, typesPage } from './types-page.ts';

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const platforms = await Promise.all(PLATFORMS.map(({ load }) => load()));

const silent = { write: () => {} };
const world: World = {
  cwd: ROOT,
  env: {},
  stdout: silent,
  stderr: silent,
  ask: undefined,
  onInterrupt: () => () => {},
};
/** Reads a command line, and runs nothing. */
const newProgram = (): Command => buildProgram(world, async () => {});

function commandsUnder(parent: Command, words: readonly string[] = []): (readonly [name: string, command: Command])[] {
  return parent.commands.flatMap((command) => {
    const path = [...words, command.name()];
    const isMereGroup = command.commands.length > 0 && command.options.length === 0;
    return [...(isMereGroup ? [] : [[path.join(' '), command] as const]), ...commandsUnder(command, path)];
  });
}

describe('docs/types.md', () => {
  it('is what the types say of themselves', async () => {
    await expect(typesPage(platforms)).toMatchFileSnapshot(join(ROOT, 'docs/types.md'));
  });

  it.each(platforms.flatMap(({ types }) => types))('has a valid example of $name', async (type) => {
    const project = new Project({ 'trueup.yaml': `version: 1\n${exampleOf(type)}\n` });

    expect(await project.run('validate')).toMatchObject({ output: 'Valid: 1 resource.\n' });
  });
});

describe('docs/commands.md', () => {
  const page = read('docs/commands.md');
  const rowOf = (start: string): string =>
    page.split('\n').find((line) => new RegExp(`^\\| \`(?:-\\w, )?${start}[ \`]`).test(line)) ?? '';
  const program = newProgram();

  it.each(commandsUnder(program))('has a row for `%s` with exactly its flags', (name, { options }) => {
    const flags = rowOf(name).split(' | ')[2];

    expect(flags).toBeDefined();
    expect(flags?.match(/--[\w-]+/g) ?? []).toEqual(options.map(({ long }) => long));
  });

  it('has a row for every flag', () => {
    const options = [program, ...commandsUnder(program).map(([, command]) => command)].flatMap(
      (command) => command.options,
    );

    expect(options.map(({ long = '' }) => long).filter((long) => rowOf(long) === '')).toEqual([]);
  });

  it('names every action and reason', () => {
    const unions = read('src/model/verdict.ts').match(/export type \w*Reason =[^;]+/g) ?? [];
    const reasons = unions.join().match(/(?<=')[\w-]+(?=')/g) ?? [];

    expect(reasons).toContain('read-failed');
    expect([...ACTIONS, ...reasons].filter((code) => !page.includes(`\`${code}\``))).toEqual([]);
  });
});

describe('help', () => {
  it('wraps its descriptions at 80 columns', async () => {
    const { stdout } = await new Project().must('--help');

    expect(stdout).toMatch(/^ {2}--state <URL> +where the state is: .*\n {30}kubernetes:/m);
  });

  it.each(commandsUnder(newProgram()))('of `%s` has an example, however it is asked for', async (name) => {
    const project = new Project();

    const { stdout } = await project.must(...name.split(' '), '--help');

    expect(stdout).toContain(`Examples:\n  trueup ${name}`);
    expect((await project.must('help', ...name.split(' '))).stdout).toBe(stdout);
  });

  it.each(
    Object.values(COMMANDS)
      .flat()
      .flatMap(({ examples }) => examples),
  )('has in `%s` an example that parses', async (line) => {
    const args = line.replace(/ [|>] .*/, '').match(/"[^"]*"|\S+/g) ?? [];

    await expect(newProgram().parseAsync(args, { from: 'user' })).resolves.toBeDefined();
  });
});
