import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { freePort } from '../ports.ts';
import { ACT, COUNTS, NAME, startReceiver, startServer, statusOf, until } from './server-bed.ts';

const start = (url: string) =>
  startServer({ env: { TRUEUP_SERVE_TOKEN: ACT, TRUEUP_SERVE_NOTIFY_URL: url, TRUEUP_SERVE_NOTIFY_SECRET: 'shared' } });

const failure = (summary: string) => [{ outcome: 'failed', summary }, { health: 'failing' }] as const;

describe('notifications', () => {
  it('tell of each thing once', async () => {
    const { received, url } = await startReceiver();
    const { end, emit } = await start(url);
    const drifted = { health: 'drifted', counts: { ...COUNTS, drifted: 2 } } as const;
    const waiting = {
      health: 'needs-approval',
      approval: { id: 'p1', since: '', reason: 'it deletes 12 resources' },
    } as const;
    const twice = (...args: Parameters<typeof end>) => [end(...args), end(...args)];

    twice({});
    emit({ type: 'status', stack: NAME, status: statusOf({ health: 'out-of-sync', activity: 'running' }) });
    end({ operation: 'change', summary: '1 created', done: { create: 1 } });
    emit({ type: 'step', stack: NAME, address: 'conf', action: 'update', result: 'failed', detail: 'disk full\nmore' });
    twice(...failure('1 failed'));
    twice({});
    twice({ summary: '1 updated', done: { update: 1 } });
    twice({}, drifted);
    end(
      { captured: 2, summary: '2 edits proposed', cause: 'capture by ci' },
      { ...drifted, pullRequest: 'https://example.com/pulls/1' },
    );
    twice({ outcome: 'waiting' }, waiting);
    emit({ type: 'status', stack: NAME, status: statusOf({ health: 'suspended' }) });

    await until(() => expect(received.at(-1)?.body.health).toBe('suspended'));
    expect(received.map(({ body }) => `${body.event}: ${body.text}`)).toMatchInlineSnapshot(`
      [
        "failure: shop/prod: a run failed: 1 failed (routine sync); conf: disk full",
        "health: shop/prod: is healthy, and was failing",
        "drift: shop/prod: corrected drift: 1 updated (routine sync)",
        "drift: shop/prod: 2 resources changed live",
        "capture: shop/prod: 2 edits proposed (capture by ci)
      https://example.com/pulls/1",
        "approval: shop/prod: a plan waits for approval, as it deletes 12 resources",
        "health: shop/prod: is suspended, and was needs-approval",
      ]
    `);
  });

  it('are signed, and keep live text from mentioning or linking', async () => {
    const { received, url } = await startReceiver();
    const { end } = await start(url);

    end(...failure('<!channel> & <https://example.net|here>\n@all conf@web1'));

    const { raw, headers, body } = await until(() => received[0] ?? Promise.reject(new Error('none yet')));
    expect(body.text).toBe(
      'shop/prod: a run failed: &lt;!channel&gt; &amp; &lt;https://example.net|here&gt;\\n@\u200ball conf@web1 (routine sync)',
    );
    expect(headers['x-trueup-signature-256']).toBe(
      `sha256=${createHmac('sha256', 'shared').update(raw).digest('hex')}`,
    );
  });

  it('are tried again when that may help, in order and no sooner than asked', async () => {
    const { received, url } = await startReceiver([
      [503],
      [429, { 'retry-after': '30' }],
      [200],
      [307, { location: '/other' }],
    ]);
    const { end, clock, send } = await start(url);
    const began = clock.now();

    for (const summary of ['first', 'second', 'third']) end(...failure(summary));
    await until(async () => {
      await clock.advance(1000);
      expect((await send('GET /metrics')).body).toContain('trueup_notifications_total{result="sent"} 2\n');
    });

    expect(received.map(({ body }) => body.run?.summary)).toEqual(['first', 'first', 'first', 'second', 'third']);
    expect(received[2]?.raw).toBe(received[0]?.raw);
    expect(clock.now() - began).toBeGreaterThan(31_000);
  });

  it('give up in the end, and do not log the URL', async () => {
    const { end, clock, logged } = await start(`http://127.0.0.1:${await freePort()}/hidden-part`);

    end(...failure('first'));

    await until(async () => {
      await clock.advance(60_000);
      expect(logged.at(-1)?.message).toBe('a notification was not delivered: ECONNREFUSED');
    });
    expect(JSON.stringify(logged)).not.toContain('hidden-part');
  });

  it('do not pile up behind a receiver that hangs, nor keep the server from closing', async () => {
    const { received, url } = await startReceiver([[0]]);
    const { end, send, close } = await start(url);

    for (let round = 0; round < 150; round++) end(...failure(`number ${round}`));

    expect((await send('GET /metrics')).body).toContain('trueup_notifications_total{result="dropped"} 49\n');
    await until(() => expect(received).not.toEqual([]));
    await close();
  });
});
