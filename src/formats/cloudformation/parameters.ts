import { didYouMean, fail } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import {
  asMap,
  hasUnknown,
  isList,
  isMap,
  member,
  type Plain,
  type PlainMap,
  referencesOf,
  resolve,
  reveal,
  Secret,
  UNKNOWN,
  Unknown,
  type Value,
} from '../../model/value.ts';
import { unlessMissing } from '../../platforms/aws/client/errors.ts';
import { isDynamic } from '../../platforms/aws/schemas/conform.ts';
import { computed, located, type Spot, strictly } from './evaluate.ts';
import { textOf } from './functions.ts';
import { javaPattern } from './java-pattern.ts';
import type { Scope } from './scope.ts';

/** Where a parameter gets its value. */
export type Setting =
  | { readonly from: 'given' | 'deployed'; readonly value: Value }
  | { readonly from: 'parent' | 'default'; readonly scope: Scope; readonly path: FieldPath }
  | { readonly from: 'nowhere' };

const IN_PARAMETER_STORE = /^AWS::SSM::Parameter::Value<(.*)>$/;
const TYPE = /^(?:String|Number|CommaDelimitedList|List<(?:String|Number|AWS::[\w:]+)>|AWS::[\w:]+(?:<.+>)?)$/;
const BOOTSTRAP_VERSION = /^\/cdk-bootstrap\/[^/]+\/version$/;
/** trueup needs none of the CDK's bootstrap stack, so it passes for any version of it. */
const ANY_BOOTSTRAP_VERSION = '999';

const isListType = (type: string): boolean => /^(?:CommaDelimitedList|List<)/.test(type);

export class Parameters {
  readonly #scope: Scope;
  readonly #declared: PlainMap;

  constructor(scope: Scope) {
    const section = scope.template.data.Parameters;
    this.#scope = scope;
    this.#declared = asMap(section);
  }

