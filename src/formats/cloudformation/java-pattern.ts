import { member } from '../../model/value.ts';

const POSIX: Readonly<Record<string, string>> = {
  ASCII: '\\0-\\x7f',
  Alnum: 'A-Za-z0-9',
  Alpha: 'A-Za-z',
  Blank: ' \\t',
  Cntrl: '\\0-\\x1f\\x7f',
  Digit: '0-9',
  Graph: '\\x21-\\x7e',
  Lower: 'a-z',
  Print: '\\x20-\\x7e',
  Punct: '\\x21-\\x2f\\x3a-\\x40\\x5b-\\x60\\x7b-\\x7e',
  Space: '\\s',
  Upper: 'A-Z',
  XDigit: '0-9A-Fa-f',
};

const ANCHORS: Readonly<Record<string, string>> = { A: '^', z: '$', Z: '$' };

/** A pattern of Java's that has to match a whole text. Undefined if it uses what JavaScript lacks. */
export function javaPattern(java: string): RegExp | undefined {
  const [opening = '', flags = ''] = /^\(\?([ims]+)\)/.exec(java) ?? [];
  let isInClass = false;
  const source = java
    .slice(opening.length)
    .replace(/\\p\{(\w+)\}|\\[wds]-|\\(.)|[[\]]/gs, (token, name?: string, escaped?: string) => {
      const posix = name && member(POSIX, name);
      if (posix) return isInClass ? posix : `[${posix}]`;
      if (token === '[' || token === ']') isInClass = token === '[';
      if (escaped === undefined) return token.replace('-', '\\x2d');
      // Java lets any sign be escaped.
      return (
        member(ANCHORS, escaped) ??
        (/[A-Za-z\d]/.test(escaped) ? token : `\\u${escaped.charCodeAt(0).toString(16).padStart(4, '0')}`)
      );
    });
  try {
    return source.includes('&&')
      ? undefined
      : new RegExp(`^(?:${source})$`, flags + (source.includes('\\p{') ? 'u' : ''));
  } catch {
    return undefined;
  }
}
