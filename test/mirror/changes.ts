import type { PlainMap } from '../../src/model/value.ts';
import type { Collection, LiveChange, Mirrored, Snapshot } from '../../src/mirror/model.ts';

const core = { group: '', version: 'v1', isNamespaced: true, namespace: 'shop' };
export const CONFIG_MAPS: Collection = { ...core, resource: 'configmaps', kind: 'ConfigMap' };
export const SECRETS: Collection = { ...core, resource: 'secrets', kind: 'Secret' };
export const DEPLOYMENTS: Collection = { ...core, group: 'apps', resource: 'deployments', kind: 'Deployment' };
export const SERVICES: Collection = { ...core, resource: 'services', kind: 'Service' };
export const ROLES: Collection = { ...core, group: 'rbac.authorization.k8s.io', resource: 'roles', kind: 'Role' };
export const TOKENS: Collection = { ...core, group: 'example.com', resource: 'tokens', kind: 'Token' };
export const NAMESPACES: Collection = {
  group: '',
  version: 'v1',
  resource: 'namespaces',
  kind: 'Namespace',
  isNamespaced: false,
};

export function mirrored(collection: Collection, name: string, fields: PlainMap = {}, labels?: PlainMap): Mirrored {
  const { group, version, kind, namespace } = collection;
  const metadata = { name, ...(namespace && { namespace }), ...(labels && { labels }) };
  const content = { apiVersion: [group, version].filter(Boolean).join('/'), kind, metadata, ...fields };
  return { collection, namespace, name, uid: name, resourceVersion: '42', generation: 0, content };
}

export const created = (object: Mirrored): LiveChange => ({ ...object, operation: 'CREATE' });
export const updated = (object: Mirrored): LiveChange => ({ ...object, operation: 'UPDATE' });
export const deleted = (object: Mirrored): LiveChange => ({ ...object, operation: 'DELETE', content: undefined });

export function scaled(object: Mirrored, replicas: number): LiveChange {
  const patch = { label: 'deployments/scale', fields: [{ path: ['spec', 'replicas'], value: replicas }] };
  return { ...object, operation: 'UPDATE', content: undefined, patch };
}

export function snapshot(collection: Collection, objects: readonly Mirrored[], resourceVersion = '1331'): Snapshot {
  return { collection, resourceVersion, objects, spared: [] };
}
