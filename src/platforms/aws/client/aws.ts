import type { Context } from '../../../model/context.ts';
import { type Connection, type Target, Unreachable } from '../../../model/platform.ts';
import { cached } from '../../../support/collections.ts';
import { notAllowed } from '../../../support/confinement.ts';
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

/** What is left to the SDK, it looks for in this process's variables, its home folder and its machine's metadata. */
function checkConfined({ profile, credentials, region }: Access): void {
  const refuse = (deed: string, advice: string): never => {
    throw new Unreachable('no-credentials', `${notAllowed(deed)}; ${advice}`);
  };
  const keys = 'set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY';
  if (profile !== undefined) refuse('use an AWS profile', `${keys}, and no profile`);
  if (credentials === undefined) refuse("use this process's AWS credentials", keys);
  if (region === undefined) refuse("use this process's AWS region", 'set AWS_REGION, or "region" on the target');
}

/** It does not ask whose the credentials are, so it suits a server that has S3 alone. */
export async function clientsFor(settings: AwsSettings, context: Context): Promise<Clients> {
  return new Clients(inRole(await settled(settings, context), settings, context), context);
}

async function signIn(settings: AwsSettings, context: Context): Promise<Aws> {
  return open(await settled(settings, context), settings, context);
}

/** With what the SDK finds for the region and the credentials. */
async function settled(settings: AwsSettings, context: Context): Promise<Access & { region: string }> {
  const given = accessOf(settings, context);
  if (context.confinement) checkConfined(given);
  const { config } = (await new Clients(given, context).prepare('sts', 'GetCallerIdentity', {})).client;
  const region = await config.region().catch(() => {
    throw new Unreachable('no-binding', 'no AWS region is set; set AWS_REGION, or "region" on the target');
  });
  return { ...given, region, credentials: config.credentials };
}

function inRole<Base extends Access>(base: Base, role: AwsSettings, context: Context): Base {
  return role.roleArn ? { ...base, credentials: assuming(role, new Clients(base, context)) } : base;
}

async function open(base: Access & { region: string }, role: AwsSettings, context: Context): Promise<Aws> {
  const access = inRole(base, role, context);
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
