import { LOCAL_TARGET } from '../model/address.ts';
import { type Diagnostic, didYouMean, isError, problem, UserError, warning } from '../model/diagnostic.ts';
import type { Declaration, Registry, Source, TargetDeclaration } from '../model/format.ts';
import { hasSecret, type OutputLookup, referencesOf, reveal, UNKNOWN, type ValueMap } from '../model/value.ts';
import { addTo, groupBy } from '../support/collections.ts';
import { schemaProblems } from '../support/schema-problems.ts';
import type { Catalog, Kind } from './catalog.ts';
import { isOnLocal } from './destinations.ts';
import { hookProblems, hooksIn } from './hooks.ts';
import { moveProblems } from './moves.ts';
import { type Edge, orderNodes } from './order.ts';
import { located, outputsOf, type Resolved, resolveSpec } from './resolve.ts';

/** A source that has been checked and put in order, with nothing yet known of the state or the world. */
export interface Stack {
  readonly source: Source;
  /** Absolute. Where relative identities start. */
  readonly root: string;
  /** By address, each after all that it depends on. */
  readonly resources: ReadonlyMap<string, Resource>;
  readonly targets: ReadonlyMap<string, TargetDeclaration>;
  readonly warnings: readonly Diagnostic[];
}

export interface Resource {
  readonly declaration: Declaration;
  readonly kind: Kind;
  /** As far as the source alone tells. */
  readonly resolved: Resolved;
  /** The spec uses outputs, so it has to be resolved again when they are known. */
  readonly isDeferred: boolean;
  /** An expression refers to its outputs. */
  readonly isUsed: boolean;
  /** Addresses: declared, referred to and implied. */
  readonly dependencies: readonly string[];
  /** The addresses that restart or rerun when this changes. */
  readonly fires: readonly string[];
}

/** The platform of the target that needs no entry. */
const LOCAL_PLATFORM = 'host';

/** Throws a `UserError` with every problem of the source, the format's own included. */
export async function buildStack(source: Source, root: string, catalog: Catalog, registry: Registry): Promise<Stack> {
  const diagnostics = [...source.diagnostics, ...moveProblems(source)];
  const local: TargetDeclaration = {
    name: LOCAL_TARGET,
    platform: LOCAL_PLATFORM,
    settings: {},
    folder: root,
    locate: () => ({ file: root, line: 1, column: 1 }),
  };
  const targets = new Map([local, ...source.targets].map((target) => [target.name, target]));
  const hooks = hooksIn(source);
  await catalog.loadTypes([...source.declarations, ...hooks.map(([hook]) => hook)]);
  for (const [hook, target] of hooks) diagnostics.push(...hookProblems(hook, target, catalog, root));
  for (const target of source.targets) diagnostics.push(...(await targetProblems(target, catalog, registry)));

  const declarations = new Map(source.declarations.map((declaration) => [declaration.address.text, declaration]));
  const targetReferences = new Map([...targets].map(([name, { settings }]) => [name, referencesOf(settings)]));
  const deferred = new Set<Declaration>();
  const used = new Set([...referencesOf(source.outputs), ...[...targetReferences.values()].flat()]);
  const declared = orderNodes(source.declarations, (declaration) => {
    const { dependsOn, triggers, spec, address } = declaration;
    const references = referencesOf(spec);
    if (references.length > 0) deferred.add(declaration);
    for (const reference of references) used.add(reference);
    return dependsOn.concat(triggers, references, targetReferences.get(address.target) ?? []).flatMap((other) => {
      const earlier = declarations.get(other);
      return earlier ? [{ earlier, soft: false }] : [];
    });
  });
  for (const cycle of declared.cycles) diagnostics.push(cycleProblem(cycle));

  const hasErrors = source.diagnostics.some(isError);
  const drafts = new Map<string, Draft>();
  const lastWith = new Map<ValueMap, Draft>();
  const predicted: OutputLookup = (address, name) => {
    const draft = drafts.get(address);
    return (draft && outputsOf(draft.kind, draft.resolved, () => ({}), 'anything')(name)) ?? UNKNOWN;
  };
  for (const declaration of declared.order) {
    const kind = catalog.kindDeclaredBy(declaration);
    // A format that knows its targets has said so already.
    const isAdrift = kind !== undefined && hasErrors && !targets.has(declaration.address.target);
    const placement =
      isAdrift || declaration.obstacle ? undefined : placementProblem(declaration, kind, targets, registry);
    if (placement) diagnostics.push(placement);
    if (kind === undefined || placement) continue;
    const { absent, triggers, lifecycle } = declaration;
    if (!declaration.obstacle && (absent || triggers.length + lifecycle.ignore.length > 0))
      diagnostics.push(...lifecycleProblems(declaration, kind));
    try {
      const last = lastWith.get(declaration.spec);
      const resolved =
        last && isTwin(declaration, last.declaration) && !last.isDeferred
          ? last.resolved
          : resolveSpec(declaration, kind, root, predicted);
      for (const caution of kind.type.cautions?.(resolved.spec) ?? [])
        diagnostics.push(located(caution, declaration, warning));
      const { text } = declaration.address;
      const draft = { declaration, kind, resolved, isDeferred: deferred.has(declaration), isUsed: used.has(text) };
      drafts.set(text, draft);
      if (declaration.address.target !== LOCAL_TARGET) lastWith.set(declaration.spec, draft);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      diagnostics.push(...error.diagnostics);
    }
  }
  for (const duplicate of duplicateProblems(drafts.values())) diagnostics.push(duplicate);
  if (diagnostics.some(isError)) throw new UserError(diagnostics);
  return { source, root, targets, resources: linkResources(drafts, declared.after), warnings: diagnostics };
}

