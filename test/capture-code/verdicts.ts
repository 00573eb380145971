import { type App, type Case, type EditCase, expectsEdit, type RefusalCase, type Replacement } from './case.ts';

export type Verdict = 'captured' | 'refused' | 'missed' | 'wrong';
export type Files = Readonly<Record<string, string>>;

/** What one capture has left. */
export interface Outcome {
  readonly files: Files;
  /** The paths of the constructs that still drift. */
  readonly drifted: readonly string[];
  /** What capture has printed in refusing a construct. */
  refusalOf(construct: string): string;
}

export const waysOf = ({ becomes, or = [] }: EditCase) => [becomes, ...or];

function offsetOf(files: Files, file: string, text: string) {
  const offset = files[file]?.indexOf(text) ?? -1;
  if (offset < 0 || files[file]!.includes(text, offset + 1))
    throw new Error(`${file} does not hold ${JSON.stringify(text)} exactly once`);
  return offset;
}

/** Throws if a replacement is ambiguous, or overlaps another. */
export function replaced(files: Files, replacements: readonly Replacement[]): Files {
  const result = { ...files };
  const lastStart: Record<string, number> = {};
  const placed = replacements.map((one) => ({ ...one, start: offsetOf(files, one.file, one.from) }));
  for (const { file, from, to, start } of placed.sort((a, b) => b.start - a.start)) {
    const end = start + from.length;
    if (end > (lastStart[file] ?? end)) throw new Error(`${JSON.stringify(from)} overlaps another replacement`);
    if (files[file]!.includes(to)) throw new Error(`${file} holds ${JSON.stringify(to)} already`);
    result[file] = result[file]!.slice(0, start) + to + result[file]!.slice(end);
    lastStart[file] = start;
  }
  return result;
}

function isRefusedRightly(app: App, { construct, refused: { value, file, call } }: RefusalCase, outcome: Outcome) {
  const line = app.files[file]!.slice(0, offsetOf(app.files, file, call)).split('\n').length;
  const said = outcome.refusalOf(construct);
  const isPlaced = said.split(`${file}:${line}`).some((rest, index) => index > 0 && !/^\d/.test(rest));
  return said.includes(construct) && said.includes(value) && isPlaced;
}

/** A verdict for each case by its name, and the files as they must be if no other edit was made. */
export function judge(app: App, outcome: Outcome) {
  const holds = (file: string, text: string) => outcome.files[file]?.includes(text);
  const wayTaken = (one: Case) =>
    expectsEdit(one) ? waysOf(one).find((way) => way.every(({ file, to }) => holds(file, to))) : undefined;
  function verdictOf(one: Case): Verdict {
    const drifts = outcome.drifted.includes(one.construct);
    if (!expectsEdit(one)) return drifts && isRefusedRightly(app, one, outcome) ? 'refused' : 'wrong';
    if (wayTaken(one)) return drifts ? 'wrong' : 'captured';
    const isUntouched = waysOf(one).every((way) => way.every(({ file, from }) => holds(file, from)));
    return drifts && isUntouched ? 'missed' : 'wrong';
  }
  const verdicts = Object.fromEntries(app.cases.map((one) => [one.name, verdictOf(one)]));
  const made = app.cases.flatMap((one) => (verdicts[one.name] === 'captured' ? wayTaken(one)! : []));
  return { verdicts, files: replaced(app.files, made) };
}
