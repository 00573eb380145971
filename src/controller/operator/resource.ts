/** What all of trueup's custom resources have in common. */
import * as z from 'zod';
import type { PlainMap } from '../../model/value.ts';
import type { ApiResource } from '../../platforms/kubernetes/client/api.ts';
import { LAST_APPLIED } from '../../platforms/kubernetes/managers.ts';
import { listAt, mapAt, numberAt, textAt } from '../../support/pick.ts';

export const GROUP = 'trueup.dev';
export const VERSION = 'v1alpha1';
export const FINALIZER = 'trueup.dev/finalizer';

export interface Reference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** As the API server has it. Its spec fits the definition's JSON Schema, but has not passed zod's refinements. */
export interface Resource<Spec = unknown> extends Reference {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation: number;
  readonly createdAt: string;
  readonly isDeleting: boolean;
  readonly annotations: Readonly<Record<string, string>>;
  readonly finalizers: readonly string[];
  readonly spec: Spec;
  readonly status: PlainMap;
}

export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  /** One word, such as `NotAllowed`. */
  readonly reason: string;
  readonly message?: string | undefined;
  /** Only for one that is carried over from the status. */
  readonly observedGeneration?: number | undefined;
}

/** Such as `Stack shop/web`. */
export function keyOf({ kind, namespace, name }: Reference): string {
  return `${kind} ${namespace}/${name}`;
}

/** What the controller calls a `Stack`. */
export function stackName({ namespace, name }: Pick<Reference, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`;
}

export const objectName: z.ZodString = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/, 'must be the name of an object');

export interface SecretReference {
  readonly name: string;
  readonly namespace?: string | undefined;
}

export const secretReference: z.ZodType<SecretReference, SecretReference> = z.strictObject({
  name: objectName,
  namespace: objectName.optional().describe("Left out, the resource's own. Another one needs the operator's leave."),
});

/** As whom a resource reaches a cluster. With nothing given, as the ServiceAccount `default` of its namespace. */
export interface Identity {
  readonly serviceAccountName?: string | undefined;
  readonly kubeconfigSecretRef?: SecretReference | undefined;
}

/** To spread into a spec. */
export const identityShape: {
  readonly serviceAccountName: z.ZodOptional<z.ZodString>;
  readonly kubeconfigSecretRef: z.ZodOptional<typeof secretReference>;
} = {
  serviceAccountName: objectName
    .optional()
    .describe('The ServiceAccount of this namespace as which it acts in this cluster. Left out, `default`.'),
  kubeconfigSecretRef: secretReference
    .optional()
    .describe('A Secret whose key `kubeconfig` or `value` is used in place of a ServiceAccount.'),
};

export function collectionOf({ kind, plural }: { readonly kind: string; readonly plural: string }): ApiResource {
  return { group: GROUP, version: VERSION, kind, plural, shortNames: [], isNamespaced: true, verbs: [] };
}

export function resourceOf(kind: string, object: PlainMap): Resource {
  const metadata = mapAt(object, 'metadata');
  const text = (key: string): string => textAt(metadata, key) ?? '';
  const annotations = Object.entries(mapAt(metadata, 'annotations')).filter(([key]) => key !== LAST_APPLIED);
  return {
    kind,
    namespace: text('namespace'),
    name: text('name'),
    uid: text('uid'),
    resourceVersion: text('resourceVersion'),
    generation: numberAt(metadata, 'generation') ?? 0,
    createdAt: text('creationTimestamp'),
    isDeleting: text('deletionTimestamp') !== '',
    annotations: Object.fromEntries(annotations) as Record<string, string>,
    finalizers: listAt(metadata, 'finalizers') as readonly string[],
    spec: mapAt(object, 'spec'),
    status: mapAt(object, 'status'),
  };
}

export type WrittenCondition = Condition & { readonly lastTransitionTime: string };

export function conditionsIn({ status }: Resource): readonly WrittenCondition[] {
  return listAt(status, 'conditions') as unknown as WrittenCondition[];
}

export function conditionOf(resource: Resource, type: string): WrittenCondition | undefined {
  return conditionsIn(resource).find((condition) => condition.type === type);
}
