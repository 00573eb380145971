import * as z from 'zod';

export interface ClusterSettings {
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly namespace?: string;
  readonly server?: string;
  readonly certificateAuthority?: string;
  readonly token?: string;
  readonly clientCertificate?: string;
  readonly clientKey?: string;
  readonly controllers?: readonly string[];
}

/** The platform's `secretSettings`: none of these reaches a process's arguments or a message. */
export const SECRET_CLUSTER_SETTINGS: readonly string[] = [
  'certificateAuthority',
  'token',
  'clientCertificate',
  'clientKey',
];

const NAMESPACE = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;

/** A target has either a kubeconfig's credentials or its own, so that none goes to a server it was not meant for. */
const EXCLUDED_BY_SERVER = ['context', 'kubeconfig'] as const;
const NEEDS = [
  ['certificateAuthority', 'server'],
  ['token', 'server'],
  ['clientCertificate', 'server'],
  ['clientCertificate', 'clientKey'],
  ['clientKey', 'clientCertificate'],
] as const;

const pem = z.string().includes('-----BEGIN ', 'must be PEM text, not a path or base64');

export const clusterSettingsSchema: z.ZodType = z
  .strictObject({
    context: z.string().min(1).optional().describe('A context of your kubeconfig. Left out, the current one.'),
    kubeconfig: z.string().min(1).optional().describe('A file to use in place of `KUBECONFIG` and `~/.kube/config`.'),
    namespace: z
      .string()
      .regex(NAMESPACE, 'must be the name of a namespace')
      .optional()
      .describe("Where an object goes that names no namespace. Left out, the context's, or else `default`."),
    server: z
      .string()
      .regex(/^https?:\/\/[^\s/]/, 'must be a URL that starts with https:// or http://')
      .optional()
      .describe("The API server's URL, for a cluster that another resource makes. No kubeconfig is then read."),
    certificateAuthority: pem.optional().describe("With `server`: who signed the server's certificate, as PEM."),
    token: z.string().min(1).optional().describe('With `server`: a bearer token.'),
    clientCertificate: pem.optional().describe('With `server`: a client certificate, as PEM.'),
    clientKey: pem.optional().describe('The private key of `clientCertificate`, as PEM.'),
    controllers: z
      .array(z.string().min(1))
      .optional()
      .describe('More field managers that are controllers, whose changes are never drift.'),
  })
  .superRefine((settings, check) => {
    const refuse = (key: string, message: string): void => check.addIssue({ code: 'custom', path: [key], message });
    for (const key of EXCLUDED_BY_SERVER) {
      if (settings[key] && settings.server) refuse(key, 'cannot be given together with "server"');
    }
    for (const [key, needed] of NEEDS) if (settings[key] && !settings[needed]) refuse(key, `needs "${needed}" too`);
  });
