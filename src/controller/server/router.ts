import type { IncomingMessage } from 'node:http';
import { UserError } from '../../model/diagnostic.ts';
import { type Answer, bearerOf, failureAnswer, HttpError } from '../../support/http-server.ts';
import { checkHost, checkSite, SECURITY_HEADERS } from './guards.ts';
import { type Desk, ROUTES } from './routes.ts';

export interface Names {
  /** Besides IP addresses and `localhost`. One may start with `*.`. */
  readonly hosts: readonly string[];
  readonly publicUrl: string | undefined;
}

const TABLE = ROUTES.map(([line, need, answer]) => {
  const [method, path = ''] = line.split(' ');
  const pattern = path.replace('NAME', '(?<name>[^/]+)').replace('RUN', String.raw`(?<run>\d{1,9})`);
  return { method, pattern: new RegExp(`^${pattern}$`), need, answer };
});

export async function answerTo(request: IncomingMessage, desk: Desk, names: Names): Promise<Answer> {
  const answer = await route(request, desk, names).catch((error: unknown): Answer => {
    if (error instanceof UserError)
      return { status: 409, body: { error: error.message, hint: error.diagnostics[0]?.hint } };
    // Neither the path nor the message is logged, as either may hold a secret.
    if (!(error instanceof HttpError))
      desk.log.error('a request met a fault in trueup', { fault: error instanceof Error ? error.name : undefined });
    return failureAnswer(error);
  });
  const challenge = answer.status === 401 && { 'www-authenticate': 'Bearer' };
  return { ...answer, headers: { ...SECURITY_HEADERS, ...challenge, ...answer.headers } };
}

async function route(request: IncomingMessage, desk: Desk, { hosts, publicUrl }: Names): Promise<Answer> {
  const [, path = '', search] = /^([^?]*)(.*)$/s.exec(request.url ?? '') ?? [];
  const fitting = TABLE.filter(({ pattern }) => pattern.test(path));
  const found = fitting.find(({ method }) => method === request.method);
  // With no token, a path that is no route looks like any other.
  const need = found?.need ?? 'read';
  if (need !== 'nothing') checkHost(request, hosts);
  // A link on any site may lead to the page.
  if (need !== 'nothing' && need !== 'page') checkSite(request, publicUrl);
  const session = desk.secrets.sessionOf(bearerOf(request));
  if (session === undefined && (need === 'read' || need === 'act'))
    throw new HttpError(401, 'this needs a token, as "Authorization: Bearer TOKEN"');
  if (need === 'act' && session?.access !== 'act') throw new HttpError(403, 'this token may only read');

  if (found === undefined) {
    const allow = fitting.map(({ method }) => method).join(', ');
    if (allow === '') throw new HttpError(404, 'there is no such route');
    return { status: 405, body: { error: `this route takes ${allow}` }, headers: { allow } };
  }
  const { name, run = '' } = found.pattern.exec(path)?.groups ?? {};
  const stack = name === undefined ? '' : decoded(name);
  if (name !== undefined && desk.controller.status(stack) === undefined)
    throw new HttpError(404, 'there is no such stack');
  return found.answer({ ...desk, request, query: new URLSearchParams(search), session, stack, run });
}

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new HttpError(400, "the stack's name is not URL-encoded");
  }
}