  get names(): string[] {
    return Object.keys(this.#declared);
  }

  has(name: string): boolean {
    return Object.hasOwn(this.#declared, name);
  }

  typeOf(name: string): string {
    const { Type } = this.#entry(name);
    if (typeof Type === 'string' && TYPE.test(Type)) return Type;
    return fail(
      `parameter ${name} needs a Type`,
      'Use String, Number, CommaDelimitedList, List<Number> or one of AWS.',
    );
  }

  isHidden(name: string): boolean {
    const { NoEcho } = this.#entry(name);
    return NoEcho === true || (typeof NoEcho === 'string' && NoEcho.toLowerCase() === 'true');
  }

  isLookedUp(name: string): boolean {
    return IN_PARAMETER_STORE.test(this.typeOf(name));
  }

  settingOf(name: string): Setting {
    const scope = this.#scope;
    const given = scope.isPast && !this.isHidden(name) ? undefined : member(scope.stack.params, name);
    if (scope.parent && !(scope.isPast && !this.isHidden(name))) {
      const path = ['Resources', scope.logicalId, 'Properties', 'Parameters', name];
      if (scope.parent.nodeAt(path) !== undefined && scope.parent.valueAt(path) !== undefined)
        return { from: 'parent', scope: scope.parent, path };
    } else if (given !== undefined && !scope.parent) return { from: 'given', value: given };
    const deployed = scope.deployedParameter(name);
    if (deployed !== undefined) return { from: 'deployed', value: deployed };
    return this.#entry(name).Default === undefined
      ? { from: 'nowhere' }
      : { from: 'default', scope, path: ['Parameters', name, 'Default'] };
  }

  valueOf(name: string, spot: Spot): Value {
    const type = this.typeOf(name);
    const [, stored] = IN_PARAMETER_STORE.exec(type) ?? [];
    const raw = this.#raw(name, spot);
    const text =
      stored && !this.#scope.isPast
        ? strictly([raw], (key) => this.#stored(name, textOf(key, `parameter ${name}`), spot))
        : raw;
    const value = strictly([text], (plain) => {
      if (!isListType(stored ?? type)) return textOf(plain, `parameter ${name}`);
      const items = isList(plain) ? plain : textOf(plain, `parameter ${name}`).split(',');
      return items.map((item) => textOf(item, `each item of parameter ${name}`).trim());
    });
    if (!this.isHidden(name)) return value;
    this.#scope.request.context.secrets.add(value);
    return value instanceof Secret ? value : new Secret(value);
  }

  /** Throws a `UserError` if the parameter has no value, or one that it does not allow. */
  check(name: string): void {
    const scope = this.#scope;
    const spot = { scope, path: ['Parameters', name], outputs: () => UNKNOWN };
    located(spot, () => {
      const setting = this.settingOf(name);
      const hint = scope.parent
        ? `Give it under the Parameters of ${scope.logicalId}.`
        : `Give --param ${name}=VALUE, or a Default.`;
      if (setting.from === 'nowhere') scope.lacking(`parameter ${name} has no value`, hint);
      if (setting.from === 'deployed' && hasUnknown(setting.value))
        scope.warn(
          spot.path,
          `CloudFormation does not tell the value of ${name}`,
          `To take the stack over or to apply it, give --param ${name}=VALUE.`,
        );
      const value = reveal(this.valueOf(name, spot));
      if (hasUnknown(value) || this.isLookedUp(name)) return;
      const entry = this.#entry(name);
      if (typeof entry.AllowedPattern === 'string' && !javaPattern(entry.AllowedPattern))
        scope.warn(
          spot.path,
          `the AllowedPattern of ${name} is not checked`,
          'It uses a construct that only Java has.',
        );
      const breach = [value as string | string[]]
        .flat()
        .map((item) => breachOf(entry, this.typeOf(name), item))
        .find(Boolean);
      if (breach)
        fail(
          `parameter ${name} ${breach}`,
          typeof entry.ConstraintDescription === 'string' ? entry.ConstraintDescription : 'Give it another value.',
        );
    });
  }

  refuseStrangers(given: readonly string[], path: FieldPath, at: Scope): void {
    for (const name of given.filter((each) => !this.has(each))) {
      const hint =
        didYouMean(name, this.names) ?? (this.names.length > 0 ? `It has: ${this.names.join(', ')}.` : 'It has none.');
      at.report(() =>
        located({ scope: at, path: [...path, name] }, () => fail(`the template has no parameter "${name}"`, hint)),
      );
    }
  }

  #entry(name: string): PlainMap {
    const entry = member(this.#declared, name);
    return isMap(entry)
      ? entry
      : fail(
          entry === undefined ? `there is no parameter "${name}"` : `parameter ${name} must be a map`,
          'Correct it.',
        );
  }

  #raw(name: string, spot: Spot): Value {
    const setting = this.settingOf(name);
    if (setting.from === 'nowhere') return UNKNOWN;
    if ('value' in setting) {
      for (const address of referencesOf(setting.value)) if (spot.note) spot.outputs(address, 'Ref');
      return resolve(setting.value, spot.outputs);
    }
    const { scope, path } = setting;
    return computed(scope.nodeAt(path) ?? '', { ...spot, scope, path }) ?? '';
  }

  #stored(name: string, key: string, spot: Spot): Value {
    if (BOOTSTRAP_VERSION.test(key)) return ANY_BOOTSTRAP_VERSION;
    // What a resource has named is not there before the run.
    const setting = this.settingOf(name);
    if (setting.from === 'parent' && referencesOf(setting.scope.valueAt(setting.path) ?? null).length > 0)
      return `{{resolve:ssm:${key}}}`;
    const writer = spot.path[0] === 'Conditions' ? undefined : writerOf(key, this.#scope.root);
    if (writer) return spot.outputs(writer, 'Value');
    const found = this.#scope.lookUp(
      `the SSM parameter ${key}`,
      async (aws) => (await unlessMissing(aws.ssm('GetParameter', { Name: key })))?.Parameter,
    );
    if (found instanceof Unknown) return found;
    if (found === undefined) return this.#scope.awaiting(`there is no SSM parameter ${key}`, 'Make it first.');
    if (found.Type === 'SecureString')
      fail(`${key} is a SecureString, which parameter ${name} cannot hold`, `Use {{resolve:ssm-secure:${key}}}.`);
    return found.Value ?? '';
  }
}

/** The address of the resource that sets an SSM parameter, in a stack that comes before this one. */
function writerOf(key: string, root: Scope): string | undefined {
  const earlier = new Set(root.stack.after);
  for (const stack of earlier) for (const other of stack.after ?? []) earlier.add(other);
  for (const peer of root.peers.filter(
    ({ stack, account }) => earlier.has(stack) && account.aws?.pin === root.account.aws?.pin,
  )) {
    for (const [id, entry] of Object.entries(peer.section('Resources'))) {
      const isIt = valueAt(entry, ['Type']) === 'AWS::SSM::Parameter' && valueAt(entry, ['Properties', 'Name']) === key;
      if (isIt && peer.holds(entry) === true) return peer.addressOf(id).text;
    }
  }
  return undefined;
}

function breachOf(
  { AllowedValues, AllowedPattern, MinLength, MaxLength, MinValue, MaxValue }: PlainMap,
  type: string,
  text: string,
): string | undefined {
  if (isDynamic(text)) return undefined;
  const allowed = isList(AllowedValues)
    ? AllowedValues.map((each) => textOf(each, 'each of AllowedValues'))
    : undefined;
  if (allowed && !allowed.includes(text)) return `must be one of: ${allowed.join(', ')}`;
  const range = (size: number, least: Plain | undefined, most: Plain | undefined, unit: string): string | undefined =>
    size < Number(least)
      ? `must be at least ${Number(least)}${unit}`
      : size > Number(most)
        ? `must be at most ${Number(most)}${unit}`
        : undefined;
  if (type.includes('Number'))
    return text.trim() === '' || Number.isNaN(Number(text))
      ? 'must be a number'
      : range(Number(text), MinValue, MaxValue, '');
  if (typeof AllowedPattern === 'string' && javaPattern(AllowedPattern)?.test(text) === false)
    return `must match ${AllowedPattern}`;
  return range(text.length, MinLength, MaxLength, ' characters long');
}
