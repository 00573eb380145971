import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { ROOT } from '../../scripts/project.js';
import { defineStack } from '../../src/controller/serve/define.ts';
import { createLog } from '../../src/controller/server/log.ts';
import { ROUTES } from '../../src/controller/server/routes.ts';
import { fail } from '../../src/model/diagnostic.ts';
import { plain } from '../../src/report/text.ts';
import { scratchFolder } from '../scratch.ts';
import { ACT, COUNTS, NAME, open, READ, runOf, STACK, startServer, statusOf, until } from './server-bed.ts';

const page = readFileSync(join(ROOT, 'docs/serve-api.md'), 'utf8');
const filled = (line: string) => line.replace('NAME', encodeURIComponent(NAME)).replace('RUN', '1');
const linesThat = (fits: (need: string) => boolean) =>
  ROUTES.filter(([, need]) => fits(need)).map(([line]) => filled(line));

describe('the routes', () => {
  const listed = ROUTES.map(([line, need]) => `${line}: ${need}`);

  it('are those that were released, and those of the docs', () => {
    expect(listed).toMatchInlineSnapshot(`
      [
        "GET /healthz: nothing",
        "GET /: page",
        "GET /metrics: read",
        "POST /webhook: signature",
        "GET /api/v1/session: read",
        "GET /api/v1/diagnostics: read",
        "GET /api/v1/events: read",
        "GET /api/v1/stacks: read",
        "GET /api/v1/stacks/NAME: read",
        "GET /api/v1/stacks/NAME/resources: read",
        "GET /api/v1/stacks/NAME/plan: read",
        "GET /api/v1/stacks/NAME/history: read",
        "GET /api/v1/stacks/NAME/history/RUN: read",
        "POST /api/v1/stacks/NAME/capture-preview: read",
        "POST /api/v1/stacks/NAME/sync: act",
        "POST /api/v1/stacks/NAME/capture: act",
        "POST /api/v1/stacks/NAME/revert: act",
        "POST /api/v1/stacks/NAME/hold: act",
        "POST /api/v1/stacks/NAME/release: act",
        "POST /api/v1/stacks/NAME/approve: act",
        "POST /api/v1/stacks/NAME/suspend: act",
        "POST /api/v1/stacks/NAME/resume: act",
      ]
    `);
    expect(
      [...page.matchAll(/^\| `((?:GET|POST) \S+)` \| (\w+)/gm)].map(([, line, need]) => `${line}: ${need}`),
    ).toEqual(listed);
  });

  it('give what the controller has', async () => {
    const { send, controller, emit } = await startServer();
    const get = async (path: string) => (await send(`GET ${path}`, { token: READ })).body;
    const approval = { id: 'p1', since: '2026-01-31T09:30:00.000Z', reason: 'every plan needs it' };
    expect(await send(`GET ${STACK}/plan`)).toMatchObject({
      status: 404,
      body: { error: 'no plan waits for approval' },
    });
    emit({ type: 'status', stack: NAME, status: statusOf({ approval }) });
    controller.pendingPlan.mockReturnValue({ changes: [] } as never);
    controller.activity.mockReturnValue([runOf()]);
    controller.history.mockResolvedValue([{ id: 7 }] as never);
    controller.runDetails.mockImplementation(async (_, id) => (id === 7 ? ({ run: { id } } as never) : fail('no run')));

    expect(await get('/api/v1/session')).toEqual({ access: 'read', name: 'reader' });
    expect(await get('/api/v1/stacks')).toEqual({ stacks: [statusOf({ approval })] });
    expect(await get(STACK)).toEqual(statusOf({ approval }));
    expect(await get(`${STACK}/resources`)).toEqual({ edition: 3, resources: [] });
    expect(await get(`${STACK}/plan`)).toEqual({ approval, plan: { changes: [] } });
    expect(await get(`${STACK}/history`)).toEqual({ activity: [runOf()], runs: [{ id: 7 }] });
    expect(await get(`${STACK}/history/7`)).toEqual({ run: { id: 7 } });
    expect(await send(`GET ${STACK}/history/8`)).toMatchObject({ status: 404 });
    expect(await get('/api/v1/diagnostics')).toMatchObject({ slots: 4 });
  });

  it("pass each request on, under the token's name", async () => {
    const { send, controller, logged } = await startServer();
    const asked = {
      sync: undefined,
      capture: { addresses: ['a'] },
      revert: { seen: { a: 'f00' } },
      hold: { addresses: ['a'], for: '2h', reason: 'incident' },
      release: { addresses: ['a'] },
      approve: { id: 'p1' },
    };

    for (const [kind, body] of Object.entries(asked))
      expect(await send(`POST ${STACK}/${kind}`, { body })).toMatchObject({ status: 200, body: runOf() });
    for (const verb of ['suspend', 'resume']) expect((await send(`POST ${STACK}/${verb}`)).body).toEqual(statusOf());

    const meant = { ...asked, hold: { addresses: ['a'], forMs: 7_200_000, reason: 'incident' } };
    expect(controller.request.mock.calls).toEqual(
      Object.entries(meant).map(([kind, body]) => [NAME, { ...body, kind, by: 'ci' }]),
    );
    expect(controller.suspend.mock.calls).toEqual([
      [NAME, true],
      [NAME, false],
    ]);
    expect(logged.filter(({ by }) => by === 'ci')).toHaveLength(8);
  });

  it('need not wait for a run, and still tell of a refusal', async () => {
    const { send, controller } = await startServer();
    controller.request.mockReturnValueOnce(new Promise(() => {}));
    controller.request.mockImplementationOnce(async () => fail('it is suspended', 'Resume it.'));

    expect(await send(`POST ${STACK}/sync?wait=false`)).toMatchObject({ status: 202, body: statusOf() });
    expect(await send(`POST ${STACK}/sync?wait=false`)).toMatchObject({
      status: 409,
      body: { error: 'it is suspended', hint: 'Resume it.' },
    });
  });

  it('refuse what is wrong, and ask nothing of the controller', async () => {
    const { send, controller } = await startServer();
    const refusal = async (line: string, body?: unknown) => {
      const answer = await send(line, { body });
      return `${answer.status} ${answer.body.error}`;
    };

    expect([
      await refusal(`POST ${STACK}/sync`, '{'),
      await refusal(`POST ${STACK}/sync`, { by: 'somebody else' }),
      await refusal(`POST ${STACK}/capture`, { adresses: ['a'] }),
      await refusal(`POST ${STACK}/capture`, { addresses: [] }),
      await refusal(`POST ${STACK}/revert`, { seen: {} }),
      await refusal(`POST ${STACK}/hold`, { addresses: ['a'], for: 'ever' }),
      await refusal(`POST ${STACK}/approve`),
      await refusal(`POST ${STACK}/approve`, 'null'),
      await refusal(`GET ${STACK}/sync`),
      await refusal(`POST ${STACK}/destroy`),
      await refusal('POST /api/v1/stacks/other/sync'),
      await refusal('POST /api/v1/stacks/%/sync'),
    ]).toMatchInlineSnapshot(`
      [
        "400 the body is not JSON",
        "400 the request has no key "by"",
        "400 the request has no key "adresses"",
        "400 "addresses" must be filled in",
        "400 "seen" must name a resource",
        "400 "for" must be a time such as 90m, 2h or 3d",
        "400 the request needs "id"",
        "400 the request must be a map",
        "405 this route takes POST",
        "404 there is no such route",
        "404 there is no such stack",
        "400 the stack's name is not URL-encoded",
      ]
    `);
    expect(await send(`POST ${STACK}/sync`, { headers: { 'content-length': String(2 ** 21 + 1) } })).toMatchObject({
      status: 413,
    });
    expect(controller.request.mock.calls).toEqual([]);
  });

  it('quote no fault, as it could hold a secret', async () => {
    const { send, controller, logged } = await startServer();
    controller.history.mockRejectedValue(new TypeError('hunter2'));

    expect(await send(`GET ${STACK}/history`)).toMatchObject({ status: 500, body: { error: 'a fault in trueup' } });
    expect(logged.at(-1)).toMatchObject({ level: 'error', fault: 'TypeError' });
    expect(JSON.stringify(logged)).not.toContain('hunter2');
  });

  it('run one preview at a time, once for equal requests, and let few wait', async () => {
    const { send, controller } = await startServer();
    let finish = () => {};
    const finished = new Promise<void>((resolve) => (finish = resolve));
    controller.previewCapture.mockImplementation(async (_, addresses) => finished.then(() => ({ addresses }) as never));
    const preview = (address: string) =>
      send(`POST ${STACK}/capture-preview`, { token: READ, body: { addresses: [address] } });

    const answers = ['a', 'a', 'b', 'c', 'd', 'e'].map(preview);
    expect(await Promise.race(answers)).toMatchObject({ status: 429 });
    expect(controller.previewCapture.mock.calls).toHaveLength(1);
    finish();

    expect((await Promise.all(answers)).filter(({ status }) => status === 200)).toHaveLength(5);
    expect(controller.previewCapture.mock.calls).toHaveLength(4);
    expect(await preview('e')).toMatchObject({ status: 200, body: { addresses: ['e'] } });
  });

  it('compress a large answer for whoever takes that', async () => {
    const { send, controller } = await startServer();
    controller.resources.mockReturnValue(
      Array.from({ length: 1000 }, (_, index) => ({ address: `r${index}` })) as never,
    );
    const get = (encodings: string) => send(`GET ${STACK}/resources`, { headers: { 'accept-encoding': encodings } });

    const [packed, bare] = [await get('br, gzip'), await get('gzip;q=0')];

    expect(bare.body.resources).toHaveLength(1000);
    expect(JSON.parse(gunzipSync(packed.bytes).toString())).toEqual(bare.body);
  });
});

