import type { Context } from '../../../model/context.ts';
import { type Connection, type Target, Unreachable } from '../../../model/platform.ts';
import { cached } from '../../../support/collections.ts';
import { type Access, Clients, type Credentials } from './clients.ts';
import { Refusal } from './errors.ts';
import type { Services } from './services.ts';
import { type AwsSettings, partitionOf, statedRegion } from './settings.ts';

/** One account in one region. */
export interface Aws extends Services, Connection {
  readonly account: string;
  readonly region: string;
  readonly partition: string;
  readonly urlSuffix: string;
  readonly context: Context;
  readonly clients: Clients;
  arn(service: string, resource: string): string;
  /** The same credentials in another region, or another role that they may assume. */
  elsewhere(settings: Pick<AwsSettings, 'region' | 'roleArn'>): Promise<Aws>;
  /** Computes a thing once a run for this account and region. */
  once<T>(key: string, compute: () => Promise<T>): Promise<T>;
}

/** Credentials are renewed this long before they end. */
const RENEWAL_MS = 300_000;

export async function connectAws({ settings }: Pick<Target, 'settings'>, context: Context): Promise<Aws> {
  const { account, ...rest } = settings as AwsSettings;
  const identity = [statedRegion(rest, context.env), rest.profile, rest.roleArn, rest.externalId, rest.endpoint];
  const aws = await context.once(`aws ${JSON.stringify(identity)}`, () => signIn(rest, context));
  if (account !== undefined && String(account).padStart(12, '0') !== aws.account)
    throw new Unreachable('no-binding', `it is for account ${account}, and the credentials are of ${aws.account}`);
  return aws;
}

function accessOf(settings: AwsSettings, { env }: Context): Access {
  const profile = settings.profile ?? (env.AWS_PROFILE || undefined);
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = env;
  // The SDK knows how these weigh against `AWS_ENDPOINT_URL`.
  const isRefined = Object.keys(env).some((name) => /^AWS_(?:ENDPOINT_URL_|IGNORE_CONFIGURED_ENDPOINT)/.test(name));
  return {
    region: statedRegion(settings, env),
    profile,
    endpoint: settings.endpoint ?? ((!isRefined && env.AWS_ENDPOINT_URL) || undefined),
    credentials:
      !profile && accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
  };
}

async function signIn(settings: AwsSettings, context: Context): Promise<Aws> {
  const given = accessOf(settings, context);
  const { config } = (await new Clients(given, context).prepare('sts', 'GetCallerIdentity', {})).client;
  const region = await config.region().catch(() => {
    throw new Unreachable('no-binding', 'no AWS region is set; set AWS_REGION, or "region" on the target');
  });
  return open({ ...given, region, credentials: config.credentials }, settings, context);
}

async function open(base: Access & { region: string }, role: AwsSettings, context: Context): Promise<Aws> {
  const access = role.roleArn ? { ...base, credentials: assuming(role, new Clients(base, context)) } : base;
  const clients = new Clients(access, context);
  const { Account: account = '' } = await clients.services.sts('GetCallerIdentity');
  const { region } = access;
  const { partition, urlSuffix } = partitionOf(region);
  const computed = new Map<string, Promise<unknown>>();
  const once: Aws['once'] = <T>(key: string, compute: () => Promise<T>) => cached(computed, key, compute) as Promise<T>;
  const aws: Aws = {
    ...clients.services,
    account,
    region,
    partition,
    urlSuffix,
    context,
    clients,
    once,
    pin: `account ${account} in ${region}`,
    arn: (service, resource) => `arn:${partition}:${service}:${region}:${account}:${resource}`,
    elsewhere: async ({ region: other = region, roleArn }) =>
      other === region && roleArn === undefined
        ? aws
        : once(`elsewhere ${other} ${roleArn}`, () => open({ ...access, region: other }, { roleArn }, context)),
    // Idle sockets keep no process alive.
    close: async () => {},
  };
  return aws;
}

function assuming({ roleArn, externalId }: AwsSettings, { services }: Clients): () => Promise<Credentials> {
  let current: Promise<Credentials> | undefined;
  async function assume(): Promise<Credentials> {
    const request = { RoleArn: roleArn, ExternalId: externalId, RoleSessionName: 'trueup' };
    const { Credentials: given } = await services.sts('AssumeRole', request).catch((error: unknown) => {
      throw error instanceof Refusal ? new Unreachable('no-credentials', error.message) : error;
    });
    const { AccessKeyId = '', SecretAccessKey = '', SessionToken, Expiration } = given ?? {};
    return {
      accessKeyId: AccessKeyId,
      secretAccessKey: SecretAccessKey,
      sessionToken: SessionToken,
      expiration: Expiration,
    };
  }
  return async () => {
    const credentials = await (current ??= assume());
    return Number(credentials.expiration) - Date.now() < RENEWAL_MS ? (current = assume()) : credentials;
  };
}

/** Every item of a paged answer. `ask` gives one page's items, and the token of the next. */
export async function allPages<Item>(
  ask: (token: string | undefined) => Promise<readonly [items: readonly Item[] | undefined, next: string | undefined]>,
): Promise<Item[]> {
  const all: Item[] = [];
  let token: string | undefined;
  do {
    const [items = [], next] = await ask(token);
    all.push(...items);
    token = next;
  } while (token);
  return all;
}
