import { didYouMean, fail, UserError } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import {
  canonical,
  Deferred,
  hasSecret,
  hasUnknown,
  isList,
  isMap,
  member,
  type OutputLookup,
  type Plain,
  reveal,
  Secret,
  UNKNOWN,
  Unknown,
  type Value,
} from '../../model/value.ts';
import { PURE_FUNCTIONS, textOf, withinLimit } from './functions.ts';
import { availabilityZones, importedValue, resourceValues, stackOutput } from './look-ups.ts';
import { attributeOf, referenceTo } from './references.ts';
import type { Scope } from './scope.ts';
import { callIn } from './template.ts';

/** A place in a stack's template, and what other resources have come to. */
export interface Spot {
  readonly scope: Scope;
  readonly path: FieldPath;
  readonly outputs: OutputLookup;
  /** Told each value that comes from outside the expression, other than a resource's. */
  readonly note?: ((value: Value) => void) | undefined;
}

export const inside = (spot: Spot, ...more: FieldPath): Spot => ({ ...spot, path: [...spot.path, ...more] });

/** A function of values that have to be known, and whose secrecy passes on to its result. */
export function strictly(values: readonly Value[], apply: (...args: Plain[]) => Value): Value {
  const isSecret = hasSecret(values);
  const result = hasUnknown(values) ? UNKNOWN : apply(...(reveal(values) as Plain[]));
  return isSecret ? new Secret(result) : result;
}

/** What a part of a template comes to, with a `Deferred` for each function that uses a resource. Undefined is no value. */
export function declared(node: Plain, scope: Scope, path: FieldPath): Value | undefined {
  const [name, argument] = callIn(node) ?? [];
  if (name === undefined) return mapParts(node, (part, segment) => declared(part, scope, [...path, segment]));
  const branch = name === 'Fn::If' ? located({ scope, path }, () => branchOf(argument as Plain, scope)) : undefined;
  if (typeof branch === 'number')
    return declared((argument as Plain[])[branch] as Plain, scope, [...path, name, branch]);

  const [references, inputs] = [new Set<string>(), [] as Value[]];
  const outputs: OutputLookup = (address) => (references.add(address), UNKNOWN);
  const value = computed(node, { scope, path, outputs, note: (input) => inputs.push(input) });
  if (references.size === 0) return value;
  const compute = (known: OutputLookup): Value => computed(node, { scope, path, outputs: known }) ?? null;
  return new Deferred([...references], canonical([node, inputs]), compute);
}

export function computed(node: Plain, spot: Spot): Value | undefined {
  const [name, argument] = callIn(node) ?? [];
  if (name === undefined) return mapParts(node, (part, segment) => computed(part, inside(spot, segment)));
  return located(spot, () => called(name, argument as Plain, inside(spot, name)));
}

function mapParts(node: Plain, convert: (part: Plain, segment: string | number) => Value | undefined): Value {
  if (isList(node)) return node.map(convert).filter((item) => item !== undefined);
  if (!isMap(node)) return node;
  const entries = Object.entries(node).map(([key, part]) => [
    key,
    key === 'Fn::Transform' ? convert({ [key]: part }, key) : convert(part, key),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Value;
}

/** Gives a failure the place, and the resource, where it happened. */
export function located<T>({ scope, path }: Pick<Spot, 'scope' | 'path'>, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      error.diagnostics.map((found) => (found.origin ? found : scope.problemAt(path, found.message, found.hint))),
    );
  }
}

function argumentsOf(name: string, argument: Plain, least: number, most: number = least): readonly Plain[] {
  if (isList(argument) && argument.length >= least && argument.length <= most) return argument;
  return fail(
    `${name} takes a list of ${least}${most > least ? ` to ${most}` : ''} argument${most > 1 ? 's' : ''}`,
    'Correct it.',
  );
}

/** The position of the branch that `Fn::If` takes. */
export function branchOf(argument: Plain, scope: Scope): 1 | 2 | Unknown {
  const holds = scope.condition(textOf(argumentsOf('Fn::If', argument, 3)[0], 'the condition of Fn::If'));
  return holds instanceof Unknown ? holds : holds ? 1 : 2;
}

