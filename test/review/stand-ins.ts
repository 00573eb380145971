/** Stand-ins for the pull requests of GitHub and GitLab, over a real repository. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { sha256 } from '../../src/model/bytes.ts';
import { BareRemote } from '../git/remote.ts';
import type { Hosted, Seen } from './pull-requests.ts';

type Fields = Record<string, string>;

interface Stored {
  readonly number: number;
  readonly branch: string;
  readonly isFromFork?: boolean;
  readonly base?: string;
  commit?: string;
  state: Seen['state'];
  body: string;
}

interface Remark {
  readonly id: number;
  readonly pull: number;
  readonly isOwn: boolean;
  body: string;
}

export interface Exchange {
  readonly path: string;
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
  /** It captures the pull request's number, or else the comment's id. */
  readonly commentPath: RegExp;
  /** Of the pull requests that have a commit, which it captures. */
  readonly commitPath: RegExp;
  readonly longestComment: number;
  readonly user: (isOwn: boolean) => object;
  readonly shownComment: (remark: Remark, user: object) => object;
}

const NO_COMMIT = '0'.repeat(40);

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
    shown: ({ number, branch, state, body, isFromFork, base = 'main', commit = NO_COMMIT }) => ({
      number,
      html_url: `http://github.invalid/acme/infra/pull/${number}`,
      state: state === 'open' ? state : 'closed',
      merged_at: state === 'merged' ? '2026-01-01T00:00:00Z' : null,
      body: body || null,
      head: { ref: branch, sha: commit, label: `acme:${branch}`, repo: { id: isFromFork ? 2 : 1 } },
      base: { ref: base, label: `acme:${base}`, repo: { id: 1 } },
    }),
    commentPath: /^\/repos\/[^/]+\/infra\/issues\/(?:(\d+)\/comments|comments\/(\d+))$/,
    commitPath: /^\/repos\/[^/]+\/infra\/commits\/(\w+)\/pulls$/,
    longestComment: 65_536,
    user: (isOwn) => ({ login: isOwn ? 'trueup' : 'somebody' }),
    shownComment: ({ id, body }, user) => ({ id, body, user }),
  },
  gitlab: {
    path: /^\/projects\/[^/]+%2Finfra\/merge_requests(?:\/(\d+))?$/,
    variable: 'GITLAB_TOKEN',
    updatesBy: 'PUT',
    headRef: (number) => `refs/merge-requests/${number}/head`,
    duplicate: 409,
    listed: (query) => query.source_branch,
    written: (body) => ({ branch: body.source_branch, body: body.description, closes: body.state_event === 'close' }),
    shown: ({ number, branch, state, body, isFromFork, base = 'main', commit = NO_COMMIT }) => ({
      id: 1000 + number,
      iid: number,
      web_url: `http://gitlab.invalid/acme/infra/-/merge_requests/${number}`,
      state: state === 'open' ? 'opened' : state,
      description: body || null,
      source_branch: branch,
      source_project_id: isFromFork ? 2 : 1,
      target_project_id: 1,
      target_branch: base,
      sha: commit,
    }),
    commentPath: /^\/projects\/[^/]+%2Finfra\/merge_requests\/(?:(\d+)\/notes|\d+\/notes\/(\d+))$/,
    commitPath: /^\/projects\/[^/]+%2Finfra\/repository\/commits\/(\w+)\/merge_requests$/,
    longestComment: 1_000_000,
    user: (isOwn) => ({ id: isOwn ? 7 : 8 }),
    shownComment: ({ id, body }, author) => ({ id, body, author, system: false }),
  },
};

const TOKEN = 'a-token-for-tests';
const PAGE = 2;

export async function standIn(kind: keyof typeof DIALECTS) {
  const dialect = DIALECTS[kind];
  const remote = new BareRemote(undefined, 'infra.git');
  const [pulls, exchanges, interruptions] = [[] as Stored[], [] as Exchange[], [] as number[]];

  const remarks: Remark[] = [];
  /** `isApp`: the token is an installation's, which GitHub does not let read `/user`. */
  const account = { isApp: false };

  function discuss(method: string, path: string, { body = '' }: Fields = {}): [number, unknown] {
    if (path === '/user')
      return account.isApp ? [403, { message: 'Not for an integration' }] : [200, dialect.user(true)];
    if (path === '/graphql') return [200, { data: { viewer: dialect.user(true) } }];
    const [, brought] = dialect.commitPath.exec(path) ?? [];
    if (brought) return [200, pulls.filter(({ commit }) => commit === brought).map(dialect.shown)];
    const [, pull, id] = dialect.commentPath.exec(path) ?? [];
    const shown = (remark: Remark) => dialect.shownComment(remark, dialect.user(remark.isOwn));
    if (method === 'GET' && pull) return [200, remarks.filter((each) => each.pull === Number(pull)).map(shown)];
    if (body.length > dialect.longestComment) return [422, { message: 'Validation Failed' }];
    if (method === 'POST' && pull) {
      remarks.push({ id: remarks.length + 1, pull: Number(pull), isOwn: true, body });
      return [201, shown(remarks.at(-1)!)];
    }
    const found = method === dialect.updatesBy && remarks[Number(id) - 1];
    return found ? [200, shown(Object.assign(found, { body }))] : [404, { message: 'Not Found' }];
  }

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
    const refusal = interruptions.shift() ?? (headers.authorization === `Bearer ${TOKEN}` ? undefined : 401);
    if (refusal)
      return response.writeHead(refusal, refusal > 401 ? { 'retry-after': '0' } : {}).end('{"message":"Refused"}');
    const body = sent === '' ? undefined : JSON.parse(sent);
    const [status, whole] = route ? handle(method, route[1], query, body) : discuss(method, url.pathname, body);
    const end = PAGE * Number(query.page ?? 1);
    const answer = Array.isArray(whole) ? whole.slice(end - PAGE, end) : whole;
    const etag = `"${sha256(JSON.stringify(answer))}"`;
    const isKnown = headers['if-none-match'] === etag;
    exchanges.push({ path: url.pathname, method, query, body, status: isKnown ? 304 : status, answer });
    const hasNext = Array.isArray(whole) && whole.length > end;
    return response
      .writeHead(isKnown ? 304 : status, { etag, ...(hasNext && { link: '<http://stand-in>; rel="next"' }) })
      .end(isKnown ? undefined : JSON.stringify(answer));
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

  /** Pushes to a branch, and gives the number of its pull request. A fork's branch leaves no trace but the head's ref. */
  async function propose(branch: string, files: Record<string, string | null>, more: Partial<Stored> = {}) {
    const known = pulls.find((each) => each.branch === branch);
    const pull: Stored = known ?? { number: pulls.length + 1, branch, body: '', state: 'open', ...more };
    if (!known) pulls.push(pull);
    remote.git('update-ref', `refs/heads/${branch}`, pull.commit ?? 'main');
    pull.commit = remote.push(files, { branch });
    remote.git('update-ref', dialect.headRef(pull.number), pull.commit);
    if (pull.isFromFork) remote.git('update-ref', '-d', `refs/heads/${branch}`);
    return pull.number;
  }
  const discussed = {
    choice: { forge: kind, forgeUrl: hosted.flags.at(-1) },
    propose,
    comments: async (pull: number) => remarks.filter((each) => each.pull === pull).map(({ body }) => body),
    say: async (pull: number, body: string) => void remarks.push({ id: remarks.length + 1, pull, isOwn: false, body }),
  };
  return { ...hosted, ...discussed, remote, account, stored: pulls, exchanges, interruptions };
}
