import type { Change } from '../../../support/code/changes.ts';
import { secondsIn } from './units.ts';

/** A text that the library puts together, as the values that the code gives it. */
export function textParts(change: Change): Change[] | undefined {
  const { path, before, after } = change;
  if (typeof before !== 'string' || typeof after !== 'string') return undefined;
  const isList = after.includes(',') || before.includes(',');
  return scheduleParts(change) ?? (isList ? [{ path, before: before.split(','), after: after.split(',') }] : undefined);
}

const CRON_FIELDS = ['minute', 'hour', 'day', 'month', 'weekDay', 'year'];

/** `rate(5 minutes)` is a duration in the code, and `cron(0 3 * * ? *)` a property for each field. */
function scheduleParts({ path, before, after }: Change): Change[] | undefined {
  const both = [before, after].map((text) => (typeof text === 'string' ? /^(rate|cron)\((.+)\)$/.exec(text) : null));
  const [old, now] = both.map((found) => found?.[2]?.split(' '));
  if (!old || !now || both[0]?.[1] !== both[1]?.[1]) return undefined;
  if (both[0]?.[1] === 'rate') {
    const seconds = ([count, unit = '']: string[]): number => secondsIn(Number(count), unit);
    return [{ path, before: seconds(old), after: seconds(now) }];
  }
  const given = (field: string | undefined): string | undefined => (field === '*' || field === '?' ? undefined : field);
  const holder = Object.fromEntries(
    CRON_FIELDS.flatMap((key, index) => (given(old[index]) ? [[key, old[index] as string]] : [])),
  );
  return CRON_FIELDS.map((key, index) => ({
    path: [...path, key],
    before: given(old[index]),
    after: given(now[index]),
    holder,
  })).filter((change) => change.before !== change.after);
}
