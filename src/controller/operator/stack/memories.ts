/** Keeps what the controller remembers of each stack in a Secret of the operator's namespace, for the next replica. */
import { gunzipSync, gzipSync } from 'node:zlib';
import { sha256 } from '../../../model/bytes.ts';
import type { Api } from '../../../platforms/kubernetes/client/api.ts';
import { isNotFound, type Spot } from '../../../platforms/kubernetes/find.ts';
import { textAt } from '../../../support/pick.ts';
import type { Memories } from '../../contract.ts';
import { create, mergeInto, read, remove, SECRETS } from '../objects.ts';
import { GROUP } from '../resource.ts';

const [NAME, UID] = [`${GROUP}/stack`, `${GROUP}/stack-uid`];

/** `uidOf` gives that of the `Stack`, while this replica owns it. */
export function clusterMemories(api: Api, namespace: string, uidOf: (stack: string) => string | undefined): Memories {
  const spotOf = (stack: string): Spot => ({
    resource: SECRETS,
    namespace,
    name: `trueup-memory-${sha256(stack).slice(0, 32)}`,
  });
  return {
    async load(stack) {
      const found = await read(api, spotOf(stack));
      // What an earlier Stack of this name has left, such as a suspension, is not this one's.
      if (!found || textAt(found, 'metadata', 'annotations', UID) !== uidOf(stack)) return undefined;
      return gunzipSync(Buffer.from(textAt(found, 'data', 'gzip') ?? '', 'base64')).toString();
    },
    async save(stack, text) {
      const [spot, uid] = [spotOf(stack), uidOf(stack)];
      if (uid === undefined) return;
      const metadata = { name: spot.name, annotations: { [NAME]: stack, [UID]: uid } };
      const body = { metadata, type: `${GROUP}/memory`, data: { gzip: gzipSync(text).toString('base64') } };
      await mergeInto(api, spot, body).catch((error: unknown) => {
        if (!isNotFound(error, spot)) throw error;
        return create(api, spot, body, () => uidOf(stack) === uid);
      });
    },
    forget: (stack) => remove(api, spotOf(stack)),
  };
}
