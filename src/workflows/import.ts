import { linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commitEdits } from '../capture/commit.ts';
import { movementsBetween } from '../capture/movements.ts';
import { viewOf } from '../capture/view.ts';
import { recordOnly, targetEntries } from '../engine/bookkeeping.ts';
import { nameFields } from '../engine/compare.ts';
import { Destinations } from '../engine/destinations.ts';
import { declaredNames, nameKey } from '../engine/matching.ts';
import { type Change, isWrite, type Plan } from '../engine/plan.ts';
import { credentialsIn } from '../model/credentials.ts';
import { fail, messageOf, UserError } from '../model/diagnostic.ts';
import { valueAt } from '../model/field-path.ts';
import type { Discovered, Found, LeftOut, Search } from '../model/platform.ts';
import { UNKNOWN } from '../model/value.ts';
import { overlayFiles, realPath, systemReason } from '../support/source-files.ts';
import { loadStack } from './load.ts';
import type { Workbench } from './workbench.ts';

export interface ImportRequest extends Search {
  readonly allowSensitive?: boolean | undefined;
}

/** Proven additions to the source. Nothing has been written yet. */
export interface Import extends Pick<Discovered, 'leftOut'> {
  readonly imported: readonly Change[];
  /** What ought to have been imported, and is not. */
  readonly refused: readonly LeftOut[];
  /** The whole text of each file that is new or grows. */
  readonly files: ReadonlyMap<string, string>;
  readonly plan?: Plan | undefined;
}

/** Finds the objects, and proves that a plan of the source with them in it has nothing to write. It changes nothing. */
export async function prepareImport(bench: Workbench, request: ImportRequest): Promise<Import> {
  const { target, found: all, leftOut, unread } = await discover(bench, request);
  if (all.length + leftOut.length + unread.length === 0)
    fail('no live object matches', 'Check the namespace, kind, name and label.');
  const refused = [...unread];
  const passing = (objects: readonly Found[], objectionTo: (object: Found) => string | undefined): Found[] =>
    objects.filter((object) => {
      const reason = objectionTo(object);
      if (reason !== undefined) refused.push({ what: object.identity, reason });
      return reason === undefined;
    });

  for (let found = passing(all, (object) => sensitivityOf(bench, object, request)); found.length > 0; ) {
    const { files, plan } = await tryOut(bench, target, found);
    const changes = new Map(plan.changes.map((change) => [change.identity, change]));
    const proven = passing(found, ({ identity }) => disagreementIn(changes.get(identity)));
    if (proven.length === found.length) return { imported: plan.changes, refused, leftOut, files, plan };
    found = proven;
  }
  return { imported: [], refused, leftOut, files: new Map() };
}

async function discover(bench: Workbench, search: Search): Promise<Discovered & { readonly target: string }> {
  const { stack, location, catalog, ledger, keys, observer } = bench;
  const [target] = stack.source.targets;
  const platform = target && (await catalog.loadPlatform(target.platform));
  if (location.format.add === undefined || target === undefined || platform?.discover === undefined)
    return fail(
      `import cannot add to ${location.path}`,
      'Give -f a folder for Kubernetes manifests, and include that.',
    );
  const destination = new Destinations(stack, ledger.state, keys.cipher, () => UNKNOWN).declared(target.name, platform);
  const declared = declaredNames(stack);
  const facts = { names: (identity: string) => declared.has(nameKey(target.name, identity)) };
  try {
    const link = await observer.link(destination ?? fail(`target ${target.name} is not known yet`, 'Apply first.'));
    return { ...(await platform.discover(link, search, facts)), target: target.name };
  } catch (error) {
    if (error instanceof UserError) throw error;
    return fail(`cannot read target ${target.name}: ${messageOf(error)}`);
  }
}

function sensitivityOf(
  { keys, catalog }: Workbench,
  { type, spec }: Found,
  { allowSensitive }: ImportRequest,
): string | undefined {
  const fields = catalog.kind({ type })?.fields.leavesOf(spec) ?? [];
  const secret = fields.find(({ path }) => keys.secrets.foundIn(valueAt(spec, path)));
  if (secret) return `${secret.key} holds a secret`;
  const sensitive = allowSensitive
    ? undefined
    : fields.find(({ key, path }) => credentialsIn(key, valueAt(spec, path)).length > 0);
  return sensitive && `${sensitive.key} looks like a credential; give --allow-sensitive to write it as it is`;
}

async function tryOut(
  bench: Workbench,
  target: string,
  found: readonly Found[],
): Promise<{ files: Import['files']; plan: Plan }> {
  const { request, location, catalog, stack: before } = bench;
  const files = (await location.format.add?.(location.path, found, request.context.files)) ?? new Map<string, string>();
  const edited = overlayFiles(request.context.files, files);
  const stack = await loadStack(request, location, catalog, { secrets: 'required', files: edited });
  const stays = { paths: [], mayGo: false };
  for (const { effect, name } of movementsBetween(
    viewOf(before, () => UNKNOWN),
    viewOf(stack, () => UNKNOWN),
    () => stays,
  )) {
    if (effect !== 'add')
      fail(`importing these would also ${effect} ${name}`, 'Nothing was changed. Import into a folder of their own.');
  }
  const names = declaredNames(stack);
  const selected = new Set(found.flatMap(({ identity }) => names.get(nameKey(target, identity)) ?? []));
  return { files, plan: await bench.plan({ selected }, stack) };
}

function disagreementIn(change: Change | undefined): string | undefined {
  if (change === undefined) return 'the source would leave it out, or give it another name';
  const differing = change.fields.filter(({ side }) => side !== undefined);
  if (differing.length > 0) return `as the source would give it, ${nameFields(differing)} would differ`;
  return isWrite(change.action) || change.action === 'blocked' ? change.detail : undefined;
}

/** New files come first, as an edited one may name them, and the record last. Cut short, it can be run again. */
export async function writeImport({ ledger, keys, request }: Workbench, { files, plan }: Import): Promise<void> {
  if (plan === undefined) return;
  const disk = request.context.files;
  const edits = [];
  for (const [file, after] of files) {
    if ((await disk.kind(file)) === undefined) createFile(file, after);
    else edits.push({ file: realPath(file), before: await disk.content(file), after });
  }
  await commitEdits(edits, ledger);
  const { state } = ledger;
  await ledger.record([
    ...targetEntries(plan.changes, plan.stack.root, state, keys.cipher),
    ...plan.changes.flatMap((change) => recordOnly(change, plan, state, keys)),
  ]);
}

/** It appears whole, and never over a file that has appeared meanwhile. */
function createFile(file: string, text: string): void {
  const draft = join(dirname(file), '.trueup-import.new');
  try {
    mkdirSync(dirname(file), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { flush: true });
    linkSync(draft, file);
    rmSync(draft);
  } catch (error) {
    fail(`cannot write ${file}: ${systemReason(error)}`, 'The files before it stay. Import again for the rest.');
  }
}
