import { setTimeout as sleep } from 'node:timers/promises';
import type { FieldPath } from '../../../model/field-path.ts';
import type { Operation, StackFacts } from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { unlessMissing } from '../client/errors.ts';
import { cloudControl } from '../control/provider.ts';
import type { Answer, Call, Provider } from '../provider.ts';
import { type Kept, stored } from './kept.ts';
import type { AwsKind } from './kind.ts';

const READ_PATIENCE_MS = 30_000;
const WARNING_MS = 300_000;
/** A new object may not show at once: SQS allows itself a minute, and EC2 is known to take longer. */
const APPEARANCE_MS = 120_000;

export class Overdue extends Error {}

/** One read or write of one resource: what its provider is told, and its deadline. */
export class Visit {
  readonly kind: AwsKind;
  readonly aws: Aws;
  kept: Kept;
  id: string;
  token = '';
  /** As the source has them, and as they are sent. */
  written: PlainMap;
  props: PlainMap;
  live: PlainMap = {};
  changes: readonly FieldPath[] = [];
  isAdopted = false;
  readonly #facts: StackFacts;
  readonly #operation: Operation | undefined;
  readonly #start = Date.now();
  #hasWarned = false;
  #isLookingBack = false;

  constructor(kind: AwsKind, aws: Aws, id: string | undefined, kept: Kept, means: StackFacts | Operation) {
    this.kind = kind;
    this.aws = aws;
    this.id = id ?? kept.id ?? '';
    this.kept = kept;
    this.written = kept.applied ?? {};
    this.props = { ...kept.applied, ...kept.anchors };
    this.#facts = means;
    this.#operation = 'checkpoint' in means ? means : undefined;
  }

  get provider(): Provider {
    return (this.kept.route === 'sdk' && this.kind.native) || cloudControl(this.kind);
  }

  call(overrides: Partial<Call> = {}): Call {
    const { aws, id, props, live, changes, token, written, kept } = this;
    const isShared = (part: string): boolean => this.#operation?.shares?.(part) ?? false;
    return {
      aws,
      type: this.kind.type,
      id,
      props,
      applied: kept.applied ? { ...kept.applied, ...kept.anchors } : {},
      live,
      changes,
      token,
      written,
      directives: kept.directives ?? {},
      progress: kept.progress ?? {},
      memory: kept.memory ?? {},
      changed: (...names) => changes.some(([name]) => names.includes(name as string)),
      isAdopted: this.isAdopted,
      isPart: (part) => this.#facts.names(part) || (!this.#isLookingBack && isShared(part)),
      isShared,
      checkpoint: (progress) => this.checkpoint({ progress }),
      remember: (memory) => void (this.kept = { ...this.kept, memory }),
      until: (what, ask) => this.until(what, ask),
      settled: () => this.settled(),
      ...overrides,
    };
  }

  async checkpoint(news: Partial<Kept>): Promise<void> {
    this.kept = { ...this.kept, ...news };
    await this.#operation?.checkpoint(stored(this.kept));
  }

  /** Reads with no regard to the parts that this run is adding. */
  async asThePlanSaw<T>(read: () => Promise<T>): Promise<T> {
    this.#isLookingBack = true;
    return read().finally(() => (this.#isLookingBack = false));
  }

  look(): Promise<Answer | undefined> {
    return unlessMissing(this.provider.read(this.call()));
  }

  /** Unless it `waits`, any state will do. A failure that is older than the write to come is no concern of it. */
  settled(waits = true, mindsFailure = true): Promise<Answer> {
    const since = Date.now();
    return this.until('to be ready', async () => {
      const answer = await this.look();
      if (answer === undefined && Date.now() - since > APPEARANCE_MS)
        throw new Error(`${this.id} was written, and is not there`);
      if (answer?.failure && mindsFailure) throw new Error(`${this.id} has failed: ${answer.failure}`);
      return answer?.busy && waits ? undefined : answer;
    });
  }

  async until<T>(what: string, ask: () => Promise<T | undefined>): Promise<T> {
    const { timeoutMs = READ_PATIENCE_MS, signal = this.aws.context.signal } = this.#operation ?? {};
    const subject = this.id || 'it';
    for (const since = Date.now(); ; ) {
      const answer = await ask();
      if (answer !== undefined) return answer;
      const spent = Date.now() - this.#start;
      if (spent >= timeoutMs)
        throw new Overdue(
          `gave up after ${durationText(spent)} of waiting for ${subject} ${what}; --timeout gives it longer`,
        );
      if (!this.#hasWarned && spent >= Math.min(WARNING_MS, timeoutMs / 2)) {
        this.#hasWarned = true;
        this.notice(`still waiting for ${subject} ${what}, after ${durationText(spent)} of ${durationText(timeoutMs)}`);
      }
      // Asking at a twentieth of the time so far wastes at most that much.
      const pause = Math.min(Math.max((Date.now() - since) / 20, 100), 10_000, timeoutMs - spent);
      await sleep(pause, undefined, { signal }).catch(() => {
        throw new Overdue(`stopped waiting for ${subject} ${what}`);
      });
    }
  }

  notice(text: string): void {
    this.#operation?.notice(text);
  }
}

function durationText(milliseconds: number): string {
  return milliseconds < 120_000 ? `${Math.round(milliseconds / 1000)}s` : `${Math.round(milliseconds / 60_000)}m`;
}
