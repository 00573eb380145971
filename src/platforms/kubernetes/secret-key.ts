import * as z from 'zod';
import { notObserved } from '../../model/platform.ts';
import { type ObjectType, type Observation, Untouched } from '../../model/resource-type.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { ApiError } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { SECRET_KEY_TYPE } from './names.ts';
import { textAt } from '../../support/pick.ts';
import { waitUntil } from './wait.ts';

const NAME = z.string().regex(/^[a-z\d][a-z\d.-]*$/, 'must be the name of a Kubernetes object');

async function valueOf(cluster: Cluster, identity = ''): Promise<string | undefined> {
  const [, key = '', namespace = cluster.api.namespace, name] =
    /^key (\S+) of Secret (?:(.+)\/)?(.+)$/.exec(identity) ?? [];
  const answer = await cluster.api
    .request({ path: `/api/v1/namespaces/${namespace}/secrets/${name}` })
    .catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 404 && error.body) return undefined;
      throw error;
    });
  const encoded = textAt(answer?.body, 'data', key);
  return encoded === undefined ? undefined : Buffer.from(encoded, 'base64').toString();
}

export const secretKeyType: ObjectType<Cluster> = {
  name: SECRET_KEY_TYPE,
  kind: 'object',
  description: `One value of a Secret that something else makes, such as an operator, for other resources to use. It is only
read: to create it is to wait for it.`,
  example: 'name: database\nkey: password',
  schema: z.strictObject({
    name: NAME.describe('Of the Secret.'),
    namespace: NAME.optional().describe("By default, the target's."),
    key: z
      .string()
      .regex(/^[\w.-]+$/, 'must be a key of a Secret')
      .describe('In its `data`.'),
  }),
  outputs: { value: { description: 'Its text. It is never recorded.', secret: true, fleeting: true } },
  onRemove: 'keep',
  identity: {
    fields: [['name'], ['namespace'], ['key']],
    of: ({ name, namespace, key }) =>
      `key ${key as string} of Secret ${namespace ? `${namespace as string}/` : ''}${name as string}`,
  },
  read: (cluster, requests) =>
    Promise.all(
      requests.map(({ identity }) =>
        valueOf(cluster, identity).then(
          (value): Observation =>
            value === undefined
              ? { status: 'absent' }
              : { status: 'present', value: {}, outputs: { value }, staysAs: 'it is only read' },
          notObserved,
        ),
      ),
    ),
  async create(cluster, { identity }, operation) {
    let value = '';
    await waitUntil(cluster, operation, 'there', async () => {
      const found = await valueOf(cluster, identity);
      value = found ?? '';
      return found === undefined ? { text: 'nothing has made it' } : undefined;
    }).catch((error: unknown) => Promise.reject(new Untouched(messageOf(error))));
    return { value: {}, outputs: { value } };
  },
  update: async (_, { live }) => ({ value: {}, outputs: live.outputs }),
  delete: async () => {},
};
