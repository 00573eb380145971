/** Stand-ins for the pull requests of GitHub and GitLab, over a real repository. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { BareRemote } from '../git/remote.ts';
import type { Hosted, Seen } from './pull-requests.ts';

type Fields = Record<string, string>;

interface Stored {
  readonly number: number;
  readonly branch: string;
  readonly isFromFork?: boolean;
  state: Seen['state'];
  body: string;
}

export interface Exchange {
  readonly method: string;
  readonly query: Fields;
  readonly body: Fields | undefined;
  readonly status: number;
  readonly answer: unknown;
}

interface Dialect {
  readonly path: RegExp;
  readonly variable: string;
  readonly updatesBy: string;
  readonly headRef: (number: number) => string;
  /** The status for a second one from the same branch. */
  readonly duplicate: number;
  readonly listed: (query: Fields) => string | undefined;
  readonly written: (body: Fields) => { branch: string | undefined; body: string | undefined; closes: boolean };
  readonly shown: (pull: Stored) => object;
}

const DIALECTS: Record<'github' | 'gitlab', Dialect> = {
  github: {
    path: /^\/repos\/[^/]+\/infra\/pulls(?:\/(\d+))?$/,
    variable: 'GITHUB_TOKEN',
    updatesBy: 'PATCH',
    headRef: (number) => `refs/pull/${number}/head`,
    duplicate: 422,
    // Without an owner, the filter is ignored.
    listed: ({ head }) => head?.split(':')[1],
    written: ({ head, body, state }) => ({ branch: head, body, closes: state === 'closed' }),
    shown: ({ number, branch, state, body, isFromFork }) => ({
      number,
      html_url: `http://github.invalid/acme/infra/pull/${number}`,
      state: state === 'open' ? state : 'closed',
      merged_at: state === 'merged' ? '2026-01-01T00:00:00Z' : null,
      body: body || null,
      head: { ref: branch, label: `acme:${branch}`, repo: { id: isFromFork ? 2 : 1 } },
      base: { ref: 'main', label: 'acme:main', repo: { id: 1 } },
    }),
  },
  gitlab: {
    path: /^\/projects\/[^/]+%2Finfra\/merge_requests(?:\/(\d+))?$/,
    variable: 'GITLAB_TOKEN',
    updatesBy: 'PUT',
    headRef: (number) => `refs/merge-requests/${number}/head`,
    duplicate: 409,
    listed: (query) => query.source_branch,
    written: (body) => ({ branch: body.source_branch, body: body.description, closes: body.state_event === 'close' }),
    shown: ({ number, branch, state, body, isFromFork }) => ({
      id: 1000 + number,
      iid: number,
      web_url: `http://gitlab.invalid/acme/infra/-/merge_requests/${number}`,
      state: state === 'open' ? 'opened' : state,
      description: body || null,
      source_branch: branch,
      source_project_id: isFromFork ? 2 : 1,
      target_project_id: 1,
    }),
  },
};

const TOKEN = 'a-token-for-tests';
const PAGE = 2;

export async function standIn(kind: keyof typeof DIALECTS) {
  const dialect = DIALECTS[kind];
  const remote = new BareRemote(undefined, 'infra.git');
  const [pulls, exchanges, interruptions] = [[] as Stored[], [] as Exchange[], [] as number[]];

  function handle(method: string, number: string | undefined, query: Fields, body: Fields = {}): [number, unknown] {
    const written = dialect.written(body);
    const found = pulls[Number(number) - 1];
    if (method === 'GET') {
      const fitting = pulls.filter(
        ({ branch, state }) =>
          branch === (dialect.listed(query) ?? branch) && (query.state === 'all' || state === 'open'),
      );
      return [200, fitting.toReversed().map(dialect.shown)];
    }
    if (method === dialect.updatesBy && found) {
      Object.assign(found, { body: written.body ?? found.body, state: written.closes ? 'closed' : found.state });
      return [200, dialect.shown(found)];
    }
    if (method !== 'POST' || !body.title || !written.branch || !remote.has(written.branch))
      return [400, { message: 'Validation Failed' }];
    const isOpen = pulls.some(
      ({ branch, state, isFromFork }) => branch === written.branch && state === 'open' && !isFromFork,
    );
    if (isOpen) return [dialect.duplicate, { message: 'One is open already' }];
    pulls.push({ number: pulls.length + 1, branch: written.branch, body: written.body ?? '', state: 'open' });
    return [201, dialect.shown(pulls.at(-1)!)];
  }

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const { method = '', headers } = request;
    const url = new URL(request.url ?? '', 'http://stand-in');
    const [query, sent, route] = [
      Object.fromEntries(url.searchParams),
      await text(request),
      dialect.path.exec(url.pathname),
    ];
    const refusal =
      interruptions.shift() ?? (headers.authorization === `Bearer ${TOKEN}` ? (route ? undefined : 404) : 401);
    if (refusal !== undefined)
      return response.writeHead(refusal, refusal > 401 ? { 'retry-after': '0' } : {}).end('{"message":"Refused"}');
    const body = sent === '' ? undefined : JSON.parse(sent);
    const [status, whole] = handle(method, route?.[1], query, body);
    const end = PAGE * Number(query.page ?? 1);
    const answer = Array.isArray(whole) ? whole.slice(end - PAGE, end) : whole;
    exchanges.push({ method, query, body, status, answer });
    return response
      .writeHead(status, Array.isArray(whole) && whole.length > end ? { link: '<http://stand-in>; rel="next"' } : {})
      .end(JSON.stringify(answer));
  }
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());

  const end = (state: Seen['state']) => {
    const pull = pulls.at(-1)!;
    pull.state = state;
    remote.git('update-ref', dialect.headRef(pull.number), pull.branch);
    return pull;
  };
  const hosted: Hosted = {
    url: remote.url,
    flags: ['--forge', kind, '--forge-url', `http://127.0.0.1:${(server.address() as AddressInfo).port}`],
    env: { [dialect.variable]: TOKEN },
    pulls: async () => pulls,
    close: async () => void end('closed'),
    merge: async () => void remote.git('update-ref', 'refs/heads/main', end('merged').branch),
    setBody: async (body) => void Object.assign(pulls.at(-1)!, { body }),
  };
  return { ...hosted, stored: pulls, exchanges, interruptions };
}
