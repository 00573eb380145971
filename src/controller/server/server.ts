/** All that stands around a controller, for `serve` and the operator alike: routes, logs, metrics and notifications. */
import { join } from 'node:path';
import type { Environment } from '../../model/context.ts';
import { type Clock, systemClock } from '../../support/clock.ts';
import { ADDRESS, type Listening, type Server, serve } from '../../support/http-server.ts';
import { isLoopback } from '../../support/loopback.ts';
import type { Controller } from '../contract.ts';
import type { ControllerEvent } from '../status.ts';
import { Previews } from './actions.ts';
import { Chronicle } from './chronicle.ts';
import { EventStreams } from './events.ts';
import type { Log } from './log.ts';
import { Meter } from './metrics.ts';
import { Newsroom } from './news.ts';
import { Notifier } from './notifier.ts';
import { answerTo } from './router.ts';
import type { Desk } from './routes.ts';
import { clearServerSecrets, Secrets } from './secrets.ts';

export interface ServerSettings extends Omit<Listening, 'listen'> {
  readonly listen?: string | undefined;
  /** The controller's, where a token that is made here is kept. */
  readonly folder: string;
  /** With the server's own secrets in it. */
  readonly env: Environment;
  readonly log: Log;
  readonly secretsFolder?: string | undefined;
  readonly allowedHosts?: readonly string[] | undefined;
  /** Where people reach the page. */
  readonly publicUrl?: string | undefined;
  readonly clock?: Clock | undefined;
  /** With the `RepositoryUrl.key` of each that a webhook names. Undefined stands for all. */
  onWebhook?(repositories: readonly string[] | undefined): void | Promise<void>;
}

export interface Served extends Server {
  /** With the token in it, if that was made here. It is for a person, never for the log. */
  readonly pageUrl: string;
}

const USUAL_ADDRESS = '127.0.0.1:9470';

/** Start it before the controller has a stack, and close it once the controller has stopped. */
export async function serveController(controller: Controller, settings: ServerSettings): Promise<Served> {
  const { listen = USUAL_ADDRESS, folder, env, log, allowedHosts = [], publicUrl, clock = systemClock } = settings;
  const secrets = new Secrets({ env, folder: settings.secretsFolder, tokenFile: join(folder, 'token') }, clock, log);
  clearServerSecrets();

  const [streams, meter, chronicle, newsroom] = [
    new EventStreams(clock),
    new Meter(),
    new Chronicle(log),
    new Newsroom(),
  ];
  const notifier = new Notifier({ secrets, clock, log, publicUrl, env });
  const desk: Desk = {
    controller,
    secrets,
    streams,
    log,
    previews: new Previews(controller),
    async metrics() {
      const { metricsAnswer } = await import('../../support/metrics.ts');
      const extras = { now: clock.now(), streams: streams.size, notifications: notifier.totals };
      return metricsAnswer('trueup_', meter.metrics(controller, extras));
    },
    changed(repositories) {
      log.debug('a webhook has come', { repositories: repositories?.join(' ') });
      const followers = [() => controller.poll(repositories), () => settings.onWebhook?.(repositories)];
      for (const follow of followers)
        Promise.resolve()
          .then(follow)
          .catch(() => log.warn('a webhook could not be followed, so its change waits for the next poll'));
    },
  };

  const take = (event: ControllerEvent): void => {
    streams.send(event);
    chronicle.take(event);
    newsroom.take(event);
    const run = event.type === 'ended' ? event.run : undefined;
    if (run) meter.count(run);
    // Halfway through a run, a status tells of what that run is about to mend.
    const isSettled = event.type === 'status' && event.status.activity !== 'running';
    const status = isSettled ? event.status : run && controller.status(event.stack);
    if (status === undefined) return;
    chronicle.settle(status);
    for (const news of newsroom.look(status, run)) notifier.send(news);
  };

  const [, bracketed, host = bracketed ?? ''] = ADDRESS.exec(listen) ?? [];
  const hosts = [...allowedHosts, host, URL.parse(publicUrl ?? '')?.hostname ?? ''].filter(Boolean);
  const server = await serve({ ...settings, listen }, (request) => answerTo(request, desk, { hosts, publicUrl }));
  const unsubscribe = controller.subscribe(take);
  log.info('listening', { url: server.url, tokenFile: secrets.tokenFile });
  if (!isLoopback(host) && settings.certificate === undefined && !publicUrl?.startsWith('https:'))
    log.warn('tokens cross the network in clear', {
      hint: 'Give --tls-cert and --tls-key, or put a proxy with TLS in front.',
    });

  const token = secrets.madeToken;
  return {
    url: server.url,
    pageUrl: new URL(token ? `#token=${encodeURIComponent(token)}` : '', publicUrl ?? server.url).href,
    async close() {
      unsubscribe();
      streams.close();
      await Promise.all([server.close(), notifier.close()]);
    },
  };
}
