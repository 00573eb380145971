import type { Platform, Stray, Target } from '../model/platform.ts';
import type {
  Absent,
  Losses,
  NotObserved,
  ObjectType,
  Observation,
  Preview,
  PreviewRequest,
  Probe,
  ReadRequest,
  TaskType,
} from '../model/resource-type.ts';
import type { PlainMap } from '../model/value.ts';

/** A target whose settings are known. */
export interface Destination extends Target {
  /** Tells it from the same name with other settings. */
  readonly key: string;
  readonly platform: Platform;
  /** Why it must not be connected to. */
  readonly refusal: string | undefined;
}

/** A destination, and what it turned out to be. */
export interface Place {
  readonly destination: Destination;
  readonly pin: string | undefined;
  /** Equal for two names of one target. */
  readonly key: string;
}

/** Requests are made on demand, as each round of planning asks every question again. */
export type Question = { readonly key: string; readonly destination: Destination } & (
  | { readonly ask: 'reach' }
  | { readonly ask: 'strays' }
  | { readonly ask: 'read'; readonly type: ObjectType; readonly request: () => ReadRequest }
  | { readonly ask: 'probe'; readonly type: TaskType; readonly request: () => PlainMap }
  | { readonly ask: 'losses'; readonly find: () => Promise<Losses> }
  | { readonly ask: 'preview'; readonly type: ObjectType; readonly request: () => PreviewRequest }
);

export type Previewed = { readonly status: 'previewed'; readonly preview: Preview } | NotObserved;

interface Results {
  /** Only whether the target answers, for something that cannot be there yet. */
  readonly reach: Absent | NotObserved;
  readonly read: Observation;
  readonly strays: { readonly status: 'found'; readonly strays: readonly Stray[] } | NotObserved;
  readonly probe: Probe | NotObserved;
  readonly preview: Previewed;
  readonly losses: { readonly status: 'listed'; readonly losses: Losses } | NotObserved;
}

export interface Answer<Result = Results[Question['ask']]> {
  readonly result: Result;
  readonly place: Place;
}

/** What the targets have said so far, by each question's key. */
export type Answers = ReadonlyMap<string, Answer>;

/** The planner's only view of the world: it looks answers up, and notes the questions that have none yet. */
export class Survey {
  readonly open: Map<string, Question> = new Map();
  readonly #answers: Answers;

  constructor(answers: Answers) {
    this.#answers = answers;
  }

  ask<Q extends Question>(question: Q): Answer<Results[Q['ask']]> {
    const answer = this.#answers.get(question.key) as Answer<Results[Q['ask']]> | undefined;
    if (answer !== undefined) return answer;
    this.open.set(question.key, question);
    return { result: UNANSWERED, place: placeOf(question.destination) };
  }
}

/** It blocks like any failed read, in a plan that is thrown away once the question has been put. */
const UNANSWERED: NotObserved = {
  status: 'not-observed',
  reason: 'read-failed',
  detail: 'it has not been read yet',
};

export function placeOf(destination: Destination, pin?: string, place?: string): Place {
  return { destination, pin, key: place ?? pin ?? destination.key };
}

export function isPinOf({ destination, pin }: Place, other: string | undefined): boolean {
  return pin === other || (pin !== undefined && other !== undefined && !!destination.platform.isSamePin?.(pin, other));
}

/** `subject` is an identity, or a record's key for an object that has none. */
export function questionKey(ask: Question['ask'], destination: Destination, type: string, subject: string): string {
  return `${ask}\0${destination.key}\0${type}\0${subject}`;
}
