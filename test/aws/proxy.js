/** Stands between trueup and moto: counts the calls, injects faults, and answers for the services that moto lacks. */
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { buffer } from 'node:stream/consumers';

/**
 * @typedef {object} Call
 * @property {string} name Such as `sqs CreateQueue` or, for a REST service, `lambda POST /2015-03-31/functions`.
 * @property {string} text The body.
 * @property {string} url
 * @property {import('node:http').IncomingHttpHeaders} headers
 * @property {number} at When it came.
 *
 * @typedef {{ status: number, body?: string | Buffer, headers?: object }} Reply
 *
 * A hook gives a reply of its own, `DROP` to cut the connection, or what `next` gives. That may be given another body.
 * @typedef {(call: Call, next: (body?: string) => Promise<Reply | typeof DROP>) => Promise<Reply | typeof DROP> | Reply | typeof DROP} Hook
 */

export const DROP = 'drop';

export function nameOf({ method, url, headers }, text) {
  const service = /Credential=[^/]*\/\d+\/[^/]*\/([\w-]+)/.exec(headers.authorization ?? '')?.[1] ?? 's3';
  const operation =
    headers['x-amz-target']?.split('.').at(-1) ??
    (headers['content-type']?.includes('form-urlencoded')
      ? new URLSearchParams(text).get('Action')
      : /\/operation\/(\w+)$/.exec(url)?.[1]);
  return `${service} ${operation ?? `${method} ${decodeURIComponent(url)}`}`;
}

export const json = (body, status = 200) => ({
  status,
  body: JSON.stringify(body),
  headers: { 'content-type': 'application/x-amz-json-1.0' },
});

/** A failure in the protocol of the call's own service. */
export function refusal({ name, headers }, code, message = code, status = 400) {
  const inner = `<Error><Code>${code}</Code><Message>${message}</Message></Error>`;
  if (name.startsWith('ec2 ')) return { status, body: `<Response><Errors>${inner}</Errors></Response>` };
  if (name.startsWith('s3 ')) return { status, body: inner };
  if (headers['content-type']?.includes('form-urlencoded'))
    return { status, body: `<ErrorResponse>${inner}</ErrorResponse>` };
  const reply = json({ __type: code, message }, status);
  return { ...reply, headers: { ...reply.headers, 'x-amzn-errortype': code } };
}

/** @param {string} upstream */
export async function startProxy(upstream) {
  const agent = new Agent({ keepAlive: false, maxSockets: 16 });
  const proxy = { url: '', /** @type {Call[]} */ calls: [], /** @type {Hook[]} */ hooks: [], stop() {} };

  async function forward({ method, url, headers }, body) {
    const [reply] = await once(
      request(upstream + url, {
        method,
        headers: {
          ...headers,
          ...(body.length > 0 && { 'content-length': Buffer.byteLength(body) }),
          connection: 'close',
        },
        agent,
      }).end(body),
      'response',
    );
    const { connection, ...rest } = reply.headers;
    return { status: reply.statusCode, headers: rest, body: await buffer(reply) };
  }

  async function answer(incoming, outgoing) {
    const body = await buffer(incoming);
    const text = body.toString();
    const call = {
      name: nameOf(incoming, text),
      text,
      url: incoming.url,
      headers: incoming.headers,
      at: performance.now(),
    };
    proxy.calls.push(call);
    const chain = proxy.hooks.reduceRight(
      (next, hook) => async (sent) => hook(call, (edited = sent) => next(edited)),
      (sent) => forward(incoming, sent),
    );
    const reply = await chain(body);
    if (reply === DROP) outgoing.destroy();
    else outgoing.writeHead(reply.status, reply.headers).end(reply.body);
  }

  const server = createServer((incoming, outgoing) => void answer(incoming, outgoing).catch(() => outgoing.destroy()));
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  proxy.stop = () => server.close().closeAllConnections();
  return proxy;
}
