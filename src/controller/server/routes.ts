import type { IncomingMessage } from 'node:http';
import { type Answer, bearerOf, HttpError } from '../../support/http-server.ts';
import type { Controller } from '../contract.ts';
import { type Previews, REQUEST_KINDS, readRequest, runRequest } from './actions.ts';
import type { EventStreams } from './events.ts';
import type { Log } from './log.ts';
import type { Secrets, Session } from './secrets.ts';
import { keysOf, readWebhook } from './webhook.ts';

/** What the routes answer from. */
export interface Desk {
  readonly controller: Controller;
  readonly secrets: Secrets;
  readonly streams: EventStreams;
  readonly previews: Previews;
  readonly log: Log;
  metrics(this: void): Promise<Answer>;
  /** Undefined stands for all. */
  changed(this: void, repositories: readonly string[] | undefined): void;
}

export interface Call extends Desk {
  readonly request: IncomingMessage;
  readonly query: URLSearchParams;
  /** Always there on a route that needs a token. */
  readonly session: Session | undefined;
  /** The `NAME` of the path, which the controller has. */
  readonly stack: string;
  readonly run: string;
}

/** `nothing` is open to any host and site. A `page` is sent without a token too, and a `signature` is the route's to check. */
export type Need = 'nothing' | 'page' | 'signature' | Session['access'];

export type Route = readonly [line: string, need: Need, answer: (call: Call) => Answer | Promise<Answer>];

const STACK = '/api/v1/stacks/NAME';

export const ROUTES: readonly Route[] = [
  ['GET /healthz', 'nothing', () => ({ body: 'ok\n' })],
  ['GET /', 'page', pageAnswer],
  ['GET /metrics', 'read', ({ metrics }) => metrics()],
  ['POST /webhook', 'signature', webhookAnswer],
  ['GET /api/v1/session', 'read', ({ session }) => ({ body: session })],
  ['GET /api/v1/diagnostics', 'read', ({ controller }) => ({ body: controller.diagnostics() })],
  [
    'GET /api/v1/events',
    'read',
    ({ streams, secrets, request }) => streams.open(() => secrets.sessionOf(bearerOf(request)) !== undefined),
  ],
  ['GET /api/v1/stacks', 'read', ({ controller }) => ({ body: { stacks: controller.statuses() } })],
  [`GET ${STACK}`, 'read', statusAnswer],
  [
    `GET ${STACK}/resources`,
    'read',
    ({ controller, stack }) => ({
      body: { edition: controller.status(stack)?.edition, resources: controller.resources(stack) },
    }),
  ],
  [`GET ${STACK}/plan`, 'read', planAnswer],
  [
    `GET ${STACK}/history`,
    'read',
    async ({ controller, stack }) => ({
      body: { activity: controller.activity(stack), runs: await controller.history(stack) },
    }),
  ],
  [`GET ${STACK}/history/RUN`, 'read', runAnswer],
  [`POST ${STACK}/capture-preview`, 'read', ({ previews, stack, request }) => previews.answer(stack, request)],
  ...REQUEST_KINDS.map(
    (kind): Route => [
      `POST ${STACK}/${kind}`,
      'act',
      async ({ controller, stack, request, session, query, log }) => {
        const asked = await readRequest(request, kind, session?.name ?? '');
        log.info(`${kind} is asked for`, { stack, by: asked.by });
        return runRequest(controller, stack, asked, query.get('wait') !== 'false');
      },
    ],
  ),
  ...(['suspend', 'resume'] as const).map(
    (verb): Route => [
      `POST ${STACK}/${verb}`,
      'act',
      async (call) => {
        call.log.info(`${verb} is asked for`, { stack: call.stack, by: call.session?.name });
        await call.controller.suspend(call.stack, verb === 'suspend');
        return statusAnswer(call);
      },
    ],
  ),
];

async function pageAnswer({ session }: Call): Promise<Answer> {
  const { html, contentSecurityPolicy } = (await import('../page/page.ts')).page();
  return {
    status: session ? 200 : 401,
    body: html,
    contentType: 'text/html; charset=utf-8',
    headers: { 'content-security-policy': contentSecurityPolicy },
  };
}

/** It does not wait for the look, as a forge gives up on a webhook after some seconds. */
async function webhookAnswer({ request, secrets, controller, changed }: Call): Promise<Answer> {
  const named = await readWebhook(request, secrets.get('webhook-secret'));
  const repositories = named && keysOf(named, controller.definitions());
  if (repositories?.length !== 0) changed(repositories);
  return { status: 202, body: {} };
}

function statusAnswer({ controller, stack }: Call): Answer {
  return { body: controller.status(stack) ?? {} };
}

function planAnswer({ controller, stack }: Call): Answer {
  const [approval, plan] = [controller.status(stack)?.approval, controller.pendingPlan(stack)];
  if (approval === undefined || plan === undefined) throw new HttpError(404, 'no plan waits for approval');
  return { body: { approval, plan } };
}

async function runAnswer({ controller, stack, run }: Call): Promise<Answer> {
  try {
    return { body: await controller.runDetails(stack, Number(run)) };
  } catch (error) {
    // A state that cannot be read is another thing than a run that it lacks.
    if ((await controller.history(stack)).some(({ id }) => id === Number(run))) throw error;
    throw new HttpError(404, 'the history has no such run');
  }
}
