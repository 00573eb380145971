import { hash } from 'node:crypto';

/** Options end at the first blank outside quotes. */
const OPTIONS = /^(?:[^ \t"]|"(?:\\"|\\(?!")|[^"\\])*")+/;
const KEY = /^((?:ssh|ecdsa|sk|rsa|webauthn)-[^ \t="]+)[ \t]+([^ \t]+)(?:[ \t]+(.*))?$/s;
const MAX_LINE_LENGTH = 64 * 1024;

export const KEY_HINT = 'Give the whole line of its .pub file, such as "ssh-ed25519 AAAA... comment".';

/** One line of `authorized_keys`. */
export interface PublicKey {
  /** With single spaces between the options, the type, the key and the comment. */
  readonly line: string;
  /** As `ssh-keygen -l` prints it. Left out if the key is cut short or is no key. */
  readonly fingerprint: string | undefined;
}

export function parseKey(text: string): PublicKey | undefined {
  const line = text.trim();
  if (line.length > MAX_LINE_LENGTH || line.startsWith('#') || /[\n\r\0]/.test(line)) return undefined;
  const options = KEY.test(line) ? '' : (OPTIONS.exec(line)?.[0] ?? '');
  const [, type, key = '', comment] = KEY.exec(line.slice(options.length).trimStart()) ?? [];
  if (type === undefined) return undefined;
  return { line: [options, type, key, comment].filter(Boolean).join(' '), fingerprint: fingerprintOf(key) };
}

/** A key is a row of fields, each behind its length: its type's name, and at least one more. */
function fingerprintOf(base64: string): string | undefined {
  const bytes = Buffer.from(base64, 'base64');
  let [end, fields] = [0, 0];
  for (; end + 4 <= bytes.length; fields++) end += 4 + bytes.readUInt32BE(end);
  const isWhole = end === bytes.length && fields >= 2 && bytes.toString('base64') === base64;
  return isWhole ? `SHA256:${hash('sha256', bytes, 'base64').replace(/=+$/, '')}` : undefined;
}

/** A line that is neither blank nor a comment. One that is not understood is kept as it stands. */
export interface KeyEntry extends PublicKey {
  readonly position: number;
}

export function keysIn(lines: readonly string[]): KeyEntry[] {
  return lines.flatMap((text, position) => {
    const line = text.trim();
    if (line === '' || line.startsWith('#')) return [];
    return [{ ...(parseKey(line) ?? { line, fingerprint: undefined }), position }];
  });
}

export const keyIdentity = (user: string, fingerprint: string): string => `key ${fingerprint} of ${user}`;
export const keysIdentity = (user: string): string => `keys of ${user}`;

export function userIn(identity = ''): string {
  return identity.slice(identity.lastIndexOf(' ') + 1);
}
