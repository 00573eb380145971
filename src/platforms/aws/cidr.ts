import { isIPv4, isIPv6 } from 'node:net';

export interface Block {
  readonly start: bigint;
  /** The bits of an address, and those of them that are free inside the block. */
  readonly width: number;
  readonly free: number;
}

function numberOf(address: string): bigint {
  if (isIPv4(address)) return address.split('.').reduce((sum, part) => (sum << 8n) + BigInt(part), 0n);
  const [head = [], tail = []] = shortest(address)
    .split('::')
    .map((side) => side.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n);
}

const shortest = (address: string): string => new URL(`http://[${address}]`).hostname.slice(1, -1);

function addressText(number: bigint, width: number): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 255n).join('.');
  return shortest(
    number
      .toString(16)
      .padStart(32, '0')
      .replace(/.{4}(?!$)/g, '$&:'),
  );
}

/** Undefined for text that is not such as `10.0.0.0/16`. */
export function blockOf(text: string): Block | undefined {
  const [, address = '', prefix] = /^([\da-f.:]+)\/(\d+)$/i.exec(text) ?? [];
  const width = isIPv4(address) ? 32 : isIPv6(address) ? 128 : 0;
  const free = width - Number(prefix);
  return width > 0 && free >= 0
    ? { start: (numberOf(address) >> BigInt(free)) << BigInt(free), width, free }
    : undefined;
}

export function blockText({ start, width, free }: Block): string {
  return `${addressText(start, width)}/${width - free}`;
}

/** As EC2 stores a block: with no bits for hosts, and IPv6 at its shortest. Anything else stays as it is. */
export function canonicalBlock<T>(value: T): T | string {
  const block = typeof value === 'string' ? blockOf(value) : undefined;
  return block ? blockText(block) : value;
}
