import { type Origin, problem } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../../model/format.ts';
import type { Plain } from '../../../model/value.ts';
import { groupKind } from '../../../platforms/kubernetes/names.ts';
import { groupBy } from '../../../support/collections.ts';
import { hasOverlap } from '../../../support/splice.ts';
import { extendGenerator, generatorPlaces, hashRefusal } from './generators.ts';
import { patchesFor } from './patches.ts';
import { overlayPatch, patchPlace, spellings } from './patching.ts';
import { type Candidates, isOwn, type Place, type Subject, yamlOf } from './place.ts';
import { removeObject } from './removal.ts';
import { distinct, plainAt } from './settings.ts';
import { renamesOf, writtenPath } from './spelling.ts';
import { imagePlaces, isImage, labelPlaces, newEntry, replicaPlaces, retagged } from './transformers.ts';

const DATA: ReadonlySet<unknown> = new Set(['data', 'binaryData', 'stringData']);

/** The subject is asked for only when something is located or proposed. */
export function siteOf(subjectOf: () => Subject): Site {
  return {
    locate: (path) => locate(subjectOf(), path),
    encrypts: (path) => subjectOf().home?.document?.site.encrypts?.(path) ?? false,
    async propose(request) {
      const subject = subjectOf();
      const { candidates, refusal } =
        request.kind === 'field' ? await proposeField(subject, request) : await removeObject(subject, request);
      const edits = candidates.filter(
        (candidate) => candidate.length > 0 && candidate.every(({ file }) => isOwn(subject.inputs, file)),
      );
      const ended = edits.flatMap((candidate) => withLastLineBreak(subject, candidate));
      return { candidates: distinct(ended, (candidate) => JSON.stringify(candidate)), refusal };
    },
  };
}

/** To kustomize, a block that ends a file with no last line break has none either. So there is a second try with one. */
function withLastLineBreak({ inputs }: Subject, edits: Candidates[number]): Candidates {
  const endings = [...groupBy(edits, ({ file }) => file)].flatMap(([file, inFile]) => {
    const text = inputs.texts.get(file) ?? '\n';
    if (text.endsWith('\n') || !inFile.some((edit) => 'text' in edit && edit.text.includes('\n'))) return [];
    return [{ file, start: text.length, end: text.length, text: text.includes('\r\n') ? '\r\n' : '\n' }];
  });
  return endings.length === 0 ? [edits] : [edits, [...edits, ...endings]];
}

function locate(subject: Subject, path: FieldPath): Origin {
  const { inputs, home } = subject;
  const field = path[0] === 'spec' ? path.slice(1) : [];
  // Every patch has these, and says by them only what it is for.
  const isIdentity = field[0] === 'metadata' ? !['labels', 'annotations'].some((key) => key === field[1]) : false;
  const isWhole = field.length === 0 || field[0] === 'apiVersion' || field[0] === 'kind' || isIdentity;
  const [place] = isWhole ? [] : laterPlaces(subject, field);
  if (place !== undefined) return place.locate();
  if (home?.document !== undefined) return home.document.site.locate(path);
  return yamlOf(inputs, (home?.layer ?? inputs.overlay).file).locate(home?.at ?? ['resources']);
}

/** The places that write the field over what its resource file says, the last word first. */
function laterPlaces(subject: Subject, path: FieldPath): Place[] {
  const places = subject.layers.flatMap((layer) => {
    const patches = (isLate: boolean): Place[] =>
      patchesFor(subject, layer)
        .filter(({ entry }) => (entry[0] === 'patchesJson6902') === isLate)
        .flatMap((patch) => patchPlace(subject, patch, path) ?? []);
    return [
      ...generatorPlaces(subject, layer, path),
      ...patches(false),
      ...labelPlaces(subject, layer, path),
      ...patches(true),
      ...replicaPlaces(subject, layer, path),
      ...imagePlaces(subject, layer, path),
    ];
  });
  return places.toReversed();
}

type FieldRequest = EditRequest & { readonly kind: 'field' };

async function proposeField(subject: Subject, request: FieldRequest): Promise<Proposal> {
  const { inputs, names, isHashed } = subject;
  const { path, value } = request;
  // Any other place would hold it in clear.
  const own = subject.home?.document?.site;
  if (own?.encrypts?.(path)) return own.propose(request);
  if (groupKind(names[0]) === 'Secret' && (path.length === 0 || DATA.has(path[0]))) {
    const hint = 'Change the secret where it is kept.';
    const origin = locate(subject, ['spec', ...path]);
    return { candidates: [], refusal: problem("a Secret's values are never written to a file", hint, origin) };
  }
  const later = laterPlaces(subject, path);
  if (isHashed && DATA.has(path[0])) return { candidates: [], refusal: hashRefusal(subject, later) };

  const places = [...later, ...resourcePlace(subject, request)];
  const isEditable = (place: Place): boolean => isOwn(inputs, place.file);
  const edit = async (place: Place | undefined): Promise<Candidates> =>
    place !== undefined && isEditable(place) ? place.edit(value) : [];
  const patched = overlayPatch(subject, path, value);
  if (value === undefined) {
    const retractions = places.every(isEditable) ? together(await Promise.all(places.map(edit))) : [];
    return { candidates: [...retractions, ...patched] };
  }
  const deciding = places.find((place) => !place.passesOn?.(value));
  const edits = await Promise.all([deciding, ...places.filter((place) => place.passesOn?.(value))].map(edit));
  const isGenerated = deciding === undefined || !isEditable(deciding);
  const additions = [...(isGenerated ? extendGenerator(subject, path, value) : []), ...newEntry(subject, path, value)];
  return { candidates: [...edits.flat(), ...additions, ...patched] };
}

/** The document that declares the object. It is no place for a field to be taken out of if it does not have it. */
function resourcePlace(subject: Subject, request: FieldRequest): Place[] {
  const document = subject.home?.document;
  if (document === undefined) return [];
  const { file, manifest, site } = document;
  const path = writtenPath(manifest, request.path, renamesOf(subject.all));
  const written = plainAt(manifest, path);
  if (request.value === undefined && written === undefined) return [];
  const valuesFor = (value: Plain): Plain[] =>
    isImage(path)
      ? distinct([retagged(written, plainAt(subject.manifest, request.path), value), value], JSON.stringify)
      : spellings(subject, written, request.path, value);
  const edit = async (value: Plain | undefined): Promise<Candidates> => {
    const values = value === undefined ? [value] : valuesFor(value);
    const proposals = await Promise.all(values.map((each) => site.propose({ ...request, path, value: each })));
    return proposals.flatMap(({ candidates }) => candidates);
  };
  return [{ file, edit, locate: () => site.locate(['spec', ...path]) }];
}

/** A field is gone only when it is gone from every place that has it. */
function together(perPlace: readonly Candidates[]): Candidates {
  if (perPlace.length <= 1) return perPlace.flat();
  const edits = perPlace.flatMap(([best = []]) => best);
  const collide = [...groupBy(edits, ({ file }) => file).values()].some((inFile) => {
    const splices = inFile.filter((edit) => 'start' in edit);
    return inFile.length > 1 && (splices.length < inFile.length || hasOverlap(splices));
  });
  return collide ? [] : [edits];
}