export function truthOf(node: Plain, spot: Spot): boolean | Unknown {
  const name = isMap(node) && Object.keys(node).length === 1 ? node.Condition : undefined;
  const value = located(spot, () =>
    typeof name === 'string' ? spot.scope.condition(name) : reveal(computed(node, spot) ?? null),
  );
  if (value instanceof Unknown || typeof value === 'boolean') return value;
  return located(spot, () =>
    value === 'true' || value === 'false'
      ? value === 'true'
      : fail('a condition must be true or false', 'Use Fn::Equals.'),
  );
}

function called(name: string, argument: Plain, spot: Spot): Value | undefined {
  const values = (least: number, most?: number): Value[] =>
    argumentsOf(name, argument, least, most).map((each, index) => computed(each, inside(spot, index)) ?? null);
  const whole = (): Value => computed(argument, spot) ?? null;
  const noted = (value: Value): Value => (spot.note?.(value), value);
  const pure = member(PURE_FUNCTIONS, name);
  if (pure) return strictly(pure.arity ? values(pure.arity) : [whole()], (...args) => pure.apply(...args));

  switch (name) {
    case 'Ref': {
      const target = whole();
      return target instanceof Unknown ? target : referenceTo(textOf(target as Plain, 'the argument of Ref'), spot);
    }
    case 'Fn::GetAtt': {
      const [id, ...parts] = typeof argument === 'string' ? argument.split('.') : values(2, 9);
      return strictly([id ?? null, parts], (resource, path) =>
        attributeOf(textOf(resource, 'the resource of Fn::GetAtt'), (path as string[]).join('.'), spot),
      );
    }
    case 'Fn::Sub':
      return substituted(argument, spot);
    case 'Fn::If': {
      const branch = branchOf(argument, spot.scope);
      noted(branch);
      return branch instanceof Unknown
        ? branch
        : computed((argument as Plain[])[branch] as Plain, inside(spot, branch));
    }
    case 'Fn::Not': {
      const holds = truthOf(argumentsOf(name, argument, 1)[0] as Plain, inside(spot, 0));
      return holds instanceof Unknown ? holds : !holds;
    }
    case 'Fn::And':
    case 'Fn::Or': {
      const operands = argumentsOf(name, argument, 2, 10).map((each, index) => truthOf(each, inside(spot, index)));
      const decisive = name === 'Fn::Or';
      return operands.includes(decisive) ? decisive : operands.includes(UNKNOWN) ? UNKNOWN : !decisive;
    }
    case 'Fn::Select':
      return selected(argumentsOf(name, argument, 2), spot);
    case 'Fn::Length': {
      const list = reveal(whole());
      return list instanceof Unknown
        ? list
        : isList(list)
          ? list.length
          : fail('Fn::Length needs a list', 'Correct it.');
    }
    case 'Fn::FindInMap': {
      const keys = argumentsOf(name, argument, 3, 4)
        .slice(0, 3)
        .map((key, index) => computed(key, inside(spot, index)) ?? null);
      if (hasUnknown(keys)) return UNKNOWN;
      const { path, value } = mappingEntry(reveal(keys) as Plain[], (argument as Plain[])[3], spot);
      return path ? noted(value) : computed(value, inside(spot, 3, 'DefaultValue'));
    }
    case 'Fn::GetAZs':
      return noted(
        strictly([whole() ?? ''], (region) =>
          availabilityZones(spot.scope, textOf(region ?? '', 'the region of Fn::GetAZs')),
        ),
      );
    case 'Fn::ImportValue':
      return strictly([whole()], (exported) =>
        importedValue(textOf(exported, 'the argument of Fn::ImportValue'), spot),
      );
    case 'Fn::GetStackOutput':
      return strictly([whole()], (request) => stackOutput(request, spot));
    case 'Fn::RefAll':
      return resourceValues(spot.scope, textOf(argument, 'the argument of Fn::RefAll'));
    case 'Fn::ValueOfAll':
      return strictly(values(2), (type, attribute) => resourceValues(spot.scope, type as string, attribute as string));
    case 'Fn::ValueOf':
      return strictly(values(2), (parameter, attribute) => {
        const type = spot.scope.parameters.typeOf(parameter as string).replace(/^List<(.*)>$/, '$1');
        return strictly([referenceTo(parameter as string, spot) ?? null], (ids) =>
          resourceValues(spot.scope, type, attribute as string, ids),
        );
      });
    case 'Fn::Transform':
      return refuseTransform(isMap(argument) ? argument.Name : undefined);
    default:
      return fail(
        `there is no function ${name}`,
        didYouMean(name, [...Object.keys(PURE_FUNCTIONS), ...OTHER_FUNCTIONS]) ?? 'Check its name.',
      );
  }
}

