import { asMap, type ValueMap } from '../../model/value.ts';

export const OBJECT_TYPE = 'kubernetes.object';
export const SECRET_KEY_TYPE = 'kubernetes.secretKey';

/** What names an object, whatever version it is read in. */
export interface ObjectName {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
}

export function splitApiVersion(apiVersion: string): { readonly group: string; readonly version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function apiVersionOf({ group, version }: { readonly group: string; readonly version: string }): string {
  return group === '' ? version : `${group}/${version}`;
}

/** For a manifest whose `apiVersion`, `kind` and `metadata.name` are text. */
export function nameOf({ apiVersion, kind, metadata }: ValueMap): ObjectName {
  const { name, namespace } = asMap(metadata);
  return {
    group: splitApiVersion(apiVersion as string).group,
    kind: kind as string,
    namespace: (namespace as string | null | undefined) || undefined,
    name: name as string,
  };
}

/** `ConfigMap`, or `Deployment.apps`. */
export function groupKind({ group, kind }: Pick<ObjectName, 'group' | 'kind'>): string {
  return group === '' ? kind : `${kind}.${group}`;
}

export function parseGroupKind(text: string): Pick<ObjectName, 'group' | 'kind'> {
  const [kind = '', ...group] = text.split('.');
  return { group: group.join('.'), kind };
}

/** `Deployment.apps/shop/api`, or with no namespace `Namespace/shop`. No name can hold a slash. */
export function identityOf(object: ObjectName): string {
  return `${groupKind(object)}/${localName(object)}`;
}

export function parseIdentity(identity: string): ObjectName {
  const [first = '', second = '', third] = identity.split('/');
  const { group, kind } = parseGroupKind(first);
  return { group, kind, namespace: third === undefined ? undefined : second, name: third ?? second };
}

/** `shop/api`. */
export function localName({ namespace, name }: Pick<ObjectName, 'namespace' | 'name'>): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** The groups under `k8s.io` that the API server itself serves. The others, such as the Gateway API's, are CRDs. */
const BUILT_IN_GROUP =
  /^(?:\w*|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

export function isBuiltIn(group: string): boolean {
  return BUILT_IN_GROUP.test(group);
}
