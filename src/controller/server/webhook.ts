/** A forge's word that a repository has changed. Nothing in it is believed: it only brings the next look forward. */
import { createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { parseRepositoryUrl, type RepositoryUrl } from '../../git/url.ts';
import { valueAt } from '../../model/field-path.ts';
import type { Plain } from '../../model/value.ts';
import { chunksOf, HttpError } from '../../support/http-server.ts';
import type { StackDefinition } from '../definition.ts';
import { isSameSecret } from './secrets.ts';

/** The most that GitHub sends. */
const MOST_BYTES = 25 * 2 ** 20;
/** Anybody can send a body, so a larger one is only hashed. */
const MOST_KEPT_BYTES = 2 ** 19;

const URL_PATHS = [
  ['repository', 'clone_url'],
  ['repository', 'ssh_url'],
  ['project', 'git_http_url'],
  ['project', 'git_ssh_url'],
];

/** The repositories that it names. Undefined for a body that is too large to tell. */
export async function readWebhook(
  request: IncomingMessage,
  secret: string | undefined,
): Promise<RepositoryUrl[] | undefined> {
  const header = (name: string): string | undefined => request.headers[name]?.toString();
  const signature = header('x-hub-signature-256')?.replace(/^sha256=/, '') ?? header('x-gitea-signature');
  const refusal = new HttpError(401, 'the signature or secret is not that of this server, or it has none');
  if (secret === undefined || (signature === undefined && !isSameSecret(header('x-gitlab-token') ?? '', secret)))
    throw refusal;

  const hmac = createHmac('sha256', secret);
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(request, MOST_BYTES)) {
    hmac.update(chunk);
    if ((size += chunk.length) <= MOST_KEPT_BYTES) kept.push(chunk);
  }
  if (signature !== undefined && !isSameSecret(signature, hmac.digest('hex'))) throw refusal;
  return size > MOST_KEPT_BYTES ? undefined : repositoriesIn(payloadOf(Buffer.concat(kept).toString()));
}

/** A forge names a repository by its public address, which need not be the one that a stack reaches it by. */
export function keysOf(named: readonly RepositoryUrl[], definitions: readonly StackDefinition[]): string[] {
  const paths = new Set(named.map(({ path }) => path.toLowerCase()));
  const alike = definitions.flatMap(({ source }) =>
    source.kind === 'git' && paths.has(source.url.path.toLowerCase()) ? source.url : [],
  );
  return [...new Set([...named, ...alike].map(({ key }) => key))];
}

/** GitHub sends a form unless it is told otherwise. */
function payloadOf(body: string): Plain {
  try {
    return JSON.parse(body.startsWith('payload=') ? (new URLSearchParams(body).get('payload') ?? '') : body) as Plain;
  } catch {
    throw new HttpError(400, 'the body is not JSON');
  }
}

function repositoriesIn(payload: Plain): RepositoryUrl[] {
  return URL_PATHS.flatMap((path) => {
    const written = valueAt(payload, path);
    try {
      return typeof written === 'string' ? parseRepositoryUrl(written, '/') : [];
    } catch {
      return [];
    }
  });
}
