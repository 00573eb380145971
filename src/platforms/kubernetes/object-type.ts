import type { ObjectType } from '../../model/resource-type.ts';
import { isMap, UNKNOWN } from '../../model/value.ts';
import type { Cluster } from './cluster.ts';
import { kindOf, manifestSchema, prepareManifest } from './manifest.ts';
import { identityOf, nameOf, OBJECT_TYPE } from './names.ts';
import { readObjects } from './read.ts';
import { secretValuesIn } from './secret-values.ts';
import { traitsOf } from './traits.ts';
import { createObject, deleteObject, rehearseObject, updateObject } from './write.ts';

export const objectType: ObjectType<Cluster> = {
  name: OBJECT_TYPE,
  kind: 'object',
  description: 'Any Kubernetes object. Its spec is its manifest. See [Kubernetes](kubernetes.md).',
  example: `apiVersion: v1
kind: ConfigMap
metadata: { name: app, namespace: shop }
data:
  port: "8080"`,
  schema: manifestSchema,
  outputs: {
    name: { description: 'Its name.' },
    namespace: { description: 'Its namespace, or null.', stable: true, onDemand: true },
    uid: { description: 'Its UID.', stable: true, onDemand: true },
    spec: { description: 'Its live `spec`, with what the server filled in.', onDemand: true, derivedFrom: ['spec'] },
    status: { description: 'Its `status`, once it is ready.', onDemand: true },
  },
  document: true,
  parallelism: 32,
  identity: {
    fields: [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'namespace']],
    of: (spec) => identityOf(nameOf(spec)),
  },
  variantOf: kindOf,
  traits: traitsOf,
  secretsIn: secretValuesIn,
  prepare: prepareManifest,
  predict: ({ metadata }) => ({ name: (isMap(metadata) ? metadata.name : undefined) ?? UNKNOWN }),
  read: readObjects,
  create: createObject,
  update: updateObject,
  delete: deleteObject,
  rehearse: rehearseObject,
};
