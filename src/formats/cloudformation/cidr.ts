import { fail } from '../../model/diagnostic.ts';
import { blockOf, blockText } from '../../platforms/aws/cidr.ts';

const MOST_BLOCKS = 256;

/** `Fn::Cidr`: the first `count` blocks inside `block` that have `hostBits` bits for hosts. */
export function cidrBlocks(block: string, count: number, hostBits: number): string[] {
  const { start, width, free } =
    blockOf(block) ?? fail('Fn::Cidr needs a block such as 10.0.0.0/16', 'Correct its first argument.');
  if (!Number.isInteger(count) || count < 1 || count > MOST_BLOCKS)
    fail(`Fn::Cidr makes from 1 to ${MOST_BLOCKS} blocks`, 'Correct its second argument.');
  if (!Number.isInteger(hostBits) || hostBits < 0 || 2 ** (free - hostBits) < count)
    fail('the blocks of Fn::Cidr do not fit', 'Its third argument counts the bits for hosts: 8 gives blocks of /24.');
  return Array.from({ length: count }, (_, index) =>
    blockText({ start: start + (BigInt(index) << BigInt(hostBits)), width, free: hostBits }),
  );
}
