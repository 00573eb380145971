import type { VNode } from 'preact';
import { type Cell, cell, useCell } from '../data/cell.ts';

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;
const RELATIVE = new Intl.RelativeTimeFormat('en');
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

/** It stands still in a hidden tab. */
export const now: Cell<number> = cell(Date.now());
setInterval(() => document.hidden || now.set(Date.now()), 1000);

export function Time({ at }: { at: string }): VNode {
  useCell(now);
  const time = Date.parse(at);
  // Some times come from a target, in whatever form it has.
  if (Number.isNaN(time)) return <span>{at}</span>;
  const seconds = (time - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, each]) => Math.abs(seconds) >= each) ?? [];
  return (
    <time dateTime={at} title={EXACT.format(time)}>
      {unit && size ? RELATIVE.format(Math.round(seconds / size), unit) : 'just now'}
    </time>
  );
}

export function durationText(from: string, to: string): string {
  const seconds = (Date.parse(to) - Date.parse(from)) / 1000;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}
