import * as z from 'zod';
import type { ObjectType } from '../../../model/resource-type.ts';
import { accountSchema, attributeChanges, modeSchema, wantedAttributes } from '../attributes.ts';
import type { Host } from '../host.ts';
import { pathType } from '../path-type.ts';
import { pathSchema, recursiveSchema } from '../schemas.ts';

export const directoryType: ObjectType<Host> = {
  name: 'host.directory',
  description: `A directory, without what it holds. It appears with its owner and mode already set, before the
resources inside it. Missing parents are created with mode 0755.

Without \`recursive\` it is only removed when empty. One that is not stays, with a notice; with \`absent: true\` that is a failure.`,
  example: `path: /var/lib/app
owner: app
group: app
mode: "0750"`,
  schema: z.strictObject({
    path: pathSchema,
    owner: accountSchema.optional().describe('A user name or id. What the directory holds is not changed.'),
    group: accountSchema.optional().describe('A group name or id. What the directory holds is not changed.'),
    mode: modeSchema
      .optional()
      .describe('Octal, such as `"0750"`. Left out, a new directory gets 0755 and an existing one keeps its mode.'),
    recursive: recursiveSchema,
  }),
  outputs: { path: { description: 'The absolute path.', stable: true, derivedFrom: ['path'] } },
  ...pathType({
    kind: 'directory',
    draft: (_host, path, spec) => ({ kind: 'directory', path, ...wantedAttributes(spec) }),
    change: (host, path, { spec, live }, state) => host.adjust(path, attributeChanges(spec, live.value, state), state),
  }),
};
