import * as z from 'zod';
import { type FieldPath, formatPath } from '../../model/field-path.ts';
import { type FieldTraits, InvalidSpec, type Setting } from '../../model/resource-type.ts';
import { contains, isList, isMap, mapValues, type PlainMap, type Value, type ValueMap } from '../../model/value.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { concealValues, DOCUMENT_START, isTelling, keysNamed } from '../../support/secret-text.ts';
import { PLAIN_NAME } from './client/settings.ts';
import { isSet, keyFieldOf } from './defaults.ts';
import { type Kind, SERVER_FIELDS } from './kinds.ts';
import { type Name, parseLink } from './links.ts';
import { isBookkeeping, isMark } from './marks.ts';

const NAME = /^[a-z\d][\w.-]*$/i;
/** An image may lie in a folder of the registry. */
const OWN_NAMES: Readonly<Record<string, RegExp>> = {
  image: /^[a-z\d][\w./:@-]*$/i,
  domain: /^(?:\*\.)?[a-z\d][\w.-]*$/i,
  user: /^[a-z\d][\w.@+-]*$/i,
};

const map = z.record(z.string(), z.unknown());
const LISTS = /Links$|Resources$|Access$|^bindings$/;
const TEXTS = /^(?:type|provider|target|targetKind)$/;

function fieldSchema(key: string): z.ZodType {
  if (key === 'data') return z.union([z.string(), map]);
  return LISTS.test(key) ? z.array(z.unknown()) : TEXTS.test(key) ? z.string() : map;
}

/** The server checks what lies deeper, as its schema grows faster than any copy. */
export function schemaOf({ name: kind, fields, isInGvc }: Kind): z.ZodType {
  const exported = Array.from(SERVER_FIELDS, (key) => [key, z.unknown().optional().meta({ readOnly: true })] as const);
  return z.strictObject({
    name: z.string().optional().describe("By default the resource's id."),
    ...(isInGvc && {
      gvc: z
        .union([z.string(), z.object({ name: z.string() })])
        .nullish()
        .describe("Its name or link. By default the target's."),
    }),
    description: z.string().nullish().describe('By default its name.'),
    tags: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
      .nullish()
      .describe("Control Plane's, and not those of `--tag`."),
    ...mapValues(fields, (description, key) => fieldSchema(key).nullish().describe(description)),
    ...Object.fromEntries(exported),
    kind: z.literal(kind).optional().meta({ readOnly: true }),
  });
}

export function gvcIn({ gvc }: ValueMap): string | undefined {
  const written = textAt(gvc) ?? textAt(gvc, 'name');
  return written && (parseLink(written)?.name ?? written);
}

export const nameOf = (kind: Kind, spec: ValueMap): Name => ({
  kind: kind.name,
  gvc: kind.isInGvc ? gvcIn(spec) : undefined,
  name: spec.name as string,
});

function withoutNulls(value: Value): Value {
  if (isList(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, part]) => part !== null);
  return Object.fromEntries(entries.map(([key, part]) => [key, withoutNulls(part)]));
}

export function prepare(kind: Kind, written: ValueMap, { id }: Setting): ValueMap {
  const spec = contains(written, (part) => part === null) ? (withoutNulls(written) as ValueMap) : written;
  const [{ name = id }, gvc] = [spec, gvcIn(spec)];
  const { longestName = Infinity } = kind;
  if (typeof name === 'string' && !(OWN_NAMES[kind.name] ?? NAME).test(name))
    throw new InvalidSpec(
      ['name'],
      'its name must start with a letter or digit, and have no space or slash, nor another sign than - _ .',
      'Correct it.',
    );
  if (typeof name === 'string' && name.length > longestName)
    throw new InvalidSpec(['name'], `the name of a ${kind.name} has at most ${longestName} characters`, 'Shorten it.');
  if (gvc !== undefined && !PLAIN_NAME.test(gvc))
    throw new InvalidSpec(['gvc'], '"gvc" must be the name of a GVC, or a link to one', 'Correct it.');
  return name === spec.name && gvc === spec.gvc ? spec : { ...spec, name, ...(gvc && { gvc }) };
}

export function traitsOf(kind: Kind, path: FieldPath): FieldTraits {
  const [first, tag] = path;
  if (kind.name === 'secret' && first === 'data') return { secret: true, writeOnly: true, setByHand: true };
  const field = keyFieldOf(path);
  return {
    directive: path.length === 1 ? SERVER_FIELDS.has(first as string) : first === 'tags' && isUnsent(tag as string),
    ...(isFixedIn(kind, path) && { replace: true }),
    ...(field ? { keyedBy: [field], ordered: path.at(-1) === 'containers' } : { unordered: isSet(path.at(-1)) }),
  };
}

export const isFixedIn = ({ fixed }: Kind, path: FieldPath): boolean =>
  fixed !== undefined && Object.hasOwn(fixed, formatPath(path));

/** An exported manifest has these tags, and says nothing by them. */
const isUnsent = (tag: string): boolean => isMark(tag) || tag === 'cpln/deployTimestamp';

/** Whether it has a tag that looks like a tool's, and that the source may have declared until now. */
export const hasTagOfTool = ({ tags }: PlainMap, declared: ValueMap): boolean =>
  Object.keys(mapAt(tags)).some(
    (tag) => isBookkeeping(tag) && !isUnsent(tag) && !Object.hasOwn(mapAt(declared.tags), tag),
  );

/** The fields of a spec, or of a live object, that are compared. A secret's values are none of them. */
export function comparedIn(kind: Kind, object: ValueMap, declared: ValueMap = object): PlainMap {
  const fields: Record<string, Value> = {};
  for (const key of ['description', 'tags', ...Object.keys(kind.fields)])
    if (object[key] !== undefined && (key !== 'data' || kind.name !== 'secret')) fields[key] = object[key];
  const counts = ([tag]: [string, Value]): boolean =>
    !isBookkeeping(tag) || (!isUnsent(tag) && Object.hasOwn(mapAt(declared.tags), tag));
  if (isMap(object.tags)) fields.tags = Object.fromEntries(Object.entries(object.tags).filter(counts));
  return fields as PlainMap;
}

/** The values of a secret to recognise if they turn up anywhere else. */
export function secretValuesIn({ data }: ValueMap): string[] {
  const entries = isMap(data) ? Object.entries(data) : [['data', data] as const];
  return entries.flatMap(([key, text]) => (typeof text === 'string' && isTelling(key, text) ? text : []));
}

const HOLDS_SECRETS = /\bkind["']?\s*:\s*["']?secret\b|\bcpln\.secret\b/;
const DATA = keysNamed('data');

export function concealSecrets(text: string): string {
  return text
    .split(DOCUMENT_START)
    .map((document) => (HOLDS_SECRETS.test(document) ? concealValues(document, DATA) : document))
    .join('');
}
