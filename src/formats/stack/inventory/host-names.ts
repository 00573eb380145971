import { isName } from '../../../model/address.ts';
import { fail, type Origin } from '../../../model/diagnostic.ts';
import { LIMITS } from '../../../model/limits.ts';
import { located } from '../../../support/expressions/derive.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE = /^(?:(\d*):(\d+)|([a-z]):([a-z]))(?::(\d+))?$/i;
const BRACKETS = /\[([^[\]]*)\]/;
/** Each of thousands of names would be as long. */
const LONGEST_PATTERN = 1000;
const RANGE_HINT = 'Write it like web[01:20], db-[a:f], or web[1:9:2] for every second one.';

/** The hosts that the files of one inventory mention. */
export class HostNames {
  /** In the order of their first mention. */
  readonly all: Set<string> = new Set();
  #mentions = 0;

  /** The names that a pattern such as `web[01:20]` stands for. A bad one is not quoted: it may be a stray password. */
  mention(pattern: string, locate: () => Origin): string[] {
    try {
      const names = expand(pattern);
      if (!names.every(isName)) {
        const hint = 'Begin with a letter, a digit or "_", and go on with those, "-", "." or ":".';
        fail('this cannot be the name of a host', `${hint} Its address can be given apart.`);
      }
      for (const name of names) this.all.add(name);
      refuseMoreHosts(this.all.size);
      this.#mentions += names.length;
      if (this.#mentions <= LIMITS.aliasedValues) return names;
      return fail(`ranges expand to more than the limit of ${LIMITS.aliasedValues} names`, 'Repeat fewer of them.');
    } catch (error) {
      throw located(error, locate);
    }
  }
}

/** Splits `host:22` and `[2001:db8::1]:22`. The colons of a bare IPv6 address, or of a range, mean no port. */
export function splitPort(text: string): { pattern: string; port?: number } {
  const [, host, digits] = /^(.+):(\d+)$/.exec(text) ?? [];
  if (host === undefined) return { pattern: text };
  const withoutRanges = (part: string): string => part.replace(new RegExp(BRACKETS, 'g'), '');
  const inner = /^\[(.+)\]$/.exec(host)?.[1];
  const isBracketed = inner !== undefined && !RANGE.test(inner) && !/[[\]]/.test(withoutRanges(inner));
  if (isBracketed) return { pattern: inner, port: Number(digits) };
  return withoutRanges(host).includes(':') ? { pattern: text } : { pattern: host, port: Number(digits) };
}

function expand(pattern: string): string[] {
  if (pattern.length > LONGEST_PATTERN)
    fail(`the name of a host is longer than the limit of ${LONGEST_PATTERN} characters`, 'Shorten it.');
  let names = [''];
  for (const [index, part] of pattern.split(BRACKETS).entries()) {
    const endings = index % 2 === 0 ? [part] : rangeOf(part);
    refuseMoreHosts(names.length * endings.length);
    names = names.flatMap((name) => endings.map((ending) => name + ending));
  }
  return names;
}

function rangeOf(text: string): string[] {
  const [, from = '', to, fromLetter = '', toLetter = '', stride = '1'] =
    RANGE.exec(text) ?? fail('the brackets in this name hold no range', RANGE_HINT);
  const [first, last] = to === undefined ? [LETTERS.indexOf(fromLetter), LETTERS.indexOf(toLetter)] : [+from, +to];
  const step = Number(stride);
  if (first > last || step === 0) fail('the range does not count upwards', RANGE_HINT);
  const width = from.length > 1 && from.startsWith('0') ? from.length : 0;
  if (width > 0 && to?.length !== width) fail('the two ends of a padded range differ in length', RANGE_HINT);

  const length = Number.isSafeInteger(last) ? Math.floor((last - first) / step) + 1 : Infinity;
  refuseMoreHosts(length);
  return Array.from({ length }, (_, index) => first + index * step).map((position) =>
    to === undefined ? LETTERS.charAt(position) : String(position).padStart(width, '0'),
  );
}

function refuseMoreHosts(count: number): void {
  if (count <= LIMITS.hosts) return;
  fail(`the inventory would pass the limit of ${LIMITS.hosts} hosts`, 'Correct the range, or split the stack.');
}
