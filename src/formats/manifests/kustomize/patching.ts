import { type FieldPath, withValueAt } from '../../../model/field-path.ts';
import { canonical, isList, type Plain, type PlainMap } from '../../../model/value.ts';
import { isBuiltIn, type ObjectName } from '../../../platforms/kubernetes/names.ts';
import { exclusive } from './exclusive.ts';
import { inlineTexts } from './inline-patch.ts';
import { lastWriting, operationFor, rewritten } from './operations.ts';
import { isDedicated, locateInPatch, type Patch, patchesFor, rewritePatch } from './patches.ts';
import { type Candidates, isOwn, type Place, type Subject, textIn, yamlOf } from './place.ts';
import { listAt } from '../../../support/pick.ts';
import { distinct, plainAt, textAt } from './settings.ts';
import { NO_RENAMES, renamesOf, respell, writtenPath } from './spelling.ts';
import { amend, decides, type MergeRules, mergeKeysOf, retract } from './strategic-merge.ts';
import { Withdrawal } from './withdrawal.ts';

const NO_KEYS = (): undefined => undefined;

/** The patch as a place, if it decides the field. */
export function patchPlace(subject: Subject, patch: Patch, path: FieldPath): Place | undefined {
  const { inputs, manifest, all } = subject;
  const { body, file } = patch;
  const rewrite = (bodies: readonly Plain[]): Candidates =>
    distinct(bodies, canonical).flatMap((edited) =>
      saysNothing(edited) ? new Withdrawal(inputs).patch(patch).candidates() : rewritePatch(inputs, patch, edited),
    );

  if (isList(body)) {
    const writing = lastWriting(body, manifest, path);
    if (writing === undefined) return undefined;
    const at = [writing.index, 'value', ...writing.inner];
    const spelled = (value: Plain | undefined): (Plain | undefined)[] =>
      value === undefined ? [value] : spellings(subject, plainAt(body, at), path, value);
    return {
      file,
      locate: () => locateInPatch(inputs, patch, at),
      edit: (value) => rewrite(spelled(value).map((each) => rewritten(body, writing, each))),
    };
  }
  const at = writtenPath(body, path, renamesOf(all));
  const keysOf = hasSchema(subject) ? mergeKeysOf : NO_KEYS;
  if (!decides(body, at, keysOf)) return undefined;
  return {
    file,
    locate: () => locateInPatch(inputs, patch, at),
    edit: (value) => rewrite(value === undefined ? [retract(body, at, keysOf)] : amended(subject, body, path, value)),
  };
}

/** Ways to write a value where `written` stands now, best first. */
export function spellings(subject: Subject, written: Plain | undefined, path: FieldPath, wanted: Plain): Plain[] {
  const part = { written, built: plainAt(subject.manifest, path), wanted };
  return distinct([respell(part, path, renamesOf(subject.all)), respell(part, path, NO_RENAMES), wanted], canonical);
}

/** Says it in the overlay's patch for the object, which is made if there is none. */
export function overlayPatch(subject: Subject, path: FieldPath, value: Plain | undefined): Candidates {
  const { inputs, manifest } = subject;
  const own = patchesFor(subject, inputs.overlay).filter(
    (patch) => isOwn(inputs, patch.file) && isDedicated(patch, subject),
  );
  const merging = own.findLast(({ body }) => !isList(body));
  const operating = own.findLast(({ body }) => isList(body));
  if (merging === undefined && operating === undefined) {
    return amended(subject, identityOf(subject), path, value).flatMap((body) => newPatch(subject, body));
  }
  const merged = merging
    ? amended(subject, merging.body, path, value).flatMap((body) => rewritePatch(inputs, merging, body))
    : [];
  if (operating === undefined) return merged;
  const wanted = withValueAt(manifest, path, value) as PlainMap;
  const operations = [renamesOf(subject.all), NO_RENAMES].map((names) =>
    operationFor(manifest, wanted, path, (at, part) =>
      respell({ written: undefined, built: undefined, wanted: part }, at, names),
    ),
  );
  const appended = distinct(operations, canonical).map((operation) => [...listAt(operating.body), operation]);
  return [...merged, ...appended.flatMap((body) => rewritePatch(inputs, operating, body))];
}

