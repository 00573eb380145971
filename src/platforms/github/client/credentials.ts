import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { request } from '@octokit/request';
import type { Context } from '../../../model/context.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import { Unreachable } from '../../../model/platform.ts';
import { notAllowed, ownContext } from '../../../support/confinement.ts';
import { type Fetch, fetchIn } from '../../../support/proxied.ts';
import { systemReason } from '../../../support/source-files.ts';
import type { AppSettings, Settings } from './settings.ts';

export const TIMEOUT_MS = 60_000;

export interface Credential {
  /** The same in every run, and known only to who holds the credential. */
  readonly secret: string;
  /** Gives another than `refused` if it can. */
  token(refused?: string): Promise<string>;
}

/** The target's own, or else the environment's. */
export async function credentialFor(
  settings: Settings,
  url: string,
  context: Context,
): Promise<Credential | undefined> {
  const { env, secrets } = context;
  const app = settings.token === undefined ? (settings.app ?? (await appIn(context))) : undefined;
  if (app) return installation(app, settings.org, url, context);
  const token = (settings.token ?? (env.GITHUB_TOKEN || env.GH_TOKEN))?.trim();
  if (!token) return undefined;
  secrets.add(token);
  return { secret: token, token: async () => token };
}

/** The variables are those of Terraform's GitHub provider, where the key is a path or the text itself. */
async function appIn(context: Context): Promise<AppSettings | undefined> {
  const { GITHUB_APP_ID: id, GITHUB_APP_PEM_FILE: key, GITHUB_APP_INSTALLATION_ID: installationId } = context.env;
  if (!id || !key) return undefined;
  if (key.includes('PRIVATE KEY')) return { id, privateKey: key, installationId };
  if (context.confinement)
    throw new Unreachable(
      'no-credentials',
      `${notAllowed('read a key file')}; put the key itself in GITHUB_APP_PEM_FILE`,
    );
  const privateKey = await readFile(resolve(context.cwd, key), 'utf8').catch((error: unknown) => {
    throw new Unreachable('no-credentials', `cannot read GITHUB_APP_PEM_FILE: ${systemReason(error)}`);
  });
  return { id, privateKey, installationId };
}

async function installation(app: AppSettings, org: string, baseUrl: string, context: Context): Promise<Credential> {
  const { createAppAuth } = await import('@octokit/auth-app');
  const timed: Fetch = (url, options) =>
    fetchIn(ownContext(context).env)(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const send = request.defaults({ baseUrl, request: { fetch: timed } });
  const auth = createAppAuth({ appId: app.id, privateKey: app.privateKey, request: send });
  context.secrets.add(app.privateKey);
  let installationId = Number(app.installationId);

  async function obtain(refresh: boolean): Promise<string> {
    try {
      if (!installationId) {
        const headers = { authorization: `bearer ${(await auth({ type: 'app' })).token}` };
        installationId = (await send('GET /orgs/{org}/installation', { org, headers })).data.id;
      }
      // It renews a token a minute before its hour is up.
      const { token } = await auth({ type: 'installation', installationId, refresh });
      context.secrets.add(token);
      return token;
    } catch (error) {
      throw new Unreachable('no-credentials', `App ${app.id} gets no token for ${org}: ${messageOf(error)}`);
    }
  }
  // One after another, so that many requests that are refused at once lead to one new token.
  let last: Promise<string | undefined> = Promise.resolve(undefined);
  return {
    secret: `${app.id} ${org.toLowerCase()} ${app.privateKey}`,
    token(refused) {
      const next = last.then((current) => obtain(refused !== undefined && refused === current));
      last = next.catch(() => undefined);
      return next;
    },
  };
}