describe('tokens', () => {
  it('are needed on every route but health', async () => {
    const { send } = await startServer();

    expect(await send('GET /healthz', { token: undefined })).toMatchObject({ status: 200, body: 'ok\n' });
    for (const line of [...linesThat((need) => need !== 'nothing'), 'GET /api/v1/stacks/other', 'GET /other']) {
      for (const token of [undefined, `${ACT}x`]) {
        const { status, bytes } = await send(line, { token });
        expect([line, status, bytes.includes(NAME)]).toEqual([line, 401, false]);
      }
    }
  });

  it('that read cannot act', async () => {
    const { send, controller } = await startServer();

    for (const line of linesThat((need) => need === 'act'))
      expect(await send(line, { token: READ })).toMatchObject({ status: 403 });

    expect([...controller.request.mock.calls, ...controller.suspend.mock.calls]).toEqual([]);
  });

  it('are made once if none is given, and kept from others and from the log', async () => {
    const folder = scratchFolder();
    const { send, pageUrl, url, logged } = await startServer({ env: {}, folder });
    const token = readFileSync(join(folder, 'token'), 'utf8').trim();

    expect(statSync(join(folder, 'token')).mode & 0o777).toBe(0o600);
    expect(pageUrl).toBe(`${url}/#token=${token}`);
    expect((await send('GET /api/v1/session', { token })).body).toEqual({ access: 'act', name: 'admin' });
    expect(JSON.stringify(logged)).not.toContain(token);
    expect((await startServer({ env: {}, folder })).pageUrl).toContain(token);
    expect((await startServer({ folder })).pageUrl).not.toContain('#');
  });

  it('in a folder can be rotated and revoked, with their event streams', async () => {
    const secretsFolder = scratchFolder({ 'ana.act': `\ufeff${ACT}\r\n` });
    const { send, clock, url, logged } = await startServer({ env: {}, secretsFolder });
    const nameOf = async (token: string) => (await send('GET /api/v1/session', { token })).body.name;
    const stream = await open(url, 'GET /api/v1/events', { token: ACT });
    const ended = new Promise((resolve) => stream.resume().on('close', resolve));
    expect(await nameOf(ACT)).toBe('ana');

    writeFileSync(join(secretsFolder, 'ana.act'), READ);
    writeFileSync(join(secretsFolder, 'weak.act'), 'short');
    await clock.advance(15_000);
    await ended;
    expect([await nameOf(ACT), await nameOf(READ), await nameOf('short')]).toEqual([undefined, 'ana', undefined]);

    rmSync(secretsFolder, { recursive: true });
    await clock.advance(1000);
    expect(await nameOf(READ)).toBeUndefined();
    expect(logged.filter(({ level }) => level === 'error')).toHaveLength(2);
  });

  it.each([
    [
      { TRUEUP_SERVE_TOKEN: 'hunter2' },
      'the token in TRUEUP_SERVE_TOKEN must be 16 or more ASCII characters, with no space',
    ],
    [
      { TRUEUP_SERVE_TOKEN: ACT, TRUEUP_SERVE_READ_TOKEN: ACT },
      'the token in TRUEUP_SERVE_READ_TOKEN is also that of "admin"',
    ],
    [{ TRUEUP_SERVE_NOTIFY_URL: 'hooks/hunter2' }, 'TRUEUP_SERVE_NOTIFY_URL holds no usable URL'],
  ])('that are unfit keep it from starting: %o', async (env, message) => {
    await expect(startServer({ env })).rejects.toMatchObject({ message });
  });

  it("leave the process's environment", async () => {
    vi.stubEnv('TRUEUP_SERVE_TOKEN', ACT);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { send, clock } = await startServer({ env: process.env });
    await clock.advance(1000);

    expect(process.env.TRUEUP_SERVE_TOKEN).toBeUndefined();
    expect(await send('GET /api/v1/session')).toMatchObject({ status: 200 });
  });
});

