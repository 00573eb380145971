/** Decides which cluster a target means, and as whom. */
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join, resolve } from 'node:path';
import type { Context, Environment } from '../../../model/context.ts';
import { didYouMean } from '../../../model/diagnostic.ts';
import { type Target, Unreachable } from '../../../model/platform.ts';
import { checkReadable, notAllowed } from '../../../support/confinement.ts';
import { type Defined, defaultKubeconfigPaths, type Kubeconfig, readKubeconfig } from './kubeconfig.ts';
import type { ClusterEntry, ContextEntry, UserEntry } from './kubeconfig-schema.ts';
import type { ClusterSettings } from './settings.ts';

/** A target's own settings and a pod's service account are put in a kubeconfig's terms too. */
export interface Access {
  readonly cluster: Defined<ClusterEntry>;
  readonly user: Defined<UserEntry>;
  readonly namespace: string;
  /** It is this process's own, lent to a confined stack. */
  readonly isLent?: boolean | undefined;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const OUTWARD_USER_KEYS = ['exec', 'tokenFile', 'client-certificate', 'client-key'] as const;

export async function findAccess(
  target: Target,
  context: Context,
  serviceAccount: string = SERVICE_ACCOUNT,
): Promise<Access> {
  const settings = target.settings as ClusterSettings;
  if (settings.server !== undefined) return accessInSettings(target, settings);

  const paths = kubeconfigPaths(settings, target.folder, context);
  if (context.confinement) return confinedAccess(paths, settings, context);
  return accessIn(paths, settings, context, podAccess(context.env, serviceAccount));
}

async function confinedAccess(paths: readonly string[], settings: ClusterSettings, context: Context): Promise<Access> {
  const given = context.confinement?.kubeconfig;
  if (paths.length === 0) {
    const advice = `Give it a kubeconfig, or give the target a "server"`;
    throw new Unreachable('no-credentials', `${notAllowed("use this process's own cluster or account")}. ${advice}`);
  }
  for (const path of paths) if (path !== given?.file) checkReadable(context, path);
  const access = await accessIn(paths, settings, context, undefined);
  if (given?.isTrusted && paths.every((path) => path === given.file)) return { ...access, isLent: true };
  const { cluster, user } = access;
  const refuse = (key: string, label: string): never => {
    throw new Unreachable(
      'no-credentials',
      notAllowed(`use the "${key}" of ${label}, only what the file itself holds`),
    );
  };
  if (cluster.entry['certificate-authority']) refuse('certificate-authority', cluster.label);
  for (const key of OUTWARD_USER_KEYS) if (user.entry[key]) refuse(key, user.label);
  return access;
}

async function accessIn(
  paths: readonly string[],
  settings: ClusterSettings,
  context: Context,
  pod: Access | undefined,
): Promise<Access> {
  const config = await readKubeconfig(paths, context);
  const name = settings.context ?? config.currentContext;
  if (name !== undefined && config.files.length === 0) throw noKubeconfig(paths);
  const chosen = name === undefined ? undefined : contextNamed(name, config);
  const namespace = settings.namespace ?? chosen?.entry.namespace ?? pod?.namespace ?? 'default';

  if (chosen?.entry.cluster === undefined) {
    // A target that names its file or its context does not mean whichever cluster trueup happens to run in.
    if (pod && settings.kubeconfig === undefined && settings.context === undefined) return { ...pod, namespace };
    if (chosen) throw new Unreachable('no-binding', `${chosen.label} names no cluster`);
    throw config.files.length === 0 ? noKubeconfig(paths) : noCurrentContext(config);
  }
  const cluster = config.clusters.get(chosen.entry.cluster);
  if (!cluster) {
    throw new Unreachable(
      'no-binding',
      `${chosen.label} names the cluster "${chosen.entry.cluster}", which is missing`,
    );
  }
  const { user: userName = '' } = chosen.entry;
  const label = userName ? `the missing user "${userName}" of ${chosen.label}` : chosen.label;
  return { cluster, user: config.users.get(userName) ?? { ...chosen, entry: {}, label }, namespace };
}

/** The same relative path is another file for each stack. */
export function kubeconfigOf({ settings, folder }: Target, context: Context): string {
  return settings.server === undefined ? kubeconfigPaths(settings, folder, context).join('\0') : '';
}

function kubeconfigPaths({ kubeconfig }: ClusterSettings, folder: string, context: Context): string[] {
  const given = context.confinement?.kubeconfig;
  if (kubeconfig === undefined) return given ? [given.file] : defaultKubeconfigPaths(context);
  const { HOME } = context.env;
  return [HOME && kubeconfig.startsWith('~/') ? join(HOME, kubeconfig.slice(2)) : resolve(folder, kubeconfig)];
}

function contextNamed(name: string, { contexts, files }: Kubeconfig): Defined<ContextEntry> {
  const found = contexts.get(name);
  if (found) return found;
  const advice = didYouMean(name, contexts.keys()) ?? 'List them with "kubectl config get-contexts"';
  throw new Unreachable('no-binding', `there is no context "${name}" in ${files.join(' or ')}. ${advice}`);
}

function noKubeconfig(paths: readonly string[]): Unreachable {
  const where = paths.length === 0 ? '' : ` at ${paths.join(' or ')}`;
  return new Unreachable('no-binding', `there is no kubeconfig${where}. Set KUBECONFIG, or the target's "kubeconfig"`);
}

function noCurrentContext({ files }: Kubeconfig): Unreachable {
  const advice = `Choose one with "kubectl config use-context", or the target's "context"`;
  return new Unreachable('no-binding', `there is no current context in ${files.join(' or ')}. ${advice}`);
}

function accessInSettings({ name, folder }: Target, settings: ClusterSettings): Access {
  const data = (pem: string | undefined): string | undefined => pem && Buffer.from(pem).toString('base64');
  const label = `the target "${name}"`;
  const cluster = { server: settings.server, 'certificate-authority-data': data(settings.certificateAuthority) };
  const user = {
    token: settings.token,
    'client-certificate-data': data(settings.clientCertificate),
    'client-key-data': data(settings.clientKey),
  };
  return {
    cluster: { entry: cluster, label, folder },
    user: { entry: user, label, folder },
    namespace: settings.namespace ?? 'default',
  };
}

function podAccess(env: Environment, folder: string): Access | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const has = (name: string): boolean => existsSync(join(folder, name));
  if (!host || !port || !has('token')) return undefined;
  const label = "the pod's service account";
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const ownNamespace = has('namespace') ? readFileSync(join(folder, 'namespace'), 'utf8').trim() : '';
  return {
    cluster: { entry: { server, 'certificate-authority': has('ca.crt') ? 'ca.crt' : undefined }, label, folder },
    user: { entry: { tokenFile: 'token' }, label, folder },
    namespace: env.POD_NAMESPACE || ownNamespace || 'default',
  };
}
