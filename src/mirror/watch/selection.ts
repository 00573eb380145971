/** Which of a cluster's collections a target follows. */
import { didYouMean } from '../../model/diagnostic.ts';
import type { ApiResource, Discovery } from '../../platforms/kubernetes/client/api.ts';
import { nameIn } from '../../platforms/kubernetes/find.ts';
import { isListable, isMadeByController } from '../../platforms/kubernetes/inventory.ts';
import { groupKind, localName } from '../../platforms/kubernetes/names.ts';
import { textAt } from '../../support/pick.ts';
import type { PlainMap } from '../../model/value.ts';
import { type Collection, type Operation, typeName } from '../model.ts';

/** Any may match. Within one, each list must; one that is left out, or holds `*`, matches all. */
export interface WatchRule {
  readonly resources: readonly string[];
  readonly apiGroups?: readonly string[] | undefined;
  readonly apiVersions?: readonly string[] | undefined;
  readonly operations?: readonly (Operation | '*')[] | undefined;
  readonly namespaces?: readonly string[] | undefined;
  /** Left out, `*` stands for the types that have a namespace, and a name for a type of either scope. */
  readonly scope?: 'namespaced' | 'cluster' | undefined;
}

export interface Selecting {
  /** Left out: what people declare. */
  readonly rules?: readonly WatchRule[] | undefined;
  /** For the rules that name none. Left out, all but the cluster's own. */
  readonly namespaces?: readonly string[] | undefined;
  readonly sensitive?: readonly string[] | undefined;
  /** Those that hold its own keys and credentials, as `NAMESPACE/NAME`. */
  readonly ownSecrets?: readonly string[] | undefined;
}

export interface Chosen {
  readonly resource: ApiResource;
  readonly collection: Collection;
  /** A rule names its type, so it is an error if it cannot be read. */
  readonly isNamed: boolean;
  follows(operation: Operation, namespace: string | undefined): boolean;
  /** Why one of its objects is not mirrored. */
  objectionTo(object: PlainMap): string | undefined;
}

export interface Selection {
  readonly chosen: readonly Chosen[];
  /** By group, why it is not known what that serves. */
  readonly failed: ReadonlyMap<string, string>;
  /** The resources that a rule names and the cluster does not have. */
  readonly unserved: readonly string[];
  /** Whether a custom kind is not served, though a rule would select it: its CRD may have been removed. */
  isGone(group: string, kind: string): boolean;
}

const RUN_BY_CONTROLLERS = new Set(
  [
    'Pod Node Endpoints ReplicaSet.apps ControllerRevision.apps Lease.coordination.k8s.io LeaseCandidate.coordination.k8s.io',
    'EndpointSlice.discovery.k8s.io IPAddress.networking.k8s.io CertificateSigningRequest.certificates.k8s.io',
    'CSINode.storage.k8s.io CSIStorageCapacity.storage.k8s.io VolumeAttachment.storage.k8s.io ResourceSlice.resource.k8s.io',
    'Stack.trueup.dev Mirror.trueup.dev CommitRequest.trueup.dev',
  ].flatMap((line) => line.split(' ')),
);
const OWN_NAMESPACES = new Set(['kube-system', 'kube-public', 'kube-node-lease']);
const ISSUED_SECRETS =
  /^(?:helm\.sh\/release\.v\d+|kubernetes\.io\/service-account-token|bootstrap\.kubernetes\.io\/token|trueup\.dev\/state)$/;

const allows = (list: readonly string[] | undefined, text: string): boolean =>
  list === undefined || list.includes('*') || list.includes(text);

/** Each rule with the namespaces that it reads, or with none for all. */
export function rulesOf({ rules, namespaces }: Selecting): WatchRule[] {
  const usual: WatchRule[] = [
    { resources: ['*'] },
    ...(namespaces ? [] : [{ resources: ['*'], scope: 'cluster' } as const]),
  ];
  return (rules ?? usual).map((rule) => ({ ...rule, namespaces: rule.namespaces ?? namespaces }));
}

/** Undefined if that is all of them. */
export function namespacesOf(rules: readonly WatchRule[]): string[] | undefined {
  const all = rules.filter(({ scope }) => scope !== 'cluster').flatMap(({ namespaces = ['*'] }) => namespaces);
  return all.includes('*') ? undefined : [...new Set(all)];
}

