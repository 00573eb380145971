import type { Bytes } from './bytes.ts';
import { contains, isMap, type Value, type ValueMap } from './value.ts';

export const CREDENTIAL_MASK = '(sensitive)';

const SECRET_WORD = '(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret|auth)[_-]?key)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}"?(?:\\]|\\]\\.value)?$`, 'i');

const WORD_END = String.raw`(?![^\s;,"'@)])`;
const SWITCH = String.raw`(?:true|false|yes|no|on|off|none|null|required?|optional|\d{1,3})${WORD_END}`;
const REFERENCE = String.raw`\$\$?[{(]|\$[a-z_]\w{0,80}${WORD_END}|\{[{%]|\{[\w.]{1,80}\}|%[({]|%\w{1,80}%|<[%\w]|cpln://`;
const PATH = String.raw`(?:~|\.\.?)/|//?[\w.-]{1,80}/`;
const MASKED = String.raw`\((?:secret|sensitive)\)${WORD_END}`;
/** What may follow a credential's name without being one. */
const HARMLESS = `(?:${SWITCH}|${REFERENCE}|${PATH}|${MASKED})`;
const HARMLESS_VALUE = new RegExp(`^${HARMLESS}`, 'i');

/** An ARN or a dynamic reference has `secret:` before the mere name of one. */
const OUTSIDE_AWS_NAME = String.raw`(?<!(?:\barn:aws|\{\{resolve:)[\w:/+=.@-]{0,300})`;

/** A credential that is known only by what stands before it. */
const after = (lead: string, credential: string): RegExp => new RegExp(`(${lead})(?!${HARMLESS})(${credential})`, 'gi');

/**
 * In each, the first group is what stays readable and the second is the credential. They run over whole live files,
 * so a repetition either has a bound or cannot fail once it has begun.
 */
export const CREDENTIAL_SHAPES: readonly RegExp[] = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n))([^]*?)(?=(?:\s|\\n)-----END |$)/g,
  /()\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  /()\b((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_live_|sk-|AIza|npm_|AGE-SECRET-KEY-)[\w-]{20}[\w-]*)/g,
  /()(?<![\w-])(eyJ[\w-]{8,2000}\.eyJ[\w.-]{16}[\w.-]*)/g,
  /()(\$(?:[156y]|2[aby]|apr1|argon2(?:id|i|d))\$[\w./$=,+]{20}[\w./$=,+]*)/g,
  after(String.raw`://[^\s:/@]{0,200}:`, String.raw`[^\s/@]{1,500}(?=@)`),
  after(String.raw`\b(?:Bearer|Authorization:[ \t]{0,8}Basic)[ \t]{1,8}`, String.raw`[\w.~+/=-]{12}[\w.~+/=-]*`),
  after(String.raw`\b(?:requirepass|masterauth)[ \t]{1,40}["']?`, String.raw`[^\s"']{4}[^\s"']*`),
];

const PATTERNS = [
  ...CREDENTIAL_SHAPES,
  after(
    String.raw`(?:${SECRET_WORD}|[_.-]pass)${OUTSIDE_AWS_NAME}["']?[ \t]{0,40}(?:=>|=(?!>)|:)[ \t]{0,40}["']?`,
    String.raw`[^\s"'][^\r\n"']{3}[^\r\n"']*`,
  ),
];

/** Hides what looks like a credential, though nobody declared it a secret. Lines keep their places. */
export function maskCredentials(text: string): string {
  // In a long-lived process V8 stops optimising patterns, and a `+` then takes stack for each character. A `*` does not.
  const mask = (_whole: string, lead: string, credential: string): string =>
    lead + credential.replace(/[^\r\n][^\r\n]*/g, CREDENTIAL_MASK);
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, mask), text);
}

/** Whether a field is called like a credential, such as `env.DB_PASSWORD`, and holds something that could be one. */
export function isCredentialField(path: string, value: Value | undefined): boolean {
  return typeof value === 'string' && value.length > 3 && SECRET_NAME.test(path) && !HARMLESS_VALUE.test(value);
}

/** The same for an item such as `{ name: DB_PASSWORD, value: … }`: the key that holds the credential. */
export function credentialKeyOf(item: Value): string | undefined {
  const [name, key] = isMap(item) && 'Value' in item ? ['Name', 'Value'] : ['name', 'value'];
  return isMap(item) && typeof item[name] === 'string' && isCredentialField(item[name], item[key]) ? key : undefined;
}

/** Every part of a field's value that looks like a credential. */
export function credentialsIn(path: string, value: Value | undefined): string[] {
  if (typeof value === 'string' && isCredentialField(path, value)) return [value];
  const found: string[] = [];
  contains(value, (part) => {
    const key = credentialKeyOf(part);
    if (key !== undefined) found.push((part as ValueMap)[key] as string);
    if (typeof part !== 'string') return false;
    // `matchAll` copies its pattern, which costs more than to search a short text.
    for (const pattern of PATTERNS.filter((each) => part.search(each) >= 0))
      for (const [, , credential = ''] of part.matchAll(pattern)) found.push(credential);
    return false;
  });
  return found;
}

/** Longer than what any pattern needs to see of a credential. */
const OVERLAP = 4096;

/** The bytes as pieces of text that overlap, so that no credential is missed for lying across two. */
export async function* windowsOf(bytes: Bytes): AsyncGenerator<string> {
  let tail = '';
  for await (const chunk of bytes.chunks()) {
    const window = tail + Buffer.from(chunk).toString('latin1');
    yield window;
    tail = window.slice(-OVERLAP);
  }
}
