import { existsSync, mkdirSync, readdirSync, rmdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { stackFileIn } from '../../formats/stack/detect.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Search } from '../../model/platform.ts';
import { importDocument, importText, refusedText, summaryText } from '../../report/import-report.ts';
import { systemReason } from '../../support/source-files.ts';
import { prepareImport } from '../../workflows/import.ts';
import { writeImport } from '../../workflows/import-writing.ts';
import { Workbench } from '../../workflows/workbench.ts';
import { type Flags, HOST_KINDS } from '../flags.ts';
import type { Invocation } from '../invocation.ts';
import { whileBusy } from '../progress.ts';
import { warnOfEdit } from './rules.ts';

export async function importObjects(invocation: Invocation): Promise<number> {
  const { flags, context, request } = invocation;
  if (flags.fromCloudformation || flags.fromCdkd)
    return (await import('./take-over.ts')).takeOver(invocation, flags.fromCdkd ? 'cdkd' : 'cloudformation');
  const open = (format = request.format): Promise<number> =>
    Workbench.with({ ...request, format }, invocation.opening(flags.dryRun ? undefined : 'import'), (bench) =>
      importInto(invocation, bench),
    );
  if (flags.target !== undefined || namedIn(flags).length > 0) return open();
  if (flags.file === undefined) {
    if ((await stackFileIn(context.cwd, context.files)) !== undefined) return open();
    if (flags.org && !flags.gvc)
      fail('import needs a place for the claims', 'Give it a folder, as in `trueup import -f claims/`.');
    const hint = 'Give it a folder for manifests, as in `trueup import -f k8s/`, or start a stack with `trueup init`.';
    fail('import needs a place for the manifests', hint);
  }
  const path = resolve(context.cwd, flags.file);
  const made = makeFolder(path);
  try {
    // There is nothing to detect in an empty folder.
    const isEmpty = statSync(path).isDirectory() && readdirSync(path).every((name) => name.startsWith('.'));
    return await open(
      request.format ?? (isEmpty ? (flags.gvc ? 'cpln' : flags.org ? 'claims' : 'manifests') : undefined),
    );
  } finally {
    if (made !== undefined) removeWhileEmpty(path, made);
  }
}

function namedIn(flags: Flags): Search['named'] {
  return HOST_KINDS.flatMap((kind) => (flags[kind] ?? []).map((name) => ({ kind, name })));
}

function removeWhileEmpty(folder: string, outermost: string): void {
  if (readdirSync(folder).length > 0) return;
  rmdirSync(folder);
  if (folder !== outermost) removeWhileEmpty(dirname(folder), outermost);
}

/** Gives the outermost folder that it had to make. */
function makeFolder(path: string): string | undefined {
  if (existsSync(path)) return undefined;
  if (/\.(?:ya?ml|json)$/i.test(path))
    fail(`${path} does not exist`, 'Give -f a folder, or a file of manifests to add to.');
  try {
    return mkdirSync(path, { recursive: true });
  } catch (error) {
    return fail(`cannot make ${path}: ${systemReason(error)}`, 'Give -f another folder.');
  }
}

async function importInto(invocation: Invocation, bench: Workbench): Promise<number> {
  const { flags, terminal, context } = invocation;
  const {
    namespace = [],
    kind = [],
    name = [],
    label = [],
    allNamespaces = false,
    allowSensitive,
    target = [],
  } = flags;
  const search = {
    namespaces: namespace,
    kinds: kind,
    names: name,
    labels: label,
    allNamespaces,
    owned: flags.owned,
    named: namedIn(flags),
  };
  const preparing = prepareImport(bench, { ...search, targets: target, allowSensitive });
  const prepared = await whileBusy(terminal, 'Reading the target', preparing);
  const document = importDocument(prepared, context.secrets);
  if (!flags.json) terminal.print(importText(document, terminal.paint, context.cwd));
  else if (!flags.yes && !flags.dryRun) terminal.note(importText(document, terminal.paintNote, context.cwd));
  terminal.note(refusedText(document, terminal.paintNote));
  terminal.report(prepared.warnings);
  await warnOfEdit(invocation, bench, prepared.views);

  const decide = async (): Promise<'nothing' | 'dry-run' | 'declined' | 'written'> => {
    if (prepared.imported.length === 0) return 'nothing';
    if (flags.dryRun) return 'dry-run';
    const what = ['manifests', 'claims'].find((each) => each === bench.location.format.name) ?? 'declarations';
    if (!(await invocation.confirm(`Write these ${what}?`))) return 'declined';
    await invocation.gently(() => writeImport(bench, prepared));
    return 'written';
  };
  const status = await decide();
  invocation.result({ ...document, status }, () => [terminal.paint('bold', summaryText(document, status))]);
  return status === 'declined' || document.refused.length > 0 ? 1 : 0;
}
