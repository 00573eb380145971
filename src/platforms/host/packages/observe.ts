import { notObserved } from '../../../model/platform.ts';
import type { Observation, Present, ReadRequest, StackFacts } from '../../../model/resource-type.ts';
import { isMap, type PlainMap } from '../../../model/value.ts';
import { groupBy } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { Inventory, isVersion, LATEST } from './inventory.ts';
import { lossesOf } from './losses.ts';
import type { Manager, ManagerName, Package } from './manager.ts';
import { identityOf, managerOn, nameIn } from './managers.ts';

/** The private data of a record, which is all that is left of a spec whose declaration has gone. */
export interface Memo extends PlainMap {
  readonly manager: ManagerName;
  /** No package has the declared name, and another stands for it. */
  readonly isVirtual: boolean;
}

interface Question {
  readonly name: string;
  readonly manager: ManagerName | undefined;
  /** As it is declared, and then as it is recorded. */
  readonly versions: readonly string[];
  readonly wantsLatest: boolean;
  readonly isDeclaredAbsent: boolean;
  readonly isKnownVirtual: boolean;
}

/** One query for each manager, and beside it a second if some version is `latest`. */
export async function readPackages(
  host: Host,
  requests: readonly ReadRequest[],
  stack: StackFacts,
): Promise<Observation[]> {
  const questions = requests.map(questionOf);
  const answers = new Map<Question, Observation>();
  const fail = (question: Question, error: unknown): void => void answers.set(question, notObserved(error));
  const byManager = groupBy(questions, (question) => {
    try {
      return managerOn(host, question.manager);
    } catch (error) {
      return fail(question, error);
    }
  });
  await Promise.all(
    Array.from(byManager, async ([manager, own]) => {
      if (!manager) return;
      try {
        const answer = await survey(host, manager, own, stack);
        for (const question of own) answers.set(question, answer(question));
      } catch (error) {
        for (const question of own) fail(question, error);
      }
    }),
  );
  return questions.map((question) => answers.get(question) as Observation);
}

function questionOf(request: ReadRequest): Question {
  const { identity = '', absentSpec, spec = absentSpec, data } = request;
  const memo = isMap(data) ? (data as Memo) : undefined;
  return {
    name: nameIn(identity),
    manager: spec ? (spec.manager as ManagerName | undefined) : memo?.manager,
    versions: [spec?.version, request.recorded().version].filter((version) => typeof version === 'string'),
    wantsLatest: spec?.version === LATEST && absentSpec === undefined,
    isDeclaredAbsent: absentSpec !== undefined,
    isKnownVirtual: memo?.isVirtual === true,
  };
}

async function survey(
  host: Host,
  manager: Manager,
  questions: readonly Question[],
  stack: StackFacts,
): Promise<(question: Question) => Observation> {
  const following = questions.filter(({ wantsLatest }) => wantsLatest).map(({ name }) => name);
  const newestOf = async (names: readonly string[]): Promise<ReadonlyMap<string, string> | Error> =>
    names.length === 0 ? new Map() : manager.newest(host, names).catch((error: Error) => error);
  const [inventory, newest] = await Promise.all([Inventory.of(host, manager), newestOf(following)]);
  const providers = await providersFor(host, manager, questions, inventory);
  const newestProviders = await newestOf(following.flatMap((name) => providers.get(name)?.name ?? []));
  const unwanted = questions.filter(({ isDeclaredAbsent }) => isDeclaredAbsent);
  const going = new Set(unwanted.flatMap(({ name }) => inventory.named(name)?.name ?? []));

  return ({ name, versions, wantsLatest }) => {
    const provider = providers.get(name);
    const found = provider ?? inventory.named(name);
    if (found === undefined) return { status: 'absent', data: { manager: manager.name, isVirtual: false } };
    const upgrades = provider ? newestProviders : newest;
    if (wantsLatest && upgrades instanceof Error) return notObserved(upgrades);
    const upgrade = wantsLatest && !(upgrades instanceof Error) ? upgrades.get(provider?.name ?? name) : undefined;
    return {
      status: 'present',
      ...reportOf(manager, found, versions, provider !== undefined),
      version: stampOf(found),
      outdated: whyOutdated(found, upgrade),
      ...(!provider && {
        canonical: identityOf(found.name, manager.name),
        losses: lossesOf({ host, manager, inventory, going, stack }, found),
      }),
    };
  };
}

/** A provider stands for a name only if no real package has it. The record spares later plans that question. */
async function providersFor(
  host: Host,
  manager: Manager,
  questions: readonly Question[],
  inventory: Inventory,
): Promise<Map<string, Package>> {
  const providers = new Map<string, Package>();
  const unsure: string[] = [];
  for (const { name, isDeclaredAbsent, isKnownVirtual } of questions) {
    const provider = isDeclaredAbsent || inventory.named(name) ? undefined : inventory.providerOf(name);
    if (provider) providers.set(name, provider);
    if (provider && !isKnownVirtual) unsure.push(name);
  }
  const offers = unsure.length > 0 ? await manager.offers?.(host, unsure) : undefined;
  for (const name of unsure) if (offers?.get(name)?.length) providers.delete(name);
  return providers;
}

function whyOutdated({ version, unfinished }: Package, newest = version): string | undefined {
  if (unfinished !== undefined) return `it is ${unfinished}`;
  return newest === version ? undefined : `${version} is installed, and ${newest} is on offer`;
}

/** The version is spelled as the first of `written` that is true of it, which `latest` always is. */
export function reportOf(
  manager: Manager,
  { version, source, isHeld = false }: Package,
  written: readonly string[],
  isVirtual: boolean,
): Required<Pick<Present, 'value' | 'outputs'>> & { readonly data: Memo } {
  const spelled = written.find((one) => one === LATEST || isVersion(one, version, manager)) ?? version;
  return {
    value: { version: spelled, isHeld, ...(source !== undefined && { source }) },
    outputs: { version },
    data: { manager: manager.name, isVirtual },
  };
}

/** What a write is conditional on. */
export function stampOf({ name, version, source = '' }: Package): string {
  return `${name} ${version} ${source}`;
}
