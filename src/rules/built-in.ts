import type { Catalog } from '../engine/catalog.ts';
import type { Resource, Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import { problem, UserError } from '../model/diagnostic.ts';
import type { Registry } from '../model/format.ts';
import type { Platform } from '../model/platform.ts';
import type { BuiltInRule, Fault, Finding, Inspected, LintSettings } from '../model/rule.ts';
import { member } from '../model/value.ts';
import { cached, groupBy } from '../support/collections.ts';
import { suggest } from '../support/expressions/namespace.ts';
import { Silencer } from './silence.ts';

export interface Inspection {
  readonly files: SourceFiles;
  /** Undefined selects everything. */
  readonly selected?: ReadonlySet<string> | undefined;
  /** Only the errors of the resources whose stack has them stop a plan. */
  readonly isEnforcing?: boolean | undefined;
}

export interface Inspecting {
  /** The rules that hold for some resource. */
  readonly rules: readonly BuiltInRule[];
  readonly findings: readonly Finding[];
}

const rulesOf = async (platform: Platform | undefined): Promise<readonly BuiltInRule[]> =>
  (await platform?.rules?.()) ?? [];

/** Throws a `UserError` for each rule that the source's settings name, and that does not exist. */
export async function checkSettings({ source }: Stack, catalog: Catalog, registry: Registry): Promise<void> {
  const named = (source.lint ?? []).flatMap((settings) =>
    Object.keys(settings.severities).map((id) => ({ id, settings })),
  );
  const idsOf = async (platforms: readonly string[]): Promise<string[]> => {
    const lists = await Promise.all(platforms.map(async (name) => rulesOf(await catalog.loadPlatform(name))));
    return [...new Set(lists.flat().map(({ id }) => id))];
  };
  const problems = [];
  for (const { id, settings } of named) {
    const own = registry.platformNames.filter((name) => id.startsWith(`${name}/`));
    const known = await idsOf(own.length > 0 ? own : registry.platformNames);
    if (!known.includes(id))
      problems.push(problem(`there is no built-in rule "${id}"`, suggest(id, known), settings.locate(id)));
  }
  if (problems.length > 0) throw new UserError(problems);
}

/** What the platforms' own rules find, as far as the source alone tells. */
export async function inspect(stack: Stack, { files, selected, isEnforcing }: Inspection): Promise<Inspecting> {
  const silencer = new Silencer(files);
  const [used, findings] = [new Set<BuiltInRule>(), new Map<string, Finding & { addresses: string[] }>()];
  const loaded = new Map<Platform, Promise<readonly BuiltInRule[]>>();

  async function report(
    { declaration }: Resource,
    rule: BuiltInRule,
    severity: Finding['severity'],
    fault: Fault,
  ): Promise<void> {
    const [{ address, site }, { id, hint }] = [declaration, rule];
    const [path, { message = rule.summary }] = [['spec', ...fault.path], fault];
    const origin = site.locate(path);
    if (await silencer.silences(id, origin, () => path.map((_, depth) => site.locate(path.slice(0, depth))))) return;
    const key = [id, address.declaration, severity, message, origin.file, origin.line].join('\0');
    const finding = {
      rule: id,
      severity,
      outcome: 'broken',
      message,
      hint,
      address: address.declaration,
      origin,
    } as const;
    const { addresses } = cached(findings, key, () => ({ ...finding, addresses: [] }));
    if (addresses.at(-1) !== address.text) addresses.push(address.text);
  }

  for (const [resource, inspected] of subjectsOf(stack)) {
    const { declaration, kind } = resource;
    if (declaration.absent || declaration.obstacle || selected?.has(declaration.address.text) === false) continue;
    const settings = settingsFor(stack, resource);
    if (isEnforcing && !settings.find(({ enforce }) => enforce !== undefined)?.enforce) continue;
    for (const rule of await cached(loaded, kind.platform, () => rulesOf(kind.platform))) {
      const given = settings.map(({ severities }) => member(severities, rule.id)).find(Boolean);
      if (given === 'off' || rule.types?.includes(declaration.type) === false) continue;
      used.add(rule);
      for (const fault of rule.check(inspected)) {
        const severity = given ?? (fault.isDoubtful ? 'warning' : rule.severity);
        if (!isEnforcing || severity === 'error') await report(resource, rule, severity, fault);
      }
    }
  }
  return { rules: [...used], findings: [...findings.values()] };
}

/** Outermost first, as that has the last word. */
function settingsFor({ source: { lint = [] } }: Stack, { declaration: { address } }: Resource): LintSettings[] {
  return lint.filter(({ under }) => under === undefined || address.matches(under));
}

function* subjectsOf({ resources, targets }: Stack): Iterable<readonly [Resource, Inspected]> {
  for (const [target, neighbours] of groupBy(resources.values(), ({ declaration }) => declaration.address.target)) {
    const { settings = {} } = targets.get(target) ?? {};
    const peers: Inspected[] = [];
    for (const {
      declaration: { type, absent, spec: written },
      resolved: { spec, identity },
    } of neighbours)
      peers.push({
        type,
        absent,
        spec,
        written,
        settings,
        peers,
        identity: typeof identity === 'string' ? identity : undefined,
      });
    yield* neighbours.map((resource, index) => [resource, peers[index] as Inspected] as const);
  }
}
