import type { Catalog } from '../engine/catalog.ts';
import type { Resource, Stack } from '../engine/stack.ts';
import type { SourceFiles } from '../model/context.ts';
import { type Diagnostic, type Origin, problem, UserError, warning } from '../model/diagnostic.ts';
import type { FieldPath } from '../model/field-path.ts';
import type { Registry } from '../model/format.ts';
import type { Platform } from '../model/platform.ts';
import type { BuiltInRule, Fault, Finding, Inspected, LintSettings, Severity } from '../model/rule.ts';
import { member } from '../model/value.ts';
import { cached, groupBy } from '../support/collections.ts';
import { suggest } from '../support/expressions/namespace.ts';
import { LITERAL_CREDENTIAL } from '../support/lint/credentials.ts';
import { credentialsInParams, credentialsInTarget, type Input } from './inputs.ts';
import { type Mention, Silencer } from './silence.ts';

export interface Inspection {
  readonly files: SourceFiles;
  /** The path that the stack was loaded from. */
  readonly entry?: string | undefined;
  /** Undefined selects everything. */
  readonly selected?: ReadonlySet<string> | undefined;
  /** Only the errors of the resources whose stack has them stop a plan. */
  readonly isEnforcing?: boolean | undefined;
}

export interface Inspecting {
  /** The rules that hold for some resource. */
  readonly rules: readonly BuiltInRule[];
  readonly findings: readonly Finding[];
  readonly mentions: readonly Mention[];
}

const rulesOf = async (platform: Platform | undefined): Promise<readonly BuiltInRule[]> =>
  (await platform?.rules?.()) ?? [];

/** The rules of the platform that an id starts with, or else of all. */
async function idsLike(id: string, catalog: Catalog, { platformNames }: Registry): Promise<string[]> {
  const own = platformNames.filter((name) => id.startsWith(`${name}/`));
  const lists = (own.length > 0 ? own : platformNames).map(async (name) => rulesOf(await catalog.loadPlatform(name)));
  return [...new Set((await Promise.all(lists)).flat().map((rule) => rule.id))];
}

/** Throws a `UserError` for each rule that the source's settings name, and that does not exist. */
export async function checkSettings({ source }: Stack, catalog: Catalog, registry: Registry): Promise<void> {
  const problems = [];
  for (const settings of source.lint ?? [])
    for (const id of Object.keys(settings.severities)) {
      const known = await idsLike(id, catalog, registry);
      if (!known.includes(id))
        problems.push(problem(`there is no built-in rule "${id}"`, suggest(id, known), settings.locate(id)));
    }
  if (problems.length > 0) throw new UserError(problems);
}

/** A warning for each comment that silences nothing, as it names no rule that exists. */
export async function checkComments(
  { rules, mentions }: Inspecting,
  catalog: Catalog,
  registry: Registry,
): Promise<Diagnostic[]> {
  const warnings: Diagnostic[] = [];
  for (const { id, origin } of mentions.filter((each) => !rules.some((rule) => rule.id === each.id))) {
    const known = id ? await idsLike(id, catalog, registry) : [];
    if (id === '')
      warnings.push(warning('this comment names no rule', 'Write it like "trueup-ignore: cpln/open-egress".', origin));
    else if (!known.includes(id))
      warnings.push(warning(`there is no built-in rule "${id}"`, suggest(id, known), origin));
  }
  return warnings;
}

/** What a finding is about: a resource, or a param or target. */
interface Subject {
  readonly declaration: string;
  readonly text: string;
  locate(path: FieldPath): Origin;
}

