/** The parts of a kubeconfig that trueup uses. As in kubectl, other keys are passed over and empty means unset. */
import * as z from 'zod';

export interface ClusterEntry {
  readonly server?: string;
  readonly 'certificate-authority'?: string;
  readonly 'certificate-authority-data'?: string;
  readonly 'insecure-skip-tls-verify'?: boolean;
  readonly 'tls-server-name'?: string;
  readonly 'proxy-url'?: string;
  readonly 'disable-compression'?: boolean;
  readonly extensions?: readonly { readonly name?: string; readonly extension?: unknown }[];
}

export interface ExecEntry {
  readonly apiVersion?: string;
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: readonly { readonly name: string; readonly value?: string }[];
  readonly installHint?: string;
  readonly provideClusterInfo?: boolean;
  readonly interactiveMode?: 'Never' | 'IfAvailable' | 'Always';
}

export interface UserEntry {
  readonly 'client-certificate'?: string;
  readonly 'client-certificate-data'?: string;
  readonly 'client-key'?: string;
  readonly 'client-key-data'?: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly username?: string;
  readonly password?: string;
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: readonly string[];
  readonly 'as-user-extra'?: Readonly<Record<string, readonly string[]>>;
  readonly 'auth-provider'?: { readonly name: string; readonly config?: { readonly 'id-token'?: string } };
  readonly exec?: ExecEntry;
}

export interface ContextEntry {
  readonly cluster?: string;
  readonly user?: string;
  readonly namespace?: string;
}

export interface KubeconfigFile {
  readonly 'current-context'?: string;
  readonly clusters?: readonly { readonly name?: string; readonly cluster?: ClusterEntry }[];
  readonly users?: readonly { readonly name?: string; readonly user?: UserEntry }[];
  readonly contexts?: readonly { readonly name?: string; readonly context?: ContextEntry }[];
}

const unsetOr = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional()).optional();

const text = unsetOr(z.string());
const texts = unsetOr(z.array(z.string()));
const flag = unsetOr(z.union([z.boolean(), z.stringbool()]));

const cluster = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'insecure-skip-tls-verify': flag,
  'tls-server-name': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: unsetOr(z.array(z.object({ name: text, extension: z.unknown().optional() }))),
});

const exec = z.object({
  apiVersion: text,
  command: text,
  args: texts,
  env: unsetOr(z.array(z.object({ name: z.string(), value: text }))),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: unsetOr(z.enum(['Never', 'IfAvailable', 'Always'])),
});

const user = z.object({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': unsetOr(z.record(z.string(), z.array(z.string()))),
  'auth-provider': unsetOr(z.object({ name: z.string(), config: unsetOr(z.object({ 'id-token': text })) })),
  exec: unsetOr(exec),
});

const context = z.object({ cluster: text, user: text, namespace: text });

export const kubeconfigSchema: z.ZodType<KubeconfigFile> = z.object({
  kind: unsetOr(z.literal('Config')),
  'current-context': text,
  clusters: unsetOr(z.array(z.object({ name: text, cluster: unsetOr(cluster) }))),
  users: unsetOr(z.array(z.object({ name: text, user: unsetOr(user) }))),
  contexts: unsetOr(z.array(z.object({ name: text, context: unsetOr(context) }))),
});