export async function select(discovery: Discovery, selecting: Selecting): Promise<Selection> {
  const rules = rulesOf(selecting);
  const { resources, failed } = await discovery.all();
  for (const type of selecting.sensitive ?? []) checkSensitive(type, resources);
  const chosen: Chosen[] = [];
  for (const preferred of resources.filter(({ verbs }) => verbs.includes('list') && verbs.includes('watch'))) {
    const fitting = rules.filter((rule) => fits(rule, preferred));
    const isAllowed = ({ version }: ApiResource): boolean =>
      fitting.some(({ apiVersions }) => allows(apiVersions, version));
    if (fitting.length === 0) continue;
    const resource = isAllowed(preferred)
      ? preferred
      : (await discovery.versionsOf(preferred.group, preferred.kind)).find(isAllowed);
    if (resource === undefined) continue;
    for (const namespace of (resource.isNamespaced && namespacesOf(fitting)) || [undefined])
      chosen.push(choose(resource, namespace, fitting, selecting));
  }
  const served = new Set(['*', ...chosen.map(({ resource }) => resource.plural)]);
  return {
    chosen,
    failed,
    unserved: [...new Set(rules.flatMap((rule) => rule.resources))].filter((name) => !served.has(name)),
    isGone: (group, kind) =>
      group.includes('.') &&
      rules.some((rule) => rule.resources.includes('*') && allows(rule.apiGroups, group)) &&
      !resources.some((resource) => resource.group === group && resource.kind === kind),
  };
}

/** A type may be yet to come. But one that is misspelt would be pushed in clear, and history keeps that. */
function checkSensitive(type: string, resources: readonly ApiResource[]): void {
  const nameOf = ({ group, plural }: ApiResource): string => typeName(group, plural);
  const names = resources.map(nameOf);
  if (names.includes(type)) return;
  const word = type.split('/').at(-1);
  const alike = resources.find(({ plural, kind }) => word === plural || word === kind.toLowerCase());
  const hint = alike ? `Did you mean "${nameOf(alike)}"?` : didYouMean(type, names);
  if (hint) throw new Error(`"sensitive" names ${type}, which is not served. ${hint}`);
}

function fits({ resources, apiGroups, scope }: WatchRule, resource: ApiResource): boolean {
  const ownScope = resource.isNamespaced ? 'namespaced' : 'cluster';
  if (!allows(apiGroups, resource.group)) return false;
  if (resources.includes(resource.plural)) return (scope ?? ownScope) === ownScope;
  const isDeclared = isListable(resource) && !RUN_BY_CONTROLLERS.has(groupKind(resource));
  return resources.includes('*') && isDeclared && (scope ?? 'namespaced') === ownScope;
}

function choose(
  resource: ApiResource,
  only: string | undefined,
  rules: readonly WatchRule[],
  { ownSecrets }: Selecting,
): Chosen {
  const { group, version, plural, kind, isNamespaced } = resource;
  const rulesIn = (namespace: string | undefined): WatchRule[] =>
    rules.filter(
      ({ namespaces }) =>
        namespace === undefined || (namespaces ? allows(namespaces, namespace) : !OWN_NAMESPACES.has(namespace)),
    );
  const names = ({ resources }: WatchRule): boolean => resources.includes(plural);
  return {
    resource,
    collection: { group, version, resource: plural, kind, isNamespaced, namespace: only },
    isNamed: rulesIn(only).some(names),
    follows: (operation, namespace) => rulesIn(namespace).some(({ operations }) => allows(operations, operation)),
    objectionTo(object) {
      const own = rulesIn(textAt(object, 'metadata', 'namespace'));
      if (own.length === 0) return "it is in one of the cluster's own namespaces";
      if (groupKind(resource) === 'Secret' && ownSecrets?.includes(localName(nameIn(object))))
        return 'the mirror itself uses it';
      if (own.some(names)) return undefined;
      const isIssued = groupKind(resource) === 'Secret' && ISSUED_SECRETS.test(textAt(object, 'type') ?? '');
      return isIssued || isMadeByController(resource, object, []) ? 'a controller made it' : undefined;
    },
  };
}
