import * as z from 'zod';
import type { Context } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import { notAllowed } from '../../../support/confinement.ts';
import { isLoopback } from '../../../support/loopback.ts';
import { runProgram } from '../../../support/process.ts';

export interface Settings {
  readonly org?: string | undefined;
  readonly gvc?: string | undefined;
  readonly endpoint?: string | undefined;
  readonly token?: string | undefined;
  readonly profile?: string | undefined;
}

export const USUAL_ENDPOINT = 'https://api.cpln.io';

export const PLAIN_NAME: RegExp = /^[a-z\d][\w-]*$/i;
const name = z.string().regex(PLAIN_NAME, 'must be a name, of letters, digits and hyphens').optional();

export const SETTINGS: z.ZodType = z.strictObject({
  org: name.describe('By default `CPLN_ORG`.'),
  gvc: name.describe('For the resources that name none. By default `CPLN_GVC`.'),
  endpoint: z
    .url({ protocol: /^https?$/, error: 'must be an HTTPS address' })
    .optional()
    .describe(`By default \`CPLN_ENDPOINT\`, or else ${USUAL_ENDPOINT}.`),
  token: z.string().min(1).optional().describe("A service account's key, or a JWT. By default `CPLN_TOKEN`."),
  profile: name.describe(
    'With no token: the login of your `cpln` to use. By default `CPLN_PROFILE`, or else its default.',
  ),
});

/** Throws unless a token may be sent there. */
export function addressOf(text: string): string {
  if (!URL.canParse(text)) throw new Unreachable('no-binding', "Control Plane's endpoint is not an address");
  const { protocol, host, hostname, origin, pathname } = new URL(text);
  if (protocol !== 'https:' && !isLoopback(hostname))
    throw new Unreachable('no-binding', `the token would go to ${host} in clear; use HTTPS`);
  return origin + pathname.replace(/\/+$/, '');
}

/** The vendor's program renews a stored login, which trueup could not. */
export async function tokenFor({ token, profile }: Settings, context: Context): Promise<string | undefined> {
  const { env, secrets } = context;
  const ask = async (): Promise<string | undefined> => {
    if (context.confinement)
      throw new Unreachable('no-credentials', `${notAllowed('use a login of cpln')}; set CPLN_TOKEN, and no profile`);
    const chosen = profile ?? env.CPLN_PROFILE;
    const args = ['profile', 'token', ...(chosen ? [chosen] : [])];
    const ran = await runProgram(context, 'cpln', args).catch(() => undefined);
    return ran?.status === 0 ? ran.stdout.toString() : undefined;
  };
  const found = (token ?? ((!profile && env.CPLN_TOKEN) || (await ask())))?.trim().replace(/^Bearer\s+/i, '');
  secrets.add(found ?? null);
  return found && /^[!-~]+$/.test(found) ? found : undefined;
}