describe('the guards', () => {
  it('take only the names that the server goes by', async () => {
    const { send } = await startServer({
      allowedHosts: ['Trueup.ops.svc', '*.example.org'],
      publicUrl: 'https://up.example.com',
    });
    const own = ['localhost:1', '10.1.2.3:9470', '[::1]:9470', 'trueup.OPS.svc.:80', 'a.example.org', 'up.example.com'];
    const foreign = [
      'example.net',
      'localhost.example.net',
      '127.0.0.1.example.net',
      'aexample.org',
      'example.net:1@localhost',
    ];
    const statusFor = async (host: string, line = 'GET /metrics') => (await send(line, { headers: { host } })).status;

    for (const host of own) expect([host, await statusFor(host)]).toEqual([host, 200]);
    for (const host of foreign) expect([host, await statusFor(host)]).toEqual([host, 403]);
    expect([await statusFor('example.net', 'GET /'), await statusFor('example.net', 'GET /healthz')]).toEqual([
      403, 200,
    ]);
  });

  it("refuse other sites' requests, even with a token, but not their links to the page", async () => {
    const { send, url } = await startServer({ publicUrl: 'https://up.example.com' });
    const statusFor = async (headers: Record<string, string>) => (await send(`POST ${STACK}/sync`, { headers })).status;

    for (const origin of ['https://example.net', 'null', 'http://127.0.0.1:1'])
      expect(await statusFor({ origin })).toBe(403);
    for (const site of ['cross-site', 'same-site']) expect(await statusFor({ 'sec-fetch-site': site })).toBe(403);
    for (const origin of [url, 'https://up.example.com']) expect(await statusFor({ origin })).toBe(200);
    expect(await statusFor({ origin: 'https://proxy.example.com', 'sec-fetch-site': 'same-origin' })).toBe(200);
    const { status, headers, body } = await send('GET /', {
      token: undefined,
      headers: { 'sec-fetch-site': 'cross-site' },
    });
    expect([status, body.slice(0, 15)]).toEqual([401, '<!doctype html>']);
    expect(headers['content-security-policy']).toContain('script-src');
  });

  it('mark every answer as not to be cached, framed or sniffed', async () => {
    const { send } = await startServer();

    for (const line of ['GET /', 'GET /api/v1/stacks', 'GET /other']) {
      expect((await send(line)).headers).toMatchObject({
        'cache-control': 'no-store',
        'x-content-type-options': 'nosniff',
        'content-security-policy': expect.stringContaining("frame-ancestors 'none'"),
      });
    }
  });
});

