import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import type { FieldTraits, ObjectType } from '../../../model/resource-type.ts';
import type { ValueMap } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { createPart, deletePart, readPart, updatePart } from './line-edits.ts';
import { lineSchema, prepareLine } from './line-spec.ts';
import { type Part, partIdentity } from './parts.ts';

/** The variant whose text is its identity, which plans and the state show. */
const BY_TEXT = 'by-text';

const TRAITS = new Map<unknown, FieldTraits>([
  ['after', { directive: true }],
  ['before', { directive: true }],
  ['create', { directive: true }],
  ['validate', { directive: true }],
  ['absolutePath', { directive: true, implied: true }],
  ['text', { implied: true }],
]);

export const lineType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.line',
  description: `One line, or one marked block of lines, in a file that others also edit. Every other byte stays, as do the
file's owner, mode and line endings. A symlink is followed.

With \`match\`, a line that is edited live is drift of \`line\`, and can be captured. Without it, that line is missing.`,
  example: `path: /etc/ssh/sshd_config
line: PermitRootLogin no
match: ^#?PermitRootLogin\\s
before: ^Match\\s
validate: sshd -t -f %s`,
  schema: z.lazy(lineSchema),
  contentField: 'block',
  outputs: {},
  // Edits of one file that are under way together share one write.
  parallelism: 256,
  identity: { fields: [['path'], ['name'], ['match'], ['text']], of: (spec) => partIdentity(partOf(spec)) },
  variantOf: ({ line, match }) => (line !== undefined && match === undefined ? BY_TEXT : undefined),
  traits: ([field], variant) => (field === 'line' && variant === BY_TEXT ? { exposed: true } : TRAITS.get(field)),
  prepare: prepareLine,
  read: (host, requests) => Promise.all(requests.map((request) => readPart(host, request).catch(notObserved))),
  create: createPart,
  update: updatePart,
  delete: deletePart,
};

function partOf({ path, name, match, text }: ValueMap): Part {
  const by = name === undefined ? (match === undefined ? 'line' : 'line matching') : 'block';
  return { by, key: (name ?? match ?? text) as string, path: path as string };
}
