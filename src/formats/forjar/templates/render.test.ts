import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadConfig, type Options } from '../../../../test/formats/forjar-harness.ts';
import { reveal, Secret, UNKNOWN } from '../../../model/value.ts';

async function rendered(template: string, more = '', options: Options = {}) {
  const loaded = await loadConfig(
    `resources: { a: { type: file, path: /a, content: ${JSON.stringify(template)} }, b: { type: file, path: /b } }
params: { name: " My App ", none: null, list: [a], again: "{{params.name}}", version: 1.10 }
machines: { web-1: { hostname: h, addr: 192.0.2.1 } }\n${more}`,
    options,
  );
  const declaration = loaded.source.declarations.find(({ address }) => address.id === 'a');
  return { ...loaded, value: declaration?.spec.content, obstacle: declaration?.obstacle };
}

describe('templates', () => {
  it.each([
    ['{{ params.version }}|{{params.none}}|}}', '1.10||}}'],
    ['{{params.again}}', '{{params.name}}'],
    ['{{machine.web-1.addr}} {{machine.web-1.user}} {{machine.web-1.arch}}', '192.0.2.1 root x86_64'],
    ['{{upper(replace(trim(params.name), " ", \'_\'))}} {{lower(ABC)}}', 'MY_APP abc'],
    ['{{default(params.none, "a, (b)")}} {{default("params.name", x)}}', 'a, (b) params.name'],
    ['{{join("a, b", "$&")}} {{split("a:b", ":")}}', 'a$&b a,b'],
    ['{{env(STAGE)}}', 'prod'],
    // The digest of no bytes, from BLAKE3's own test vectors.
    ['{{b3sum("")}}', 'af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262'],
  ])('%s', async (template, text) => {
    expect((await rendered(template, '', { env: { STAGE: 'prod' } })).value).toBe(text);
  });

  it.each([
    ['{{default(params.nope, x)}}', 'there is no param "nope"'],
    ['{{params.constructor}}', 'there is no param "constructor"'],
    ['{{params.list}}', 'param "list" is a list or a map'],
    ['{{machine.arch}}', 'there is no {{machine.arch}} here'],
    ['{{ .Values.x }}', 'a pair of double braces holds no name that forjar has'],
    ['a {{ b', 'a "{{" is never closed'],
    ['{{uper(a)}}', 'there is no template function "uper"'],
    ['{{replace(a, b)}}', 'replace() takes 3 arguments'],
    ['{{upper("a)}}', 'a call in a template is malformed'],
    [`{{${'trim('.repeat(200)}a${')'.repeat(200)}}}`, 'calls nest deeper than the limit of 100'],
    [`{{${'replace('.repeat(9)}a${', a, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa)'.repeat(9)}}}`, 'limit of 32 MiB'],
  ])('refuses %.40s', async (template, message) => {
    expect((await rendered(template)).errors).toEqual([expect.stringContaining(message)]);
  });
});

describe('secrets', () => {
  it('come from the environment, and hide all that is made of them', async () => {
    const { value, context } = await rendered('x{{upper(secrets.db-pass)}}', '', {
      env: { FORJAR_SECRET_DB_PASS: 'hunter22' },
    });
    expect(value).toBeInstanceOf(Secret);
    expect(reveal(value ?? null)).toBe('xHUNTER22');
    expect(context.secrets.foundIn('hunter22')).toBe(true);
  });

  it('are recognised even if nothing reads them', async () => {
    const { context } = await rendered('x', '', { env: { FORJAR_SECRET_SPARE: 'hunter22' } });
    expect(context.secrets.foundIn('a hunter22')).toBe(true);
  });

  it('come from files', async () => {
    const files = { 'keys/token': 'from a file\n' };
    const { value } = await rendered('{{secrets.token}}', 'secrets: { provider: file, path: keys }', { files });
    expect(reveal(value ?? null)).toBe('from a file');
  });

  it.each([
    ['{{secrets.token}}', '', 'FORJAR_SECRET_TOKEN is not set'],
    ['{{secrets.token}}', 'secrets: { provider: file, path: keys }', 'there is no file'],
    ['{{secrets.token}}', 'secrets: { provider: sops }', 'secrets.enc.yaml'],
    ['{{secrets.token}}', 'secrets: { provider: op }', '"op"'],
    [`key=ENC[age,${'YWJj'.repeat(9)}]`, '', 'there is no age key'],
    ['{{env(NOPE)}}', '', 'NOPE is not set'],
    ['{{data.d}}', 'data: { d: { type: command, value: "echo why >&2; exit 3" } }', 'exited with status 3: why'],
  ])('%s with %j blocks only what uses it', async (template, more, detail) => {
    const { value, obstacle, errors, warnings, at } = await rendered(template, more);
    expect([errors, reveal(value ?? null), at('b').obstacle]).toEqual([[], UNKNOWN, undefined]);
    expect(obstacle?.detail).toContain(detail);
    expect(warnings).toEqual([expect.stringContaining(detail)]);
  });
});

describe('data', () => {
  const lock = { 'other/forjar.lock.yaml': 'last_apply: "2020-01-01T00:00:00Z"\noutputs: { ip: 192.0.2.7 }' };

  it.each([
    ['{ type: file, value: VERSION }', '1.2'],
    ['{ type: file, value: missing, default: none }', 'none'],
    ['{ type: command, value: "echo {{params.version}}" }', '1.10'],
    ['{ type: dns, value: 127.0.0.1 }', '127.0.0.1'],
    ['{ type: forjar-state, state_dir: other, outputs: [nope, ip] }', '192.0.2.7'],
    ['{ type: forjar-state, state_dir: other }', '{"ip":"192.0.2.7"}'],
  ])('%s', async (source, text) => {
    const files = { VERSION: ' 1.2\n', ...lock };
    expect((await rendered('{{data.d}}', `data: { d: ${source} }`, { files })).value).toBe(text);
  });

  it('warns of a stale state', async () => {
    const more = 'data: { d: { type: forjar-state, state_dir: other, max_staleness: 7d } }';
    expect((await rendered('{{data.d}}', more, { files: lock })).warnings).toEqual(['4: data source "d" is stale']);
  });

  it('refuses a source that reads itself', async () => {
    const { errors } = await rendered('{{data.d}}', 'data: { d: { type: file, value: "{{data.d}}" } }');
    expect(errors).toEqual(['4: {{data.d}} rests on itself']);
  });

  const counting = 'data: { d: { type: command, value: "echo ran >> log" } }';

  it('runs a command once a run', async () => {
    const { load, folder } = await rendered('{{data.d}}{{data.d}}', counting);
    await load();
    expect(readFileSync(join(folder, 'log'), 'utf8')).toBe('ran\n');
  });

  it('runs no command for a mere check', async () => {
    const { folder, value, source } = await rendered('{{data.d}}', counting, { secrets: 'skipped' });
    expect([value, source.diagnostics, existsSync(join(folder, 'log'))]).toEqual([UNKNOWN, [], false]);
  });
});
