import { equal, isList, isMap, type Plain } from '../../../model/value.ts';
import { canonicalBlock } from '../cidr.ts';
import { parsedDocument } from '../schemas/conform.ts';

export function isEmpty(value: Plain | undefined): boolean {
  if (isMap(value)) return Object.values(value).every(isEmpty);
  return value === '' || (isList(value) && value.length === 0);
}

/** AWS leaves such a value out of its answers. */
export function isBlank(value: Plain | undefined): boolean {
  return isMap(value) ? Object.values(value).every(isBlank) : value === false || isEmpty(value);
}

const ACCOUNT_ROOT = /^arn:[\w-]+:iam::(\d{12}):root$/;

/** Whether AWS has merely respelt a value. In a policy a name and an ARN are far from the same. */
export function meansSame(declared: Plain, live: Plain, isInDocument: boolean): boolean {
  if (isInDocument && [declared, live].every((side) => side === '*' || equal(side, { AWS: '*' }))) return true;
  if (typeof declared === 'object' || typeof live === 'object') return false;
  const [a, b] = [String(declared), String(live)];
  if (a === b) return true;
  if (ACCOUNT_ROOT.exec(b)?.[1] === a) return true;
  // API Gateway spells out the API in its own policy.
  if (isInDocument) return a.startsWith('execute-api:/') && b.replace(/^arn:[\w-]+:(execute-api:)[^/]+/, '$1') === a;
  const isSameLogGroup = a.includes(':log-group:') && a === `${b}:*`;
  return (
    isSameLogGroup ||
    canonicalBlock(a) === b ||
    isArnOf(a, b) ||
    isArnOf(b, a) ||
    equal(parsedDocument(a), parsedDocument(b))
  );
}

function isArnOf(arn: string, name: string): boolean {
  const isName = /^[\w.-]+(?:[:/][\w.$-]+)?$/.test(name);
  return isName && arn.startsWith('arn:') && (arn.endsWith(`/${name}`) || arn.endsWith(`:${name}`));
}
