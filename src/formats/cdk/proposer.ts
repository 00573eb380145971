import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Proposal } from '../../model/format.ts';
import type { Account } from '../cloudformation/account.ts';
import type { CodeEdit } from '../cloudformation/stack.ts';
import { type App, codeEditsOf, type Synthesized } from './app.ts';
import type { Written } from './code/propose.ts';

const OTHER_LANGUAGES = /(?:^|[\s/])(?:python[\d.]*|mvnw?|gradlew?|dotnet|go)(?:\s|$)|\.py(?:\s|$)/;

/** Nothing that edits code is loaded, nor the app run again, until an edit is asked for. */
export function proposer(
  app: App,
  account: Account,
  first: Synthesized,
  context: Context,
): (edit: CodeEdit) => Promise<Proposal> {
  let written: Promise<Written> | undefined;
  return async (edit) => {
    written ??= writtenOf(app, account, first, context);
    return (await import('./code/propose.ts')).proposeInCode(await written, edit);
  };
}

async function writtenOf(app: App, account: Account, first: Synthesized, context: Context): Promise<Written> {
  const { framesIn, requireSame, synthesizeInCopy } = await import('./rerun.ts');
  let second: Promise<Synthesized> | undefined;
  async function again(): Promise<Synthesized> {
    if (OTHER_LANGUAGES.test(app.command)) fail('trueup edits CDK apps in TypeScript and JavaScript only');
    // Edited code has been run with tracing already.
    if ((await codeEditsOf(app, context)).length > 0) return first;
    const result = await synthesizeInCopy(app, account, context);
    await requireSame(first, result, app, context);
    return result;
  }
  return {
    folder: app.folder,
    context,
    framesOf: (construct) => framesIn(first.assembly, construct),
    traced: async (construct) => framesIn((await (second ??= again())).assembly, construct),
  };
}
