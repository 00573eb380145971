import { type Diagnostic, isError } from '../../model/diagnostic.ts';
import { type Paint, printable, type Tone } from '../../report/text.ts';
import { type Clock, systemClock } from '../../support/clock.ts';

export type Level = 'debug' | 'info' | 'warn' | 'error';
export type Fields = Readonly<Record<string, string | number | boolean | undefined>>;

const TONES: Readonly<Record<Level, Tone>> = { debug: 'dim', info: 'cyan', warn: 'yellow', error: 'red' };
const LEVELS = Object.keys(TONES);

/** What it is given must have been masked already. */
export interface Log extends Readonly<Record<Level, (message: string, fields?: Fields) => void>> {
  report(diagnostics: readonly Diagnostic[], fields?: Fields): void;
}

export interface LogSettings {
  write(this: void, line: string): void;
  /** The least that is written. */
  readonly level?: Level | undefined;
  /** With it, lines are for a person. Without, each is a JSON object. */
  readonly paint?: Paint | undefined;
  readonly clock?: Clock | undefined;
}

export function createLog({ write, level: least = 'info', paint, clock = systemClock }: LogSettings): Log {
  const at =
    (level: Level) =>
    (message: string, fields: Fields = {}): void => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
      const time = new Date(clock.now());
      if (paint) write(readable(time, level, message, fields, paint));
      else write(printable(JSON.stringify({ time, level, message, ...fields })));
    };
  return {
    debug: at('debug'),
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    report(diagnostics, fields) {
      for (const found of diagnostics)
        at(isError(found) ? 'error' : 'warn')(found.message, { ...fields, ...found.origin, hint: found.hint });
    },
  };
}

function readable(time: Date, level: Level, message: string, fields: Fields, paint: Paint): string {
  const { stack, file, line, column, hint, ...rest } = fields;
  const details = Object.entries(rest).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`));
  const parts = [
    paint('dim', time.toTimeString().slice(0, 8)),
    paint(TONES[level], level.padEnd(5)),
    paint('bold', printable(stack === undefined ? '' : `${stack}:`)),
    printable(file === undefined ? message : `${file}:${line}:${column}: ${message}`),
    paint('dim', printable(details.length === 0 ? '' : `(${details.join(', ')})`)),
  ];
  const advice = hint === undefined ? '' : `\n${' '.repeat(15)}${paint('dim', printable(String(hint)))}`;
  return parts.filter(Boolean).join(' ') + advice;
}
