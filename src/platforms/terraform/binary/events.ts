import type { Ended } from './process.ts';

/** One line of what the binary prints under `-json`. */
export interface Event {
  readonly type?: string;
  readonly diagnostic?: {
    readonly severity: string;
    readonly summary: string;
    readonly detail?: string;
    readonly address?: string;
    readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
  };
  readonly hook?: { readonly resource?: { readonly addr: string }; readonly action?: string };
}

/** A line that was cut short, or that is none of these, is passed over. */
export function eventsIn(output: string): Event[] {
  return output.split('\n').flatMap((line) => {
    try {
      return line.startsWith('{') ? (JSON.parse(line) as Event) : [];
    } catch {
      return [];
    }
  });
}

const ERRORS_SHOWN = 5;

/** Without the lines of source and the values that the binary would quote. */
export function failureOf(command: string, { status, stdout, stderr }: Ended): Error {
  const errors = eventsIn(stdout).flatMap(({ diagnostic }) => (diagnostic?.severity === 'error' ? diagnostic : []));
  const said = errors.slice(0, ERRORS_SHOWN).map(({ summary, detail, address, range }) => {
    const place = address ?? (range && `${range.filename}:${range.start.line}`);
    return [place, summary, detail?.trim()].filter(Boolean).join(': ');
  });
  const more = errors.length > ERRORS_SHOWN ? [`and ${errors.length - ERRORS_SHOWN} more errors`] : [];
  const text = [...said, ...more].join('\n') || stderr.trim().replace(/\n+/g, '\n').slice(0, 4000);
  return new Error(`${command} ${status === null ? 'was killed' : 'failed'}${text && `: ${text}`}`);
}
