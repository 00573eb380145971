import type { PlainMap } from '../../model/value.ts';
import { listAt, mapAt, textAt } from '../../support/pick.ts';

/**
 * What a field manager is, which decides what its fields mean:
 * a `person`'s are drift, a `controller`'s never count, and a `deployer`'s or a `stack`'s come from some source.
 */
export type Role = 'person' | 'controller' | 'deployer' | 'stack';

export const STACK_PREFIX = 'trueup/';
/** Keeps the fields of the stacks from which an object has been taken over. */
export const FORMER_STACKS = 'trueup-former';
export const CLIENT_SIDE_APPLY = 'kubectl-client-side-apply';
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const LONGEST_MANAGER = 128;
const DEPLOYERS = /^(?:kustomize-controller|helm-controller|helm|argocd-(?:application-)?controller)$/;
const CONTROLLERS =
  /controller|operator|manager|injector|webhook|autoscaler|scheduler|provisioner|^api-priority-and-fairness-|^(?:kubelet|kube-apiserver|k3s|keda|pilot-discovery|before-first-apply)$/i;

export function managerName(stack: string): string {
  return (STACK_PREFIX + stack.replace(/[^ -~]/g, '_')).slice(0, LONGEST_MANAGER);
}

/** A manager that nothing marks as a program is taken for a person, so that a doubt shows as drift. */
export function roleOf(manager: string, subresource: string | undefined, controllers: readonly string[]): Role {
  if (controllers.includes(manager) || subresource === 'status') return 'controller';
  if (manager.startsWith(STACK_PREFIX) || manager === FORMER_STACKS) return 'stack';
  if (DEPLOYERS.test(manager)) return 'deployer';
  return !manager.startsWith('kubectl') && CONTROLLERS.test(manager) ? 'controller' : 'person';
}

const TRACKING =
  /^(?:(?:[\w.-]+\.toolkit\.fluxcd\.io|meta\.helm\.sh|kro\.run|kcp\.io|(?:applyset|deployment|pv|volume(?:\.beta)?|(?:autoscaling|control-plane)\.alpha)\.kubernetes\.io)\/(?!(?:prune|force|ssa|reconcile|substitute|driftDetection)$)|argocd\.argoproj\.io\/(?:tracking-id|installation-id|instance)$|kubectl\.kubernetes\.io\/(?:last-applied-configuration|restartedAt)$|kubernetes\.io\/metadata\.name$|deprecated\.daemonset\.template\.generation$)/;

/** A label or annotation that a tool keeps for itself. */
export function isTracking(holder: unknown, key: string): boolean {
  return (holder === 'labels' || holder === 'annotations') && TRACKING.test(key);
}

export interface Deployer {
  readonly tool: 'Flux' | 'Argo CD' | 'Helm';
  /** Its own object, which says what to deploy. */
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string | undefined;
}

/** The tool that has marked an object as its own. */
export function deployerOf(object: PlainMap): Deployer | undefined {
  const [labels, annotations] = [mapAt(object, 'metadata', 'labels'), mapAt(object, 'metadata', 'annotations')];
  for (const [group, kind] of FLUX_KINDS) {
    const name = textAt(labels, `${group}/name`);
    if (name) return { tool: 'Flux', kind, namespace: textAt(labels, `${group}/namespace`), name };
  }
  const managers = listAt(object, 'metadata', 'managedFields').map((entry) => textAt(entry, 'manager') ?? '');
  const tracked =
    textAt(annotations, 'argocd.argoproj.io/tracking-id')?.split(':')[0] ??
    textAt(labels, 'argocd.argoproj.io/instance');
  if (tracked !== undefined || managers.some((manager) => manager.startsWith('argocd-') && DEPLOYERS.test(manager))) {
    const [name, namespace = 'argocd'] =
      (tracked ?? textAt(labels, 'app.kubernetes.io/instance'))?.split('_').toReversed() ?? [];
    return { tool: 'Argo CD', kind: 'Application', namespace, name };
  }
  const release = textAt(annotations, 'meta.helm.sh/release-name');
  if (release !== undefined || managers.includes('helm'))
    return {
      tool: 'Helm',
      kind: 'release',
      namespace: textAt(annotations, 'meta.helm.sh/release-namespace'),
      name: release,
    };
  const flux = managers.find((manager) => DEPLOYERS.test(manager));
  return flux === undefined ? undefined : { tool: 'Flux', kind: flux, namespace: undefined, name: undefined };
}

const FLUX_KINDS = [
  ['kustomize.toolkit.fluxcd.io', 'Kustomization'],
  ['helm.toolkit.fluxcd.io', 'HelmRelease'],
] as const;

export function deployerText({ tool, kind, namespace, name }: Deployer): string {
  return name === undefined ? tool : `${tool} (${kind} ${namespace ? `${namespace}/` : ''}${name})`;
}

/** The object that controls this one, such as `Deployment web`. */
export function ownerOf(object: PlainMap): string | undefined {
  const owner = listAt(object, 'metadata', 'ownerReferences').find((one) => mapAt(one).controller === true);
  return owner === undefined ? undefined : `${textAt(owner, 'kind')} ${textAt(owner, 'name')}`;
}
