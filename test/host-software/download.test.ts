import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../src/model/bytes.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { findDownloads } from '../../src/platforms/host/software/download/find.ts';
import { enter, localSite } from '../conformance/host/site.ts';
import { lacks } from '../needs.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { tar, tgz } from './archives.ts';
import { describeDownloads } from './download-suite.ts';
import { cutShort, redirect, serve, serveGitHub } from './server.ts';

describeDownloads('on the local machine', localSite);

function stackOf(spec: PlainMap, more = '') {
  const fields = Object.entries({ path: 'bin/tool', ...spec }).map(
    ([key, it]) => `      ${key}: ${JSON.stringify(it)}\n`,
  );
  return `version: 1\nresources:\n  tool:\n    type: host.download\n${more}    spec:\n${fields.join('')}`;
}

const projectOf = (spec: PlainMap, more?: string) => new Project({ 'trueup.yaml': stackOf(spec, more) });

/** A `PATH` with all the system's programs but these. */
function pathWithout(...programs: string[]) {
  const folder = scratchFolder();
  execFileSync('sh', ['-c', `ln -s /usr/bin/* .; rm -f ${programs.join(' ')}`], { cwd: folder });
  return folder;
}

describe('a download from a URL', () => {
  it('is fetched once, and again when it is changed live or in the source', async () => {
    const { url, requests } = await serve({ '/1': 'one', '/2': 'two' });
    const project = projectOf({ url: `${url}/1` });
    await project.apply();
    expect([await project.plan(), requests.length]).toEqual([[], 1]);

    project.write('bin/tool', 'edited');
    expect(await project.plan()).toEqual(['update tool (drift)']);
    expect((await project.run('capture', '--yes')).output).toContain('its content has changed');
    await project.apply();
    expect(project.read('bin/tool')).toBe('one');

    project.edit('trueup.yaml', `${url}/1`, `${url}/2`);
    expect(await project.plan()).toEqual(['update tool (source-changed)']);
    await project.apply();
    expect([project.read('bin/tool'), await project.plan()]).toEqual(['two', []]);
    await project.must('destroy', '--yes');
    expect(project.has('bin')).toBe(false);
  });

  it('has its mode captured, and changed without a fetch', async () => {
    const { url, requests } = await serve({ '/1': 'one' });
    const project = projectOf({ url: `${url}/1`, mode: '0755' });
    const source = project.read();
    await project.apply();
    execFileSync('chmod', ['700', project.path('bin/tool')]);
    expect((await project.run('drift')).status).toBe(2);
    await project.capture();
    expect([project.read(), await project.plan()]).toEqual([source.replace('0755', '0700'), []]);
    project.write('trueup.yaml', source);
    await project.apply();
    expect([statSync(project.path('bin/tool')).mode & 0o777, requests.length]).toEqual([0o755, 1]);
  });

  it('adopts a file that has the checksum, and takes a new mirror for no change', async () => {
    const { url, requests } = await serve();
    const project = projectOf({ url: `${url}/1`, checksum: sha256('one') });
    project.write('bin/tool', 'one');
    expect(await project.plan()).toEqual(['adopt tool (exists)']);
    await project.apply();
    project.edit('trueup.yaml', `${url}/1`, `${url}/mirror`);
    expect([await project.plan(), requests]).toEqual([[], []]);
  });

  it('does not overwrite drift that is to be left', async () => {
    const { url } = await serve({ '/1': 'one', '/2': 'two' });
    const project = projectOf({ url: `${url}/1` }, '    onDrift: report\n');
    await project.apply();
    project.write('bin/tool', 'edited');
    project.edit('trueup.yaml', `${url}/1`, `${url}/2`);
    expect((await project.run('apply', '--yes')).output).toContain('would overwrite that drift');
    expect(project.read('bin/tool')).toBe('edited');
  });

  it('is fetched again when "extract" leaves its declaration', async () => {
    const archive = tgz({ tool: 'one' });
    const { url } = await serve({ '/1': archive });
    const project = projectOf({ url: `${url}/1`, extract: 'tool' });
    await project.apply();
    project.write('trueup.yaml', stackOf({ url: `${url}/1` }));
    await project.apply();
    expect([statSync(project.path('bin/tool')).size, await project.plan()]).toEqual([archive.length, []]);
  });

  it.each([{}, { unpack: true }])('is removed by a declaration of absence that has only its path: %j', async (how) => {
    const { url } = await serve({ '/1': tgz({ 'a/b': 'one' }) });
    const project = projectOf({ url: `${url}/1`, ...how });
    await project.apply();
    project.remove('.trueup');
    project.write('trueup.yaml', stackOf({}, '    absent: true\n'));
    await project.apply();
    expect([readdirSync(project.path('bin')), await project.plan()]).toEqual([[], []]);
  });

  it('clashes with a file at its path, and destroys no directory there', async () => {
    const { url } = await serve();
    const project = projectOf({ url });
    project.write('bin/tool/kept', '');
    expect((await project.run('apply', '--yes')).output).toContain('a directory is at this path');
    project.write('trueup.yaml', `${project.read()}  twin: { type: host.file, spec: { path: ./bin//tool } }\n`);
    expect(await project.run('validate')).toMatchObject({ status: 1, output: expect.stringContaining('twin') });
  });

  it('copies a file of the host', async () => {
    const project = projectOf({ url: `file://${scratchFolder({ 'a b': 'one' })}/a%20b` });
    await project.apply();
    expect(project.read('bin/tool')).toBe('one');
  });

  it.for(['xz', 'bzip2', 'zstd'])('opens a tar that %s has packed', async (tool, { skip }) => {
    if (lacks(tool)) skip();
    const { url } = await serve({ '/1': execFileSync(tool, { input: tar({ 'a/tool': 'one' }) }) });
    const project = projectOf({ url: `${url}/1`, extract: 'tool' });
    await project.apply();
    expect(project.read('bin/tool')).toBe('one');
  });

  it.skipIf(lacks('wget'))('is fetched by wget where there is no curl', async () => {
    const other = await serve({ '/1': 'one' });
    const { url, requests } = await serve({ '/1': redirect(`${other.url}/1`), '/cut': cutShort });
    const project = projectOf({ url: `${url}/1`, token: 'sesame-sesame\n' });
    project.env.PATH = pathWithout('curl');
    await project.apply();
    expect(requests[0]?.headers).toMatchObject({
      authorization: 'Bearer sesame-sesame',
      'user-agent': expect.stringMatching(/^Wget/),
    });
    expect(other.requests[0]?.headers.authorization).toBeUndefined();
    for (const [route, message] of Object.entries({ cut: 'the connection broke', none: 'status 404' })) {
      project.write('trueup.yaml', stackOf({ url: `${url}/${route}` }));
      expect((await project.run('apply', '--yes')).output).toContain(message);
    }
    expect(project.read('bin/tool')).toBe('one');
  });

  it.each([
    [['curl', 'wget'], {}, 'the host has neither curl nor GNU wget'],
    [['b3sum'], { checksum: `blake3:${'0'.repeat(64)}` }, 'the host has no b3sum'],
  ])('says that the host lacks %j', async (programs, fields, message) => {
    const { url } = await serve({ '/1': 'one' });
    const project = projectOf({ url: `${url}/1`, ...fields });
    project.env.PATH = pathWithout(...programs);
    expect((await project.run('apply', '--yes')).output).toContain(message);
    expect(project.has('bin')).toBe(false);
  });

  it('shows no credentials that its declaration holds', async () => {
    const { url } = await serve();
    const fields = { url: url.replace('//', '//me:hush-one@'), token: 'hush-two', headers: { 'X-Key': 'hush-three' } };
    const project = projectOf(fields);
    for (const command of [['plan'], ['plan', '--json'], ['render'], ['apply', '--yes'], ['history']])
      expect((await project.run(...command)).output).not.toContain('hush');
  });

  it.each<[PlainMap, string]>([
    [{}, 'does not say what to download'],
    [{ url: 'example.test/a' }, 'must be a URL'],
    [{ url: 'file:///a', github: { repo: 'a/b' } }, 'both given'],
    [{ github: { repo: 'a/..' } }, 'must be OWNER/NAME'],
    [{ url: 'file:///a', checksum: 'sha256:abc' }, 'must be ALGORITHM:HEX'],
    [{ url: 'file:///a', extract: 'a', unpack: true }, 'both given'],
    [{ url: 'file:///a', strip: 1 }, 'no meaning without "unpack"'],
    [{ url: 'file:///a', headers: { A: 'b\r\nC: d' } }, 'one line'],
  ])('is refused as %j', async (spec, message) => {
    expect(await projectOf(spec).run('validate')).toMatchObject({
      status: 1,
      output: expect.stringContaining(message),
    });
  });

  it('is found by its path and URL, as a declaration that changes nothing', async () => {
    const [{ host, folder, sh }, { url, requests }] = await Promise.all([enter(localSite), serve()]);
    await sh('printf one >tool; touch known');
    const names = [`${folder}/tool=${url}/a?b=c`, `${folder}/known=${url}`, `${folder}/none=${url}`, `${folder}/bare`];
    const { found, leftOut, unread } = await findDownloads(host, names, { names: (path) => path.endsWith('known') });
    expect([found.length, leftOut.length, unread.length]).toEqual([1, 1, 2]);
    expect(found[0]?.spec).toMatchObject({ url: `${url}/a?b=c`, checksum: `sha256:${sha256('one')}` });
    expect([await projectOf(found[0]!.spec).plan(), requests]).toEqual([['adopt tool (exists)'], []]);
  });
});

