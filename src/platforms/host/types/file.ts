import * as z from 'zod';
import { Bytes, type Content, contentOf, digestOf, MAX_TEXT_BYTES } from '../../../model/bytes.ts';
import type { ObjectType, Operation, ReadRequest, UpdateRequest } from '../../../model/resource-type.ts';
import { type PlainMap, UNKNOWN, type Value, type ValueMap } from '../../../model/value.ts';
import { accountSchema, attributeChanges, modeSchema, wantedAttributes } from '../attributes.ts';
import { type Attributes, type Entry, type FileDraft, type Host, type State, Unswappable } from '../host.ts';
import { pathType } from '../path-type.ts';
import { pathSchema, recursiveSchema } from '../schemas.ts';
import { runValidate, validateSchema } from '../validate.ts';

const DEFAULT_MODE = 0o644;

export const fileType: ObjectType<Host> = {
  name: 'host.file',
  description: `A regular file with exactly the declared bytes.

It is built out of sight, flushed, and renamed into place, so it is never half-written and never readable by more people
than its mode allows. A path that no rename can replace (a bind mount, a hard-linked file, a file in a folder that
cannot be written) is written in place, with a notice. A symlink at the path is replaced, never followed.

Missing parents are created with mode 0755, and are removed with the file if they are then empty.`,
  example: `path: /etc/sudoers.d/deploy
owner: root
mode: "0440"
validate: visudo -cf %s
content: |
  deploy ALL=(root) NOPASSWD: /usr/bin/systemctl restart app`,
  schema: z.strictObject({
    path: pathSchema,
    content: z
      .union([z.string(), z.number(), z.boolean(), z.instanceof(Bytes)], 'must be text')
      .optional()
      .describe('The exact bytes; no newline is added. Left out, a new file is empty and what it holds is left alone.'),
    owner: accountSchema.optional().describe('A user name or id. Left out, an existing file keeps its owner.'),
    group: accountSchema.optional().describe('A group name or id. Left out, an existing file keeps its group.'),
    mode: modeSchema
      .optional()
      .describe('Octal, such as `"0640"`. Left out, a new file gets 0644 and an existing one keeps its mode.'),
    validate: validateSchema(),
    recursive: recursiveSchema,
  }),
  contentField: 'content',
  outputs: {
    path: { description: 'The absolute path.', stable: true, derivedFrom: ['path'] },
    sha256: { description: 'The SHA-256 of the content in hex, if `content` is declared.', derivedFrom: ['content'] },
  },
  ...pathType({
    kind: 'file',
    displaces: 'symlink',
    traits: { validate: { directive: true } },
    prepare: ({ content }): ValueMap =>
      typeof content === 'number' || typeof content === 'boolean' ? { content: String(content) } : {},
    derive: ({ content }): ValueMap =>
      content === undefined ? {} : { sha256: isContent(content) ? digestOf(content) : UNKNOWN },
    observe,
    draft,
    change,
  }),
};

function isContent(value: Value | undefined): value is Content {
  return typeof value === 'string' || value instanceof Bytes;
}

async function observe(host: Host, path: string, entry: Entry, request: ReadRequest): Promise<PlainMap> {
  const { digest, size } = entry;
  const declared = request.spec?.content;
  if (isContent(declared) && digestOf(declared) === digest) return { content: declared };

  const recorded = request.recorded().content;
  if (request.spec !== undefined && declared === undefined && recorded === undefined) return {};
  if (digest === undefined) throw new Error(`cannot read ${path}: ${entry.unreadable}`);
  if (isContent(recorded) && digestOf(recorded) === digest) return { content: recorded };
  if (size > MAX_TEXT_BYTES) return { content: new Bytes(digest, size, () => host.stream(path)) };
  return { content: contentOf(await host.read(path, size, digest)) };
}

function draft(host: Host, path: string, spec: PlainMap): FileDraft {
  const { owner, group, mode = DEFAULT_MODE } = wantedAttributes(spec);
  const { content, validate } = spec;
  const approve = typeof validate === 'string' ? (staged: string) => runValidate(host, validate, staged) : undefined;
  return { kind: 'file', path, content: isContent(content) ? content : '', owner, group, mode, approve };
}

async function change(
  host: Host,
  path: string,
  { spec, live, changed }: UpdateRequest,
  state: State,
  operation: Operation,
): Promise<Attributes> {
  const inPlace = attributeChanges(spec, live.value, state);
  const rewrites = spec.content !== undefined && changed.some(([field]) => field === 'content');
  if (!rewrites) return host.adjust(path, inPlace, state);

  const file = draft(host, path, spec);
  try {
    return await host.put({ ...file, ...wantedAttributes(spec, state) }, state);
  } catch (error) {
    if (!(error instanceof Unswappable)) throw error;
    const attributes = await host.overwrite({ ...file, ...inPlace }, state);
    operation.notice(`${path} was written in place, because it cannot be swapped: ${error.message}`);
    return attributes;
  }
}
