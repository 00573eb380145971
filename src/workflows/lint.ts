import { Catalog } from '../engine/catalog.ts';
import { candidatesOf, hasSelectors, type Selectors, select } from '../engine/selection.ts';
import type { Stack } from '../engine/stack.ts';
import { type Diagnostic, UserError } from '../model/diagnostic.ts';
import type { BuiltInRule, Finding } from '../model/rule.ts';
import { groupBy } from '../support/collections.ts';
import { loadStack } from './load.ts';
import { locate, type StackRequest } from './locate.ts';
import { builtInFindingsIn, checkLintSettings, commentWarningsIn, findingsIn } from './rules.ts';

export interface Linted {
  /** Of the source as it is, or in the chosen environment. */
  readonly resources: number;
  readonly rules: number;
  /** Those that hold for some resource. */
  readonly builtIn: readonly BuiltInRule[];
  /** The others that were checked. */
  readonly environments: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
  /** For the selected resources. */
  readonly findings: readonly Finding[];
}

/** Checks a source and its rules, with no target, secret or state. With no environment chosen, checks every one. */
export async function lintSource(
  request: StackRequest,
  selectors: Selectors,
  rules: 'own' | 'all' = 'own',
): Promise<Linted> {
  const diagnostics: Diagnostic[] = [];
  const library = { catalog: new Catalog(request.registry, request.options), request };
  const attempt = <T>(environment: string | undefined, work: () => Promise<T>): Promise<T | undefined> =>
    work().catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      const where = environment === undefined ? '' : `in environment ${environment}: `;
      for (const found of error.diagnostics) diagnostics.push({ ...found, message: where + found.message });
      return undefined;
    });
  let entry: string | undefined;
  const load = (environment?: string): Promise<Stack | undefined> =>
    attempt(environment, async () => {
      const chosen = { ...request, environment: environment ?? request.environment };
      const location = await locate(chosen);
      entry = location.path;
      return loadStack(chosen, location, library.catalog, { secrets: 'skipped' });
    });

  const own = await load();
  if (own === undefined) return { resources: 0, rules: 0, builtIn: [], environments: [], diagnostics, findings: [] };
  const environments = request.environment === undefined ? own.source.environments : [];
  const stacks = new Map<string | undefined, Stack>([[undefined, own]]);
  for (const environment of environments) {
    const stack = await load(environment);
    if (stack !== undefined) stacks.set(environment, stack);
  }

  const selections = selectedIn([...stacks.values()], selectors);
  const builtIn = new Set<BuiltInRule>();
  const warnings = new Map<string, Diagnostic>();
  async function findingsOf(stack: Stack): Promise<Finding[]> {
    const selected = selections.get(stack);
    const findings = await findingsIn(stack, library, selected);
    if (rules === 'own') return checkLintSettings(stack, library).then(() => findings);
    const inspected = await builtInFindingsIn(stack, library, { files: request.context.files, selected, entry });
    for (const each of await commentWarningsIn(inspected, library)) warnings.set(JSON.stringify(each), each);
    for (const rule of inspected.rules) builtIn.add(rule);
    // Where the stack's own rule has spoken, a mere warning would say it again.
    const placeOf = ({ address, origin }: Finding): string => [address, origin.file, origin.line].join('\0');
    const told = new Set(findings.filter(({ outcome }) => outcome === 'broken').map(placeOf));
    return [...findings, ...inspected.findings.filter((each) => each.severity === 'error' || !told.has(placeOf(each)))];
  }
  const found: Sighting[] = [];
  for (const [environment, stack] of stacks) {
    const findings = await attempt(environment, () => findingsOf(stack));
    // A faulty rule is just as faulty in the other environments.
    if (findings === undefined && environment === undefined) break;
    for (const finding of findings ?? []) found.push({ finding, environment });
  }
  return {
    resources: own.resources.size,
    rules: own.source.rules?.length ?? 0,
    builtIn: [...builtIn],
    environments,
    diagnostics: [...own.warnings, ...warnings.values(), ...diagnostics],
    findings: merged(found),
  };
}

/** A selector has to match in some environment. No entry selects everything. */
function selectedIn(stacks: readonly Stack[], selectors: Selectors): Map<Stack, ReadonlySet<string>> {
  if (!hasSelectors(selectors)) return new Map();
  const selected = select(
    stacks.flatMap((stack) => candidatesOf(stack, undefined)),
    selectors,
  );
  return new Map(stacks.map((stack) => [stack, selected]));
}

interface Sighting {
  readonly finding: Finding;
  readonly environment: string | undefined;
}

/** What several environments have is told once. */
function merged(sightings: readonly Sighting[]): Finding[] {
  const alike = groupBy(sightings, ({ finding: { rule, address, outcome, severity, message, reason, origin } }) =>
    [rule, address, outcome, severity, message, reason, origin.file, origin.line, origin.column].join('\0'),
  );
  return Array.from(alike.values(), (group) => ({
    ...group[0].finding,
    addresses: [...new Set(group.flatMap(({ finding }) => finding.addresses))],
    environments:
      group[0].environment === undefined ? undefined : group.flatMap(({ environment }) => environment ?? []),
  }));
}
