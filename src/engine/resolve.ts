import { type Diagnostic, problem, UserError } from '../model/diagnostic.ts';
import { formatPath, valueAt } from '../model/field-path.ts';
import type { Declaration, Site } from '../model/format.ts';
import { InvalidSpec, type SpecProblem } from '../model/resource-type.ts';
import {
  hasSecret,
  hasUnknown,
  isMap,
  isPlain,
  member,
  type OutputLookup,
  type PlainMap,
  resolve,
  reveal,
  Secret,
  UNKNOWN,
  type Unknown,
  type Value,
  type ValueMap,
} from '../model/value.ts';
import { schemaProblems } from '../support/schema-problems.ts';
import type { Kind } from './catalog.ts';
import { type Field, isSecretAt } from './fields.ts';

/** A declaration's spec with its deferred values computed, as far as they can be yet. */
export interface Resolved {
  /** Checked, prepared and revealed. */
  readonly spec: ValueMap;
  /** As the source gave it, with its secrets still marked. Left out if it has none. */
  readonly marked: ValueMap | undefined;
  readonly isKnown: boolean;
  /** Undefined where the source does not state it. */
  readonly identity: string | Unknown | undefined;
}

type Declared = Pick<Declaration, 'address' | 'absent' | 'folder' | 'spec'> & { readonly site: Pick<Site, 'locate'> };

/** Throws a `UserError` with everything that is wrong with the spec. */
export function resolveSpec(
  declaration: Declared,
  { type, fields }: Kind,
  root: string,
  outputs: OutputLookup,
): Resolved {
  const { address, absent, folder } = declaration;
  const isAsWritten: boolean = isPlain(declaration.spec);
  const computed = isAsWritten ? declaration.spec : (resolve(declaration.spec, outputs) as ValueMap);
  const marked = !isAsWritten && hasSecret(computed) ? computed : undefined;
  const revealed = marked ? (reveal(marked) as ValueMap) : computed;
  const refuse = (problems: readonly SpecProblem[]): never => {
    throw new UserError(problems.map((found) => located(found, declaration)));
  };

  const problems = schemaProblems(type.schema, revealed, `the spec of a ${type.name}`);
  if (problems.length > 0) refuse(problems);
  if (!isMap(revealed)) return { spec: {}, marked, isKnown: false, identity: UNKNOWN };

  let spec = revealed;
  try {
    spec = type.prepare?.(revealed, { target: address.target, id: address.id, absent, folder, root }) ?? revealed;
  } catch (error) {
    if (!(error instanceof InvalidSpec)) throw error;
    refuse([error]);
  }
  const exposed =
    marked && fields.leavesOf(spec).find(({ path, traits }) => traits.exposed && isSecretAt(marked, path));
  if (exposed) {
    const message = `"${exposed.key}" cannot come from a secret`;
    refuse([{ path: exposed.path, message, hint: 'Other users of the target could see it. Use a param instead.' }]);
  }
  const isKnown = isAsWritten || !hasUnknown(spec);
  if (type.kind === 'task') return { spec, marked, isKnown, identity: undefined };
  const { identity } = type;
  if (identity === undefined) {
    const isShowable = marked === undefined || type.nameOf?.(marked) !== undefined;
    return { spec, marked, isKnown, identity: isShowable ? type.nameOf?.(spec) : undefined };
  }

  const secretPath = marked && identity.fields.find((path) => isSecretAt(marked, path));
  if (secretPath) {
    const message = `"${formatPath(secretPath)}" names the object, so it cannot come from a secret`;
    refuse([{ path: secretPath, message, hint: 'Plans and the state show it. Use a param instead.' }]);
  }
  const isNamed = isKnown || identity.fields.every((path) => !hasUnknown(valueAt(spec, path)));
  return { spec, marked, isKnown, identity: isNamed ? identity.of(spec) : UNKNOWN };
}

export function located(
  { path, message, hint }: SpecProblem,
  { address, site }: Declared,
  report: typeof problem = problem,
): Diagnostic {
  return report(`${address.declaration}: ${message}`, hint, site.locate(['spec', ...path]));
}

export function isSecretField({ path, traits }: Field, resolved: Resolved | undefined): boolean {
  return traits.secret === true || (resolved?.marked !== undefined && isSecretAt(resolved.marked, path));
}

/** Gives one resource's outputs by name, or undefined for one that it does not have. */
export type Outputs = (name: string) => Value | undefined;

/**
 * `current` is what the object has now, and `pending` how it is about to change.
 * What follows from the spec is known whatever happens.
 */
export function outputsOf(
  { type }: Kind,
  { spec, marked }: Resolved,
  current: () => PlainMap,
  pending: 'nothing' | 'update' | 'anything',
): Outputs {
  return (name) => {
    const traits = member(type.outputs, name) ?? type.outputs['*'];
    const predicted = member(type.predict?.(spec) ?? {}, name);
    const holds = pending === 'nothing' || (pending === 'update' && traits?.stable);
    const found = predicted ?? (holds ? member(current(), name) : UNKNOWN);
    const value = found === undefined && traits?.fleeting ? UNKNOWN : found;
    const isSecret =
      traits?.secret ||
      type.secretOutputs?.(current())?.includes(name) ||
      (marked && traits?.derivedFrom?.some((field) => isSecretAt(marked, [field])));
    return value !== undefined && isSecret ? new Secret(value) : value;
  };
}

/** What is wrong with a spec, for a line that names the resource already. */
export function problemsIn({ diagnostics }: UserError, { address }: Declaration): string {
  return diagnostics.map(({ message }) => message.replace(`${address.declaration}: `, '')).join('; ');
}
