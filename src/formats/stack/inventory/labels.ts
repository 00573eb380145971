import { credentialsIn } from '../../../model/credentials.ts';
import { contains, isList, type Plain, type Value } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { VAULTED } from './data-file.ts';
import type { Variable } from './groups.ts';
import type { Shortfall } from './host.ts';

/** The label that lists a host's groups. */
export const GROUP_LABEL = 'group';

const CREDENTIAL_NAME =
  /pass(?:word|wd|phrase)|secret|token|credential|(?:^|[_-])(?:pass|pwd?|psk|salt|(?:api|auth)?key)(?:$|[_-])|^vault_/i;

export function isJinja(value: Value): boolean {
  return typeof value === 'string' && /\{[{%#]/.test(value);
}

/** Many hosts share the variables of a group. */
const verdicts = new WeakMap<Variable, Shortfall | null>();

/** Why a variable cannot be a label, or null if it can. Labels are printed and stored in clear. */
export function whyWithheld(name: string, variable: Variable): Shortfall | null {
  return cached(verdicts, variable, () => {
    const reason = reasonAgainst(name, variable.value);
    if (reason === undefined) return null;
    const hint = 'Declare it under "params" or "secrets" in the stack file.';
    return { message: `variable "${name}" is no label: ${reason}`, hint, locate: variable.locate };
  });
}

function reasonAgainst(name: string, value: Plain): string | undefined {
  if (name.startsWith('ansible_')) return "it is one of Ansible's own";
  if (contains(value, (part) => part === VAULTED)) return 'it is encrypted';
  const isNamedSo = typeof value !== 'boolean' && CREDENTIAL_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'));
  if (isNamedSo || credentialsIn(name, value).length > 0) return 'it looks like a credential';
  if (contains(value, isJinja)) return 'it is a Jinja template';
  const isPlain = (isList(value) ? value : [value]).every((item) => typeof item !== 'object');
  return isPlain ? undefined : 'it is neither text, a number, true or false, nor a list of those';
}
