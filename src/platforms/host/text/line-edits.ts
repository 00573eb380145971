import { sha256 } from '../../../model/bytes.ts';
import {
  type CreateRequest,
  type DeleteRequest,
  type Observation,
  type Operation,
  type Present,
  type ReadRequest,
  Untouched,
  type UpdateRequest,
  type Written,
} from '../../../model/resource-type.ts';
import { equal, type PlainMap } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import type { Host } from '../host.ts';
import { pathFrom } from '../paths.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { DEFAULT_COMMENT, type LineSpec } from './line-spec.ts';
import { Lines } from './lines.ts';
import { presentable } from './lossless.ts';
import { blockLines, type Part, Parts, parsePart } from './parts.ts';
import { matching } from './patterns.ts';
import { type EditOptions, editShared, lookAt } from './shared-file.ts';

/** What a delete needs, as it has no spec. */
type Kept = {
  /** The line that this one replaced. */
  readonly original?: string;
  readonly madeFile?: boolean;
  readonly validate?: string | null;
};

/** Where a part is in a file, and what it holds. */
interface Sighting {
  readonly positions: readonly number[];
  readonly value: PlainMap;
  /** For a line: the different texts of those that were found. */
  readonly texts: readonly string[];
}

function sight(parts: Parts, part: Part): Sighting | undefined {
  if (part.by === 'block') {
    const block = parts.block(part.key);
    if (block === undefined) return undefined;
    const positions = Array.from({ length: block.end - block.begin + 1 }, (_, index) => block.begin + index);
    return { positions, texts: [], value: { block: presentable(parts.bodyOf(block)), comment: block.comment } };
  }
  const positions = parts.linesOf(part);
  const texts = [...new Set(positions.map((position) => parts.lines.texts[position] as string))];
  return positions.length === 0 ? undefined : { positions, texts, value: { line: presentable(texts.join('\n')) } };
}

function refuseSeveral({ positions, texts }: Sighting, path: string): void {
  if (texts.length <= 1) return;
  const numbers = positions.slice(0, 10).map((position) => position + 1);
  throw new Untouched(
    `"match" finds several lines in ${path} (${numbers.join(', ')}): narrow it, or remove the others`,
  );
}

function isAsRead(found: Sighting | undefined, { value }: Present): found is Sighting {
  return found !== undefined && Object.entries(found.value).every(([field, now]) => equal(now, value[field]));
}

function nounOf({ by }: Part): string {
  return by === 'block' ? 'the block' : 'the line';
}

const parsed = new WeakMap<object, Parts>();

export async function readPart(host: Host, request: ReadRequest): Promise<Observation> {
  const { spec } = request;
  const part = parsePart(request.identity);
  const file = await lookAt(host, pathFrom(host.root, part.path));
  const parts = cached(parsed, file, () => new Parts(file.text));
  const found = sight(parts, part);
  const validate = typeof spec?.validate === 'string' ? spec.validate : null;
  const madeFile = file.text === undefined && spec?.create === true;
  if (found === undefined) return { status: 'absent', data: { madeFile, validate } };
  if (spec?.line !== undefined) refuseSeveral(found, part.path);

  const [text] = found.texts;
  // If it was adopted as it stood, that is the line to give back, and not a live edit of it.
  const differs = spec?.line !== undefined && spec.line !== found.value.line;
  const original = differs && request.data === undefined ? request.recorded().line : undefined;
  return {
    status: 'present',
    value: found.value,
    // A line stays the same object when the pattern that finds it is rewritten.
    canonical: `${text === undefined ? `block ${part.key}` : `line ${sha256(found.texts.join('\n'))}`} in ${file.path}`,
    data: original === undefined ? undefined : { original, validate },
  };
}

function linesFor({ key }: Part, { line, block = '', comment = DEFAULT_COMMENT }: LineSpec): string[] {
  return line === undefined ? blockLines(key, comment, new Lines(block).texts) : [line];
}

function written({ line, block = '', comment = DEFAULT_COMMENT, validate }: LineSpec, kept: unknown): Written {
  const data = { ...(kept as Kept | undefined), validate: validate ?? null };
  return { value: line === undefined ? { block, comment } : { line }, data };
}

function optionsFor(validate: string | undefined, operation: Operation): EditOptions {
  return { validate, notice: (text) => operation.notice(text) };
}

function placeForNew({ loose }: Parts, { after, before }: LineSpec): number | undefined {
  if (before !== undefined) return matching('before', before, loose)[0];
  const last = after === undefined ? undefined : matching('after', after, loose).at(-1);
  return last === undefined ? undefined : last + 1;
}

export async function createPart(host: Host, request: CreateRequest, operation: Operation): Promise<Written> {
  const spec: LineSpec = request.spec;
  const part = parsePart(request.identity);
  let isMisplaced = false;
  const edit = (text: string | undefined): string => {
    if (text === undefined && !spec.create) throw new Untouched(`${part.path} does not exist; "create: true" makes it`);
    const parts = new Parts(text);
    if (sight(parts, part) !== undefined) throw appearedSinceRead(nounOf(part));
    const position = placeForNew(parts, spec);
    isMisplaced = position === undefined && spec.after !== undefined;
    return parts.lines.splice(position ?? parts.loose.length, 0, linesFor(part, spec));
  };
  await editShared(host, pathFrom(host.root, part.path), edit, optionsFor(spec.validate, operation));
  if (isMisplaced) operation.notice(`"after" matches no line of ${part.path}, so it went to the end`);
  return written(spec, request.data);
}

/** The text with the first of the lines replaced, and the others gone. */
function replacing({ lines }: Parts, { positions }: Sighting, added: readonly string[]): string {
  return lines.replace(new Map(positions.map((position, index) => [position, index === 0 ? added : []])));
}

/** The text with each of the lines replaced. */
function replacingEach({ lines }: Parts, { positions }: Sighting, line: string): string {
  return lines.replace(new Map(positions.map((position) => [position, [line]])));
}

export async function updatePart(host: Host, request: UpdateRequest, operation: Operation): Promise<Written> {
  const spec: LineSpec = request.spec;
  const part = parsePart(request.identity);
  let original: string | undefined;
  const edit = (text: string | undefined): string => {
    const parts = new Parts(text);
    const found = sight(parts, part);
    if (!isAsRead(found, request.live)) throw changedSinceRead(nounOf(part));
    [original] = found.texts;
    return spec.line === undefined
      ? replacing(parts, found, linesFor(part, spec))
      : replacingEach(parts, found, spec.line);
  };
  await editShared(host, pathFrom(host.root, part.path), edit, optionsFor(spec.validate, operation));
  return written(spec, request.data ?? (original === undefined ? {} : { original }));
}

export function deletePart(host: Host, request: DeleteRequest, operation: Operation): Promise<void> {
  const { live, declaredAbsent, absentSpec } = request;
  const { original, madeFile, ...kept } = (request.data ?? {}) as Kept;
  const validate = ((absentSpec as LineSpec | undefined) ?? kept).validate ?? undefined;
  const part = parsePart(request.identity);
  const edit = (text: string | undefined): string | undefined => {
    const parts = new Parts(text);
    const found = sight(parts, part);
    if (found === undefined) return text;
    if (!isAsRead(found, live)) throw changedSinceRead(nounOf(part));
    if (!declaredAbsent) refuseSeveral(found, part.path);
    if (!declaredAbsent && original !== undefined) return replacingEach(parts, found, original);
    const rest = parts.lines.without(found.positions);
    return rest === '' && madeFile ? undefined : rest;
  };
  return editShared(host, pathFrom(host.root, part.path), edit, optionsFor(validate, operation));
}
