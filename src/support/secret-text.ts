/** For objects whose purpose is to hold secrets, and whose values stand in a source file. */
import { isCredentialField } from '../model/credentials.ts';
import { MASK } from '../model/secrets.ts';

/** Such an object also holds user names, ports and switches. Hunting for those would mask half of every plan. */
const ORDINARY = /^(?:[a-z]{1,12}|\d{1,5}|\d+(?:\.\d+){1,3})$/;

export function isTelling(key: string, text: string): boolean {
  return isCredentialField(key, text) || !ORDINARY.test(text.trim());
}

export const DOCUMENT_START: RegExp = /^(?=---)/m;

const ENTRY = /^\s*(?:- )?(?:["']?[\w.-]+["']?\s*:(?=\s|$)|["']?[\w.-]+=)?/;

/** `names` is a pattern. */
export const keysNamed = (names: string): RegExp =>
  new RegExp(String.raw`^(.*?)(?<![\w./-])["']?(?:${names})["']?\s*:`);

/** Masks what stands under such keys, line for line. It errs towards masking. */
export function concealValues(document: string, keys: RegExp): string {
  let block: { readonly depth: number; readonly isFlow: boolean; entryDepth?: number } | undefined;
  return document.replace(/(?<![^\r\n])[^\r\n]*\S[^\r\n]*/g, (line) => {
    const depth = line.search(/\S/);
    const isInside =
      block && (depth > block.depth || line[depth] === '#' || (depth === block.depth && line.startsWith('- ', depth)));
    // Between brackets, indentation means nothing.
    if (block && (isInside || (block.isFlow && !/^\s*[}\]]/.test(line)))) {
      block.entryDepth ??= depth;
      return masked(line, depth === block.entryDepth ? (ENTRY.exec(line)?.[0].length ?? depth) : depth);
    }
    const key = keys.exec(line);
    const isFlow = /[{[]\s*$/.test(line);
    block = key ? { isFlow, depth: /^[\s-]*$/.test(key[1] ?? '') ? (key[1]?.length ?? 0) : depth } : undefined;
    return key ? masked(line, key[0].length) : line;
  });
}

function masked(line: string, from: number): string {
  return line.slice(0, from) + line.slice(from).replace(/\S.*/, MASK);
}