describe('a download from a GitHub release', () => {
  async function released(fields: PlainMap, options?: Parameters<typeof serveGitHub>[0], more: PlainMap = {}) {
    const github = await serveGitHub(options);
    github.publish('v1', { 'tool-linux.tgz': tgz({ tool: 'one' }), 'tool-linux.tgz.sha256': '', 'tool-mac.zip': '' });
    const release = { repo: 'acme/tool', api: github.api.url, asset: '*linux*', ...fields };
    return { ...github, project: projectOf({ github: release, extract: 'tool', ...more }) };
  }

  it('follows the latest, which is no drift', async () => {
    const { project, publish } = await released({});
    await project.apply();
    expect([project.read('bin/tool'), await project.plan()]).toEqual(['one', []]);
    publish('v2', { 'tool-linux': 'two' });
    expect((await project.run('drift')).status).toBe(0);
    expect((await project.run('plan')).output).toContain('the latest release is now v2');
    await project.apply();
    expect([project.read('bin/tool'), await project.plan()]).toEqual(['two', []]);
  });

  it('asks nothing more about a tag that it has', async () => {
    const { project, publish, lookUps } = await released({ tag: 'v1' });
    publish('v2', { 'tool-linux': 'two' });
    await project.apply();
    expect([project.read('bin/tool'), await project.plan(), lookUps()]).toEqual(['one', [], 1]);
  });

  it('is blocked, not absent, when the rate limit is used up', async () => {
    const { project, api, latest } = await released({});
    await project.apply();
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1900000000' };
    api.routes[latest] = (response) => response.writeHead(403, headers).end('{}');
    expect(await project.plan()).toEqual(['blocked tool (read-failed)']);
    expect((await project.run('plan')).output).toContain('rate limit is used up until 2030-03-17');
  });

  it('reaches a private asset with a token that the storage never sees', async () => {
    const { project, storage } = await released({}, { token: 'sesame-sesame' }, { token: 'sesame-sesame' });
    await project.apply();
    expect([project.read('bin/tool'), storage.requests[0]?.headers.authorization]).toEqual(['one', undefined]);
    project.edit('trueup.yaml', 'sesame-sesame', 'another-token');
    expect(await project.plan()).toEqual(['blocked tool (no-credentials)']);
  });

  it('follows a renamed repository, and pages through its assets', async () => {
    const { project, publish, api, latest } = await released({ repo: 'acme/old' }, { embedded: 30 });
    publish('v2', { ...Object.fromEntries(Array.from({ length: 130 }, (_, n) => [`a${n}`, ''])), 'z-linux': 'two' });
    for (const route of Object.keys(api.routes).filter((it) => it === latest || it.endsWith('/assets')))
      api.routes[route.replace('tool', 'old')] = (response, request) =>
        redirect(request.url!.replace('old', 'tool'))(response, request);
    await project.apply();
    expect(project.read('bin/tool')).toBe('two');
  });

  it("checks the asset against GitHub's digest", async () => {
    const { project, storage } = await released({});
    storage.routes['/v1/tool-linux.tgz'] = 'something else';
    expect((await project.run('apply', '--yes')).output).toContain('what was fetched has the checksum');
    expect(project.has('bin')).toBe(false);
  });

  it.each([
    [{ asset: '*bsd*' }, 'it has tool-linux.tgz, tool-linux.tgz.sha256, tool-mac.zip'],
    [{ asset: 'tool-*' }, 'narrow "asset": tool-linux.tgz, tool-mac.zip'],
    [{ tag: 'v9' }, 'cannot look up release v9 of acme/tool: there is none'],
  ])('says what is wrong with %j', async (fields, message) => {
    const { project } = await released(fields);
    expect((await project.run('apply', '--yes')).output).toContain(message);
  });
});
