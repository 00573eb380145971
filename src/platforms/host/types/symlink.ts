import * as z from 'zod';
import { InvalidSpec, type ObjectType } from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';
import { accountSchema, attributeChanges, wantedAttributes } from '../attributes.ts';
import type { Draft, Host, State } from '../host.ts';
import { pathType } from '../path-type.ts';
import { pathSchema, textWithoutNul } from '../schemas.ts';

export const symlinkType: ObjectType<Host> = {
  name: 'host.symlink',
  description: `A symbolic link. It is changed by a rename, so there is no moment without it, and what it points at is
never touched and need not exist. Missing parents are created with mode 0755.`,
  example: `path: /srv/app/current
target: releases/42`,
  schema: z.strictObject({
    path: pathSchema,
    target: textWithoutNul
      .min(1)
      .optional()
      .describe("The link's text, as it is: a relative one starts at the link's folder. Needed unless `absent: true`."),
    owner: accountSchema.optional().describe('A user name or id, for the link itself.'),
    group: accountSchema.optional().describe('A group name or id, for the link itself.'),
  }),
  outputs: { path: { description: 'The absolute path of the link.', stable: true, derivedFrom: ['path'] } },
  ...pathType({
    kind: 'symlink',
    // Over SSH it is an argument of `ln`.
    traits: { target: { exposed: true } },
    prepare({ target }, absent) {
      if (target === undefined && !absent)
        throw new InvalidSpec(['target'], 'a symlink needs "target"', 'Add the path that it points at.');
      return {};
    },
    observe: (_host, _path, { linkText = '' }) => ({ target: linkText }),
    draft: (_host, path, spec) => draft(path, spec),
    change: (host, path, { spec, live }, state) =>
      spec.target === live.value.target
        ? host.adjust(path, attributeChanges(spec, live.value, state), state)
        : host.put(draft(path, spec, state), state),
  }),
};

function draft(path: string, spec: PlainMap, replaced?: State): Draft {
  const { owner, group } = wantedAttributes(spec, replaced);
  return { kind: 'symlink', path, linkText: spec.target as string, owner, group };
}
