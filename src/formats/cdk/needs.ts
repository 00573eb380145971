import { join, resolve } from 'node:path';
import type { Context } from '../../model/context.ts';
import type { Need } from '../../model/need.ts';
import { programNeed } from '../../support/programs.ts';
import { type App, commandLineOf, searchPathIn } from './app.ts';

/** The first word of a plain command, after the variables that it sets. What a shell would have to work out is left. */
const PROGRAM = /^\s*(?:\w+=[^\s"'`$\\]*\s+)*([\w./@+-]+)(?:\s|$)/;
const SHELL_WORDS = new Set(['.', 'cd', 'command', 'eval', 'exec', 'export', 'for', 'if', 'set', 'source', 'unset']);

export async function appNeeds(app: App, { env, files }: Context): Promise<Need[]> {
  if ((await files.kind(resolve(app.folder, app.command)).catch(() => undefined)) === 'folder') return [];
  const origin = { file: join(app.folder, 'cdk.json'), line: 1, column: 1 };
  const there = { env: { PATH: searchPathIn(app.folder, env) }, cwd: app.folder };
  const hint = "The CDK app is run with it. Install it, or the app's packages.";
  // A build may make the program that comes after it.
  const [, program] = PROGRAM.exec(app.build ?? commandLineOf(app)) ?? [];
  if (program === undefined || SHELL_WORDS.has(program)) return [];
  return [{ ...(await programNeed([program], hint, there)), origin }];
}
