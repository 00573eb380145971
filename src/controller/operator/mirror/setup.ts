/** Turns a `Mirror` into all that its target needs, with no more than its own namespace may use. */
import { hash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Credentials } from '../../../git/credentials.ts';
import { checkConfig, folderPath, type TargetConfig } from '../../../mirror/config/config.ts';
import type { RepositoryKeys } from '../../../mirror/config/schema.ts';
import { fail, problem, UserError } from '../../../model/diagnostic.ts';
import type { Plain } from '../../../model/value.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import type { Tenant } from '../kind.ts';
import { workerTerms } from './claims.ts';
import { MIRROR_SPEC, type MirrorResource, type MirrorSpec } from './spec.ts';

export interface Setup {
  readonly target: TargetConfig;
  readonly keys: RepositoryKeys;
  readonly credentials: Credentials;
  readonly signingKey: string | undefined;
  readonly kubeconfig: string;
  /** Differs when its worker has to be replaced. */
  readonly workerVersion: string;
  /** Differs when its target has to be. */
  readonly version: string;
}

const digest = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts), 'base64');

export async function setupOf(mirror: MirrorResource, tenant: Tenant): Promise<Setup> {
  const { spec } = mirror;
  const problems = schemaProblems(MIRROR_SPEC, spec as unknown as Plain, 'the spec');
  if (problems.length > 0) throw new UserError(problems.map(({ message, hint }) => problem(message, hint)));
  const { repo, credentialsSecretRef, signingKeySecretRef, serviceAccountName, kubeconfigSecretRef, ...rest } = spec;
  const {
    committer = {},
    window = '5s',
    pushInterval = '5s',
    refreshInterval = '30s',
    encryption,
    applier,
    ...common
  } = rest;
  const keys = { url: repo, committer, window, pushInterval, refreshInterval };
  const url = tenant.repository(keys.url);
  const { identities, recipients } = await ageKeysOf(encryption, tenant);
  const written = {
    namespaces: [mirror.namespace],
    ...common,
    ...(encryption && { encryption: recipients.length > 0 ? { recipients } : {} }),
    // A stack of manifests is named after their folder. Any other tells its name with its first plan.
    ...(applier && { applier: applier.stackName ? { tool: 'trueup', name: folderPath(spec.path) || '.' } : applier }),
  };
  const config = { version: 1, repositories: { repository: keys }, targets: { spec: written } };
  const { targets } = await checkConfig(config as unknown as Plain, '/', () => undefined).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(
      error.diagnostics.map((each) => ({ ...each, message: each.message.replace('"targets.', '"') })),
    );
  });
  const signingKey =
    signingKeySecretRef &&
    ((await tenant.secret(signingKeySecretRef))['ssh-privatekey'] ??
      fail(`the Secret ${signingKeySecretRef.name} has no key "ssh-privatekey"`, 'Put the signing key there.'));
  const credentials = await tenant.gitCredentials(url, credentialsSecretRef);
  const kubeconfig = await tenant.kubeconfig({ serviceAccountName, kubeconfigSecretRef });
  const ownSecrets = [credentialsSecretRef, signingKeySecretRef, kubeconfigSecretRef, encryption?.secretRef]
    .filter((reference) => reference !== undefined)
    .map(({ namespace = mirror.namespace, name }) => `${namespace}/${name}`);
  const workerVersion = digest(workerTerms(mirror), signingKey);
  return {
    target: { ...(targets[0] as TargetConfig), name: mirror.name, url, identities, ownSecrets },
    keys,
    credentials,
    signingKey,
    kubeconfig,
    workerVersion,
    version: digest(workerVersion, spec, identities, await readFile(kubeconfig, 'utf8')),
  };
}

async function ageKeysOf(
  { recipients = [], secretRef }: MirrorSpec['encryption'] = {},
  tenant: Tenant,
): Promise<Pick<TargetConfig, 'recipients' | 'identities'>> {
  if (secretRef === undefined) return { recipients, identities: [] };
  const { identitiesIn, recipientOf } = await import('../../../support/sops/age.ts');
  const identities = Object.values(await tenant.secret(secretRef)).flatMap((text) => identitiesIn(text));
  if (identities.length === 0) fail(`the Secret ${secretRef.name} holds no age key`, 'Put one from age-keygen there.');
  return { identities, recipients: [...recipients, ...(await Promise.all(identities.map(recipientOf)))] };
}