type Draft = Pick<Resource, 'declaration' | 'kind' | 'resolved' | 'isDeferred' | 'isUsed'>;

/** The same item on another remote target. */
function isTwin({ address, absent }: Declaration, other: Declaration): boolean {
  return address.item === other.address.item && absent === other.absent && address.target !== LOCAL_TARGET;
}

/** Adds the order that platforms imply, and turns each `triggers` round to face the way that changes travel. */
function linkResources(
  drafts: ReadonlyMap<string, Draft>,
  declared: ReadonlyMap<Declaration, readonly Declaration[]>,
): Map<string, Resource> {
  const edges = new Map<Draft, Edge<Draft>[]>();
  const fires = new Map<string, string[]>();
  for (const draft of drafts.values()) {
    for (const { address } of declared.get(draft.declaration) ?? []) {
      addTo(edges, draft, { earlier: drafts.get(address.text) as Draft, soft: false });
    }
    if (!canBeTriggered(draft)) continue;
    for (const source of draft.declaration.triggers) addTo(fires, source, draft.declaration.address.text);
  }
  for (const peers of groupBy(drafts.values(), ({ declaration }) => declaration.address.target).values()) {
    const { platform } = (peers.find(({ kind }) => kind.platform.edges !== undefined) ?? peers[0]).kind;
    const implied = platform.edges?.(
      peers.map(({ declaration: { type, absent }, resolved: { spec, identity } }) => ({
        type,
        spec,
        absent,
        identity: typeof identity === 'string' ? identity : undefined,
      })),
    );
    for (const [later, earlier] of implied ?? [])
      addTo(edges, peers[later] as Draft, { earlier: peers[earlier] as Draft, soft: true });
  }

  const { order, after } = orderNodes([...drafts.values()], (draft) => edges.get(draft) ?? []);
  return new Map(
    order.map((draft) => {
      const { declaration, kind, resolved, isDeferred, isUsed } = draft;
      const { text } = declaration.address;
      const dependencies = (after.get(draft) ?? []).map((earlier) => earlier.declaration.address.text);
      return [text, { declaration, kind, resolved, isDeferred, isUsed, dependencies, fires: fires.get(text) ?? [] }];
    }),
  );
}

function canBeTriggered({ kind: { type }, resolved }: Draft): boolean {
  return type.kind === 'task' ? !type.isManual(resolved.spec) : type.restartable === true;
}

