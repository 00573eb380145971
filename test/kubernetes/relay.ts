import { writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { request as send } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { bedAccess, type ClusterProject } from './cluster.ts';
import { kubeconfigText, serve } from './loopback.ts';

/** Answers in the bed's place. `ask` passes the request on, and gives the body that the bed sends back. */
type Meddler = (response: ServerResponse, ask: () => Promise<Buffer>) => unknown;

/** Puts a server on loopback between trueup and the bed, which notes each request as `METHOD path?query`. */
export async function relayFor(project: ClusterProject) {
  const { cluster, user } = bedAccess();
  const ca = Buffer.from(cluster['certificate-authority-data'], 'base64');
  const relay = { requests: [] as string[], meddlers: new Map<RegExp, Meddler>() };
  const forward = (request: IncomingMessage) =>
    new Promise<IncomingMessage>((resolve, reject) => {
      const { host, 'accept-encoding': encoding, ...rest } = request.headers;
      const options = { method: request.method, ca, headers: { ...rest, authorization: `Bearer ${user.token}` } };
      request.pipe(send(cluster.server + request.url, options, resolve).on('error', reject));
    });
  async function handle(request: IncomingMessage, response: ServerResponse) {
    const line = `${request.method} ${request.url}`;
    relay.requests.push(line);
    const meddler = [...relay.meddlers].find(([pattern]) => pattern.test(line))?.[1];
    if (meddler) return meddler(response, async () => buffer(await forward(request)));
    const answer = await forward(request);
    return answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
  }
  const { server } = await serve((request, response) => void handle(request, response).catch(() => response.destroy()));
  project.env.KUBECONFIG = `${project.kubeconfig}-relay`;
  writeFileSync(project.env.KUBECONFIG, kubeconfigText({ server }, {}, { namespace: project.namespace }));
  return relay;
}

export const refuseWith =
  (code: number, message: string, more: object = {}): Meddler =>
  (response) =>
    response.writeHead(code).end(JSON.stringify({ kind: 'Status', code, message, ...more }));

/** What a create is told when the server loses the race to count it against the namespace's quota. */
export const QUOTA_CONFLICT: Meddler = refuseWith(
  409,
  'Operation cannot be fulfilled on resourcequotas "team": the object has been modified',
  { reason: 'Conflict', details: { name: 'team', kind: 'resourcequotas' } },
);
