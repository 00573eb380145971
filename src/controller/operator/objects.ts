/** Single objects of the built-in kinds that the operator uses. */
import { retrying } from '../../engine/retry.ts';
import { messageOf } from '../../model/diagnostic.ts';
import { Transient } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { type Api, type ApiResource, isQuotaBusy } from '../../platforms/kubernetes/client/api.ts';
import { collectionPath, isNotFound, objectPath, type Spot } from '../../platforms/kubernetes/find.ts';
import { textAt } from '../../support/pick.ts';

function builtIn(kind: string, group = ''): ApiResource {
  const plural = `${kind.toLowerCase()}s`;
  return { group, version: 'v1', kind, plural, shortNames: [], isNamespaced: kind !== 'Namespace', verbs: [] };
}

export const DEFINITIONS: ApiResource = {
  ...builtIn('CustomResourceDefinition', 'apiextensions.k8s.io'),
  isNamespaced: false,
};
export const EVENTS: ApiResource = builtIn('Event');
export const LEASES: ApiResource = builtIn('Lease', 'coordination.k8s.io');
export const NAMESPACES: ApiResource = builtIn('Namespace');
export const SECRETS: ApiResource = builtIn('Secret');
export const SERVICE_ACCOUNTS: ApiResource = builtIn('ServiceAccount');

/** Tells the operator's writes from a person's. */
export const AS_OPERATOR: Readonly<Record<string, string>> = { fieldManager: 'trueup-operator' };

/** Undefined only if the API server says that there is no such object. */
export function read(api: Api, spot: Spot): Promise<PlainMap | undefined> {
  return api.request({ path: objectPath(spot) }).then(({ body }) => body, unlessAbsent(spot));
}

/** It waits out a busy quota, for as long as the object is wanted. */
export function create(
  api: Api,
  { resource, namespace }: Spot,
  body: PlainMap,
  isWanted: () => boolean,
): Promise<void> {
  const request = { method: 'POST', path: collectionPath(resource, namespace), query: AS_OPERATOR, body } as const;
  return retrying(async () => {
    try {
      if (isWanted()) await api.request(request);
    } catch (error) {
      throw isQuotaBusy(error) ? new Transient(messageOf(error)) : error;
    }
  });
}

/** With `metadata.resourceVersion` in it, it is made only on that version. */
export async function mergeInto(api: Api, spot: Spot, body: PlainMap): Promise<PlainMap> {
  const contentType = 'application/merge-patch+json';
  return (await api.request({ method: 'PATCH', path: objectPath(spot), query: AS_OPERATOR, body, contentType })).body;
}

/** `preconditions` has a `uid` or a `resourceVersion`. */
export async function remove(api: Api, spot: Spot, preconditions: PlainMap = {}): Promise<void> {
  await api.request({ method: 'DELETE', path: objectPath(spot), body: { preconditions } }).catch(unlessAbsent(spot));
}

export function versionOf(object: PlainMap): string {
  return textAt(object, 'metadata', 'resourceVersion') ?? '';
}

const unlessAbsent =
  (spot: Spot) =>
  (error: unknown): undefined => {
    if (isNotFound(error, spot)) return undefined;
    throw error;
  };
