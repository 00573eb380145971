import type { Context } from '../model/context.ts';
import { type Connection, notObserved, Unreachable } from '../model/platform.ts';
import type { Observation, StackFacts } from '../model/resource-type.ts';
import { isMap } from '../model/value.ts';
import { cached, groupBy } from '../support/collections.ts';
import { SharedSlots } from '../support/shared-slots.ts';
import { retrying } from './retry.ts';
import { type Answer, type Destination, placeOf, type Question, Survey } from './survey.ts';

const TARGETS_AT_ONCE = 32;
/** Links past this many rest whenever their work is done. */
const HELD_OPEN = 100;

export type FactsOf = (target: string) => StackFacts;

/** Puts the planner's questions to the targets, over one connection each and in one call for each type. */
export class Observer {
  readonly #context: Context;
  readonly #links = new Map<string, Promise<Connection>>();
  readonly #heldOpen = new Set<string>();
  readonly #visits: SharedSlots;

  constructor(context: Context, targetsAtOnce: number = TARGETS_AT_ONCE) {
    this.#context = context;
    this.#visits = new SharedSlots(targetsAtOnce, (key) => this.#rest(key));
  }

  /** Only so many targets are worked on at a time. All work on one target shares its slot. */
  visit<T>({ key }: Destination, work: () => Promise<T>): Promise<T> {
    return this.#visits.run(key, work);
  }

  /** Runs a pure function again and again, until the targets have answered all that it asks. */
  async survey<T>(think: (survey: Survey) => T, factsOf: FactsOf): Promise<T> {
    const answers = new Map<string, Answer>();
    const factsNow: FactsOf = (target) => ({ ...factsOf(target), occasion: answers });
    for (;;) {
      const survey = new Survey(answers);
      const thought = think(survey);
      if (survey.open.size === 0) return thought;
      const byDestination = groupBy(survey.open.values(), ({ destination }) => destination.key);
      await Promise.all(
        Array.from(byDestination.values(), (questions) =>
          this.visit(questions[0].destination, () => this.#ask(questions, factsNow, answers)),
        ),
      );
    }
  }

  link(destination: Destination): Promise<Connection> {
    if (destination.refusal !== undefined) return Promise.reject(new Unreachable('no-binding', destination.refusal));
    const connect = (): Promise<Connection> => destination.platform.connect(destination, this.#context);
    return cached(this.#links, destination.key, () => retrying(connect, this.#context.signal));
  }

  async close(): Promise<void> {
    const links = [...this.#links.values()];
    this.#links.clear();
    await Promise.allSettled(links.map(async (link) => (await link).close()));
  }

  async #rest(key: string): Promise<void> {
    if (this.#heldOpen.size < HELD_OPEN) this.#heldOpen.add(key);
    if (!this.#heldOpen.has(key)) await this.#links.get(key)?.then((link) => link.rest?.());
  }

  async #ask(
    questions: readonly [Question, ...Question[]],
    factsOf: FactsOf,
    answers: Map<string, Answer>,
  ): Promise<void> {
    const [{ destination }] = questions;
    let link: Connection;
    try {
      link = await this.link(destination);
    } catch (error) {
      for (const { key } of questions) answers.set(key, { result: notObserved(error), place: placeOf(destination) });
      return;
    }
    const place = placeOf(destination, link.pin, link.place);
    const batches = groupBy(questions, (question) => batchOf(question));
    await Promise.all(
      [...batches.values()].map(async (batch) => {
        const results = await retrying(() => put(batch, link, factsOf(destination.name)), this.#context.signal).catch(
          (error: unknown) => batch.map(() => notObserved(error)),
        );
        for (const [index, { key }] of batch.entries()) {
          answers.set(key, { result: results[index] ?? notObserved('the target gave no answer for it'), place });
        }
      }),
    );
  }
}

/** Questions with the same text go in one call. */
function batchOf(question: Question): string {
  return question.ask === 'read' || question.ask === 'probe' ? question.type.name : question.key;
}

/** A plug-in may have had no type checker, and what is not understood must never count as absent. */
function checked(result: Observation | undefined): Observation {
  const isSound =
    result?.status === 'present' ? isMap(result.value) : /^(?:absent|not-observed)$/.test(`${result?.status}`);
  return result && isSound
    ? result
    : notObserved('its type gave neither "absent", "not-observed", nor "present" with a value');
}

async function put(
  batch: readonly [Question, ...Question[]],
  link: Connection,
  facts: StackFacts,
): Promise<readonly Answer['result'][]> {
  const [first] = batch;
  const alike = <Q extends Question>(_first: Q): readonly Q[] => batch as readonly Question[] as readonly Q[];
  switch (first.ask) {
    case 'reach':
      return [{ status: 'absent' }];
    case 'strays':
      return [{ status: 'found', strays: (await first.destination.platform.strays?.(link, facts)) ?? [] }];
    case 'read':
      return (
        await first.type.read(
          link,
          alike(first).map(({ request }) => request()),
          facts,
        )
      ).map(checked);
    case 'probe':
      return first.type.probe(
        link,
        alike(first).map(({ request }) => request()),
      );
    case 'losses':
      return [{ status: 'listed', losses: await first.find() }];
    case 'preview':
      return [{ status: 'previewed', preview: (await first.type.preview?.(link, first.request())) ?? { changes: [] } }];
  }
}
