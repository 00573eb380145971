import * as z from 'zod';
import type { Environment } from '../../../model/context.ts';
import { Unreachable } from '../../../model/platform.ts';
import { isLoopback } from '../../../support/loopback.ts';
import { parsePause } from '../../../support/time.ts';

export interface AppSettings {
  readonly id: string | number;
  readonly privateKey: string;
  readonly installationId?: string | number | undefined;
}

export interface Settings {
  readonly org: string;
  readonly url?: string | undefined;
  readonly token?: string | undefined;
  readonly app?: AppSettings | undefined;
  readonly writePause?: string | number | undefined;
}

export const LOGIN: z.ZodString = z.string().regex(/^\w[\w-]*$/, 'must be a login, of letters, digits and hyphens');

const id = z.union([z.string().min(1), z.int()]);

export const SETTINGS: z.ZodType = z
  .strictObject({
    org: LOGIN.describe('The organisation.'),
    url: z
      .url({ protocol: /^https?$/, error: 'must be an HTTPS address' })
      .optional()
      .describe('The address of an Enterprise server or of its API. By default `GITHUB_API_URL`, or else github.com.'),
    token: z.string().min(1).optional().describe('By default `GITHUB_TOKEN` or `GH_TOKEN`.'),
    app: z
      .strictObject({ id, privateKey: z.string().min(1), installationId: id.optional() })
      .optional()
      .describe('An App in place of a token: its `id`, its `privateKey` and, to spare a request, `installationId`.'),
    writePause: z
      .union([z.string(), z.literal(0)])
      .refine((text) => parsePause(String(text)) !== undefined, 'must be a time, such as 500ms')
      .optional()
      .describe('Between two writes. By default `TRUEUP_GITHUB_WRITE_PAUSE`, or else the second that GitHub asks for.'),
  })
  .refine(({ token, app }) => !token || !app, { path: ['app'], error: 'cannot go with "token"' });

/** Where the API is, from its own address or that of the web pages. */
export function apiUrlOf(given: string | undefined, env: Environment): string {
  const text = given ?? (env.GITHUB_API_URL || 'https://github.com');
  if (!URL.canParse(text)) throw new Unreachable('no-binding', 'GITHUB_API_URL is not an address');
  const { protocol, host, hostname, pathname } = new URL(text);
  if (protocol !== 'https:' && !isLoopback(hostname))
    throw new Unreachable('no-binding', `the token would go to ${host} in clear; use HTTPS`);
  const path = pathname.replace(/\/+$/, '');
  if (path !== '' || hostname.startsWith('api.')) return `${protocol}//${host}${path}`;
  return /^github\.com$|\.ghe\.com$/.test(hostname) ? `${protocol}//api.${host}` : `${protocol}//${host}/api/v3`;
}

/** Where the repositories of that API are cloned from. */
export const webUrlOf = (apiUrl: string): string => new URL(apiUrl).origin.replace('//api.', '//');

export function writePauseOf({ writePause }: Settings, env: Environment): number {
  const pause = parsePause(String(writePause ?? (env.TRUEUP_GITHUB_WRITE_PAUSE || '1s')));
  if (pause === undefined) throw new Unreachable('no-binding', 'TRUEUP_GITHUB_WRITE_PAUSE is not a time');
  return pause;
}
