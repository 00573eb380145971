import { contains, type Value } from './value.ts';

export const CREDENTIAL_MASK = '(sensitive)';

const SECRET_WORD = '(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|secret|auth)[_-]?key)';
const SECRET_NAME = new RegExp(`${SECRET_WORD}"?\\]?$`, 'i');

/** Switches, paths and references to a secret kept elsewhere. */
const HARMLESS = /^(?:true|false|yes|no|on|off|none|null|required?|optional|\d{1,3})$|^[$/<{%(~]|^\.\.?\//i;

/** In each, the first group is what stays readable and the second is the credential. */
const PATTERNS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----\s)([^]*?)(?=\s-----END |$)/g,
  /()\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/g,
  /()\b((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_live_|sk-|AIza|npm_|AGE-SECRET-KEY-)[\w-]{20,})/g,
  /()(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,})/g,
  /()(\$(?:[156y]|2[aby]|apr1|argon2(?:id|i|d))\$[\w./$=,+]{20,})/g,
  /(:\/\/[^\s:/@]{0,200}:)([^\s/@]{1,500})(?=@)/g,
  /(\b(?:Bearer|Authorization:[ \t]{0,8}Basic)[ \t]{1,8})([\w.~+/=-]{12,})/g,
  new RegExp(
    String.raw`((?:${SECRET_WORD}|[_.-]pass)["']?[ \t]{0,40}(?:=>|[:=])[ \t]{0,40}["']?)([^\s"'][^\r\n"']{3,})`,
    'gi',
  ),
];

/** Hides what looks like a credential, though nobody declared it a secret. Lines keep their places. */
export function maskCredentials(text: string): string {
  return PATTERNS.reduce(
    (masked, pattern) =>
      masked.replace(pattern, (whole, lead: string, credential: string) =>
        isHarmless(credential, lead) ? whole : lead + credential.replace(/[^\r\n]+/g, CREDENTIAL_MASK),
      ),
    text,
  );
}

/** Whether a field is called like a credential, such as `env.DB_PASSWORD`, and holds something that could be one. */
export function isCredentialField(path: string, value: Value | undefined): boolean {
  return typeof value === 'string' && value.length > 3 && SECRET_NAME.test(path) && !HARMLESS.test(value);
}

/** Every part of a field's value that looks like a credential. */
export function credentialsIn(path: string, value: Value | undefined): string[] {
  if (typeof value === 'string' && isCredentialField(path, value)) return [value];
  const found: string[] = [];
  contains(value, (part) => {
    if (typeof part !== 'string') return false;
    for (const pattern of PATTERNS) {
      for (const [, lead = '', credential = ''] of part.matchAll(pattern)) {
        if (!isHarmless(credential, lead)) found.push(credential);
      }
    }
    return false;
  });
  return found;
}

function isHarmless(credential: string, lead: string): boolean {
  return lead !== '' && !lead.startsWith('-----') && HARMLESS.test(credential.split(/[\s;,]/, 1).join());
}
