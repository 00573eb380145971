import type { View } from '../capture/view.ts';
import type { Catalog } from '../engine/catalog.ts';
import type { Resource, Stack } from '../engine/stack.ts';
import { type Diagnostic, UserError } from '../model/diagnostic.ts';
import type { Registry } from '../model/format.ts';
import type { Finding } from '../model/rule.ts';
import type { Inspecting, Inspection } from '../rules/built-in.ts';
import type { Subject } from '../rules/check.ts';
import type { Rulebook } from '../rules/rulebook.ts';
import { cached } from '../support/collections.ts';

/** What compiling rules takes. A `Workbench` is one. */
export interface Library {
  readonly catalog: Catalog;
  readonly request: { readonly registry: Registry };
}

const rulebooks = new WeakMap<Stack, Promise<Rulebook>>();

/** Undefined for a stack with no rules, which loads none of their code. Throws a `UserError` for faulty rules. */
export async function rulebookOf(stack: Stack, { catalog, request }: Library): Promise<Rulebook | undefined> {
  if (!stack.source.rules?.length) return undefined;
  return cached(rulebooks, stack, async () => {
    const { Rulebook } = await import('../rules/rulebook.ts');
    return Rulebook.of(stack.source, catalog, request.registry);
  });
}

/** What the rules find, as far as the source alone tells. Undefined selects everything. */
export async function findingsIn(stack: Stack, library: Library, selected?: ReadonlySet<string>): Promise<Finding[]> {
  const rulebook = await rulebookOf(stack, library);
  if (rulebook === undefined) return [];
  const chosen = [...stack.resources].filter(([address]) => selected?.has(address) ?? true);
  return rulebook.findings(chosen.map(([, resource]) => subjectOf(resource)));
}

/** Throws a `UserError` if the stack's `lint` names a rule that does not exist. */
export async function checkLintSettings(stack: Stack, { catalog, request }: Library): Promise<void> {
  if (stack.source.lint?.length)
    await (await import('../rules/built-in.ts')).checkSettings(stack, catalog, request.registry);
}

/** A plan of a stack that does not enforce the built-in rules loads none of their code. */
export async function builtInFindingsIn(stack: Stack, library: Library, inspection: Inspection): Promise<Inspecting> {
  if (inspection.isEnforcing && !stack.source.lint?.some(({ enforce }) => enforce))
    return { rules: [], findings: [], mentions: [] };
  await checkLintSettings(stack, library);
  return (await import('../rules/built-in.ts')).inspect(stack, library.catalog, inspection);
}

export async function commentWarningsIn(inspected: Inspecting, { catalog, request }: Library): Promise<Diagnostic[]> {
  return (await import('../rules/built-in.ts')).checkComments(inspected, catalog, request.registry);
}

function subjectOf({ declaration, resolved }: Resource): Subject {
  return { declaration, spec: resolved.spec };
}

/** What an edit of the source would newly break. Faulty rules are left for `plan` to report. */
export async function findingsOfEdit([before, after]: readonly [View, View], library: Library): Promise<Finding[]> {
  const findingsOf = async ({ stack, byAddress, outputs }: View): Promise<Finding[]> => {
    const rulebook = await rulebookOf(stack, library);
    const subjects = (): Subject[] =>
      Array.from(byAddress.values(), ({ resource, resolved }) => ({
        ...subjectOf({ ...resource, resolved }),
        outputs,
      }));
    return rulebook?.findings(subjects()).filter(({ outcome }) => outcome !== 'undecided') ?? [];
  };
  const keysOf = ({ rule, addresses }: Finding): string[] => addresses.map((address) => `${rule}\0${address}`);
  try {
    const old = new Set((await findingsOf(before)).flatMap(keysOf));
    return (await findingsOf(after)).filter((finding) => keysOf(finding).some((key) => !old.has(key)));
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
