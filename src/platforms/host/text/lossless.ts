import { isUtf8 } from 'node:buffer';

/** A byte that is not UTF-8 stands in the text as a lone surrogate, which no decoded text holds otherwise. */
const STRAY_BASE = 0xdc00;
const STRAY = /([\udc80-\udcff])/u;
const SEQUENCE_OR_STRAY = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Text from which `encode` gives back the same bytes, whatever they are. */
export function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replaceAll(SEQUENCE_OR_STRAY, (found) => {
    const piece = Buffer.from(found, 'latin1');
    return isUtf8(piece) ? piece.toString() : String.fromCharCode(...Array.from(piece, (byte) => STRAY_BASE + byte));
  });
}

export function encode(text: string): Buffer {
  const pieces = text.split(STRAY);
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 === 0 ? Buffer.from(piece) : Buffer.of(piece.charCodeAt(0) - STRAY_BASE))),
  );
}

/** For a value that is reported: each stray byte becomes U+FFFD. */
export function presentable(text: string): string {
  return Buffer.from(text).toString();
}

/** A shell command that prints the text's bytes, and has them in no process's arguments. */
export function printing(text: string): string {
  const octal = (byte: string): string => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `printf %b '${encode(text)
    .toString('latin1')
    .replaceAll(/[^\n -~]|['\\]/g, octal)}'`;
}