/** A `patches` entry that holds the body, in the manner of the entries that are there. */
export function patchEntry(subject: Subject, body: Plain): PlainMap {
  const { inputs, home, names } = subject;
  const neighbour = listAt(inputs.overlay.settings, 'patches').findLast((entry) => textAt(entry, 'patch'));
  const ending = textAt(neighbour, 'patch')?.endsWith('\n') ? '\n' : '';
  const seed = `apiVersion: ${textAt(body, 'apiVersion')}${ending}`;
  const [patch = ''] = inlineTexts(yamlOf(inputs, inputs.overlay.file), seed, 0, body);
  // What namespace a remote object came with is not known, and a target does without.
  return home ? { patch } : { target: { kind: names[0].kind, name: names[0].name }, patch };
}

/** What a patch calls the object: the first of its names that no other object has had. */
export function identityOf({ manifest, names, all, home }: Subject): PlainMap {
  const isShared = (name: ObjectName): boolean =>
    all.some((other) => other.manifest !== manifest && other.names.some((its) => isSameName(its, name)));
  const { name, namespace } = names.slice(0, -1).find((each) => !isShared(each)) ?? names[0];
  const metadata = { name, ...(namespace === undefined || home === undefined ? {} : { namespace }) };
  return { apiVersion: manifest.apiVersion ?? null, kind: names[0].kind, metadata };
}

function isSameName(a: ObjectName, b: ObjectName): boolean {
  return a.kind === b.kind && a.name === b.name && (a.namespace ?? 'default') === (b.namespace ?? 'default');
}

function newPatch(subject: Subject, body: Plain): Candidates {
  const { inputs } = subject;
  const { file, settings } = inputs.overlay;
  return yamlOf(inputs, file)
    .set(['patches', listAt(settings, 'patches').length], patchEntry(subject, body))
    .map((splices) => exclusive(file, textIn(inputs, file), splices));
}

/** Merging is tried before replacing, and the source's own spelling before the built one. */
function amended(subject: Subject, patch: Plain, path: FieldPath, value: Plain | undefined): Plain[] {
  const { manifest, home, all, names } = subject;
  const wanted = withValueAt(manifest, path, value) as PlainMap;
  const innermostList = isList(value) ? path.length : path.findLastIndex((segment) => typeof segment !== 'string');
  const keyed = [Infinity, innermostList].map((replacesFrom) => ({ keysOf: mergeKeysOf, replacesFrom }));
  const atomic = { keysOf: NO_KEYS, replacesFrom: Infinity };
  const merges = [...(hasSchema(subject) ? keyed : []), ...(isBuiltIn(names[0].group) ? [] : [atomic])];

  const renames = renamesOf(all);
  const asInBase = (at: FieldPath): Plain | undefined => plainAt(home?.document?.manifest, at);
  const spellers: MergeRules['spell'][] = [
    (part, at) => respell({ ...part, written: part.written ?? asInBase(at) }, at, renames),
    (part, at) => respell(part, at, renames),
    (part, at) => respell(part, at, NO_RENAMES),
  ];
  const patches = merges.flatMap((merge) =>
    spellers.map((spell) => amend(patch, manifest, wanted, [], { ...merge, spell }) ?? patch),
  );
  return distinct(patches, canonical);
}

/** Kustomize knows which lists merge only for the built-in kinds, unless it is given a schema. */
function hasSchema({ names, layers }: Subject): boolean {
  return isBuiltIn(names[0].group) || layers.some(({ settings }) => textAt(settings, 'openapi', 'path'));
}

function saysNothing(body: Plain): boolean {
  if (isList(body)) return body.length === 0;
  const { apiVersion: _version, kind: _kind, metadata, ...rest } = body as PlainMap;
  return Object.keys({ ...rest, ...(metadata as PlainMap) }).every((key) => key === 'name' || key === 'namespace');
}
