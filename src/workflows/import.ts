import { movementsBetween } from '../capture/movements.ts';
import { type View, viewOf } from '../capture/view.ts';
import { nameFields } from '../engine/field-names.ts';
import { declaredNames, nameKey } from '../engine/matching.ts';
import { type Change, isWrite, type Plan } from '../engine/plan.ts';
import type { Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import { type Diagnostic, fail, UserError, warning } from '../model/diagnostic.ts';
import type { Addition, WholeFile } from '../model/format.ts';
import type { Found, LeftOut } from '../model/platform.ts';
import { canonical, UNKNOWN } from '../model/value.ts';
import { groupBy } from '../support/collections.ts';
import { overlayFiles, realPath } from '../support/source-files.ts';
import { HOST_PLATFORM, type ImportSearch, searchTargets } from './import-search.ts';
import { sensitivityOf } from './import-secrets.ts';
import { loadStack } from './load.ts';
import type { Workbench } from './workbench.ts';

export interface ImportRequest extends ImportSearch {
  readonly allowSensitive?: boolean | undefined;
}

/** Proven additions to the source. Nothing has been written yet. */
export interface Import {
  readonly imported: readonly Change[];
  /** What matches, and is nothing to declare. */
  readonly leftOut: readonly LeftOut[];
  /** What ought to have been imported, and is not. */
  readonly refused: readonly LeftOut[];
  readonly warnings: readonly Diagnostic[];
  /** Each file that is new or grows. */
  readonly files: ReadonlyMap<string, WholeFile>;
  readonly plan?: Plan | undefined;
  /** The source before and after, if there is an addition. */
  readonly views?: readonly [View, View] | undefined;
}

interface Sighting extends Found {
  readonly target: string;
}

/** Finds the objects, and proves that a plan of the source with them in it has nothing to write. It changes nothing. */
export async function prepareImport(bench: Workbench, request: ImportRequest): Promise<Import> {
  const searched = await searchTargets(bench, request);
  const on = (target: string, { what, reason }: LeftOut): LeftOut => ({
    what: searched.length > 1 ? `${what} on ${target}` : what,
    reason,
  });
  const leftOut = searched.flatMap(({ target, leftOut: some }) => some.map((each) => on(target.name, each)));
  const refused = searched.flatMap(({ target, unread }) => unread.map((each) => on(target.name, each)));
  const all = searched.flatMap(({ target, found }) => found.map((object) => ({ ...object, target: target.name })));
  if (all.length + leftOut.length + refused.length === 0)
    fail('no live object matches', 'Check the namespace, kind, name and label.');

  type Objection = string | undefined;
  const passing = async (
    objects: readonly Sighting[],
    objectionTo: (object: Sighting) => Objection | Promise<Objection>,
  ): Promise<Sighting[]> => {
    const passed: Sighting[] = [];
    for (const object of objects) {
      const reason = await objectionTo(object);
      if (reason === undefined) passed.push(object);
      else refused.push(on(object.target, { what: object.identity, reason }));
    }
    return passed;
  };

  const stackFile = realPath(bench.location.path);
  let found = await passing(all, (object) => sensitivityOf(bench, object, request.allowSensitive));
  while (found.length > 0) {
    const { changeOf, edited, ...trial } = await tryOut(bench, found);
    const proven = await passing(found, (object) => disagreementIn(changeOf(object), stackFile));
    if (proven.length === found.length) {
      const ours = new Set(found.map(changeOf));
      const imported = trial.plan.changes.filter((change) => ours.has(change));
      return { ...trial, imported, refused, leftOut, warnings: await checkEnvironments(bench, edited) };
    }
    found = proven;
  }
  return { imported: [], refused, leftOut, warnings: [], files: new Map() };
}

interface Trial extends Pick<Import, 'files' | 'views'> {
  readonly plan: Plan;
  readonly edited: SourceFiles;
  readonly changeOf: (object: Sighting) => Change | undefined;
}

async function tryOut(bench: Workbench, found: readonly Sighting[]): Promise<Trial> {
  const { request, location, catalog } = bench;
  const disk = request.context.files;
  const files =
    (await location.format.add?.(location.path, additionsOf(bench, found), disk)) ?? new Map<string, WholeFile>();
  const edited = overlayFiles(disk, new Map(Array.from(files, ([file, { content }]) => [realPath(file), content])));
  const stack = await loadStack(request, location, catalog, { secrets: 'required', files: edited });
  const views = [viewOf(bench.stack, () => UNKNOWN), viewOf(stack, () => UNKNOWN)] as const;
  for (const { effect, name } of movementsBetween(...views, () => ({ paths: [], mayGo: false }))) {
    if (effect !== 'add')
      fail(`importing these would also ${effect} ${name}`, 'Nothing was changed. Import into a folder of their own.');
  }
  const names = declaredNames(stack);
  const addressOf = ({ target, identity }: Sighting): string | undefined => names.get(nameKey(target, identity));
  const selected = new Set([...found.flatMap((object) => addressOf(object) ?? []), ...neighbours(stack, found)]);
  const plan = await bench.plan({ selected }, stack);
  const changes = new Map(plan.changes.flatMap((change) => (change.resource ? [[change.address, change]] : [])));
  return { files, edited, plan, views, changeOf: (object) => changes.get(addressOf(object) ?? '') };
}

/** What is equal on several targets is declared once. */
function additionsOf({ catalog }: Workbench, found: readonly Sighting[]): Addition[] {
  const alike = groupBy(found, ({ type, identity, spec }) => canonical([type, identity, spec]));
  return Array.from(alike.values(), (group) => ({
    ...group[0],
    isPrivate: group.some(({ isPrivate }) => isPrivate),
    targets: group.map(({ target }) => target),
    contentField: catalog.kind(group[0])?.type.contentField,
  }));
}

/** On a host two paths may lead to one object, which shows only when both are read. */
function neighbours({ resources, targets }: Stack, found: readonly Sighting[]): string[] {
  const hosts = new Set(
    found.map(({ target }) => target).filter((name) => targets.get(name)?.platform === HOST_PLATFORM),
  );
  return [...resources]
    .filter(([, { declaration, kind }]) => kind.type.kind === 'object' && hosts.has(declaration.address.target))
    .map(([address]) => address);
}

function disagreementIn(change: Change | undefined, stackFile: string): string | undefined {
  if (change === undefined) return 'the source would leave it out, or give it another name';
  const live = change.situation?.live;
  if (live?.status === 'present' && live.canonical === stackFile) return 'it is the stack file itself';
  const differing = change.fields.filter(({ side }) => side !== undefined);
  if (differing.length > 0) return `as the source would give it, ${nameFields(differing)} would differ`;
  return isWrite(change.action) || change.action === 'blocked' ? change.detail : undefined;
}

/** A declaration holds in every environment, and was proven in only one. It must at least break none of the others. */
async function checkEnvironments(
  { request, location, catalog, stack }: Workbench,
  edited: SourceFiles,
): Promise<Diagnostic[]> {
  const others = [undefined, ...stack.source.environments].filter((name) => name !== request.environment);
  for (const environment of others) {
    const faultIn = (files?: SourceFiles): Promise<string | undefined> =>
      loadStack({ ...request, environment }, location, catalog, { secrets: 'skipped', files }).then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof UserError) return error.message;
          throw error;
        },
      );
    const fault = await faultIn(edited);
    if (fault === undefined || (await faultIn()) !== undefined) continue;
    const where = environment === undefined ? 'the stack with no environment' : `environment ${environment}`;
    fail(`importing these would break ${where}: ${fault}`, 'Nothing was changed. Declare the target for all of them.');
  }
  if (others.length === 0) return [];
  return [warning('the declarations hold in every environment', 'Plan the others, where they may be work to do.')];
}