const OTHER_FUNCTIONS = ['Sub', 'If', 'GetAtt', 'Select', 'FindInMap', 'GetAZs', 'ImportValue', 'Length'].map(
  (name) => `Fn::${name}`,
);

export function refuseTransform(name: Plain | undefined, hint?: string): never {
  return fail(
    `the transform ${typeof name === 'string' ? name : 'here'} runs inside CloudFormation, which trueup does not use`,
    hint ??
      'Give trueup the expanded template, as `aws cloudformation get-template --template-stage Processed` prints it.',
  );
}

/** Only the chosen item has to be known. */
function selected([position, from]: readonly Plain[], spot: Spot): Value | undefined {
  const index = reveal(computed(position as Plain, inside(spot, 0)) ?? null);
  const list = isList(from)
    ? from.map((item, at) => computed(item, inside(spot, 1, at)))
    : computed(from as Plain, inside(spot, 1));
  const items = (list instanceof Secret ? reveal(list) : list) as readonly (Value | undefined)[] | Unknown;
  if (index instanceof Unknown || items instanceof Unknown)
    return list instanceof Secret ? new Secret(UNKNOWN) : UNKNOWN;
  if (!Array.isArray(items))
    fail('the second argument of Fn::Select must be a list', 'Correct it, or make one with Fn::Split.');
  if (!/^\d+$/.test(textOf(index as Plain, 'the index of Fn::Select')) || Number(index) >= items.length)
    fail(`the index of Fn::Select is not among the ${items.length} items of its list`, 'It counts from 0.');
  const item = items[Number(index)] as Value | undefined;
  return list instanceof Secret ? new Secret(item ?? null) : item;
}

/** With no `path`, the value is the default, which has yet to be computed. */
export function mappingEntry(
  keys: readonly Plain[],
  options: Plain | undefined,
  { scope }: Spot,
): { path?: FieldPath; value: Plain } {
  const path = ['Mappings', ...keys.map((key) => textOf(key, 'each key of Fn::FindInMap'))];
  const value = scope.template.at(path);
  if (value !== undefined) return { path, value };
  if (isMap(options) && options.DefaultValue !== undefined) return { value: options.DefaultValue };
  const depth = path.findIndex((_, index) => scope.template.at(path.slice(0, index + 1)) === undefined) || 1;
  const known = Object.keys(scope.template.at(path.slice(0, depth)) ?? {});
  return fail(
    `${path.slice(0, depth).join('.')} has no key "${path[depth]}"`,
    didYouMean(path[depth] as string, known) ?? 'Add it, or give a DefaultValue.',
  );
}

export interface Piece {
  readonly source: string;
  /** Of a placeholder. */
  readonly name?: string | undefined;
}

export function piecesOf(template: string): Piece[] {
  return template
    .split(/(\$\{[^!}][^}]*\})/)
    .map((source, index) => ({ source, name: index % 2 === 1 ? source.slice(2, -1).trim() : undefined }));
}

export function pieceValue({ source, name }: Piece, variables: Plain, spot: Spot): Value {
  if (name === undefined) return source.replaceAll('${!', () => '${');
  const own = isMap(variables) ? member(variables, name) : undefined;
  if (own !== undefined) return computed(own, inside(spot, 1, name)) ?? '';
  const [id = '', ...attribute] = name.split('.');
  return (attribute.length > 0 ? attributeOf(id, attribute.join('.'), spot) : referenceTo(name, spot)) ?? '';
}

function substituted(argument: Plain, spot: Spot): Value {
  const [template, variables = {}] = typeof argument === 'string' ? [argument] : argumentsOf('Fn::Sub', argument, 1, 2);
  if (typeof template !== 'string' || !isMap(variables))
    fail('Fn::Sub takes text, or a list of text and a map', 'Correct it.');
  const pieces = piecesOf(template);
  const values = pieces.map((piece) => pieceValue(piece, variables, spot));
  return strictly(values, (...texts) =>
    withinLimit(
      texts.map((text, index) => textOf(text, pieces[index]?.source ?? '')),
      '',
    ),
  );
}
