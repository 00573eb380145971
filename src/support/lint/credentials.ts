import { credentialsIn, isCredentialField } from '../../model/credentials.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { BuiltInRule } from '../../model/rule.ts';
import { isList, isMap, type Value } from '../../model/value.ts';

const PLACEHOLDER =
  /^(?:pass(?:word)?|secret|token|test|[x*.]+|[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|PASSWORD|SECRET|HERE)|__\w+__)$|change.?(?:me|it)|replace|example|dummy|sample|placeholder|redacted|todo|^(?:your|my)[-_ ]/i;
/** Such a field names a secret far more often than it holds one. In capitals it is a variable, which holds it. */
const NAMES_A_SECRET = /(?:[sS]ecret|[cC]redentials?|[cC]lientToken)$/;

const isReal = (credential: string): boolean => !PLACEHOLDER.test(credential.trim()) || isKey(credential);
const isKey = (text: string): boolean => text.length > 100;

export interface Literal {
  readonly path: FieldPath;
  /** Only the name of its variable gives it away. */
  readonly isVariable: boolean;
}

/** The credentials that stand in a spec as text. A secret of the stack, or an output, is no text. */
export function literalCredentials(spec: Value): Literal[] {
  const found: Literal[] = [];
  const path: (string | number)[] = [];
  function visit(value: Value, name: string, isVariable: boolean): void {
    if (typeof value === 'string') {
      const isNamed = !NAMES_A_SECRET.test(name) && isCredentialField(name, value) && isReal(value);
      const hasShape = value.length >= SHORTEST && credentialsIn('', value).some(isReal);
      if (isNamed || hasShape) found.push({ path: [...path], isVariable: isVariable && isNamed });
    } else if (isList(value)) value.forEach((item, index) => descend(item, index, '', false));
    else if (isMap(value)) {
      const variable = value.name ?? value.Name;
      for (const key in value) {
        const isItsValue = typeof variable === 'string' && (key === 'value' || key === 'Value');
        descend(value[key] as Value, key, isItsValue ? variable : key, isItsValue);
      }
    }
  }
  function descend(value: Value, segment: string | number, name: string, isVariable: boolean): void {
    path.push(segment);
    visit(value, name, isVariable);
    path.pop();
  }
  visit(spec, '', false);
  return found;
}

/** Nothing shorter gives itself away. */
const SHORTEST = 10;

export const LITERAL_CREDENTIAL: BuiltInRule = {
  id: 'any/literal-credential',
  severity: 'warning',
  summary: 'a credential is written out in the source',
  hint: 'Keep it in a secret, and refer to that.',
  check: ({ written }) => literalCredentials(written),
};
