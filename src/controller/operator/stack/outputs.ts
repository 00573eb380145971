/** The Secret has no owner reference: a deletion in the foreground would take it from children that still need it. */
import { fail } from '../../../model/diagnostic.ts';
import { equal, mapValues, type PlainMap } from '../../../model/value.ts';
import type { Spot } from '../../../platforms/kubernetes/find.ts';
import { stringifyJson } from '../../../support/json.ts';
import { mapAt, textAt } from '../../../support/pick.ts';
import type { Host } from '../kind.ts';
import { create, mergeInto, read, remove, SECRETS, versionOf } from '../objects.ts';
import { GROUP } from '../resource.ts';
import type { Stack } from './spec.ts';

const MARK = `${GROUP}/outputs-of`;

const spotOf = ({ namespace, name }: Stack): Spot => ({ resource: SECRETS, namespace, name: `${name}-outputs` });
const isOwn = (secret: PlainMap, { name }: Stack): boolean => textAt(secret, 'metadata', 'annotations', MARK) === name;

export async function publishOutputs(stack: Stack, outputs: PlainMap, host: Host): Promise<void> {
  const spot = spotOf(stack);
  const odd = Object.keys(outputs).find((key) => !/^[\w.-]{1,253}$/.test(key));
  if (odd !== undefined)
    fail(`the output "${odd}" cannot be a key of a Secret`, 'Use letters, digits, "-", "_" and ".".');
  const data = mapValues(outputs, (value) =>
    Buffer.from(typeof value === 'string' ? value : stringifyJson(value)).toString('base64'),
  );
  const found = await read(host.api, spot);
  if (!host.owns(stack)) return;
  if (found && isOwn(found, stack)) {
    if (equal(mapAt(found, 'data'), data)) return;
    const dropped = mapValues(mapAt(found, 'data'), () => null);
    await mergeInto(host.api, spot, { metadata: { resourceVersion: versionOf(found) }, data: { ...dropped, ...data } });
  } else if (Object.keys(data).length > 0) {
    if (found)
      fail(`the Secret ${spot.name} is not this stack's, so its outputs are not written`, 'Delete or rename it.');
    const body = { metadata: { name: spot.name, annotations: { [MARK]: stack.name } }, data };
    await create(host.api, spot, body, () => host.owns(stack));
  }
}

export async function removeOutputs(stack: Stack, { api }: Host): Promise<void> {
  const found = await read(api, spotOf(stack));
  if (found && isOwn(found, stack)) await remove(api, spotOf(stack), { resourceVersion: versionOf(found) });
}
