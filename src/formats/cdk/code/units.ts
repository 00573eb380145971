import type { FieldPath } from '../../../model/field-path.ts';
import type { Change } from '../../../support/code/changes.ts';
import type { Reading, Simple } from '../../../support/code/dialect.ts';
import { at, type Spot } from '../../../support/code/flow.ts';
import { bare, type Call, calleeName, endOf, objectOf, startOf } from '../../../support/code/module.ts';
import type { Rewriter } from '../../../support/code/rewriter.ts';
import { replaced } from '../../../support/code/splices.ts';
import { namesIn, split } from '../../../support/code/words.ts';
import { scalarOf, type Writing } from '../../../support/code/writing.ts';
import { reached } from './imports.ts';
import { CORE } from './library.ts';

type Units = Readonly<Record<string, number>>;

/** Smallest first. */
export const UNITS: Readonly<Record<string, Units>> = {
  Duration: { millis: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000, days: 86_400_000 },
  Size: { bytes: 1, kibibytes: 2 ** 10, mebibytes: 2 ** 20, gibibytes: 2 ** 30, tebibytes: 2 ** 40 },
};

const SPELT: Readonly<Record<string, string>> = {
  ms: 'millis',
  milliseconds: 'millis',
  second: 'seconds',
  minute: 'minutes',
  hour: 'hours',
  day: 'days',
  kb: 'kibibytes',
  mb: 'mebibytes',
  gb: 'gibibytes',
};
/** What a field that names no unit is counted in, most often first. */
const USUAL: Readonly<Record<string, readonly string[]>> = {
  Duration: ['seconds', 'days'],
  Size: ['mebibytes', 'gibibytes', 'bytes'],
};

/** The sizes of the units that a field may be counted in. */
function scalesOf(kind: string, path: FieldPath): number[] {
  const units = UNITS[kind] as Units;
  const named = split(namesIn(path).at(-1) ?? '').flatMap((word) => units[SPELT[word] ?? word] ?? []);
  return named.length > 0 ? named : (USUAL[kind] ?? []).map((unit) => units[unit] as number);
}

/** In the author's unit if it is whole in that, and else in the largest in which it is. */
function inUnit(kind: string, amount: number, preferred?: string): [unit: string, count: number] {
  const whole = Object.entries(UNITS[kind] as Units).filter(([, size]) => amount % size === 0);
  const plainest = amount === 0 ? whole.find(([unit]) => unit === USUAL[kind]?.[0]) : whole.at(-1);
  const [unit, size] = whole.find(([name]) => name === preferred) ??
    plainest ?? [Object.keys(UNITS[kind] as Units)[0] as string, 1];
  return [unit, amount / size];
}

const quantity = (kind: string, [unit, count]: [string, number]): Writing =>
  reached({ part: CORE, name: kind }, `.${unit}(${count})`);

/** For a field that the code does not set yet. */
export function quantities(kind: string, path: FieldPath, value: number): Writing[] {
  return scalesOf(kind, path).map((scale) => quantity(kind, inUnit(kind, value * scale)));
}

/** Of a call such as `Duration.minutes(5)`. */
export async function readQuantity(
  spot: Spot<Call>,
  kind: string,
  unit: string,
  change: Change<number>,
  rewriter: Rewriter,
): Promise<Reading[]> {
  const units = UNITS[kind] as Units;
  const [size, [argument]] = [units[unit], spot.node.arguments];
  if (size === undefined || argument === undefined) return [];
  const scales = [...scalesOf(kind, change.path), ...Object.values(units)];
  const counts = await rewriter.numbers(at(spot, argument));
  const [scale, count] =
    scales
      .flatMap((each) => counts.map((one) => [each, one] as const))
      .find(([each, one]) => one * size === change.before * each) ?? [];
  if (scale === undefined || count === undefined) return [];
  const [newUnit, newCount] = inUnit(kind, change.after * scale, unit);
  const whole = quantity(kind, [newUnit, newCount]);
  const isFixed = (await rewriter.flow.routes(at(spot, argument))).every(({ fixed, spots }) => fixed >= spots.length);
  const callee = bare(spot.node.callee);
  const inner =
    newUnit === unit
      ? await rewriter.candidates(at(spot, argument), { ...change, before: count, after: newCount })
      : scalarOf(bare(argument)) !== undefined && 'property' in callee
        ? [
            [
              spot.module.splice(startOf(callee.property), endOf(callee.property), newUnit),
              spot.module.splice(startOf(argument), endOf(argument), String(newCount)),
            ],
          ]
        : isFixed
          ? replaced(spot, whole)
          : [];
  return [{ inner, whole: isFixed ? whole : undefined }];
}

/** Of a call such as `timeout.toSeconds()`. */
export async function readConversion(spot: Spot<Call>, change: Change<Simple>, rewriter: Rewriter): Promise<Reading[]> {
  const receiver = objectOf(spot.node.callee);
  const inUnits = { ...change, path: [calleeName(spot.node)] };
  return receiver ? [{ inner: await rewriter.candidates(at(spot, receiver), inUnits) }] : [];
}

export function secondsIn(count: number, unit: string): number {
  return (count * (UNITS.Duration?.[SPELT[unit] ?? unit] ?? 0)) / 1000;
}
