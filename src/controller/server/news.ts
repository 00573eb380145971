/** Picks out of the controller's events what is worth telling somebody, each thing once. */
import { count } from '../../report/text.ts';
import type { ControllerEvent, Health, Operation, RunSummary, StackStatus } from '../status.ts';

export interface News {
  readonly event: 'health' | 'failure' | 'drift' | 'approval' | 'capture';
  readonly stack: string;
  readonly health: Health;
  /** In words, with live text in it. */
  readonly message: string;
  readonly run?: RunSummary | undefined;
  readonly approval?: StackStatus['approval'];
  readonly pullRequest?: string | undefined;
}

interface Told {
  health: Health;
  drifted: number;
  approval?: string | undefined;
  /** Of the last run. */
  failure?: string | false;
  correction?: string | false;
}

/** What these write, nobody has asked for: live had moved. */
const UNASKED: readonly Operation[] = ['routine', 'watch', 'retry-sync'];

export function hasWritten({ done }: RunSummary): boolean {
  return Object.entries(done).some(([action, amount]) => amount > 0 && action !== 'none' && action !== 'blocked');
}

export class Newsroom {
  readonly #told = new Map<string, Told>();
  /** Of the runs under way. */
  readonly #firstFailures = new Map<string, string>();

  take(event: ControllerEvent): void {
    const { stack } = event;
    if (event.type === 'dropped') for (const map of [this.#told, this.#firstFailures]) map.delete(stack);
    else if (event.type === 'step' && event.result === 'failed' && !this.#firstFailures.has(stack))
      this.#firstFailures.set(stack, `; ${event.address}: ${event.detail?.split('\n', 1)[0] ?? 'failed'}`);
  }

  /** `run` is one that has just ended. */
  look(status: StackStatus, run?: RunSummary): News[] {
    const { name: stack, health, approval, pullRequest, counts } = status;
    const told = this.#told.get(stack) ?? { health: 'unknown', drifted: 0 };
    this.#told.set(stack, told);
    const news: News[] = [];
    const tell = (event: News['event'], message: string, more: Partial<News> = {}): void => {
      news.push({ event, stack, health, message, ...more });
    };

    if (run) {
      const line = `${run.summary} (${run.cause})`;
      const failure = run.outcome === 'failed' && run.summary;
      const correction =
        UNASKED.includes(run.operation) && run.outcome === 'succeeded' && hasWritten(run) && run.summary;
      // A sync that comes every minute would say the same every minute.
      if (failure && failure !== told.failure)
        tell('failure', `a run failed: ${line}${this.#firstFailures.get(stack) ?? ''}`, { run });
      if (correction && correction !== told.correction) tell('drift', `corrected drift: ${line}`, { run });
      if (run.captured > 0) tell('capture', line, { run, pullRequest });
      Object.assign(told, { failure, correction });
      this.#firstFailures.delete(stack);
    }
    if (approval && approval.id !== told.approval)
      tell('approval', `a plan waits for approval, as ${approval.reason}`, { approval });
    if (counts.drifted > told.drifted) tell('drift', `${count(counts.drifted, 'resource')} changed live`);

    const isQuietStart = told.health === 'unknown' && (health === 'healthy' || health === 'suspended');
    const isSaid = news.some(({ event }) => SAYS[event] === health);
    if (health !== told.health && health !== 'unknown' && !isQuietStart && !isSaid)
      tell('health', told.health === 'unknown' ? `is ${health}` : `is ${health}, and was ${told.health}`);
    told.approval = approval?.id;
    if (health !== 'unknown') told.health = health;
    if (status.isDriftKnown || counts.drifted > told.drifted) told.drifted = counts.drifted;
    return news;
  }
}

const SAYS: Partial<Record<News['event'], Health>> = {
  failure: 'failing',
  approval: 'needs-approval',
  drift: 'drifted',
};
