import * as z from 'zod';
import { notObserved } from '../../../model/platform.ts';
import {
  type DeleteRequest,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type Operation,
  type Present,
  type ReadRequest,
  type Setting,
  type StackFacts,
  type Written,
} from '../../../model/resource-type.ts';
import { equal, isList, type PlainMap, type Value, type ValueMap } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { Lines } from '../text/lines.ts';
import { presentable } from '../text/lossless.ts';
import { appearedSinceRead, changedSinceRead } from '../untouched.ts';
import { nameSchema } from './database.ts';
import { inDeclaredOrder } from './declared-order.ts';
import { editKeys, readKeysFile } from './keys-file.ts';
import { KEY_HINT, type KeyEntry, keyIdentity, keysIdentity, parseKey, userIn } from './public-key.ts';

export const authorizedKeysType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.authorizedKeys',
  description: `All the SSH keys in a user's \`~/.ssh/authorized_keys\`. Any other key is drift, and an apply removes it,
unless a \`host.authorizedKey\` of this stack declares it. Comment lines stay.`,
  example: `user: deploy
keys:
  - ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDf0yW7mH3kQn5bV1xZr8uLc2TgPa9EsJd6oYi4NqKvB ci`,
  schema: z.lazy(() =>
    z.strictObject({
      user: nameSchema().describe('Whom the keys log in as.'),
      keys: z
        .array(z.string())
        .optional()
        .describe('One line for each, in any order: any options, the type, the key, and any comment.'),
    }),
  ),
  outputs: {},
  parallelism: 256,
  identity: { fields: [['user']], of: ({ user }) => keysIdentity(user as string) },
  traits: ([field]) => (field === 'keys' ? { unordered: true } : undefined),
  prepare,
  read: (host, requests, stack) =>
    Promise.all(requests.map((request) => read(host, request, stack).catch(notObserved))),
  create: (host, { spec }, operation) => put(host, spec, undefined, operation),
  update: (host, { spec, live }, operation) => put(host, spec, live, operation),
  delete: remove,
};

function prepare({ keys, ...rest }: ValueMap, { absent }: Setting): ValueMap {
  if (absent) return rest;
  if (keys === undefined) throw new InvalidSpec(['keys'], 'it needs "keys"', 'List them. An empty list allows none.');
  const tidy = (key: Value, index: number): Value => {
    const line = typeof key === 'string' ? parseKey(key)?.line : key;
    if (line === undefined) throw new InvalidSpec(['keys', index], `"keys[${index}]" is not one public key`, KEY_HINT);
    return line;
  };
  return { ...rest, keys: isList(keys) ? [...new Set(keys.map(tidy))] : keys };
}

/** The keys that are the list's to keep or to remove: all but those that only a resource of their own declares. */
function ownOf(keys: readonly KeyEntry[], user: string, listed: Value | undefined, stack: StackFacts): KeyEntry[] {
  const lines = new Set(isList(listed) ? listed : []);
  return keys.filter(
    ({ line, fingerprint }) =>
      fingerprint === undefined || lines.has(line) || !stack.names(keyIdentity(user, fingerprint)),
  );
}

function linesOf(keys: readonly KeyEntry[]): string[] {
  return [...new Set(keys.map(({ line }) => presentable(line)))];
}

/** The same, if they are still as `live` saw them. */
function stillOwn(keys: readonly KeyEntry[], user: string, { value }: Present, stack: StackFacts): KeyEntry[] {
  const own = ownOf(keys, user, value.keys, stack);
  if (!equal(inDeclaredOrder(linesOf(own), value.keys), value.keys))
    throw changedSinceRead(`the list of keys of ${user}`);
  return own;
}

async function read(host: Host, { identity, spec }: ReadRequest, stack: StackFacts): Promise<Observation> {
  const user = userIn(identity);
  const file = await readKeysFile(host, user);
  const keys = inDeclaredOrder(linesOf(ownOf(file.keys, user, spec?.keys, stack)), spec?.keys);
  const exists = keys.length > 0 || (file.found !== undefined && equal(spec?.keys, []));
  return exists ? { status: 'present', value: { user, keys } } : { status: 'absent' };
}

async function put(host: Host, spec: PlainMap, live: Present | undefined, stack: Operation): Promise<Written> {
  const user = spec.user as string;
  const wanted = new Set(spec.keys as string[]);
  await editKeys(host, user, (lines, keys) => {
    const own = live ? stillOwn(keys, user, live, stack) : ownOf(keys, user, [], stack);
    if (live === undefined && own.length > 0) throw appearedSinceRead(`a key of ${user}`);
    const there = new Set(linesOf(keys));
    const added = [...wanted].filter((line) => !there.has(line));
    const gone = own.filter(({ line }) => !wanted.has(presentable(line)));
    if (added.length + gone.length === 0) return undefined;
    return new Lines(lines.without(gone.map(({ position }) => position))).append(added);
  });
  return { value: { user, keys: [...wanted] } };
}

function remove(host: Host, { identity, live }: DeleteRequest, stack: Operation): Promise<void> {
  const user = userIn(identity);
  return editKeys(host, user, (lines, keys) => {
    if (ownOf(keys, user, [], stack).length === 0) return undefined;
    const gone = ownOf(stillOwn(keys, user, live, stack), user, [], stack);
    return lines.without(gone.map(({ position }) => position));
  });
}
