import { Address } from '../model/address.ts';
import { type Diagnostic, didYouMean, problem, UserError } from '../model/diagnostic.ts';
import type { TargetDeclaration } from '../model/format.ts';
import { asMap, isList } from '../model/value.ts';
import type { State } from '../state/state.ts';
import { addTo } from '../support/collections.ts';
import { currentAddresses } from './matching.ts';
import { checksBeside } from './repeats.ts';
import type { Stack } from './stack.ts';

/** Within one list any entry may match; a resource has to pass every list that is given. */
export interface Selectors {
  readonly only?: readonly string[] | undefined;
  readonly exclude?: readonly string[] | undefined;
  readonly tags?: readonly string[] | undefined;
  readonly targets?: readonly string[] | undefined;
}

export interface Candidate {
  readonly address: Address;
  readonly tags: readonly string[];
  /** Of its target, as `key=value`. */
  readonly labels?: readonly string[] | undefined;
  /** Where it is recorded, if it has been renamed since. That address selects it too, unless another has it now. */
  readonly formerly?: Address | undefined;
}

/** What is declared, and what is only recorded. */
export function candidatesOf(stack: Stack | undefined, state: State | undefined): Candidate[] {
  const candidates = new Map<string, Candidate>();
  const pending = Array.from(state?.intents.values() ?? [], ({ record }) => record);
  const addressOf = stack && currentAddresses(stack);
  const labels = new Map(Array.from(stack?.targets ?? [], ([name, target]) => [name, labelsOf(target)]));
  for (const record of [...pending, ...(state?.records.values() ?? [])]) {
    const address = addressOf?.(record) ?? record.address;
    const isVacated = address !== record.address && !stack?.resources.has(record.address);
    const formerly = isVacated ? Address.from(record.address) : candidates.get(address)?.formerly;
    candidates.set(address, {
      address: Address.from(address),
      tags: record.lifecycle?.tags ?? [],
      labels: labels.get(record.target),
      formerly,
    });
  }
  for (const [text, { declaration }] of stack?.resources ?? []) {
    const { formerly } = candidates.get(text) ?? {};
    const { address, lifecycle } = declaration;
    candidates.set(text, { address, tags: lifecycle.tags, labels: labels.get(address.target), formerly });
  }
  return [...candidates.values()];
}

function labelsOf({ settings: { labels } }: TargetDeclaration): string[] {
  return Object.entries(asMap(labels)).flatMap(([key, value]) =>
    (isList(value) ? value : [value]).flatMap((one) => (typeof one === 'object' ? [] : `${key}=${one}`)),
  );
}

/** Whether `Selectors.targets` takes a target in, by its name or by a label. */
export function isChosen(target: TargetDeclaration, chosen: readonly string[] | undefined): boolean {
  return !chosen?.length || [target.name, ...labelsOf(target)].some((name) => chosen.includes(name));
}

export function hasSelectors({ only = [], exclude = [], tags = [], targets = [] }: Selectors): boolean {
  return only.length + exclude.length + tags.length + targets.length > 0;
}

/**
 * The selected addresses. Given `dependenciesIn`, `--only` and `--tag` bring along what their resources depend on,
 * and the checks of their targets.
 * Throws a `UserError` for each selector that matches nothing.
 */
export function select(candidates: readonly Candidate[], selectors: Selectors, dependenciesIn?: Stack): Set<string> {
  const problems: Diagnostic[] = [];
  const matching = (flag: string, given: readonly string[] | undefined, namesOf: Naming): Set<string> | undefined => {
    if (!given?.length) return undefined;
    const index = indexBy(candidates, namesOf);
    for (const text of given) if (!index.has(text)) problems.push(unmatched(`${flag} ${text}`, text, index));
    return new Set(given.flatMap((text) => index.get(text) ?? []));
  };
  const only = matching('--only', selectors.only, bySelector);
  const excluded = matching('--exclude', selectors.exclude, bySelector);
  const tagged = matching('--tag', selectors.tags, ({ tags }) => tags);
  const placed = matching('--target', selectors.targets, ({ address, labels = [] }) => [address.target, ...labels]);
  if (problems.length > 0) throw new UserError(problems);

  const isAllowed = (address: string): boolean => (placed?.has(address) ?? true) && !excluded?.has(address);
  const isWanted = (address: string): boolean => (only?.has(address) ?? true) && (tagged?.has(address) ?? true);
  const selected = new Set(
    candidates.map(({ address }) => address.text).filter((text) => isWanted(text) && isAllowed(text)),
  );
  if (selected.size === 0)
    throw new UserError([problem('no resource matches all of the selectors', 'Leave one of them out.')]);
  if (dependenciesIn === undefined) return selected;
  for (const address of selected) {
    const dependencies = dependenciesIn.resources.get(address)?.dependencies ?? [];
    for (const other of [...dependencies, ...checksBeside(dependenciesIn, address)])
      if (isAllowed(other)) selected.add(other);
  }
  return selected;
}

/** For an address that a command takes as its argument. */
export function matchAddress(candidates: readonly Candidate[], text: string, hint?: string): string[] {
  const index = indexBy(candidates, bySelector);
  const matched = index.get(text);
  if (matched === undefined) throw new UserError([unmatched(`"${text}"`, text, index, hint)]);
  return matched;
}

/** The texts that select a candidate. */
type Naming = (candidate: Candidate) => readonly string[];

const bySelector: Naming = ({ address, formerly }) => [
  ...new Set([...address.selectors, ...(formerly?.selectors ?? [])]),
];

function indexBy(candidates: readonly Candidate[], namesOf: Naming): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const candidate of candidates) for (const name of namesOf(candidate)) addTo(index, name, candidate.address.text);
  return index;
}

function unmatched(
  selector: string,
  text: string,
  index: ReadonlyMap<string, unknown>,
  hint = '`trueup render` lists the resources.',
): Diagnostic {
  return problem(`${selector} matches no resource`, didYouMean(text, index.keys()) ?? hint);
}