describe('events', () => {
  it('reach a reader in order, with heartbeats, until the server closes', async () => {
    const { url, emit, clock, close } = await startServer();
    const stream = await open(url, 'GET /api/v1/events', { token: READ });
    let text = '';
    stream.on('data', (chunk) => (text += chunk));
    const ended = once(stream, 'end');

    emit({ type: 'notice', stack: NAME, level: 'info', text: 'two\n\ndata: lines' });
    await clock.advance(15_000);
    emit({ type: 'dropped', stack: NAME });
    await close();
    await ended;

    expect(text.split('\n\n')).toEqual([
      ': open',
      String.raw`data: {"type":"notice","stack":"shop/prod","level":"info","text":"two\n\ndata: lines"}`,
      ':',
      'data: {"type":"dropped","stack":"shop/prod"}',
      '',
    ]);
  });

  it('are not kept for a reader that does not read, and have a limit of readers', async () => {
    const { url, emit, send } = await startServer();
    await Promise.all(Array.from({ length: 64 }, () => open(url, 'GET /api/v1/events', { token: READ })));
    expect(await send('GET /api/v1/events')).toMatchObject({ status: 429 });

    const step = { type: 'step', stack: NAME, action: 'update', address: 'a'.repeat(2 ** 20) } as const;
    for (let round = 0; round < 6; round++) emit(step);

    expect((await send('GET /metrics')).body).toContain('\ntrueup_event_streams 0\n');
  });
});

