import { isUtf8 } from 'node:buffer';
import { isCredentialField } from '../../model/credentials.ts';
import { MASK } from '../../model/secrets.ts';
import { equal, isMap, type Plain, type PlainMap, type ValueMap } from '../../model/value.ts';
import { mapAt } from './pick.ts';

/** A Secret also holds user names, ports and switches. Hunting for those would mask half of every plan. */
const ORDINARY = /^(?:[a-z]{1,12}|\d{1,5}|\d+(?:\.\d+){1,3})$/;

/** Its fields are secret whatever they hold. These are the values to recognise if they turn up anywhere else. */
export function secretValuesIn(manifest: ValueMap): string[] {
  if (manifest.kind !== 'Secret' || manifest.apiVersion !== 'v1') return [];
  return Object.entries(mapAt(manifest, 'data')).flatMap(([key, encoded]) => {
    const text = typeof encoded === 'string' ? Buffer.from(encoded, 'base64').toString() : '';
    return isTelling(key, text) ? [text] : [];
  });
}

export function isTelling(key: string, text: string): boolean {
  return isCredentialField(key, text) || !ORDINARY.test(text.trim());
}

/** A Secret that has only `data`, with those values under `stringData` that `written` has there, or would have. */
export function withStringData(secret: PlainMap, written: PlainMap): PlainMap {
  if (secret.kind !== 'Secret' || secret.apiVersion !== 'v1' || !isMap(written.stringData)) return secret;
  const { data, ...rest } = secret;
  const parts: Record<string, [string, Plain][]> = { data: [], stringData: [] };
  for (const [key, encoded] of Object.entries(mapAt(data))) {
    const bytes = Buffer.from(typeof encoded === 'string' ? encoded : '', 'base64');
    const isText = isUtf8(bytes) && (Object.hasOwn(written.stringData, key) || written.data === undefined);
    parts[isText ? 'stringData' : 'data']?.push([key, isText ? bytes.toString() : encoded]);
  }
  const kept = Object.entries(parts).filter(([name, entries]) => entries.length > 0 || equal(written[name], {}));
  return { ...rest, ...Object.fromEntries(kept.map(([name, entries]) => [name, Object.fromEntries(entries)])) };
}

const HOLDS_SECRETS = /\bkind["']?\s*:\s*(?:[&!]\S*\s+)*["']?Secret(?:List)?\b|^secretGenerator:/m;
const DOCUMENT_START = /^(?=---)/m;
const KUSTOMIZATION_KEY = /^(?=\w+:)/m;
const VALUES_KEY =
  /^(.*?)(?<![\w./-])["']?(?:data|stringData|literals|kubectl\.kubernetes\.io\/last-applied-configuration)["']?\s*:/;
const ENTRY = /^\s*(?:- )?(?:["']?[\w.-]+["']?\s*:(?=\s|$)|["']?[\w.-]+=)?/;

/** Masks the values in each document that has a Secret in it, line for line. It errs towards masking. */
export function concealSecrets(text: string): string {
  const conceal = (part: string): string => (HOLDS_SECRETS.test(part) ? concealValues(part) : part);
  return text
    .split(DOCUMENT_START)
    .flatMap((document) => (/^secretGenerator:/m.test(document) ? document.split(KUSTOMIZATION_KEY) : document))
    .map(conceal)
    .join('');
}

function concealValues(document: string): string {
  let block: { readonly depth: number; readonly isFlow: boolean; entryDepth?: number } | undefined;
  return document.replace(/[^\r\n]*\S[^\r\n]*/g, (line) => {
    const depth = line.search(/\S/);
    const isInside =
      block && (depth > block.depth || line[depth] === '#' || (depth === block.depth && line.startsWith('- ', depth)));
    // Between brackets, indentation means nothing.
    if (block && (isInside || (block.isFlow && !/^\s*[}\]]/.test(line)))) {
      block.entryDepth ??= depth;
      return masked(line, depth === block.entryDepth ? (ENTRY.exec(line)?.[0].length ?? depth) : depth);
    }
    const key = VALUES_KEY.exec(line);
    const isFlow = /[{[]\s*$/.test(line);
    block = key ? { isFlow, depth: /^[\s-]*$/.test(key[1] ?? '') ? (key[1]?.length ?? 0) : depth } : undefined;
    return key ? masked(line, key[0].length) : line;
  });
}

function masked(line: string, from: number): string {
  return line.slice(0, from) + line.slice(from).replace(/\S.*/, MASK);
}
