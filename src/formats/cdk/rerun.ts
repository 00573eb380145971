import { readdir, readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Context } from '../../model/context.ts';
import { type Diagnostic, fail, type Origin, UserError } from '../../model/diagnostic.ts';
import { type Copy, inEditedCopy } from '../../support/code/edited-copy.ts';
import { keepsTypeChecking } from '../../support/code/type-check.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { diskFiles, overlayFiles, realPath } from '../../support/source-files.ts';
import type { Account } from '../cloudformation/account.ts';
import { type App, type Synthesized, synthesizeAnew } from './app.ts';
import { type Assembly, readAssembly } from './assembly.ts';

const TRACING = '--enable-source-maps --stack-trace-limit=200';
const HASH = /[\da-f]{32,}/g;
const FRAME = /\(((?:file:\/\/)?\/.+):(\d+):(\d+)\)$/;
/** Older versions write it bare, and newer ones lose the column at the top level of an ES module. */
const BARE_FRAME = /((?:file:\/\/)?\/.+?):(\d+)(?::(\d+))?/;

/**
 * Runs the app in a copy that has the edits of `context.files`, and has it tell where each construct is made. The result
 * reads as if it lay in the app's own folder, so that an asset that is the same is at the same place.
 */
export function synthesizeInCopy(app: App, account: Account, context: Context): Promise<Synthesized> {
  const NODE_OPTIONS = `${context.env.NODE_OPTIONS ?? ''} ${TRACING}`;
  const tracing = { ...context, env: { ...context.env, NODE_OPTIONS, CDK_DEBUG: 'true' } };
  return inEditedCopy(app.folder, context.files, async (copy) => {
    const folder = copy.pathOf(app.folder);
    const checking = (): Promise<void> => keepsTypeChecking(app.folder, context.files, copy, context);
    const running = synthesizeAnew({ ...app, folder, output: 'cdk.out' }, account, tracing);
    // Both end before the copy goes. A build may make what the compiler needs.
    const results = await Promise.allSettled([running, app.build ? running.then(checking) : checking()]);
    for (const result of results) if (result.status === 'rejected') throw restored(diagnosticsOf(result.reason), copy);
    const output = resolve(app.folder, app.output ?? 'cdk.out');
    const hashes = await hashesOf(app, context);
    const respelt = (text: string): string => copy.restore(text).replace(HASH, (hash) => hashes.get(hash) ?? hash);
    const files = overlayFiles(diskFiles(), await textsIn(join(folder, 'cdk.out'), realPath(output), respelt));
    return { assembly: await readAssembly(output, files), files };
  });
}

function restored(diagnostics: readonly Diagnostic[], { restore }: Copy): UserError {
  return new UserError(
    diagnostics.map(({ severity, message, hint = '' }) => {
      const thrown = /^(?! +at )(.+)\n +at /m.exec(hint)?.[1];
      return { severity, message: restore(thrown ? `${message}: ${thrown}` : message), hint: restore(hint) };
    }),
  );
}

/** The manifests and templates of an assembly and its stages, by the paths that they would have in `as`. */
async function textsIn(folder: string, as: string, respelt: (text: string) => string): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const [path, name] = [join(folder, entry.name), join(as, entry.name)];
    if (entry.isDirectory() && entry.name.startsWith('assembly-'))
      for (const [inner, text] of await textsIn(path, name, respelt)) texts.set(inner, text);
    else if (entry.isFile() && /^(?!asset\.|tree\.).*\.json$/.test(entry.name))
      texts.set(name, respelt(await readFile(path, 'utf8')));
  }
  return texts;
}

/** For each hash that the app gives in a copy, the one that it gives in its own folder. */
function hashesOf({ folder }: App, context: Context): Promise<Map<string, string>> {
  return context.once(`hashes ${folder}`, async () => new Map<string, string>());
}

/**
 * An edit can be told from noise only if the app gives the same without one. Hashes may differ, as a bundle names its
 * packages by their real paths. They are noted, and one that differs again in the next copy counts as moved.
 */
export async function requireSame(first: Synthesized, second: Synthesized, app: App, context: Context): Promise<void> {
  const templatesOf = ({ assembly }: Synthesized): string[] =>
    assembly.stacks.flatMap(({ templateFile, templates }) => [
      templateFile,
      ...templates.map(({ source }) => resolve(source.folder as string, source.path as string)),
    ]);
  const hashes = await hashesOf(app, context);
  for (const file of new Set([...templatesOf(first), ...templatesOf(second)])) {
    const textIn = async (run: Synthesized): Promise<string> =>
      templatesOf(run).includes(file) ? run.files.text(file) : '';
    const [own, copied] = [await textIn(first), await textIn(second)];
    if (own.replace(HASH, '') !== copied.replace(HASH, ''))
      fail(
        `the app gives different output on two runs (${relative(app.folder, file)}), so no edit of it can be proven`,
      );
    const originals = own.match(HASH) ?? [];
    for (const [index, hash] of (copied.match(HASH) ?? []).entries())
      if (hash !== originals[index]) hashes.set(hash, originals[index] ?? hash);
  }
}

/** Those in the user's own files, innermost first. */
export function framesIn({ stacks }: Assembly, construct: string): Origin[] {
  const lines = stacks.find(({ traces }) => traces.has(construct))?.traces.get(construct) ?? [];
  return lines.flatMap((text) => {
    const [, file, line, column = 0] = FRAME.exec(String(text)) ?? BARE_FRAME.exec(String(text)) ?? [];
    if (file === undefined || file.includes('/node_modules/')) return [];
    return { file: file.startsWith('file:') ? fileURLToPath(file) : file, line: Number(line), column: Number(column) };
  });
}