describe('the webhook', () => {
  const SECRET = 'what the forge was told';
  const signed = (body: string, secret = SECRET) => createHmac('sha256', secret).update(body).digest('hex');
  const push = JSON.stringify({
    repository: { clone_url: 'https://example.com/acme/infra.git', ssh_url: 'git@example.com:acme/infra.git' },
  });
  const form = new URLSearchParams({ payload: push }).toString();
  const start = async () => {
    const onWebhook = vi.fn<() => void>();
    const bed = await startServer({ env: { TRUEUP_SERVE_WEBHOOK_SECRET: SECRET }, onWebhook });
    const deliver = async (body: string, headers: Record<string, string>) =>
      (await bed.send('POST /webhook', { token: undefined, body, headers })).status;
    return { ...bed, onWebhook, deliver };
  };

  it.each([
    ['GitHub', push, { 'x-hub-signature-256': `sha256=${signed(push)}` }],
    ['GitHub, as a form', form, { 'x-hub-signature-256': `sha256=${signed(form)}` }],
    ['Gitea', push, { 'x-gitea-signature': signed(push) }],
    ['GitLab', '{"project":{"git_http_url":"https://example.com/acme/infra.git"}}', { 'x-gitlab-token': SECRET }],
  ])('of a stand-in for %s starts a look at its repository, by any address', async (_, body, headers) => {
    const { deliver, controller, onWebhook } = await start();
    const around = { folder: '/', env: {}, locate: () => undefined };
    const repos = ['http://forge.svc:3000/acme/infra', 'https://example.com/acme/other'];
    controller.definitions.mockReturnValue(
      await Promise.all(repos.map((repo) => defineStack(NAME, { repo, pullRequests: 'off' }, around))),
    );
    controller.poll.mockReturnValue(new Promise(() => {}));

    expect(await deliver(body, headers)).toBe(202);

    const keys = ['example.com/acme/infra', 'forge.svc:3000/acme/infra'];
    expect([controller.poll.mock.calls, onWebhook.mock.calls]).toEqual([[[keys]], [[keys]]]);
  });

  it('is refused unless all of it is signed with the secret', async () => {
    const { deliver, controller } = await start();

    expect([
      await deliver(push, {}),
      await deliver(push, { 'x-gitlab-token': 'another' }),
      await deliver(push, { 'x-hub-signature-256': `sha256=${signed(push, 'another')}` }),
      await deliver(`${push} `, { 'x-gitea-signature': signed(push) }),
      await deliver(push, { 'x-gitea-signature': '' }),
      await deliver('', { 'x-gitea-signature': signed(''), 'content-length': String(26 * 2 ** 20) }),
      await deliver('{', { 'x-gitlab-token': SECRET }),
      await deliver('{"zen":"it names no repository"}', { 'x-gitlab-token': SECRET }),
    ]).toEqual([401, 401, 401, 401, 401, 413, 400, 202]);
    expect(controller.poll.mock.calls).toEqual([]);
  });

  it('of a very large push starts a look at all', async () => {
    const { deliver, controller } = await start();
    const body = push + ' '.repeat(2 ** 20);

    expect(await deliver(body, { 'x-gitea-signature': signed(body) })).toBe(202);
    expect(controller.poll.mock.calls).toEqual([[undefined]]);
  });
});

