import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import { sha256 } from '../../src/model/bytes.ts';

type Handler = (response: ServerResponse, request: IncomingMessage) => unknown;
export type Route = string | Buffer | Handler;

/** A web server that lasts for one test. Its routes may be changed as it runs. */
export async function serve(routes: Record<string, Route> = {}, address = '127.0.0.1') {
  const requests: { url: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer((request, response) => {
    const { url = '', headers } = request;
    requests.push({ url, headers });
    const route = routes[url.replace(/\?.*/, '')];
    if (typeof route === 'function') route(response, request);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
  await once(server.listen(0, address), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://${address}:${(server.address() as AddressInfo).port}`, routes, requests };
}

export const redirect =
  (location: string): Handler =>
  (response) =>
    response.writeHead(302, { location }).end();

/** Promises more than it sends. */
export const cutShort: Handler = (response) => {
  response.writeHead(200, { 'content-length': 1000 }).write('the start', () => response.destroy());
};

/** A stand-in for the releases of GitHub's REST API, for the repository `acme/tool`. Assets lie on another server. */
export async function serveGitHub({ address = '127.0.0.1', token = '', maxAge = 0, embedded = 1000 } = {}) {
  const [api, storage] = [await serve({}, address), await serve({}, address)];
  const base = '/repos/acme/tool/releases';
  let ids = 0;
  const guarded =
    (handler: Handler): Handler =>
    (response, request) =>
      token && request.headers.authorization !== `Bearer ${token}`
        ? response.writeHead(request.headers.authorization ? 401 : 404).end('{}')
        : handler(response, request);
  const json = (bodyFor: (query: URLSearchParams) => unknown) =>
    guarded((response, { url = '' }) => {
      const body = JSON.stringify(bodyFor(new URL(url, api.url).searchParams));
      response.writeHead(200, { 'cache-control': `public, max-age=${maxAge}` }).end(body);
    });

  function publish(tag: string, files: Record<string, string | Buffer>) {
    const assets = Object.entries(files).map(([name, content]) => {
      const id = ++ids;
      const [stored, page] = [`/${tag}/${name}`, `/acme/tool/releases/download/${tag}/${name}`];
      storage.routes[stored] = content;
      if (!token) api.routes[page] = redirect(storage.url + stored);
      api.routes[`${base}/assets/${id}`] = guarded((response, request) =>
        request.headers.accept === 'application/octet-stream'
          ? redirect(storage.url + stored)(response, request)
          : response.end(JSON.stringify({ id, name })),
      );
      return { id, name, state: 'uploaded', digest: `sha256:${sha256(content)}`, browser_download_url: api.url + page };
    });
    const id = ++ids;
    const release = json(() => ({ id, tag_name: tag, assets: assets.slice(0, embedded) }));
    Object.assign(api.routes, { [`${base}/latest`]: release, [`${base}/tags/${tag}`]: release });
    api.routes[`${base}/${id}/assets`] = json((query) => {
      const [size, page] = [Math.min(Number(query.get('per_page') ?? 30), 100), Number(query.get('page') ?? 1)];
      return assets.slice((page - 1) * size, page * size);
    });
  }

  const lookUps = () => api.requests.filter(({ url }) => url.startsWith(base)).length;
  return { api, storage, publish, lookUps, latest: `${base}/latest` };
}
