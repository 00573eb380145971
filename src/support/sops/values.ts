/** One value as SOPS encrypts it. `place` is authenticated with it, so that it cannot be moved to another key. */
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { integerOf, type Plain, type Scalar } from '../../model/value.ts';
import { Undecryptable } from './age.ts';

const ENCRYPTED = /^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:(\w+)\]$/;
const IV_BYTES = 32;

export function isCiphertext(value: Plain | undefined): value is string {
  return typeof value === 'string' && ENCRYPTED.test(value);
}

/** In a list, an encrypted comment takes the place of an item. */
export function isComment(value: Plain | undefined): boolean {
  return isCiphertext(value) && value.endsWith('type:comment]');
}

/** What is encrypted, and what the MAC is made of. */
export function spelling(value: NonNullable<Scalar>): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'number' || !String(value).includes('e')) return String(value);
  // Go writes a float with no exponent.
  const [digits = '', exponent] = Math.abs(value).toExponential().replace('.', '').split('e');
  const point = Number(exponent) + 1;
  return (value < 0 ? '-' : '') + (point > 0 ? digits.padEnd(point, '0') : `0.${'0'.repeat(-point)}${digits}`);
}

function typeOf(value: NonNullable<Scalar>): string {
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' || Number.isSafeInteger(value) ? 'int' : 'float';
}

export function encryptValue(value: NonNullable<Scalar>, key: Buffer, place: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(place));
  const data = Buffer.concat([cipher.update(spelling(value)), cipher.final()]);
  const [a, b, c] = [data, iv, cipher.getAuthTag()].map((bytes) => bytes.toString('base64'));
  return `ENC[AES256_GCM,data:${a},iv:${b},tag:${c},type:${typeOf(value)}]`;
}

export function decryptValue(text: string, key: Buffer, place: string): NonNullable<Scalar> {
  const [, data = '', iv = '', tag = '', type] = ENCRYPTED.exec(text) ?? [];
  try {
    const decipher = createDecipheriv('aes-256-gcm', key, Buffer.from(iv, 'base64'), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(place)).setAuthTag(Buffer.from(tag, 'base64'));
    const clear = Buffer.concat([decipher.update(data, 'base64'), decipher.final()]).toString();
    if (type === 'int') return integerOf(BigInt(clear));
    if (type === 'float') return Number(clear);
    return type === 'bool' ? clear.toLowerCase() === 'true' : clear;
  } catch {
    throw new Undecryptable('a value in it was altered, moved or added without sops');
  }
}
