import { resolve } from 'node:path';
import type { Origin } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt } from '../../model/field-path.ts';
import {
  canonical,
  Deferred,
  isMap,
  mapValues,
  member,
  type Plain,
  Secret,
  UNKNOWN,
  type Value,
  type ValueMap,
} from '../../model/value.ts';
import { derive, isOpaque, located } from '../../support/expressions/derive.ts';
import { originIn } from '../../support/origin.ts';
import type { Module, Subject } from './module.ts';
import type { Resource } from './resources.ts';
import { lacksFact, layOver, needsEvaluation, without, withUnknownExpressions } from './written.ts';

/** The file that a spec's content comes from. */
export interface ContentFile {
  readonly key: 'contentFile' | 'templateFile';
  readonly path: string;
}

export interface Spec {
  readonly value: ValueMap;
  /** The evaluated entry under `overrides`, if this target has one. */
  readonly override: ValueMap | undefined;
  readonly contentFile: ContentFile | undefined;
}

export type OnTarget = Subject & { readonly target: string };

const CONTENT_FILE_KEYS = ['contentFile', 'templateFile'] as const;

/** Stands for all the keys of a map that rests on a fact that was not read. */
const UNREAD_KEYS = '(unread)';

/** The keys of which a spec may have only one. */
export function contentKeys({ type }: Resource): readonly string[] {
  return type.contentField === undefined ? [] : [type.contentField, ...CONTENT_FILE_KEYS];
}

/** Evaluates what must be a map, and may be empty or one expression. Its keys have to be known; its values need not. */
export async function evaluateMap(
  module: Module,
  path: FieldPath,
  written: Plain | undefined,
  subject?: Subject,
): Promise<ValueMap> {
  return checkedMap(module, path, await module.evaluate(path, written ?? null, subject));
}

function checkedMap(module: Module, path: FieldPath, value: Value): ValueMap {
  if (value instanceof Secret) return mapValues(checkedMap(module, path, value.reveal()), (part) => new Secret(part));
  if (lacksFact(value)) return { [UNREAD_KEYS]: value };
  if (isOpaque(value)) module.failNotKnown(path, value);
  if (value === null) return {};
  return isMap(value) ? value : module.fail(path, `"${formatPath(path.slice(-1))}" must be a map`, 'Give it keys.');
}

/** Undefined if the spec has anything to work out or to read. */
export function specAsWritten({ entry: { spec, overrides } }: Resource): Spec | undefined {
  if (!isMap(spec) || overrides !== undefined || CONTENT_FILE_KEYS.some((key) => key in spec)) return undefined;
  return needsEvaluation(spec) ? undefined : { value: spec, override: undefined, contentFile: undefined };
}

export async function specOf(module: Module, resource: Resource, instance: OnTarget): Promise<Spec> {
  const specPath = [...resource.path, 'spec'];
  const override = await overrideOf(module, resource, instance);
  const written = override === undefined ? resource.entry.spec : lessOverridden(resource.entry.spec, override);
  const replacesContent = contentKeys(resource).some((key) => (override?.[key] ?? null) !== null);
  const replaced = replacesContent ? contentKeys(resource) : [];

  const kept = replacesContent && isMap(written) ? without(written, replaced) : written;
  let value = await evaluateMap(module, specPath, kept, instance);
  if (override !== undefined) {
    const locate = (): Origin => module.file.locate([...resource.path, 'overrides', instance.target]);
    value = layOver(without(value, replaced), override, (under, above) => mergeOpaque(under, above, locate));
  }
  if (Object.hasOwn(value, UNREAD_KEYS)) return unknownSpec(canonical(value));
  const layer = replacesContent ? [...resource.path, 'overrides', instance.target] : specPath;
  return { ...(await withContent(module, resource, instance, layer, value)), override };
}

