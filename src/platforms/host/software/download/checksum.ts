import { quote } from '../../command.ts';

const ALGORITHMS = new Map([
  ['sha256', { tool: 'sha256sum', digits: 64 }],
  ['sha512', { tool: 'sha512sum', digits: 128 }],
  ['sha384', { tool: 'sha384sum', digits: 96 }],
  ['sha1', { tool: 'sha1sum', digits: 40 }],
  ['blake2b', { tool: 'b2sum', digits: 128 }],
  ['blake3', { tool: 'b3sum', digits: 64 }],
]);

export const ALGORITHM_NAMES = 'sha256, sha512, sha384, sha1, blake2b or blake3';

/** `ALGORITHM:HEX` in lower case, or undefined for text that is no checksum. */
export function normalChecksum(text: string): string | undefined {
  const [, named, hex = ''] = /^(?:(\w+):)?([\da-f]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const algorithm = named ?? (hex.length === 128 ? 'sha512' : 'sha256');
  return ALGORITHMS.get(algorithm)?.digits === hex.length ? `${algorithm}:${hex}` : undefined;
}

/** Shell code that prints a file's checksum, in the algorithm and the form of the normal checksum `like`. */
export function checksumScript(like: string, path: string): string {
  const [algorithm = ''] = like.split(':');
  const tool = ALGORITHMS.get(algorithm)?.tool;
  const lack = `the host has no ${tool} to check a ${algorithm} checksum: install it, or give a sha256 one`;
  return `command -v ${tool} >/dev/null || { echo ${quote(lack)} >&2; exit 1; }
sum=$(${tool} <${quote(path)})
printf %s "${algorithm}:\${sum%% *}"`;
}
