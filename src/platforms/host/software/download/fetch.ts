import { unescape } from 'node:querystring';
import { quote, quoteAll } from '../../command.ts';
import { checksumScript } from './checksum.ts';
import type { HeaderMap } from './spec.ts';
import type { Stage } from './stage.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = new Set(['301', '302', '303', '307', '308']);

export interface Fetch {
  readonly url: string;
  readonly headers: HeaderMap;
  readonly checksum: string | undefined;
}

/** Brings the asset into the stage, and verifies it. A URL may be secret, so no message shows any part of one. */
export async function fetchAsset(stage: Stage, wanted: Fetch): Promise<void> {
  const { checksum } = wanted;
  const url = new URL(wanted.url);
  if (url.protocol === 'file:') await stage.run(`cat <${quote(unescape(url.pathname))} >asset`);
  else await followRedirects(stage, url, wanted);
  const found = checksum && (await stage.run(checksumScript(checksum, 'asset')));
  if (found !== checksum) throw stage.refusal(`what was fetched has the checksum ${found}, not ${checksum}`);
}

/** Left to follow redirects themselves, curl and wget would send headers on to other servers. */
async function followRedirects(stage: Stage, first: URL, { headers, checksum }: Fetch): Promise<void> {
  const credentials = { ...basicAuthorization(first), ...headers };
  let url = first;
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const [status = '', location = ''] = await request(stage, url, url.origin === first.origin ? credentials : {});
    if (status === '200') return;
    if (!REDIRECTS.has(status) || location === '' || !URL.canParse(location, url.href))
      throw stage.refusal(`the server answered with status ${status}`);
    const next = new URL(location, url);
    const isSafe = next.protocol === 'https:' || url.protocol === 'http:' || checksum !== undefined;
    if (!/^https?:$/.test(next.protocol) || !isSafe)
      throw stage.refusal(`the server redirects from ${url.protocol}// to ${next.protocol}//`);
    url = next;
  }
  throw stage.refusal(`the server redirects more than ${MOST_REDIRECTS} times`);
}

function basicAuthorization({ username, password }: URL): HeaderMap {
  if (username === '' && password === '') return {};
  return { authorization: `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}` };
}

async function request(stage: Stage, url: URL, headers: HeaderMap): Promise<string[]> {
  const address = url.origin + url.pathname + url.search;
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  // For printable ASCII, curl's quoting is JSON's.
  const forCurl = [`url = ${JSON.stringify(address)}`, ...lines.map((line) => `header = ${JSON.stringify(line)}`)];
  const forWget = lines.map((line) => `header = ${line}\n`);
  try {
    return (await stage.run(`fetch ${quoteAll([forCurl.join('\n'), forWget.join(''), address])}`)).split(/\s(.*)/s);
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replace(/curl: .*/s, (said) => withoutHost(said, url));
    throw error;
  }
}

function withoutHost(complaint: string, { hostname }: URL): string {
  return complaint.replaceAll(/[\w.-]+/g, (word) => (word === hostname ? 'the server' : word));
}