describe('the log', () => {
  it('has changes, failures and new problems, and no sync that did nothing', async () => {
    const { end, emit, logged } = await startServer();
    const origin = { file: 'trueup.yaml', line: 3, column: 5 };
    const failing = { health: 'failing', problems: [{ severity: 'error', message: 'bad key', origin }] } as const;
    end({});
    logged.length = 0;

    end({});
    emit({ type: 'step', stack: NAME, address: 'conf', action: 'update' });
    emit({ type: 'step', stack: NAME, address: 'conf', action: 'update', result: 'done' });
    end({ summary: '1 updated', done: { update: 1 }, runs: [4] });
    end({ outcome: 'failed', summary: 'bad key' }, failing);
    end({ outcome: 'failed', summary: 'bad key' }, failing);

    expect(logged).toMatchObject([
      { level: 'info', stack: NAME, message: 'update conf', result: 'done' },
      { level: 'info', message: '1 updated', operation: 'routine', run: 4, seconds: 2 },
      { level: 'error', outcome: 'failed' },
      { level: 'error', message: 'bad key', ...origin },
      { level: 'info', health: 'failing' },
      { level: 'error', outcome: 'failed' },
    ]);
  });

  it('keeps live text on its line, and from the terminal', () => {
    const lines: string[] = [];
    const write = (line: string) => void lines.push(line);
    const text = 'a\nb\x1b[2J\x9b';

    for (const paint of [plain, undefined]) createLog({ write, paint }).warn(text, { stack: 'web', by: text });

    const shown = String.raw`a\nb\u001b[2J\u009b`;
    expect(lines[0]?.slice(9)).toBe(`warn  web: ${shown} (by=${shown})`);
    expect(JSON.parse(lines[1] ?? '')).toMatchObject({ message: text });
    expect(lines.join('')).not.toMatch(/\p{Cc}/u);
  });
});

describe('metrics', () => {
  it('count the runs, are all in the docs, and have five series for a stack until it is dropped', async () => {
    const { end, emit, send } = await startServer();
    const scrape = async (): Promise<string[]> => (await send('GET /metrics', { token: READ })).body.split('\n');
    end({ done: { update: 2 } });
    end({ captured: 1 }, { health: 'drifted', counts: { ...COUNTS, drifted: 3 } });

    const lines = await scrape();

    expect(lines).toEqual(
      expect.arrayContaining([
        'trueup_runs_total{operation="routine",outcome="succeeded"} 2',
        'trueup_run_seconds_total{operation="routine"} 4',
        'trueup_changes_total{action="update"} 2',
        'trueup_captures_total 1',
        'trueup_stacks{health="drifted"} 1',
        'trueup_stack_health{stack="shop/prod",health="drifted"} 1',
        'trueup_stack_drifted_resources{stack="shop/prod"} 3',
      ]),
    );
    const names = lines.flatMap((line) => /^# TYPE trueup_(\w+)/.exec(line)?.[1] ?? []);
    expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
    emit({ type: 'dropped', stack: NAME });
    await until(async () => expect(await scrape()).toHaveLength(lines.length - 5));
  });
});
