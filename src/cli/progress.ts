import type { Outcome, Progress } from '../engine/outcome.ts';
import type { Change } from '../engine/plan.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { DONE } from '../report/outcomes.ts';
import { showText } from '../report/shown.ts';
import { indent, printable, printableLines, type Tone } from '../report/text.ts';
import type { Terminal } from './terminal.ts';

const REDRAW_MS = 100;
/** Where lines cannot be redrawn, a step that takes this long says that it is still there. */
const REMINDER_MS = 10_000;
/** Shorter times are not worth a word. */
const NOTABLE_MS = 1000;

const WIDEST_WORD = 'postponed'.length;

const secondsSince = (start: number): string => `${Math.round((Date.now() - start) / 1000)}s`;

/** Says that `work` is going on, if it takes long enough for somebody to wonder. */
export async function whileBusy<T>(terminal: Terminal, activity: string, work: Promise<T>): Promise<T> {
  const start = Date.now();
  const text = (): string => `${activity} (${secondsSince(start)})`;
  const timer = terminal.isLive
    ? setInterval(() => terminal.status(text()), NOTABLE_MS)
    : setInterval(() => terminal.note([text()]), REMINDER_MS);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    terminal.status('');
  }
}

/** A line for each step as it ends and, on a terminal, a status line below them. */
export class ProgressDisplay implements Progress {
  readonly #terminal: Terminal;
  readonly #secrets: KnownSecrets;
  readonly #total: number;
  readonly #running = new Map<Change, number>();
  readonly #timer: NodeJS.Timeout;
  #lines: string[] = [];
  #ended = 0;
  #hasHalted = false;

  constructor(terminal: Terminal, secrets: KnownSecrets, total: number) {
    this.#terminal = terminal;
    this.#secrets = secrets;
    this.#total = total;
    this.#timer = terminal.isLive
      ? setInterval(() => terminal.status(this.#status()), REDRAW_MS)
      : setInterval(() => terminal.note([this.#status()]), REMINDER_MS);
  }

  started(step: Change): void {
    this.#running.set(step, Date.now());
  }

  notice({ address }: Change, text: string): void {
    this.#say('yellow', 'notice', printable(address), text);
  }

  ended(step: Change, { change, result, detail, isHalted }: Outcome): void {
    const start = this.#running.get(step) ?? Date.now();
    this.#running.delete(step);
    this.#ended++;
    if (result === 'interrupted' || (isHalted && this.#hasHalted)) return;
    this.#hasHalted ||= isHalted === true;
    if (isHalted) return this.#say('red', result, 'the rest', detail);
    const which = step.resource
      ? undefined
      : (step.identity ?? (step.reason === 'superseded' ? 'the old one' : undefined));
    const name = which === undefined ? step.address : `${step.address} (${which})`;
    const took = Date.now() - start > NOTABLE_MS ? ` (${secondsSince(start)})` : '';
    if (result === 'done') this.#say('green', DONE[change.action], printable(name) + took, detail);
    else this.#say(result === 'failed' ? 'red' : 'dim', result, printable(name) + took, detail);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#flush();
    this.#terminal.status('');
  }

  #say(tone: Tone, word: string, subject: string, detail: string | undefined): void {
    const heading = `${this.#terminal.paintNote(tone, word.padEnd(WIDEST_WORD))} ${subject}`;
    // Steps that end together are written together.
    if (this.#lines.length === 0) setImmediate(() => this.#flush());
    const [first, ...rest] = detail === undefined ? [] : printableLines(showText(detail, this.#secrets));
    this.#lines.push(first === undefined ? heading : `${heading}: ${first}`, ...indent(rest, 4));
  }

  #flush(): void {
    this.#terminal.note(this.#lines);
    this.#lines = [];
  }

  #status(): string {
    const running = [...this.#running]
      .slice(0, 3)
      .map(([{ address }, start]) => `${printable(address)} (${secondsSince(start)})`);
    const more = this.#running.size > running.length ? ` and ${this.#running.size - running.length} more` : '';
    return `${this.#ended} of ${this.#total} done${running.length > 0 ? `; at work on ${running.join(', ')}${more}` : ''}`;
  }
}
