import { readFileSync } from 'node:fs';
import type { OutgoingHttpHeaders } from 'node:http';
import { resolve } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import { systemReason } from '../../../support/source-files.ts';
import type { Access } from './access.ts';
import type { Endpoint } from './endpoint.ts';
import { execPlugin } from './exec-plugin.ts';
import type { Defined } from './kubeconfig.ts';
import type { UserEntry } from './kubeconfig-schema.ts';
import { bearer, type Credential, type CredentialSource } from './login.ts';
import { readPem } from './pem.ts';
import { basicAuthorization } from '../../../support/proxy.ts';

/** A pod's token is replaced in its file long before it ends. */
const TOKEN_FILE_LIFE_MS = 60_000;

const PROVIDERS_REPLACED_BY = new Map([
  ['gcp', 'gke-gcloud-auth-plugin'],
  ['azure', 'kubelogin'],
  ['oidc', 'kubelogin'],
]);

/** Checks what a user's entry says about logging in. When it gives several ways, the order is kubectl's. */
export function credentialSource(access: Access, endpoint: Endpoint, context: Context): CredentialSource {
  const { user } = access;
  const { token, tokenFile, username, password, exec, 'auth-provider': provider } = user.entry;
  const refuse = (fault: string): Unreachable => new Unreachable('no-credentials', `${user.label} ${fault}`);
  context.secrets.add([token ?? null, password ?? null]);
  // Like kubectl, trueup sends no credential in clear. Such a server is `kubectl proxy`, which adds its own.
  if (!endpoint.isTls) return async () => ({});

  if (token && (username || password)) throw refuse('has both a token and a password. Remove one');
  if (exec && provider) throw refuse('has both exec and auth-provider. Remove one');
  const [cert, key] = [readPem(user, 'client-certificate'), readPem(user, 'client-key')];
  if (cert && !key) throw refuse('has a client certificate, but no client-key');
  context.secrets.add(key ?? null);
  const certificate = cert && key ? { cert, key } : undefined;
  const fixed = (authorization?: string): CredentialSource => {
    const credential = { authorization, certificate };
    return async () => credential;
  };

  const idToken = provider && providedToken(provider, refuse);
  if (tokenFile) return async () => ({ ...readTokenFile(user, tokenFile, context), certificate });
  if (token) return fixed(bearer(token, user.label, context));
  if (username) return fixed(basicAuthorization(username, password ?? ''));
  if (idToken) return fixed(bearer(idToken, user.label, context));
  if (certificate) return fixed();
  if (exec) return execPlugin(exec, access, endpoint, context);
  throw refuse(`has no credentials for ${endpoint.server}`);
}

function providedToken(
  { name, config }: NonNullable<UserEntry['auth-provider']>,
  refuse: (fault: string) => Unreachable,
): string {
  if (name === 'oidc' && config?.['id-token']) return config['id-token'];
  const fault = name === 'oidc' ? 'and has no id-token' : 'which kubectl no longer has either';
  const plugin = PROVIDERS_REPLACED_BY.get(name);
  throw refuse(`uses the auth-provider "${name}", ${fault}. Use ${plugin ? `the exec plugin ${plugin}` : 'exec'}`);
}

/** The file comes before a token beside it, which only stands in when the file cannot be read. */
function readTokenFile({ entry, label, folder }: Defined<UserEntry>, file: string, context: Context): Credential {
  const path = resolve(folder, file);
  let [token, fault] = [entry.token, 'it is empty'];
  try {
    token = readFileSync(path, 'utf8').trim() || token;
  } catch (error) {
    fault = systemReason(error);
  }
  if (!token) throw new Unreachable('no-credentials', `cannot read the token of ${label} from ${path}: ${fault}`);
  return { authorization: bearer(token, label, context), expiry: context.now().getTime() + TOKEN_FILE_LIFE_MS };
}

export function impersonationHeaders({ entry, label }: Defined<UserEntry>): OutgoingHttpHeaders {
  const { as, 'as-uid': uid, 'as-groups': groups = [], 'as-user-extra': extra = {} } = entry;
  const wanted: [string, readonly string[]][] = [
    ['impersonate-user', as ? [as] : []],
    ['impersonate-uid', uid ? [uid] : []],
    ['impersonate-group', groups],
  ];
  for (const [key, values] of Object.entries(extra)) {
    wanted.push([`impersonate-extra-${encodeURIComponent(key)}`, values]);
  }
  const given = wanted.filter(([, values]) => values.length > 0);
  if (!as && given.length > 0) {
    throw new Unreachable('no-credentials', `${label} has as-uid, as-groups or as-user-extra, but no "as"`);
  }
  // Node writes each character of a header as one byte.
  const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
  return Object.fromEntries(given.map(([name, values]) => [name, values.map(asBytes)]));
}
