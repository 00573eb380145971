/** The controller's events as lines of the log. */
import type { ControllerEvent, RunSummary, StackStatus } from '../status.ts';
import type { Level, Log } from './log.ts';
import { hasWritten } from './news.ts';

interface Logged {
  readonly health: StackStatus['health'];
  readonly approval: string | undefined;
  readonly problems: string;
}

export class Chronicle {
  readonly #log: Log;
  readonly #logged = new Map<string, Logged>();

  constructor(log: Log) {
    this.#log = log;
  }

  take(event: ControllerEvent): void {
    const { stack } = event;
    const log = this.#log;
    if (event.type === 'dropped') this.#logged.delete(stack);
    else if (event.type === 'notice') log[event.level === 'info' ? 'info' : 'warn'](event.text, { stack });
    else if (event.type === 'step' && event.result !== undefined) {
      const { address, action, result, detail } = event;
      log[result === 'failed' ? 'error' : 'info'](`${action} ${address}`, { stack, result, detail });
    } else if (event.type === 'ended') {
      const { summary, outcome, operation, cause, commit, runs } = event.run;
      const fields = { outcome, operation, cause, commit: commit?.slice(0, 12), run: runs.at(-1) };
      log[levelOf(event.run)](summary, { stack, ...fields, seconds: secondsOf(event.run) });
    }
  }

  /** Says only what differs from the last one. */
  settle({ name: stack, health, approval, problems }: StackStatus): void {
    const before = this.#logged.get(stack);
    const now = { health, approval: approval?.id, problems: JSON.stringify(problems) };
    this.#logged.set(stack, now);
    if (now.problems !== before?.problems) this.#log.report(problems, { stack });
    if (approval && approval.id !== before?.approval)
      this.#log.warn(`a plan waits for approval, as ${approval.reason}`, { stack, id: approval.id });
    if (health !== (before?.health ?? 'unknown')) this.#log.info('its health has changed', { stack, health });
  }
}

export function secondsOf({ startedAt, endedAt }: RunSummary): number {
  return (Date.parse(endedAt) - Date.parse(startedAt)) / 1000;
}

function levelOf(run: RunSummary): Level {
  if (run.outcome === 'failed') return 'error';
  if (run.outcome === 'refused' || run.outcome === 'interrupted') return 'warn';
  const isIdle = (run.operation === 'routine' || run.operation === 'watch') && !hasWritten(run) && run.captured === 0;
  return isIdle ? 'debug' : 'info';
}
