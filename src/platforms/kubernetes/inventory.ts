import type { StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import type { ApiResource } from './client/api.ts';
import { groupKind, identityOf, type ObjectName } from './names.ts';
import { Ownership } from './ownership.ts';
import { listAt, textAt } from '../../support/pick.ts';

/** Kinds that only report on others. */
const REPORTS = /^(?:Event|Event\.events\.k8s\.io|ComponentStatus|\w+\.metrics\.k8s\.io)$/;

/** What every namespace is given. */
const FURNITURE = new Set(['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt']);

/** An object's identity as the stack has it: a source may leave out the namespace that its target has anyway. */
export function spelledAsIn(stack: StackFacts, name: ObjectName, usualNamespace: string): string {
  const short = identityOf({ ...name, namespace: undefined });
  return name.namespace === usualNamespace && stack.names(short) ? short : identityOf(name);
}

export function isListable(resource: ApiResource): boolean {
  return resource.verbs.includes('list') && !REPORTS.test(groupKind(resource));
}

/** Whether nobody would write a manifest for it. */
export function isMadeByController(resource: ApiResource, object: PlainMap, controllers: readonly string[]): boolean {
  const { managers } = Ownership.of(object, controllers);
  return isByProduct(resource, object) || (managers.length > 0 && managers.every(({ role }) => role === 'controller'));
}

/** It came with another object, and nobody would miss it without that one. Its metadata is enough to tell. */
export function isByProduct(resource: ApiResource, object: PlainMap): boolean {
  return (
    listAt(object, 'metadata', 'ownerReferences').length > 0 ||
    FURNITURE.has(`${groupKind(resource)}/${textAt(object, 'metadata', 'name')}`) ||
    (resource.kind === 'Endpoints' &&
      listAt(object, 'metadata', 'managedFields').every(
        (entry) => textAt(entry, 'manager') === 'kube-controller-manager',
      ))
  );
}
