import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { basename, dirname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { listen } from '../kubernetes/loopback.ts';
import { type BareRemote, GIT_ENV } from './remote.ts';

/** Serves a repository with `git http-backend` until the test ends, and gives its URL. */
export async function overHttp(remote: BareRemote, login?: string): Promise<string> {
  const server = createServer((request, response) => {
    if (login !== undefined && request.headers.authorization !== `Basic ${btoa(login)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url ?? '', 'http://127.0.0.1');
    const env = {
      ...GIT_ENV,
      GIT_PROJECT_ROOT: dirname(remote.url),
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: String(request.headers['git-protocol'] ?? ''),
      REMOTE_USER: 'somebody',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.on('error', () => backend.kill()).pipe(backend.stdin.on('error', () => {}));
    void buffer(backend.stdout).then((answer) => {
      const end = answer.indexOf('\r\n\r\n');
      const lines = answer.toString('utf8', 0, Math.max(end, 0)).split('\r\n').filter(Boolean);
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      return response.writeHead(Number.parseInt(Status, 10), headers).end(answer.subarray(end + 4));
    });
  });
  return `http://${(await listen(server)).address}/${basename(remote.url)}`;
}
