import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import {
  type Handle,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Present,
  type Written,
} from '../../../model/resource-type.ts';
import { type PlainMap, UNKNOWN, type ValueMap } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { presentable } from '../text/lossless.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { nameSchema } from './database.ts';
import { editKeys, readKeysFile } from './keys-file.ts';
import { KEY_HINT, type KeyEntry, keyIdentity, parseKey, userIn } from './public-key.ts';

export const authorizedKeyType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.authorizedKey',
  description: `One SSH key in a user's \`~/.ssh/authorized_keys\`, known by its fingerprint. The other lines stay.`,
  example: `user: deploy
key: from="10.0.0.0/8" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDf0yW7mH3kQn5bV1xZr8uLc2TgPa9EsJd6oYi4NqKvB ci`,
  schema: z.lazy(() =>
    z.strictObject({
      user: nameSchema().describe('Whom the key logs in as.'),
      key: z.string().describe('One line: any options, the type, the key, and any comment.'),
    }),
  ),
  contentField: 'key',
  outputs: { fingerprint: { description: 'As `ssh-keygen -l` prints it.', stable: true } },
  parallelism: 256,
  identity: {
    fields: [['user'], ['fingerprint']],
    of: ({ user, fingerprint }) => keyIdentity(user as string, fingerprint as string),
  },
  traits: ([field]) => (field === 'fingerprint' ? { implied: true } : undefined),
  prepare,
  predict: ({ fingerprint = null }) => ({ fingerprint }),
  read: (host, requests) => Promise.all(requests.map((request) => read(host, request).catch(notObserved))),
  create: (host, request) => put(host, request, request.spec, undefined),
  update: (host, request) => put(host, request, request.spec, request.live),
  delete: (host, request) =>
    editKeys(host, userIn(request.identity), (lines, keys) => {
      const own = ownOf(keys, request);
      if (own.length === 0) return undefined;
      if (textOf(own) !== request.live.value.key) throw changedSinceRead('the key');
      return lines.without(own.map(({ position }) => position));
    }),
};

function prepare(spec: ValueMap): ValueMap {
  if (typeof spec.key !== 'string') return { ...spec, fingerprint: UNKNOWN };
  const { line, fingerprint } = parseKey(spec.key) ?? {};
  if (line === undefined) throw new InvalidSpec(['key'], '"key" is not one public key', KEY_HINT);
  if (fingerprint === undefined) throw new InvalidSpec(['key'], '"key" is cut short or mistyped', KEY_HINT);
  return { ...spec, key: line, fingerprint };
}

function ownOf(keys: readonly KeyEntry[], { identity }: Handle): KeyEntry[] {
  const wanted = identity?.split(' ')[1];
  return keys.filter(({ fingerprint }) => fingerprint === wanted);
}

/** A second line for the key may lift the limits of the first, so it shows as drift. */
function textOf(own: readonly KeyEntry[]): string {
  return presentable([...new Set(own.map(({ line }) => line))].join('\n'));
}

async function read(host: Host, handle: Handle): Promise<Observation> {
  const user = userIn(handle.identity);
  const own = ownOf((await readKeysFile(host, user)).keys, handle);
  return own.length === 0 ? { status: 'absent' } : { status: 'present', value: { user, key: textOf(own) } };
}

async function put(host: Host, handle: Handle, spec: PlainMap, live: Present | undefined): Promise<Written> {
  const { user, key, fingerprint } = spec as Record<'user' | 'key' | 'fingerprint', string>;
  await editKeys(host, user, (lines, keys) => {
    const own = ownOf(keys, handle);
    if (live === undefined && own.length > 0) throw appearedSinceRead('the key');
    if (live === undefined) return lines.append([key]);
    if (textOf(own) !== live.value.key) throw changedSinceRead('the key');
    return lines.replace(new Map(own.map(({ position }, index) => [position, index === 0 ? [key] : []])));
  });
  return { value: { user, key }, outputs: { fingerprint } };
}
