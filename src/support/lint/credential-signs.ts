/** What gives a credential away. Masking has to hide too much rather than too little, and lint must do the opposite. */
import { CREDENTIAL_SHAPES } from '../../model/credentials.ts';

/** A `password` is one whatever it looks like. Under the name of a `key`, the name of one is just as likely. */
export type Naming = 'password' | 'key' | undefined;

const QUALIFIERS =
  /(?:_(?:prod|production|stage|staging|dev|test|qa|old|new|current|previous|primary|secondary|base|base64|b64|string|value|\d+))+$/;
const PASSWORD =
  /(?:pass(?:word|phrase)|(?<!no)passwd|requirepass|(?:^|_)pw|_pwd|(?<!proxy|cgi|wsgi|grpc|first|second|single|multi)_pass)\d*$/;
const KEY =
  /(?:secret|token|credentials?|(?:api|access|private|secret|auth|encryption|signing|master|license|app|account)_?key)\d*$/;
const ABOUT_ONE =
  /(?:^|_)(?:public|existing|use|allow|enable|require|has)_|(?:pull|tls)_secret$|client_(?:request_)?token$/;
const HINT = /pass|pw|secret|token|credential|key/i;

export function namingOf(name: string): Naming {
  if (!HINT.test(name)) return undefined;
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d]+/g, '_')
    .toLowerCase()
    .replace(QUALIFIERS, '');
  if (ABOUT_ONE.test(words)) return undefined;
  return PASSWORD.test(words) ? 'password' : KEY.test(words) ? 'key' : undefined;
}

/** Such as `api`, `TLS`, `k8s`, `oauth2` or `dbConn`. */
const WORD =
  /^(?:[a-z]{0,20}\d{0,4}|[a-z]{1,8}\d{1,2}[a-z]{1,8}|[A-Z]{1,20}\d{0,4}|[A-Z]?[a-z]{2,20}(?:[A-Z][a-z]{2,20}){0,8}[A-Z]{0,4}\d{0,4})$/;

const isWords = (text: string): boolean => text.split(/[-_./:~]/).every((part) => WORD.test(part));

/** One piece that nobody would choose for a name. */
export const looksRandom = (text: string): boolean => text.length >= 8 && !/\s/.test(text) && !isWords(text);

const SWITCH =
  /^(?:true|false|yes|no|on|off|none|null|(?:en|dis)abled?|required?|optional|always|never|auto|\d{0,5})$/i;
const REFERENCE =
  /^(?:[a-z][\w+.-]{0,30}:\/\/|(?:arn|vault|ssm|file|env|secretsmanager):|projects\/[^/]+\/|ENC\[|@Microsoft\.|(?:~|\.\.?)\/|\/[\w.-]+\/[\w./-]*$|<.*>$|%\w+%$|\{[\w.]+\}$|\((?:secret|sensitive)\)$)|\$[{(]|\{[{%]|%[({]/;
const PLACEHOLDER =
  /^(?:pass(?:word)?|secret|token|test|[x*.]+|[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|PASSWORD|SECRET|HERE)|__\w+__)$|change.?(?:me|it)|replace|example|dummy|sample|placeholder|redacted|todo/i;
/** Longer text may hold a placeholder's word by chance. */
const LONGEST_PLACEHOLDER = 100;

/** It stands for a credential, or says where one is. */
export function isStandIn(text: string): boolean {
  if (SWITCH.test(text) || REFERENCE.test(text)) return true;
  if (text.length > LONGEST_PLACEHOLDER) return false;
  return PLACEHOLDER.test(text) || (/^\$|^(?:your|my)[-_ ]|\//i.test(text) && isWords(text.replace(/^\$| /g, '')));
}

export function fitsName(naming: Naming, text: string): boolean {
  if (naming === undefined || isStandIn(text)) return false;
  return naming === 'key' ? looksRandom(text) : text.length > 3 && !/\s/.test(text);
}

/** A colon with no space after it is that of an image's tag or an address. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{2,80})["']?[ \t]{0,40}(?:=>?|:(?=[ \t"']))[ \t]{0,40}["']?(?=([^\s"';,&]{8,500}))/g;
const CODE = /[([{<\\`]/;
/** Nothing shorter gives itself away. */
const SHORTEST = 10;

function hasShape(lead: string, credential: string): boolean {
  if (lead.startsWith('-----')) return /[A-Za-z\d+/]{40}/.test(credential);
  // Letters and digits in capitals would pass for a word.
  const isKeyId = /^A[KS]IA/.test(credential);
  return !isStandIn(credential) && (isKeyId || /^(?::\/\/|requirepass|masterauth)/.test(lead) || !isWords(credential));
}

/** Whether free text, such as a script or an address, has a credential in it. */
export function holdsCredential(text: string): boolean {
  if (text.length < SHORTEST) return false;
  for (const shape of CREDENTIAL_SHAPES)
    for (const [, lead = '', credential = ''] of text.matchAll(shape)) if (hasShape(lead, credential)) return true;
  if (!HINT.test(text)) return false;
  for (const [, name = '', value = ''] of text.matchAll(ASSIGNMENT))
    if (namingOf(name) && !CODE.test(value) && fitsName('key', value)) return true;
  return false;
}
