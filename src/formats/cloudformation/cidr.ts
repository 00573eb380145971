import { isIPv4, isIPv6 } from 'node:net';
import { fail } from '../../model/diagnostic.ts';

const MOST_BLOCKS = 256;

function numberOf(address: string): bigint {
  if (isIPv4(address)) return address.split('.').reduce((sum, part) => (sum << 8n) + BigInt(part), 0n);
  const [head = [], tail = []] = shortest(address)
    .split('::')
    .map((side) => side.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.reduce((sum, group) => (sum << 16n) + BigInt(`0x${group}`), 0n);
}

const shortest = (address: string): string => new URL(`http://[${address}]`).hostname.slice(1, -1);

function textOf(number: bigint, width: number): string {
  if (width === 32) return [24n, 16n, 8n, 0n].map((shift) => (number >> shift) & 255n).join('.');
  return shortest(
    number
      .toString(16)
      .padStart(32, '0')
      .replace(/.{4}(?!$)/g, '$&:'),
  );
}

/** `Fn::Cidr`: the first `count` blocks inside `block` that have `hostBits` bits for hosts. */
export function cidrBlocks(block: string, count: number, hostBits: number): string[] {
  const [address = '', prefix = ''] = block.split('/');
  const width = isIPv4(address) ? 32 : isIPv6(address) ? 128 : 0;
  const free = width - Number(prefix);
  if (width === 0 || !/^\d+$/.test(prefix) || free < 0)
    fail('Fn::Cidr needs a block such as 10.0.0.0/16', 'Correct its first argument.');
  if (!Number.isInteger(count) || count < 1 || count > MOST_BLOCKS)
    fail(`Fn::Cidr makes from 1 to ${MOST_BLOCKS} blocks`, 'Correct its second argument.');
  if (!Number.isInteger(hostBits) || hostBits < 0 || 2 ** (free - hostBits) < count)
    fail('the blocks of Fn::Cidr do not fit', 'Its third argument counts the bits for hosts: 8 gives blocks of /24.');
  const start = (numberOf(address) >> BigInt(free)) << BigInt(free);
  return Array.from(
    { length: count },
    (_, index) => `${textOf(start + (BigInt(index) << BigInt(hostBits)), width)}/${width - hostBits}`,
  );
}
