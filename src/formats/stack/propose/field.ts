import { Bytes, type Content } from '../../../model/bytes.ts';
import { fail } from '../../../model/diagnostic.ts';
import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { equal, hasSecret, isMap, member, type Plain, type Value } from '../../../model/value.ts';
import { allOf, anyOf, type Candidates } from '../../../support/candidates.ts';
import { originIn } from '../../../support/origin.ts';
import { InlineBytes } from '../../../support/yaml/binary.ts';
import type { ContentFile } from '../spec.ts';
import { holdsExpression } from '../written.ts';
import { change, withDemands } from './change.ts';
import { Rewriter, refuseSecret } from './rewrite.ts';
import { type InstanceScope, present } from './scope.ts';

/** Gives a field of the spec its live value, for every target that does not override it. */
export async function changeField(scope: InstanceScope, path: FieldPath, live: Plain | undefined): Promise<Candidates> {
  const { resource, spec } = scope;
  const current = valueAt(spec.value, path);
  if (isMap(valueAt(spec.override, path)) && isMap(current) && isMap(live)) {
    // The override and the common spec each hold a part of it.
    const changes: Candidates[] = [];
    for (const part of differences(path, present(scope, current), live)) {
      changes.push(await changeField(scope, part.path, part.live));
    }
    return allOf(changes);
  }

  const contentFile = contentFileOf(scope, path);
  if (contentFile !== undefined && live !== undefined) return changeContentFile(scope, contentFile, live);
  refuseLargeBytes(scope, path, live);
  const key = contentFile === undefined ? path : [contentFile.key];
  if (!isOverridden(scope, key)) return change(scope, [...resource.path, 'spec'], key, live);

  // Taking a key out of an override would bring the common one back.
  const uncovers = live === undefined && isKeyOfMaps(key) && valueAt(resource.entry.spec, key) !== undefined;
  return uncovers ? scope.module.file.edit([...overridePath(scope), ...key], null) : changeOverride(scope, key, live);
}

/** Gives a field its live value on this target alone. */
export function changeFieldOnTarget(
  scope: InstanceScope,
  path: FieldPath,
  live: Plain | undefined,
): Promise<Candidates> {
  const { file } = scope.module;
  const contentFile = contentFileOf(scope, path);
  const key = contentFile === undefined ? path : [contentFile.key];
  const hasOwnFile = contentFile !== undefined && holdsExpression(file.at([...scope.resource.path, 'spec', ...key]));
  const attempts = [() => addOverride(scope, path, live), () => changeField(scope, path, live)];
  return anyOf(hasOwnFile || isOverridden(scope, key) ? attempts.toReversed() : attempts);
}

function overridePath({ resource, subject }: InstanceScope): FieldPath {
  return [...resource.path, 'overrides', subject.target];
}

function changeOverride(scope: InstanceScope, path: FieldPath, live: Plain | undefined): Promise<Candidates> {
  return change(scope, [...scope.resource.path, 'overrides'], [scope.subject.target, ...path], live);
}

/** Only maps merge, so whatever else an override has on the way to a field holds all of that field. */
function isOverridden({ spec }: InstanceScope, path: FieldPath): boolean {
  return path.some((_, depth) => {
    const part = valueAt(spec.override, path.slice(0, depth + 1));
    return part !== undefined && (depth === path.length - 1 || !isMap(part));
  });
}

function isKeyOfMaps(path: FieldPath): boolean {
  return path.every((segment) => typeof segment === 'string');
}

function contentFileOf({ resource, spec }: InstanceScope, path: FieldPath): ContentFile | undefined {
  return path.length === 1 && path[0] === resource.type.contentField ? spec.contentFile : undefined;
}

function refuseLargeBytes({ module, resource }: InstanceScope, path: FieldPath, live: Plain | undefined): void {
  if (!(live instanceof Bytes) || live instanceof InlineBytes) return;
  const message = 'the live content is too large to be written here';
  module.fail([...resource.path, 'spec', ...path], message, 'Give it a file of its own, with "contentFile".');
}

