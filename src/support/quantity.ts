import type { Value } from '../model/value.ts';

const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,3})|([KMGTPE]i)|([numkMGTPE]))?$/;
const DECIMAL_POWERS: Readonly<Record<string, number>> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** The amount in thousandths, rounded up as the server rounds it. Undefined for what is not a quantity. */
export function thousandthsOf(quantity: Value | undefined): bigint | undefined {
  if (typeof quantity === 'object' || typeof quantity === 'boolean') return undefined;
  const [, sign, whole = '', fraction = '', exponent, binary, decimal = ''] = QUANTITY.exec(String(quantity)) ?? [];
  if (whole + fraction === '') return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? 'KMGTPE'.indexOf(binary.charAt(0)) + 1 : 0);
  const power = Number(exponent ?? DECIMAL_POWERS[decimal] ?? 0) + 3 - fraction.length;
  const scale = 10n ** BigInt(Math.abs(power));
  const amount = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  return sign === '-' ? -amount : amount;
}

export function isSameQuantity(a: Value | undefined, b: Value | undefined): boolean {
  const amount = thousandthsOf(a);
  return amount !== undefined && amount === thousandthsOf(b);
}
