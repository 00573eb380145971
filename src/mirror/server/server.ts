import { type Answer, HttpError, type Listening, type Server, serve } from '../../support/http-server.ts';
import { type Desk, takeRequest } from './requests.ts';

/** Health, status, metrics and commit requests. */
export function serveMirror(listening: Listening, desk: Desk): Promise<Server> {
  return serve(listening, async (request, signal): Promise<Answer> => {
    switch (`${request.method} ${request.url?.split('?')[0]}`) {
      case 'GET /healthz':
        return { body: 'ok\n' };
      case 'GET /readyz':
        return desk.mirror.status().ready ? { body: 'ok\n' } : { status: 503, body: 'not ready: /status says why\n' };
      case 'GET /status':
        return { body: desk.mirror.status() };
      case 'GET /metrics':
        return (await import('./metrics.ts')).metricsOf(desk.mirror.status());
      case 'POST /commit':
        return { body: await takeRequest(desk, request, signal) };
      default:
        throw new HttpError(404, 'there are GET /healthz, /readyz, /status and /metrics, and POST /commit');
    }
  });
}