async function changeContentFile(scope: InstanceScope, { key, path }: ContentFile, live: Plain): Promise<Candidates> {
  const start = { file: path, line: 1, column: 1 };
  const content = contentOf(live) ?? fail('the live value is not text', 'Write it in the spec by hand.', start);
  if (key === 'contentFile') return [[{ file: path, content }]];
  if (typeof content !== 'string') {
    fail('the live content is binary or too large for a template', 'Use "contentFile" instead.', start);
  }
  const rewriter = new Rewriter(scope, 'keep');
  const { before, after } = await rewriteTemplateFile(scope, rewriter, path, content);
  return withDemands(scope, rewriter.demands, after === before ? undefined : [[{ file: path, content: after }]]);
}

function contentOf(live: Plain): Content | undefined {
  if (live instanceof Bytes) return live;
  return typeof live === 'object' ? undefined : String(live);
}

async function rewriteTemplateFile(
  { module }: InstanceScope,
  rewriter: Rewriter,
  path: string,
  live: string,
): Promise<{ before: string; after: string }> {
  const before = await module.request.context.files.text(path);
  return { before, after: await rewriter.text(before, live, (offset) => originIn(path, before, offset)) };
}

/** Writes what differs into the target's override, with those expressions that still hold. */
async function addOverride(scope: InstanceScope, path: FieldPath, live: Plain | undefined): Promise<Candidates> {
  const { module, resource, spec } = scope;
  const place = overridePath(scope);
  const written = module.file.at(place);
  if (typeof resource.entry.overrides === 'string' || typeof written === 'string') {
    module.fail(place, 'the overrides are computed by an expression', 'Add the override by hand.');
  }
  refuseLargeBytes(scope, path, live);

  const contentFile = contentFileOf(scope, path);
  let override = contentFile === undefined ? written : withValueAt(written, [contentFile.key], undefined);
  const current = present(scope, spec.value);
  for (const part of differences([], current, withValueAt(current, path, live) as Plain)) {
    const value = part.live === undefined ? null : await overriding(scope, part.path, part.live);
    override = withValueAt(override, part.path, value);
  }
  return module.file.edit(place, override as Plain);
}

async function overriding(scope: InstanceScope, path: FieldPath, live: Plain): Promise<Plain> {
  const { module, resource, spec } = scope;
  const rewriter = new Rewriter(scope, 'replace');
  const contentFile = contentFileOf(scope, path);
  if (contentFile?.key === 'templateFile' && typeof live === 'string') {
    return (await rewriteTemplateFile(scope, rewriter, contentFile.path, live)).after;
  }
  const place = [...(isOverridden(scope, path) ? overridePath(scope) : [...resource.path, 'spec']), ...path];
  const written = module.file.at(place);
  // The field lies inside an expression's value, so there is no spelling of its secrets to keep.
  if (written === undefined && hasSecret(deepestOn(spec.value, path))) refuseSecret(module.file.locate(place));
  return rewriter.value(place, written, live);
}

/** The value at `path`, or the opaque one that hides it. */
function deepestOn(value: Value | undefined, [segment, ...rest]: FieldPath): Value | undefined {
  return segment === undefined || !isMap(value) ? value : deepestOn(valueAt(value, [segment]), rest);
}

/** The outermost parts that differ and are not maps on both sides. */
function differences(
  path: FieldPath,
  current: Value | undefined,
  live: Plain | undefined,
): { path: FieldPath; live: Plain | undefined }[] {
  if (current === live || equal(current, live)) return [];
  if (!isMap(current) || !isMap(live)) return [{ path, live }];
  const keys = Object.keys({ ...current, ...live });
  return keys.flatMap((key) => differences([...path, key], member(current, key), member(live, key)));
}
