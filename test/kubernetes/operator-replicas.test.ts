import { createHmac } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { groupBy } from '../../src/support/collections.ts';
import { configMaps, Gateway, Operating, PAGE_TOKEN } from './operating.ts';

async function stacksOf({ url }: { url: string }) {
  const answer = await fetch(`${url}/api/v1/stacks`, { headers: { authorization: `Bearer ${PAGE_TOKEN}` } });
  return ((await answer.json()) as { stacks: unknown[] }).stacks;
}

describe('replicas', () => {
  it('share evenly, pass a webhook on, and hand over without waiting for a lease to run out', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `stack-${index}`);
    const files = (value: string) =>
      Object.fromEntries(names.map((name) => [`${name}/trueup.yaml`, configMaps({ [name]: value })]));
    const bed = await Operating.open(files('one'));
    for (const name of names) await bed.stack(name, { poll: '1h', interval: '1h', watch: false });
    const shares = async () => {
      const ready = (await bed.tenant.list('stacks')).filter(({ status }) => status?.health === 'healthy');
      return Array.from(groupBy(ready, ({ status }) => status.replica).values(), ({ length }) => length);
    };
    // No round comes by the clock, so all that happens follows from what the replicas tell each other.
    const starting = { flags: ['--lease', '1h'], env: { TRUEUP_SERVE_WEBHOOK_SECRET: 'a secret of the webhook' } };
    const first = await bed.start(starting);
    await expect.poll(shares).toEqual([12]);
    await bed.start(starting);
    await bed.start(starting);
    await expect.poll(shares).toEqual([4, 4, 4]);
    expect([await stacksOf(first), await bed.own.list('leases')]).toMatchObject([{ length: 4 }, { length: 3 }]);

    bed.remote.push(files('two'));
    const body = JSON.stringify({ ref: 'refs/heads/main', repository: { clone_url: bed.repo } });
    const signature = createHmac('sha256', starting.env.TRUEUP_SERVE_WEBHOOK_SECRET).update(body).digest('hex');
    const headers = {
      'content-type': 'application/json',
      'x-github-event': 'push',
      'x-hub-signature-256': `sha256=${signature}`,
    };
    expect((await fetch(`${first.url}/webhook`, { method: 'POST', headers, body })).ok).toBe(true);
    await expect.poll(() => bed.tenant.values()).toEqual(Object.fromEntries(names.map((name) => [name, 'two'])));

    expect(await first.stop()).toBe(0);
    await expect.poll(shares).toEqual([6, 6]);
  });

  it('stop their stacks when they cannot renew, and take them up again', async () => {
    const bed = await Operating.open({ 'web/trueup.yaml': configMaps({ web: 'one' }) });
    const gateway = await Gateway.start();
    await bed.stack('web');
    const replica = await bed.start({ gateway, flags: ['--lease', '3s'] });
    await expect.poll(() => bed.tenant.ready('web')).toMatch(/^True/);
    gateway.setDown(true);
    await expect.poll(() => stacksOf(replica)).toEqual([]);
    expect(replica.log).toContain('the lease has run out');
    bed.remote.push({ 'web/trueup.yaml': configMaps({ web: 'two' }) });
    gateway.setDown(false);
    await expect.poll(() => bed.tenant.values()).toEqual({ web: 'two' });
  });
});
