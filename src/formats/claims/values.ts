import { LOCAL_TARGET } from '../../model/address.ts';
import { didYouMean } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import {
  canonical,
  Deferred,
  hasSecret,
  hasUnknown,
  isList,
  isMap,
  mapValues,
  type Plain,
  referencesOf,
  resolve,
  reveal,
  Secret,
  UNKNOWN,
  type Value,
} from '../../model/value.ts';
import { SECRET_KEY_TYPE } from '../../platforms/kubernetes/names.ts';
import { stringifyJson } from '../../support/json.ts';
import { type Claim, normalised } from './claim.ts';
import { defined, type Drafting } from './drafting.ts';
import { reportMissing } from './references.ts';

const EXPRESSION = /(\$\{\{\s*(?:tfworkspace|secret):[^}]*\}\})/;
const NEARLY_A_REFERENCE = /\$?\{\{\s*(?:tfworkspace|secret)s?:|^ref:\s*secrets?.?claims?:/i;

export interface SecretKey {
  readonly name: string;
  readonly namespace?: string | undefined;
  readonly key: string;
}

const outputOf = (address: string, name: string): Deferred =>
  new Deferred([address], `${address} ${name}`, (outputs) => outputs(address, name));

/** From the environment if that has it, and else from the cluster. */
export function secretIn(
  drafting: Drafting,
  claim: Claim,
  { name, namespace, key }: SecretKey,
  dependsOn?: () => string[],
): Value {
  const { context, secrets, noteNeed } = drafting.request;
  const variable = `TRUEUP_SECRET_${name}_${key}`.toUpperCase().replace(/\W/g, '_');
  const given = context.env[variable];
  if (given) {
    noteNeed?.({ kind: 'secret', name: `${name}/${key}`, status: 'ok', detail: `from ${variable}` });
    context.secrets.add(given);
    return new Secret(secrets === 'skipped' ? UNKNOWN : given);
  }
  const address = drafting.declare(claim, {
    id: 'SecretKey',
    key: [namespace, name, key].filter(Boolean).join('/'),
    target: drafting.cluster(claim),
    type: SECRET_KEY_TYPE,
    spec: defined({ name, namespace, key }),
    dependsOn: dependsOn?.() ?? [],
    // It only reads, so no policy need stand in its way.
    lifecycle: { ...drafting.commonLifecycle, policy: 'full-control', onDrift: 'revert' },
  });
  return outputOf(address, 'value');
}

function claimedSecret(drafting: Drafting, claim: Claim, path: FieldPath, name: string, key: string): Value {
  const source = drafting.collection.find('SecretsClaim', name);
  if (source === undefined) reportMissing(drafting.collection, claim, path, 'SecretsClaim', name);
  if (source?.block === undefined) return UNKNOWN;
  const namesAt = (...inner: string[]): string[] =>
    source.maps([...source.blockPath, ...inner]).map(({ secretName }) => secretName as string);
  const keys = namesAt('externalSecrets', 'secrets');
  if (keys.includes(key))
    return secretIn(drafting, source, { name: normalised(name), key }, () => [
      drafting.addressOf('SecretsClaim', name, drafting.cluster(source)).text,
    ]);
  if (namesAt('pushSecrets').includes(key))
    claim.obstruct(path, `${source.label} only pushes "${key}"`, 'List it under its "externalSecrets" too.');
  else
    claim.report(
      path,
      `${source.label} has no secret "${key}"`,
      didYouMean(key, keys) ?? 'Add it to its "externalSecrets".',
    );
  return UNKNOWN;
}

/** A reference that is mistyped would be applied as it stands, perhaps as a password. */
function refuseSlip({ collection }: Drafting, claim: Claim, path: FieldPath, text: string): void {
  // With any other name, it is an expression of GitHub's workflows.
  const dotted = /\$\{\{\s*secrets?\.([\w-]+)\./.exec(text)?.[1];
  if (!NEARLY_A_REFERENCE.test(text) && !(dotted && collection.find('SecretsClaim', dotted))) return;
  const hint =
    'Write ref:secretsclaim:NAME:KEY or, in a workspace, ${{ secret:NAME.KEY }} or ${{ tfworkspace:NAME:outputs.KEY }}.';
  claim.report(path, 'a value looks like a reference, and is none that holds here', hint);
}

/** A text that is `ref:secretsclaim:NAME:KEY` is that secret. */
export function wholeValue(drafting: Drafting, claim: Claim, path: FieldPath, value: Plain): Value {
  const [, name, key = ''] = (typeof value === 'string' && /^ref:secretsclaim:([^:]*):?(.*)$/s.exec(value)) || [];
  if (name !== undefined) return claimedSecret(drafting, claim, path, name, key);
  if (typeof value === 'string') refuseSlip(drafting, claim, path, value);
  return value;
}

/** The workspace and the output that an expression names. */
export const OUTPUT: RegExp = /\$\{\{\s*tfworkspace:([^:\s]+):outputs\.([^\s}]+)\s*\}\}/;

function expressionValue(drafting: Drafting, claim: Claim, path: FieldPath, text: string): Value {
  const { collection } = drafting;
  const [, workspace, output = ''] = OUTPUT.exec(text) ?? [];
  if (workspace !== undefined) {
    if (collection.find('TFWorkspaceClaim', workspace))
      return outputOf(drafting.addressOf('TFWorkspaceClaim', workspace, LOCAL_TARGET).text, output);
    reportMissing(collection, claim, path, 'TFWorkspaceClaim', workspace);
    return UNKNOWN;
  }
  const words = /secret:(\S+\.\S+?)\s*\}\}/.exec(text)?.[1]?.split('.');
  if (words === undefined) {
    claim.report(
      path,
      `${text} is no reference`,
      'Write ${{ tfworkspace:NAME:outputs.KEY }} or ${{ secret:NAME.KEY }}.',
    );
    return UNKNOWN;
  }
  // Both the name and the key may hold dots.
  const length = Math.max(
    1,
    words.findLastIndex((_, index) => collection.find('SecretsClaim', words.slice(0, index).join('.'))),
  );
  return claimedSecret(drafting, claim, path, words.slice(0, length).join('.'), words.slice(length).join('.'));
}

/** One text of many parts, which is secret if any is. `spell` writes the value of each that is no literal text. */
export function joined(parts: readonly Value[], spell: (text: string) => string = String): Value {
  const join = (values: readonly Value[]): Value => {
    const texts = values.map(reveal).map((value, index) => {
      const text = typeof value === 'string' ? value : stringifyJson(value);
      return typeof parts[index] === 'string' ? text : spell(text);
    });
    const whole = hasUnknown(values) ? UNKNOWN : texts.join('');
    return hasSecret(values) ? new Secret(whole) : whole;
  };
  const references = referencesOf(parts);
  return references.length === 0
    ? join(parts)
    : new Deferred(references, canonical(parts), (outputs) => join(resolve(parts, outputs) as Value[]));
}

/** A workspace's values. A reference that is a whole text keeps the type of what it names. */
export function withReferences(drafting: Drafting, claim: Claim, path: FieldPath, value: Plain): Value {
  if (isList(value)) return value.map((item, index) => withReferences(drafting, claim, [...path, index], item));
  if (isMap(value)) return mapValues(value, (part, key) => withReferences(drafting, claim, [...path, key], part));
  if (typeof value !== 'string' || !EXPRESSION.test(value)) return wholeValue(drafting, claim, path, value);
  refuseSlip(drafting, claim, path, value.replaceAll(new RegExp(EXPRESSION, 'g'), ''));
  const parts = value
    .split(EXPRESSION)
    .flatMap((part, index) => (index % 2 === 1 ? [expressionValue(drafting, claim, path, part)] : part || []));
  return parts.length === 1 ? (parts[0] as Value) : joined(parts);
}
