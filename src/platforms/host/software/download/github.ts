import picomatch from 'picomatch';
import * as z from 'zod';
import { messageOf } from '../../../../model/diagnostic.ts';
import { Unreachable } from '../../../../model/platform.ts';
import { type Fetch, fetchIn } from '../../../../support/proxied.ts';
import type { Host } from '../../host.ts';
import { normalChecksum } from './checksum.ts';
import type { HeaderMap, Release } from './spec.ts';

const PUBLIC_API = 'https://api.github.com';
const TIMEOUT_MS = 30_000;
const MOST_REDIRECTS = 3;
const DEFAULT_PAGE_SIZE = 30;
const PAGE_SIZE = 100;
const MOST_ASSETS = 1000;
const SHOWN_NAMES = 20;
const SIDE_FILE = /\.(?:asc|b3|cert|md5|minisig|pem|sbom|sha\d+(?:sum)?|sig|sigstore|spdx)(?:\.json|\.txt)?$/i;

const assetsSchema = z.array(
  z.object({
    id: z.number(),
    name: z.string(),
    state: z.string(),
    browser_download_url: z.string(),
    digest: z.string().nullish(),
  }),
);
const releaseSchema = z.object({ id: z.number(), tag_name: z.string(), assets: assetsSchema });

type Listed = z.infer<typeof assetsSchema>[number];

export interface Asset {
  /** An asset that is uploaded again gets a new one. */
  readonly id: number;
  readonly tag: string;
  readonly url: string;
  readonly headers: HeaderMap;
  readonly checksum: string | undefined;
}

/** Asks from the machine that runs trueup, so that one answer serves all hosts and no host can misdirect another. */
export async function findAsset({ ownEnv }: Host, wanted: Release, headers: HeaderMap): Promise<Asset> {
  const { repo, tag = 'latest', asset: pattern = '*', api = PUBLIC_API } = wanted;
  const releases = `${api.replace(/\/+$/, '')}/repos/${repo}/releases`;
  const subject = tag === 'latest' ? `the latest release of ${repo}` : `release ${tag} of ${repo}`;
  async function get<Shape>(path: string, schema: z.ZodType<Shape>): Promise<Shape> {
    const parsed = schema.safeParse(await sharedAnswer(fetchIn(ownEnv), `${releases}/${path}`, headers, subject));
    if (parsed.success) return parsed.data;
    throw new Error(`cannot look up ${subject}: the answer is not that of GitHub's API`);
  }

  const release = await get(tag === 'latest' ? 'latest' : `tags/${encodeURIComponent(tag)}`, releaseSchema);
  let { assets } = release;
  // A release comes with its assets, but only the paged list promises to be whole.
  if (assets.length >= DEFAULT_PAGE_SIZE && matching(assets, pattern).length === 0) {
    assets = [];
    for (let page = 1; assets.length === (page - 1) * PAGE_SIZE && assets.length < MOST_ASSETS; page++)
      assets.push(...(await get(`${release.id}/assets?per_page=${PAGE_SIZE}&page=${page}`, assetsSchema)));
  }

  const matches = matching(assets, pattern);
  const [found] = matches;
  if (found === undefined) throw new Error(`no asset of ${subject} matches "${pattern}"; it has ${namesOf(assets)}`);
  if (matches.length > 1)
    throw new Error(`several assets of ${subject} match "${pattern}", so narrow "asset": ${namesOf(matches)}`);
  // Only the API serves a private asset, and only its calls count against the rate limit.
  const request =
    Object.keys(headers).length > 0
      ? { url: `${releases}/assets/${found.id}`, headers: { ...headers, accept: 'application/octet-stream' } }
      : { url: found.browser_download_url, headers };
  return { id: found.id, tag: release.tag_name, checksum: normalChecksum(found.digest ?? ''), ...request };
}

function matching(assets: readonly Listed[], pattern: string): Listed[] {
  const uploaded = assets.filter(({ state }) => state === 'uploaded');
  const exact = uploaded.filter(({ name }) => name === pattern);
  if (exact.length > 0) return exact;
  const isMatch = picomatch(pattern, { dot: true, nonegate: true });
  const mayBeSideFile = SIDE_FILE.test(pattern.replace(/\*+$/, ''));
  return uploaded.filter(({ name }) => isMatch(name) && (mayBeSideFile || !SIDE_FILE.test(name)));
}

function namesOf(assets: readonly Listed[]): string {
  const shown = assets.slice(0, SHOWN_NAMES).map(({ name }) => name);
  if (assets.length > SHOWN_NAMES) shown.push(`and ${assets.length - SHOWN_NAMES} more`);
  return shown.join(', ') || 'none';
}

const answers = new Map<string, Promise<unknown>>();

/** An answer is shared while it is awaited, and then for as long as it says that it holds: a minute, on GitHub. */
function sharedAnswer(fetch: Fetch, url: string, headers: HeaderMap, subject: string): Promise<unknown> {
  const key = JSON.stringify([url, headers]);
  const forget = (): boolean => answers.delete(key);
  async function ask(): Promise<unknown> {
    const response = await request(fetch, url, headers).catch((error: Error) => {
      throw new Error(`cannot look up ${subject}: ${messageOf(error.cause ?? error)}`);
    });
    const body: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw refusalOf(response, subject);
    const seconds = Number(/\bmax-age=(\d+)/.exec(response.headers.get('cache-control') ?? '')?.[1] ?? 0);
    if (seconds === 0) forget();
    else setTimeout(forget, Math.min(seconds, 60) * 1000).unref();
    return body;
  }
  if (!answers.has(key)) {
    const answer = ask();
    answers.set(key, answer);
    answer.catch(forget);
  }
  return answers.get(key) as Promise<unknown>;
}

/** A repository that was renamed redirects. The headers go to no other server. */
async function request(fetch: Fetch, url: string, headers: HeaderMap, redirects = 0): Promise<Response> {
  const response = await fetch(url, {
    headers: { 'user-agent': 'trueup', ...headers, accept: 'application/vnd.github+json' },
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const location = response.headers.get('location');
  const next = location === null || response.ok ? undefined : new URL(location, url);
  if (next?.origin !== new URL(url).origin || redirects === MOST_REDIRECTS) return response;
  await response.body?.cancel();
  return request(fetch, next.href, headers, redirects + 1);
}

function refusalOf({ status, headers }: Response, subject: string): Error {
  const because = (reason: string): string => `cannot look up ${subject}: ${reason}`;
  if (status === 401) return new Unreachable('no-credentials', because('GitHub does not accept the token'));
  if (status === 404) return new Error(because('there is none, or it is private and needs a "token" that may read it'));
  if (headers.get('x-ratelimit-remaining') === '0') {
    const reset = new Date(Number(headers.get('x-ratelimit-reset')) * 1000).toJSON();
    return new Error(because(`GitHub's rate limit is used up until ${reset}; a "token" raises it`));
  }
  const wait = headers.get('retry-after');
  return new Error(because(wait ? `GitHub asks to wait ${wait} s` : `the server answered with status ${status}`));
}
