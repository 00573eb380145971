import { BlockList, isIP, SocketAddress } from 'node:net';

export type IpFamily = 'ipv4' | 'ipv6';

export const ANYWHERE = { ipv4: '0.0.0.0/0', ipv6: '::/0' } as const;

export function familyOf(address: string): IpFamily {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}

/** As ufw stores it, which clears the host bits of IPv4 networks alone. Undefined for what is no address or network. */
export function normalNetwork(text: string): string | undefined {
  const [address = '', mask, ...rest] = text.split('/');
  if (isIP(address) === 0 || address.includes('%') || rest.length > 0) return undefined;
  const family = familyOf(address);
  const width = family === 'ipv4' ? 32 : 128;
  const length = mask === undefined ? width : lengthOf(mask, family);
  if (length === undefined || length > width) return undefined;
  const start =
    family === 'ipv4'
      ? fromBits(bitsOf(address).slice(0, length).padEnd(width, '0'))
      : new SocketAddress({ address, family }).address;
  return length === width ? start : `${start}/${length}`;
}

/** Undefined for a network whose mask has gaps. */
export function contains(network: string, address: string): boolean | undefined {
  const [start, length] = normalNetwork(network)?.split('/') ?? [];
  if (start === undefined) return undefined;
  const list = new BlockList();
  if (length === undefined) list.addAddress(start, familyOf(start));
  else list.addSubnet(start, Number(length), familyOf(start));
  return list.check(address, familyOf(address));
}

function lengthOf(mask: string, family: IpFamily): number | undefined {
  if (/^\d{1,3}$/.test(mask)) return Number(mask);
  return family === 'ipv4' && isIP(mask) === 4 ? /^(1*)0*$/.exec(bitsOf(mask))?.[1]?.length : undefined;
}

function bitsOf(address: string): string {
  return address.replaceAll(/(\d+)\.?/g, (_, octet: string) => Number(octet).toString(2).padStart(8, '0'));
}

function fromBits(bits: string): string {
  return (bits.match(/.{8}/g) ?? []).map((octet) => Number.parseInt(octet, 2)).join('.');
}
