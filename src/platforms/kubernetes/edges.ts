import type { Peer } from '../../model/platform.ts';
import { isList, isMap, type Value } from '../../model/value.ts';
import { CRD, definedKind } from './kinds.ts';
import { groupKind, identityOf, isBuiltIn, type ObjectName, parseIdentity } from './names.ts';
import { textAt } from '../../support/pick.ts';

type Edge = readonly [later: number, earlier: number];
type Reference = Pick<ObjectName, 'group' | 'kind' | 'name'>;

/** By the field that names one, and the field inside that, if any. */
const POD_REFERENCES = new Map<string, readonly [kind: string, inner?: string]>([
  ['serviceAccountName', ['ServiceAccount']],
  ['configMap', ['ConfigMap', 'name']],
  ['configMapRef', ['ConfigMap', 'name']],
  ['configMapKeyRef', ['ConfigMap', 'name']],
  ['secretName', ['Secret']],
  ['secretRef', ['Secret', 'name']],
  ['secretKeyRef', ['Secret', 'name']],
  ['claimName', ['PersistentVolumeClaim']],
]);

/** An object comes after its namespace and its CRD, a binding after its role, and pods after what they start from. */
export function* clusterEdges(resources: readonly Peer[]): Generator<Edge> {
  const positions = new Map<string | undefined, number>();
  const definitions = new Map<string, number>();
  for (const [position, { identity, spec }] of resources.entries()) {
    positions.set(identity, position);
    if (identity?.startsWith(`${CRD}/`)) definitions.set(definedKind(spec), position);
  }
  for (const [position, { identity, spec, absent }] of resources.entries()) {
    if (identity === undefined) continue;
    const named = parseIdentity(identity);
    const { namespace } = named;
    const references = isBuiltIn(named.group) ? [...referencesIn(spec.spec), ...roleIn(spec.roleRef)] : [];
    const needed = [
      namespace === undefined ? undefined : positions.get(`Namespace/${namespace}`),
      definitions.get(groupKind(named)),
      ...references.map((to) =>
        positions.get(identityOf({ ...to, namespace: to.kind === 'ClusterRole' ? undefined : namespace })),
      ),
    ];
    for (const other of new Set(needed)) {
      if (other !== undefined && other !== position) yield absent ? [other, position] : [position, other];
    }
  }
}

function roleIn(roleRef: Value | undefined): Reference[] {
  const [kind, name] = [textAt(roleRef, 'kind'), textAt(roleRef, 'name')];
  return kind && name ? [{ group: 'rbac.authorization.k8s.io', kind, name }] : [];
}

export function* referencesIn(value: Value | undefined): Generator<Reference> {
  if (isList(value)) for (const item of value) yield* referencesIn(item);
  if (!isMap(value)) return;
  for (const [key, part] of Object.entries(value)) {
    const [kind, inner] = POD_REFERENCES.get(key) ?? [];
    const name = kind && (inner ? textAt(part, inner) : textAt(part));
    if (kind && name) yield { group: '', kind, name };
    else if (key !== 'openAPIV3Schema') yield* referencesIn(part);
  }
}