/** For a blocked declaration of which not even the keys are known. By `signature` capture tells whether it has moved. */
export function unknownSpec(signature: string): Spec {
  const value = new Deferred([], signature, () => UNKNOWN);
  return { value: value as Value as ValueMap, override: undefined, contentFile: undefined };
}

/** For a spec that could not be worked out: what is written, with all that it computes or reads taken as unknown. */
export function plainPartsOf(resource: Resource): Spec | undefined {
  const { entry, type } = resource;
  if (!isMap(entry.spec) || entry.overrides !== undefined) return undefined;
  const plain = without(withUnknownExpressions(entry.spec) as ValueMap, contentKeys(resource));
  const value = type.contentField === undefined ? plain : { ...plain, [type.contentField]: UNKNOWN };
  return { value, override: undefined, contentFile: undefined };
}

async function overrideOf(module: Module, resource: Resource, instance: OnTarget): Promise<ValueMap | undefined> {
  const { overrides } = resource.entry;
  if (overrides === undefined) return undefined;
  const path = [...resource.path, 'overrides'];
  if (isMap(overrides)) {
    const written = member(overrides, instance.target);
    return written === undefined ? undefined : evaluateMap(module, [...path, instance.target], written, instance);
  }
  const all = await evaluateMap(module, path, overrides, instance);
  const computed = member(all, instance.target) ?? all[UNREAD_KEYS];
  return computed === undefined ? undefined : checkedMap(module, [...path, instance.target], computed);
}

/** What an override replaces is not evaluated: it may make no sense on that target. */
function lessOverridden(written: Plain | undefined, override: ValueMap): Plain | undefined {
  if (!isMap(written)) return written;
  return mapValues(written, (part, key) => {
    const above = member(override, key);
    if (isMap(above)) return lessOverridden(part, above) ?? null;
    return above === undefined || isMap(part) ? part : null;
  });
}

/** A secret or deferred value may turn out to be a map, and then merges like any other. */
function mergeOpaque(under: Value | undefined, above: Value, locate: () => Origin): Value {
  if (!(isMap(under) && isOpaque(above)) && !(isOpaque(under) && isMap(above))) return above;
  const compute = (pair: Plain): Plain => {
    const [base, over] = [valueAt(pair, [0]), valueAt(pair, [1])];
    return (isMap(base) && isMap(over) ? layOver(base, over) : over) as Plain;
  };
  return derive([under ?? null, above], { name: 'merge', compute, locate });
}

async function withContent(
  module: Module,
  resource: Resource,
  instance: OnTarget,
  layer: FieldPath,
  spec: ValueMap,
): Promise<Omit<Spec, 'override'>> {
  const field = resource.type.contentField;
  const [first, second] = contentKeys(resource).filter((key) => spec[key] !== undefined);
  if (second !== undefined) {
    module.fail([...layer, second], `"${first}" and "${second}" cannot both be given`, 'Keep one of them.');
  }
  const key = CONTENT_FILE_KEYS.find((each) => each === first);
  if (field === undefined || key === undefined) return { value: spec, contentFile: undefined };

  const at = [...layer, key];
  const named = spec[key] ?? null;
  if (lacksFact(named)) return { value: { ...without(spec, [key]), [field]: named }, contentFile: undefined };
  const relative = module.plain(at, named);
  if (typeof relative !== 'string' || relative === '') {
    module.fail(at, `"${key}" must be the path of a file`, 'A relative path starts at this file.');
  }
  const contentFile = { key, path: resolve(module.file.folder, relative) };
  try {
    const content = await readContent(module, contentFile, instance);
    return { value: { ...without(spec, [key]), [field]: content }, contentFile };
  } catch (error) {
    throw located(error, () => module.file.locate(at));
  }
}

async function readContent(module: Module, { key, path }: ContentFile, subject: Subject): Promise<Value> {
  const { files } = module.request.context;
  if (key === 'contentFile') return files.content(path);
  const template = await files.text(path);
  return module.stack.evaluator.text(template, module.names(subject), (offset) => originIn(path, template, offset));
}
