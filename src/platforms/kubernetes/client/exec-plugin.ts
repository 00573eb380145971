/** Gets credentials from the program that a kubeconfig names under `exec`. */
import { resolve } from 'node:path';
import { isatty } from 'node:tty';
import * as z from 'zod';
import type { Context } from '../../../model/context.ts';
import { codeOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { stringifyJson } from '../../../support/json.ts';
import { runProgram } from '../../../support/process.ts';
import { systemReason } from '../../../support/source-files.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import type { Access } from './access.ts';
import type { Endpoint } from './endpoint.ts';
import type { ClusterEntry, ExecEntry } from './kubeconfig-schema.ts';
import { bearer, type Credential, type CredentialSource } from './login.ts';

const VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec';
const COMPLAINT_LINES = 5;

export function execPlugin(exec: ExecEntry, access: Access, endpoint: Endpoint, context: Context): CredentialSource {
  const { user, cluster } = access;
  const { command, apiVersion = '', args = [], interactiveMode } = exec;
  if (!command) throw new Unreachable('no-credentials', `the exec plugin of ${user.label} has no command`);
  const label = `the exec plugin "${command}" of ${user.label}`;
  if (!VERSIONS.includes(apiVersion)) throw refusal(label, `needs the apiVersion ${VERSIONS.join(' or ')}`);
  const program = command.includes('/') ? resolve(user.folder, command) : command;
  const hasTerminal = (stream: number): boolean => !context.isUnattended && isatty(stream);

  return async (signal) => {
    const interactive = interactiveMode !== 'Never' && hasTerminal(0);
    if (interactiveMode === 'Always' && !interactive) throw refusal(label, 'needs a terminal, and there is none');
    const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo(cluster.entry, endpoint) : undefined };
    const env = {
      ...context.env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value = '' }) => [name, value])),
      KUBERNETES_EXEC_INFO: stringifyJson({ kind: 'ExecCredential', apiVersion, spec }),
    };
    const { status, stdout, stderr } = await runProgram(context, program, args, {
      env,
      signal,
      // A plugin may print a link or a code, and wait for the user to act on it.
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', hasTerminal(2) ? 'inherit' : 'pipe'],
    }).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw refusal(label, `cannot be started: ${systemReason(error)}`);
      throw refusal(label, `is not installed${exec.installHint ? `. ${oneLine(exec.installHint)}` : ''}`);
    });
    if (status === 0) return readCredential(stdout.toString(), apiVersion, label, context);
    const complaint = oneLine(context.secrets.scrub(stderr).trim().split('\n').slice(-COMPLAINT_LINES).join('\n'));
    const ending = status === null ? 'was ended by a signal' : `exited with ${status}`;
    throw refusal(label, complaint ? `${ending}: ${complaint}` : ending);
  };
}

function clusterInfo(entry: ClusterEntry, { authority }: Endpoint): object {
  return {
    server: entry.server,
    'tls-server-name': entry['tls-server-name'],
    'insecure-skip-tls-verify': entry['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    'proxy-url': entry['proxy-url'],
    'disable-compression': entry['disable-compression'] || undefined,
    config: entry.extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

/** What a plugin printed is never quoted: even when it is malformed, it may hold a credential. */
function readCredential(output: string, apiVersion: string, label: string, context: Context): Credential {
  const text = z.string().nullish();
  const status = z.object({ token: text, clientCertificateData: text, clientKeyData: text, expirationTimestamp: text });
  const [printed] = readYaml(label, output, { lastKeyWins: true, looseIndentation: true }).documents;
  const { data } = z.object({ apiVersion: text, status }).safeParse(printed);
  if (!data) throw refusal(label, 'did not print an ExecCredential');
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = data.status;
  context.secrets.add([token ?? null, key ?? null]);
  if (data.apiVersion && data.apiVersion !== apiVersion) {
    throw refusal(label, `answered in ${data.apiVersion}, but the kubeconfig asks for ${apiVersion}`);
  }
  if (!cert !== !key) throw refusal(label, 'gave only one of a certificate and its key');
  if (!token && !cert) throw refusal(label, 'gave neither a token nor a certificate');
  const expiry = expirationTimestamp ? Date.parse(expirationTimestamp) : undefined;
  if (Number.isNaN(expiry)) throw refusal(label, 'gave an expirationTimestamp that is not a time');
  return {
    authorization: token ? bearer(token, label, context) : undefined,
    certificate: cert && key ? { cert, key } : undefined,
    expiry,
  };
}

function refusal(label: string, fault: string): Unreachable {
  return new Unreachable('no-credentials', `${label} ${fault}`);
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}