/** What the platforms' own rules find, as far as the source alone tells. */
export async function inspect(stack: Stack, catalog: Catalog, inspection: Inspection): Promise<Inspecting> {
  const { files, selected, isEnforcing } = inspection;
  const silencer = new Silencer(files);
  const [used, findings] = [new Set<BuiltInRule>(), new Map<string, Finding & { addresses: string[] }>()];
  const loaded = new Map<Platform, Promise<readonly BuiltInRule[]>>();

  async function report(subject: Subject, rule: BuiltInRule, severity: Severity, fault: Fault): Promise<void> {
    const [{ declaration: address, text }, { id, hint }, { path, message = rule.summary }] = [subject, rule, fault];
    const origin = subject.locate(path);
    if (await silencer.silences(id, origin, () => path.map((_, depth) => subject.locate(path.slice(0, depth))))) return;
    const key = [id, address, severity, message, origin.file, origin.line, origin.column].join('\0');
    const finding = { rule: id, severity, outcome: 'broken', message, hint, address, origin } as const;
    const { addresses } = cached(findings, key, () => ({ ...finding, addresses: [] }));
    if (addresses.at(-1) !== text) addresses.push(text);
  }

  /** Undefined if the rule is not to be checked there. */
  function gradingOf(
    { id, severity }: BuiltInRule,
    settings: readonly LintSettings[],
  ): ((fault: Fault) => Severity | undefined) | undefined {
    const given = settings.map(({ severities }) => member(severities, id)).find(Boolean);
    if (given === 'off' || (isEnforcing && !settings.find(({ enforce }) => enforce !== undefined)?.enforce))
      return undefined;
    return ({ isDoubtful }) => {
      const grade = given ?? (isDoubtful ? 'warning' : severity);
      return isEnforcing && grade !== 'error' ? undefined : grade;
    };
  }

  for (const [resource, inspected] of subjectsOf(stack)) {
    const { address, absent, type, site } = resource.declaration;
    if (absent || selected?.has(address.text) === false) continue;
    const settings = settingsFor(stack, resource);
    for (const rule of await cached(loaded, resource.kind.platform, () => rulesOf(resource.kind.platform))) {
      const grade = rule.types?.includes(type) === false ? undefined : gradingOf(rule, settings);
      if (grade === undefined) continue;
      used.add(rule);
      for (const fault of rule.check(inspected)) {
        const severity = grade(fault);
        const subject: Subject = {
          declaration: address.declaration,
          text: address.text,
          locate: (path) => site.locate(path),
        };
        if (severity) await report(subject, rule, severity, { ...fault, path: ['spec', ...fault.path] });
      }
    }
  }

  for (const [resource, find] of selected ? [] : inputsOf(stack, catalog, inspection)) {
    const severity = gradingOf(LITERAL_CREDENTIAL, settingsFor(stack, resource))?.({ path: [] });
    if (severity === undefined) continue;
    for (const input of await find()) {
      used.add(LITERAL_CREDENTIAL);
      const subject: Subject = { declaration: input.label, text: input.label, locate: (path) => input.locate(path) };
      await report(subject, LITERAL_CREDENTIAL, severity, input);
    }
  }
  return { rules: [...used], findings: [...findings.values()], mentions: await silencer.mentions() };
}

/** Each with a resource of the include that it is in. The first resource of an include tells that include's file. */
function* inputsOf(
  { resources, source }: Stack,
  catalog: Catalog,
  { files, entry }: Inspection,
): Iterable<readonly [Resource | undefined, () => Input[] | Promise<Input[]>]> {
  for (const target of source.targets)
    yield [undefined, () => credentialsInTarget(target, catalog.platform(target.platform)?.secretSettings)];
  const homes = new Map<string, Resource | undefined>(entry === undefined ? [] : [[entry, undefined]]);
  for (const [first] of groupBy(resources.values(), ({ declaration }) => declaration.address.scope.join('/')).values())
    cached(homes, first.declaration.site.locate([]).file, () => first);
  for (const [file, resource] of homes) yield [resource, () => credentialsInParams(file, files)];
}

/** Outermost first, as that has the last word. */
function settingsFor({ source: { lint = [] } }: Stack, resource: Resource | undefined): LintSettings[] {
  return lint.filter(({ under }) => under === undefined || resource?.declaration.address.matches(under));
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
