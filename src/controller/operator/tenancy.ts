/** What a resource may use: its own namespace's Secrets and ServiceAccounts, and nothing of the operator's. */
import { type Credentials, credentialsAmong } from '../../git/credentials.ts';
import { parseRepositoryUrl, type RepositoryUrl } from '../../git/url.ts';
import type { Environment } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { mapValues } from '../../model/value.ts';
import type { Api } from '../../platforms/kubernetes/client/api.ts';
import { mapAt } from '../../support/pick.ts';
import type { Host, Tenant } from './kind.ts';
import type { Kubeconfigs } from './kubeconfigs.ts';
import { read, SECRETS } from './objects.ts';
import type { Identity, Resource, SecretReference } from './resource.ts';

export interface Allowances {
  /** The namespaces whose resources may run code, and so have all the operator's rights. */
  readonly trusted: readonly string[];
  /** The namespaces whose Secrets any resource may use. */
  readonly shared: readonly string[];
}

export interface Tenancy extends Allowances, Pick<Host, 'owns'> {
  readonly api: Api;
  /** The operator's own. */
  readonly namespace: string;
  readonly kubeconfigs: Kubeconfigs;
}

const TRUST = 'Or have the operator started with --trust for this namespace.';
const NETWORK_SETTINGS = /^(?:PATH|TMPDIR|(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|GIT_SSL_CA(?:INFO|PATH))$/i;

/** `home` holds nothing. `ssh` ignores it for its own files, so it is told to use none. */
export function gitEnvironment(env: Environment, home: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => NETWORK_SETTINGS.test(name))),
    HOME: home,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    GIT_SSH_COMMAND: 'ssh -F /dev/null -o IdentityAgent=none',
  };
}

export function tenantOf(resource: Resource, { api, kubeconfigs, owns, trusted, shared, ...own }: Tenancy): Tenant {
  const isTrusted = trusted.includes(resource.namespace);

  function checkNamespace(): void {
    if (isTrusted || resource.namespace !== own.namespace) return;
    fail(`${own.namespace} is the operator's own namespace`, `Put the ${resource.kind} in another. ${TRUST}`);
  }

  /** Its release takes its files away, so none may be made after that. */
  function files(): Kubeconfigs {
    return owns(resource) ? kubeconfigs : fail(`this replica no longer has the ${resource.kind}`);
  }

  async function secret({ name, namespace = resource.namespace }: SecretReference): Promise<Record<string, string>> {
    checkNamespace();
    if (namespace !== resource.namespace && !isTrusted && !shared.includes(namespace)) {
      const hint = `Copy it to ${resource.namespace}, or have the operator started with --share-secrets ${namespace}.`;
      fail(`the Secret ${namespace}/${name} belongs to another namespace`, hint);
    }
    const found = await read(api, { resource: SECRETS, namespace, name });
    if (found === undefined) fail(`there is no Secret ${namespace}/${name}`, 'Create it, or correct the name.');
    return mapValues(mapAt(found, 'data'), (value) => Buffer.from(value as string, 'base64').toString());
  }

  function repository(text: string): RepositoryUrl {
    checkNamespace();
    const url = parseRepositoryUrl(text, '/');
    if (url.scheme === 'file' && !isTrusted) {
      fail('the repository is a path where the operator runs', `Give an https:// or ssh:// URL. ${TRUST}`);
    }
    if (url.password !== undefined) fail("the repository's URL holds a password", 'Put it in a Secret, and name that.');
    return url;
  }

  async function gitCredentials(url: RepositoryUrl, reference: SecretReference | undefined): Promise<Credentials> {
    const values = reference && (await secret(reference));
    const found = values ? credentialsAmong((key) => values[key], `the Secret ${reference.name}`) : {};
    // With no key of its own, ssh would try those of the operator's user.
    if (url.scheme === 'ssh' && found.sshKey === undefined) {
      fail(`${url.shown} needs an SSH key`, 'Name a Secret that has the keys ssh-privatekey and known_hosts.');
    }
    return found;
  }

  async function signingKeyFile(reference: SecretReference): Promise<string> {
    const key = (await secret(reference))['ssh-privatekey'];
    if (key === undefined)
      fail(`the Secret ${reference.name} has no key "ssh-privatekey"`, 'Put the signing key there.');
    return files().keepKey(resource, key);
  }

  async function kubeconfig({ serviceAccountName, kubeconfigSecretRef: reference }: Identity): Promise<string> {
    checkNamespace();
    if (reference === undefined) return files().ofAccount(resource, serviceAccountName ?? 'default');
    if (serviceAccountName !== undefined) {
      fail('"serviceAccountName" cannot go with "kubeconfigSecretRef"', 'Remove one of them.');
    }
    const values = await secret(reference);
    const text = values.kubeconfig ?? values.value;
    if (text === undefined) fail(`the Secret ${reference.name} has no key "kubeconfig" or "value"`, 'Add one.');
    return files().ofText(resource, text, { label: `the kubeconfig in the Secret ${reference.name}`, isTrusted });
  }

  return { isTrusted, secret, repository, gitCredentials, signingKeyFile, kubeconfig };
}
