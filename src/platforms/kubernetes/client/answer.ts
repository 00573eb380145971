/** Turns an HTTP answer into a response or an error. */
import type { KnownSecrets } from '../../../model/secrets.ts';
import { isMap, type PlainMap } from '../../../model/value.ts';
import { parseJson } from '../../../support/json.ts';
import { ApiError, type ApiResponse } from './api.ts';
import type { Incoming } from './pool.ts';

/** A refusal that has no `Status`, but bears the API server's mark. It answers so for a path that it does not know. */
export class BareRefusal extends ApiError {}

const WARNING = /\b299 \S+ "((?:[^"\\]|\\.)*)"/g;
const LONGEST_QUOTE = 200;

export async function readAnswer(incoming: Incoming, server: string, secrets: KnownSecrets): Promise<ApiResponse> {
  const { statusCode = 0, statusMessage, headers } = incoming.head;
  const text = headers['content-encoding'] === 'gzip' ? await unzip(incoming.data) : incoming.data.toString();
  const body = objectIn(text);
  if (statusCode >= 200 && statusCode < 300) {
    if (body) return { body, warnings: headers.warning ? warningsIn(headers.warning) : [], date: headers.date };
    throw new Error(`the answer from ${server} is cut short, or is not a JSON object`);
  }

  const answered = `${server} answered ${statusCode} ${statusMessage}`.trim();
  if (body?.kind === 'Status') {
    throw new ApiError(statusCode, typeof body.message === 'string' && body.message ? body.message : answered, body);
  }
  const isText = headers['content-type']?.startsWith('text/plain');
  const quote = isText ? secrets.scrub(text).trim().split('\n', 1)[0]?.slice(0, LONGEST_QUOTE) : undefined;
  throw new (headers['audit-id'] ? BareRefusal : ApiError)(statusCode, quote ? `${answered}: ${quote}` : answered);
}

/** The objects of an answer that has one on each line. */
export async function* readEvents({ head }: Incoming, server: string): AsyncGenerator<PlainMap> {
  let rest = '';
  for await (const chunk of head.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) {
      const event = objectIn(line);
      if (event === undefined) throw new Error(`${server} sent an event that is not a JSON object`);
      const status = event.type === 'ERROR' && isMap(event.object) ? event.object : undefined;
      if (status)
        throw new ApiError(
          Number(status.code),
          typeof status.message === 'string' ? status.message : 'the watch failed',
          status,
        );
      yield event;
    }
  }
}

/** Empty if the data is damaged. */
async function unzip(data: Buffer): Promise<string> {
  const { gunzipSync } = await import('node:zlib');
  try {
    return gunzipSync(data).toString();
  } catch {
    return '';
  }
}

/** The parser's complaint is dropped, as it quotes the text, which may be a Secret. */
function objectIn(text: string): PlainMap | undefined {
  try {
    const value = parseJson(text);
    return isMap(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function warningsIn(header: string): string[] {
  const text = Buffer.from(header, 'latin1').toString();
  return Array.from(text.matchAll(WARNING), ([, quoted = '']) => quoted.replace(/\\(.)/g, '$1'));
}
