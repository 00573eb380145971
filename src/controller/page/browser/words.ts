import type { Action, Health, Operation, Origin, ResourceHealth, Retry, Shown } from './types.ts';

/** Masks and notes stand for a value, and take no quotes. */
const NOTE = /^\((?:secret|sensitive|known after apply|not kept|\d+ bytes, sha256 \w+)\)$/;

/** Characters that have no shape, or that reorder the text around them. */
const INVISIBLE = /[\0-\x08\v-\x1f\x7f-\x9f\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;

/** Each list shows them in this order. */
export const HEALTH_WORDS: Readonly<Record<Health | ResourceHealth, string>> = {
  failing: 'Failing',
  'needs-approval': 'Needs approval',
  blocked: 'Blocked',
  drifted: 'Drifted',
  held: 'Held',
  'out-of-sync': 'Out of sync',
  suspended: 'Suspended',
  unknown: 'Unknown',
  healthy: 'Healthy',
  destroyed: 'Destroyed',
};

export const OPERATION_WORDS: Readonly<Record<Operation, string>> = {
  request: 'Request',
  change: 'Source change',
  retry: 'Retry',
  'retry-sync': 'Retry of a sync',
  destroy: 'Destroy',
  watch: 'Live edit',
  routine: 'Routine sync',
};

const DONE: Readonly<Record<Action, string>> = {
  create: 'created',
  update: 'updated',
  replace: 'replaced',
  delete: 'deleted',
  adopt: 'adopted',
  forget: 'forgotten',
  move: 'moved',
  run: 'ran',
  blocked: 'blocked',
  none: 'unchanged',
};

const NUMBERS = new Intl.NumberFormat('en');

export function numberText(amount: number): string {
  return NUMBERS.format(amount);
}

export function count(amount: number, noun: string): string {
  return `${numberText(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function sentence(text: string): string {
  // A first word with other characters than letters is a name.
  return text.replace(/^[a-z](?=[a-z]*(?: |$))/, (letter) => letter.toUpperCase());
}

export function doneText(counts: Readonly<Record<string, number>>): string {
  const parts = Object.entries(DONE).flatMap(([action, word]) =>
    counts[action] ? `${numberText(counts[action])} ${word}` : [],
  );
  return parts.join(', ') || 'nothing changed';
}

export function retryText({ count: failed, limit, nextAt }: Retry): string {
  return nextAt ? `Retry ${failed + 1} of ${limit}` : `No retry left, after ${failed} of ${limit}`;
}

export function originText({ file, line }: Origin): string {
  return `${file}:${line}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function isNote(value: Shown): boolean {
  return value === null || (typeof value === 'string' && NOTE.test(value));
}

export function isLines(value: Shown): value is string {
  return typeof value === 'string' && value.includes('\n');
}

export function valueText(value: Shown): string {
  if (value === null) return '(unset)';
  return isLines(value) || isNote(value) ? (value as string) : JSON.stringify(value, null, 2);
}

export function visible(text: string): string {
  return text.replace(INVISIBLE, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
