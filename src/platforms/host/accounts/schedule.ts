const WORDS = ['@reboot', '@yearly', '@annually', '@monthly', '@weekly', '@daily', '@midnight', '@hourly'];

interface Field {
  readonly title: string;
  readonly least: number;
  readonly most: number;
  readonly names?: RegExp;
}

const FIELDS: readonly Field[] = [
  { title: 'minute', least: 0, most: 59 },
  { title: 'hour', least: 0, most: 23 },
  { title: 'day of the month', least: 1, most: 31 },
  { title: 'month', least: 1, most: 12, names: /^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)$/i },
  { title: 'day of the week', least: 0, most: 7, names: /^(?:sun|mon|tue|wed|thu|fri|sat)$/i },
];

/** `*`, a value or a range, and perhaps a step. `~` is cronie's random range. */
const PART = /^(?:\*|(\w+)(?:-(\w+))?|(\w*)~(\w*))(?:\/0*[1-9]\d*)?$/;

export function tidySchedule(schedule: string): string {
  return schedule.trim().split(/\s+/).join(' ');
}

/** Ends a sentence about a tidy schedule with what is wrong with it. */
export function scheduleProblem(schedule: string): string | undefined {
  if (schedule.startsWith('@')) return WORDS.includes(schedule) ? undefined : `is none of ${WORDS.join(', ')}`;
  const texts = schedule.split(' ');
  if (texts.length !== FIELDS.length) return `has ${texts.length} fields, and needs five`;
  const wrong = FIELDS.find((field, index) => !texts[index]?.split(',').every((part) => fits(part, field)));
  return wrong && `has a wrong ${wrong.title}, which goes from ${wrong.least} to ${wrong.most}`;
}

function fits(part: string, { least, most, names }: Field): boolean {
  const values = PART.exec(part)?.slice(1).filter(Boolean);
  const isValue = (value: string): boolean =>
    /^\d+$/.test(value) ? Number(value) >= least && Number(value) <= most : names?.test(value) === true;
  return values?.every(isValue) === true;
}
