import { readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { ZodObject } from 'zod';
import { ROOT } from '../../scripts/project.js';
import { DEFAULT_SETTINGS } from '../../src/controller/definition.ts';
import { readServeConfig } from '../../src/controller/serve/config.ts';
import { SERVED_SCHEMA } from '../../src/controller/serve/schema.ts';
import { diagnosticsOf } from '../../src/support/problems.ts';
import { scratchFolder } from '../scratch.ts';

function read(text: string, files: Record<string, string> = {}) {
  const folder = scratchFolder({ ...files, 'serve.yaml': text });
  return { folder, stacks: readServeConfig(join(folder, 'serve.yaml'), { KEPT: 'a', GONE: 'b' }) };
}

const problemsOf = (text: string) =>
  read(text).stacks.then(
    () => [],
    (error: unknown) =>
      diagnosticsOf(error).map(({ origin, message }) => `${basename(origin?.file ?? '')}:${origin?.line} ${message}`),
  );

describe('the config of serve', () => {
  it('has an example that loads, and every key in the docs', async () => {
    const page = readFileSync(join(ROOT, 'docs/serve-config.md'), 'utf8');

    expect(await readServeConfig(join(ROOT, 'examples/serve/serve.yaml'), {})).toMatchObject([
      {
        name: 'shop/staging',
        timing: { periodSeconds: 300 },
        request: { environment: 'staging', defaults: { onDrift: 'revert' } },
      },
      {
        name: 'shop/prod',
        requireApproval: true,
        request: { params: { replicas: 3 }, defaults: { onDrift: 'capture' } },
      },
      {
        timing: { schedule: '0 7 * * 1-5', timezone: 'Europe/Madrid' },
        maxDeletes: 0,
        source: { path: 'aws', branch: 'main' },
      },
    ]);
    expect(Object.keys((SERVED_SCHEMA as ZodObject).shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
  });

  it('gives a bare stack the usual settings, on the folder of the file', async () => {
    const { folder, stacks } = read('\ufeffversion: 1\r\nstacks:\r\n  web: {}\r\n');

    expect(await stacks).toMatchObject([{ ...DEFAULT_SETTINGS, source: { kind: 'folder', folder } }]);
  });

  it("puts a stack's own keys before the defaults, and passes over those it has no use for", async () => {
    const { stacks } = read(`version: 1
defaults: { schedule: 0 7 * * *, timezone: Asia/Tokyo, branch: live, params: { a: 1, b: 1 }, retryDelay: 30s }
stacks:
  one: { path: one, interval: 30d, params: { b: 2 }, timeout: 1h30m }
  two: { repo: two.git, schedule: 0 8 * * * }
`);

    const [one, two] = await stacks;

    expect(one).toMatchObject({ request: { params: { a: 1, b: 2 } }, retryDelayMs: 30_000, timeoutMs: 5_400_000 });
    expect([one?.timing, two?.timing]).toEqual([
      { periodSeconds: 2_592_000 },
      { schedule: '0 8 * * *', timezone: 'Asia/Tokyo' },
    ]);
    expect(two?.source).toMatchObject({ branch: 'live', path: '.' });
  });

  it('reads variables and credentials anew for each use', async () => {
    const { folder, stacks } = read(
      'version: 1\nstacks:\n  web: { repo: web.git, credentials: git, variables: { A: text, B: { file: b }, GONE: null } }\n',
      { b: 'first\n', 'git/password': 'first' },
    );
    const [web] = await stacks;
    for (const name of ['b', 'git/password']) writeFileSync(join(folder, name), 'second\n');

    expect(await web?.variables()).toEqual({ KEPT: 'a', A: 'text', B: 'second' });
    expect(web?.source.kind === 'git' && (await web.source.credentials())).toMatchObject({ password: 'second' });
  });

  it('gives a stack another version only if its settings differ', async () => {
    const versionOf = async (keys: string) =>
      (await read(`version: 1\nstacks:\n  web: { repo: "https://example.com/a.git", ${keys} }\n`).stacks)[0]?.version;
    const others = [
      'interval: 2m',
      'branch: b',
      'params: { a: 1 }',
      'variables: { A: b }',
      'suspend: true',
      'poll: 5s',
      'adopt: false',
    ];

    expect(await versionOf('adopt: false, interval: 60s')).toBe(await versionOf(''));
    expect(new Set(await Promise.all(others.map(versionOf))).size).toBe(others.length);
  });

  it('names each misshapen key with its line', async () => {
    expect(
      await problemsOf(`version: 2
stacks:
  web:
    intervall: 5m
    poll: 30
    timeout: soon
    maxDeletes: -1
    syncPolicy: read
    variables: { PORT: 80 }
  empty:
`),
    ).toMatchInlineSnapshot(`
      [
        "serve.yaml:1 "version" must be 1",
        "serve.yaml:9 "stacks.web.variables.PORT" must be text or a map or empty",
        "serve.yaml:5 "stacks.web.poll" must be a time with its unit, such as 30s, 5m, 2h or 1d",
        "serve.yaml:8 "stacks.web.syncPolicy" must be full-control or apply or create-only or observe",
        "serve.yaml:7 "stacks.web.maxDeletes" must be at least 0",
        "serve.yaml:6 "stacks.web.timeout" must be a time such as 30s, 5m, 2h or 1d",
        "serve.yaml:4 "stacks.web" has no key "intervall"",
        "serve.yaml:10 "stacks.empty" must be a map",
      ]
    `);
    expect(await problemsOf('')).toMatchInlineSnapshot(`
      [
        "serve.yaml:1 the config needs "version"",
        "serve.yaml:1 the config needs "stacks"",
      ]
    `);
  });

  it('names each wrong value with its line, and one of the defaults only once', async () => {
    expect(
      await problemsOf(`version: 1
defaults: { timezone: Mars/Olympus }
stacks:
  a: { path: a, schedule: 61 * * * * }
  b: { path: b, schedule: 0 * * * *, interval: 1m }
  c: { path: c, timezone: UTC, branch: main, variables: { A-B: c } }
  d: { repo: "ftp://me:hunter2@example.com/d", branch: a..b, path: ../d }
  e: { repo: e.git, path: e, file: ../../x.yaml, captures: files }
  ../f: {}
  g: { path: g }
  h: { path: ./g/, file: trueup.yaml, params: { a: 1 } }
  G: { path: other }
  i: { repo: i.git, path: a, file: ../b.yaml }
  j: { repo: i.git, file: b.yaml }
  k: { path: k, state: s3://states/k }
  l: { path: l, state: "s3://states/k/?lockSeconds=90" }
  m: { path: m, state: elsewhere }
`),
    ).toMatchInlineSnapshot(`
      [
        "serve.yaml:4 its schedule is wrong: Invalid value for minute: 61",
        "serve.yaml:2 there is no time zone "Mars/Olympus"",
        "serve.yaml:5 "schedule" cannot go with "interval"",
        "serve.yaml:6 "branch" needs "repo"",
        "serve.yaml:6 "timezone" needs "schedule"",
        "serve.yaml:6 "A-B" cannot be the name of a variable",
        "serve.yaml:7 the repository's URL "ftp://example.com/d" does not start with one of: https, http, ssh, git, file",
        "serve.yaml:7 "a..b" cannot be the name of a branch",
        "serve.yaml:7 "path" must be inside the repository",
        "serve.yaml:8 "file" must be inside the repository",
        "serve.yaml:8 captures would be lost in a repository's temporary checkout",
        "serve.yaml:9 "../f" cannot be a stack's name",
        "serve.yaml:11 "h" is the same stack as "g"",
        "serve.yaml:12 "G" differs only in case from "g"",
        "serve.yaml:14 "j" is the same stack as "i"",
        "serve.yaml:16 "l" has the same "state" as "k"",
        "serve.yaml:17 "elsewhere" is not the address of a state",
      ]
    `);
  });
});
