/** The checks of a period, a cron schedule and a time zone, wherever one is written. */
import { messageOf } from '../model/diagnostic.ts';

export interface TimingProblem {
  readonly message: string;
  readonly hint: string;
}

export const PERIOD: RegExp = /^0*[1-9]\d{0,8}[smhd]$/;
export const PERIOD_RULE = 'must be a time such as 30s, 5m, 2h or 1d';

const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Undefined for a text that is no period. */
export function periodSecondsOf(text: string): number | undefined {
  return PERIOD.test(text) ? Number.parseInt(text, 10) * (SECONDS_IN[text.slice(-1)] ?? 0) : undefined;
}

export function timezoneProblem(timezone: string): TimingProblem | undefined {
  try {
    if (timezone !== 'UTC') Intl.DateTimeFormat('en', { timeZone: timezone });
    return undefined;
  } catch {
    return { message: `there is no time zone "${timezone}"`, hint: 'Write it like Europe/Madrid or UTC.' };
  }
}

export async function scheduleProblem(schedule: string): Promise<TimingProblem | undefined> {
  const { Cron } = await import('croner');
  try {
    if (![5, 6].includes(schedule.trim().split(/\s+/).length)) throw new Error('it has the wrong number of fields');
    if (new Cron(schedule, { utcOffset: 0 }).nextRun() === null) throw new Error('it never comes');
    return undefined;
  } catch (error) {
    return {
      message: `its schedule is wrong: ${messageOf(error).replace(/^CronPattern: /, '')}`,
      hint: 'Write five fields as for cron, or six with the seconds first.',
    };
  }
}
