import { setTimeout as sleep } from 'node:timers/promises';

/** `2026-01-31 09:30:00 UTC` from an ISO time. */
export function timeText(iso: string): string {
  return iso.replace('T', ' ').replace(/(?:\.\d+)?Z$/, ' UTC');
}

const MILLISECONDS_IN: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** As `parseDuration`, for a pause that may be as short as `200ms`, or `0`. */
export function parsePause(text: string): number | undefined {
  return /^(?:0s?|\d{1,5}ms)$/.test(text) ? Number.parseInt(text, 10) : parseDuration(text);
}

/** Ends early, and without an error, if the signal comes. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** Rejects with `lateness` if the work takes longer. The work itself goes on. */
export function inTime<T>(work: Promise<T>, milliseconds: number, lateness: Error): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise<never>((_, reject) => (timer = setTimeout(reject, milliseconds, lateness)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** The milliseconds in a text such as `90m` or `1h30m`. Undefined for anything else, and for no time at all. */
export function parseDuration(text: string): number | undefined {
  const parts = /^(?:\d{1,5}(?:\.\d+)?[smhd]){1,4}$/.test(text) ? [...text.matchAll(/([\d.]+)(\w)/g)] : [];
  const total = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (MILLISECONDS_IN[unit] ?? 0), 0);
  return total > 0 ? total : undefined;
}