async function targetProblems(target: TargetDeclaration, catalog: Catalog, registry: Registry): Promise<Diagnostic[]> {
  const platform = await catalog.loadPlatform(target.platform);
  if (platform === undefined) {
    const hint =
      didYouMean(target.platform, registry.platformNames) ?? `Use one of: ${registry.platformNames.join(', ')}.`;
    return [problem(`there is no kind of target called "${target.platform}"`, hint, target.locate(['type']))];
  }
  const exposed = Object.entries(target.settings)
    .filter(([key, value]) => hasSecret(value) && !platform.secretSettings?.includes(key))
    .map(([key]) => ({
      path: [key],
      message: `"${key}" cannot come from a secret`,
      hint: 'Other users of this machine could see it among the arguments of a process. Use a param instead.',
    }));
  return [
    ...schemaProblems(platform.targetSchema, reveal(target.settings), `a ${platform.name} target`),
    ...exposed,
  ].map(({ path, message, hint }) => problem(`target ${target.name}: ${message}`, hint, target.locate(path)));
}

function placementProblem(
  { address, type, site }: Declaration,
  kind: Kind | undefined,
  targets: ReadonlyMap<string, TargetDeclaration>,
  registry: Registry,
): Diagnostic | undefined {
  if (kind === undefined) return problem(`there is no type called "${type}"`, 'Correct it.', site.locate(['type']));
  const actual = targets.get(address.target)?.platform;
  // A target of no known kind has been reported already.
  if (
    actual === kind.platform.name ||
    isOnLocal(address.target, kind.platform) ||
    (actual !== undefined && !registry.platformNames.includes(actual))
  )
    return undefined;
  return problem(
    `${address.declaration}: a ${type} cannot live on "${address.target}", which is ${actual ? `a ${actual} target` : 'not a target'}`,
    `Set "target" to ${kind.platform.isLocal ? LOCAL_TARGET : `a target of type ${kind.platform.name}`}.`,
    site.locate(['target']),
  );
}

function lifecycleProblems({ address, absent, triggers, lifecycle, site }: Declaration, { type }: Kind): Diagnostic[] {
  const say = (report: typeof problem, key: string, message: string, hint: string): Diagnostic =>
    report(`${address.declaration}: ${message}`, hint, site.locate([key]));
  const found: Diagnostic[] = [];
  if (absent && (type.kind === 'task' || type.identity === undefined)) {
    found.push(
      say(
        problem,
        'absent',
        type.kind === 'object' && type.renamable
          ? `a ${type.name} cannot be declared absent, as its name may pass to another`
          : `a ${type.name} has no name by which to find it absent`,
        'Remove the declaration instead.',
      ),
    );
  }
  if (triggers.length > 0 && type.kind === 'object' && !type.restartable) {
    found.push(
      say(warning, 'triggers', `a ${type.name} cannot be restarted, so "triggers" only orders it`, 'Use "dependsOn".'),
    );
  }
  const keys =
    'shape' in type.schema && !(type.kind === 'object' && type.document)
      ? Object.keys(type.schema.shape as object)
      : undefined;
  for (const [first] of lifecycle.ignore) {
    if (keys === undefined || typeof first !== 'string' || keys.includes(first)) continue;
    const hint = didYouMean(first, keys) ?? `Use one of: ${keys.join(', ')}.`;
    found.push(say(problem, 'ignore', `a ${type.name} has no field "${first}" to ignore`, hint));
  }
  return found;
}

function cycleProblem(cycle: readonly Declaration[]): Diagnostic {
  const addresses = [...cycle, ...cycle.slice(0, 1)].map(({ address }) => address.text);
  return problem(
    `resources depend on each other in a cycle: ${addresses.join(' -> ')}`,
    'Remove one of these links: a "dependsOn", a "triggers" or a reference in an expression.',
    cycle[0]?.site.locate(['dependsOn']),
  );
}

function* duplicateProblems(drafts: Iterable<Draft>): Generator<Diagnostic> {
  const first = new Map<string, Declaration>();
  for (const { declaration, resolved } of drafts) {
    if (typeof resolved.identity !== 'string' || declaration.obstacle) continue;
    const key = `${declaration.address.target}\0${resolved.identity}`;
    const other = first.get(key);
    if (other === undefined) first.set(key, declaration);
    else yield duplicateProblem(declaration, other, resolved.identity);
  }
}

export function duplicateProblem(declaration: Declaration, other: Declaration, identity: string): Diagnostic {
  const [here, there] = [declaration.site.locate([]), other.site.locate([])];
  const where = here.file === there.file ? `line ${there.line}` : `${there.file}:${there.line}`;
  return problem(
    `${declaration.address.text} and ${other.address.text} (${where}) both declare ${identity}`,
    'Keep one declaration for each object.',
    here,
  );
}
