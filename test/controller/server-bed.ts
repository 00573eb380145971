import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { onTestFinished, vi } from 'vitest';
import type { Controller } from '../../src/controller/contract.ts';
import { createLog } from '../../src/controller/server/log.ts';
import type { News } from '../../src/controller/server/news.ts';
import { type ServerSettings, serveController } from '../../src/controller/server/server.ts';
import type { ControllerEvent, RunSummary, StackStatus } from '../../src/controller/status.ts';
import { scratchFolder } from '../scratch.ts';
import { ManualClock } from './clock.ts';

export const ACT = 'a-token-that-acts-0123';
export const READ = 'a-token-that-reads-0123';
export const NAME = 'shop/prod';
export const STACK = `/api/v1/stacks/${encodeURIComponent(NAME)}`;

export const COUNTS = { failing: 0, held: 0, blocked: 0, drifted: 0, 'out-of-sync': 0, healthy: 1 };

export const statusOf = (more: Partial<StackStatus> = {}): StackStatus => ({
  name: NAME,
  source: 'https://example.com/acme/infra.git',
  health: 'healthy',
  activity: 'idle',
  counts: COUNTS,
  isDriftKnown: true,
  edition: 3,
  problems: [],
  retryCount: 0,
  ...more,
});

export const runOf = (more: Partial<RunSummary> = {}): RunSummary => ({
  operation: 'routine',
  cause: 'routine sync',
  startedAt: '2026-01-31T09:30:00.000Z',
  endedAt: '2026-01-31T09:30:02.000Z',
  outcome: 'succeeded',
  summary: 'nothing to do',
  done: {},
  captured: 0,
  runs: [],
  ...more,
});

export const until = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 90_000, interval: 20 });

interface Sending {
  readonly token?: string | undefined;
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
}

/** Not `fetch`, which would not send any `Host` or `Sec-Fetch-Site`. Resolves once the headers have come. */
export async function open(url: string, line: string, { token, body, headers }: Sending = {}) {
  const [method, path] = line.split(' ');
  const sent = request(url, {
    method,
    path,
    agent: false,
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
  });
  sent.on('error', () => {}).end(typeof body === 'object' ? JSON.stringify(body) : body);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  return response.on('error', () => {});
}

export async function send(url: string, line: string, sending?: Sending) {
  const response = await open(url, line, sending);
  const { statusCode: status, headers } = response;
  const bytes = await buffer(response);
  const isJson = headers['content-type'] === 'application/json' && !headers['content-encoding'];
  return { status, headers, bytes, body: isJson ? JSON.parse(bytes.toString()) : bytes.toString() };
}

/** The real server, around a stand-in for the controller that has one stack and says what the test tells it to. */
export async function startServer(settings: Partial<ServerSettings> = {}) {
  const listeners = new Set<(event: ControllerEvent) => void>();
  const statuses = new Map([[NAME, statusOf()]]);
  const controller = vi.mockObject<Controller>(
    {
      set() {},
      async drop() {},
      destroy() {},
      request: async () => runOf(),
      previewCapture: () => Promise.reject(new Error('no preview is set')),
      async suspend() {},
      async poll() {},
      gate() {},
      definitions: () => [],
      statuses: () => [...statuses.values()],
      status: (name) => statuses.get(name),
      resources: () => [],
      pendingPlan: () => undefined,
      activity: () => [],
      history: async () => [],
      runDetails: () => Promise.reject(new Error('no run is set')),
      diagnostics: () => ({
        stacks: 1,
        slots: 4,
        running: [],
        queued: [],
        retries: [],
        totals: { runs: 0, failures: 0, faults: 0 },
      }),
      subscribe(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
      async stop() {},
    },
    { spy: true },
  );
  const clock = new ManualClock();
  const logged: Record<string, unknown>[] = [];
  const log = createLog({ write: (line) => logged.push(JSON.parse(line)), clock });
  const { folder = scratchFolder(), ...rest } = settings;
  const env = { TRUEUP_SERVE_TOKEN_CI: ACT, TRUEUP_SERVE_READ_TOKEN: READ };
  const served = await serveController(controller, { listen: '127.0.0.1:0', folder, env, log, clock, ...rest });
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= served.close());
  onTestFinished(close);

  const emit = (event: ControllerEvent) => {
    if (event.type === 'status') statuses.set(event.stack, event.status);
    if (event.type === 'dropped') statuses.delete(event.stack);
    for (const listener of listeners) listener(event);
  };
  return {
    ...served,
    close,
    controller,
    clock,
    logged,
    emit,
    send: (line: string, sending: Sending = {}) => send(served.url, line, { token: ACT, ...sending }),
    /** A run ends, and leaves the stack so. */
    end: (run: Partial<RunSummary>, more: Partial<StackStatus> = {}) => {
      statuses.set(NAME, statusOf(more));
      emit({ type: 'ended', stack: NAME, run: runOf(run) });
      emit({ type: 'status', stack: NAME, status: statusOf(more) });
    },
  };
}

/** A stand-in for whoever takes notifications. It answers with `replies` in turn, then with 200. Status 0 is no answer. */
export async function startReceiver(replies: (readonly [status: number, headers?: Record<string, string>])[] = []) {
  const received: { raw: string; headers: IncomingHttpHeaders; body: News & { text: string } }[] = [];
  const server = createServer((incoming, response) => {
    void text(incoming).then((raw) => {
      received.push({ raw, headers: incoming.headers, body: JSON.parse(raw) });
      const [status, headers] = replies.shift() ?? [200];
      return status === 0 || response.writeHead(status, headers).end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { received, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/services/hidden-part` };
}
