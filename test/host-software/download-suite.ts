import { hash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { sha256 } from '../../src/model/bytes.ts';
import { Untouched } from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { scratchName } from '../../src/platforms/host/paths.ts';
import { downloadType } from '../../src/platforms/host/software/download/type.ts';
import { change, enter, type NewSite } from '../conformance/host/site.ts';
import { describeObjectType } from '../conformance/type.ts';
import { type Members, tar, tgz, zip } from './archives.ts';
import { cutShort, type Route, redirect, serve } from './server.ts';

const V1: Members = {
  'app-1/bin/app': { text: 'one', mode: 0o4777 },
  'app-1/share/completions/app': 'complete',
  'app-1/lib/ä [x].so': 'library',
  'app-1/logs/': '',
  'app-1/current': { link: 'bin/app' },
};
const V2: Members = { 'app-2/bin/app': 'two', 'app-2/NEWS': 'news' };

/** Downloads, on one kind of host. `address` is where that host reaches this process. */
export function describeDownloads(name: string, newSite: NewSite, address?: string) {
  async function setUp(routes: Record<string, Route>) {
    const [site, server] = await Promise.all([enter(newSite), serve(routes, address)]);
    const from = (route: string, fields: PlainMap = {}) => ({ url: server.url + route, ...fields });
    const declare = (route: string, fields?: PlainMap) => site.declare(downloadType, 'it', from(route, fields));
    const fetched = (route: string, fields?: PlainMap) => site.create(downloadType, 'it', from(route, fields));
    return { ...site, server, from, declare, fetched };
  }

  describe(`a download ${name}`, () => {
    it.each([
      ['is missing', '/none', {}, /status 404/],
      ['is cut short', '/cut', {}, /transfer closed|connection broke/],
      ['has another checksum', '/b', { checksum: `sha256:${sha256('c')}` }, `has the checksum sha256:${sha256('b')}`],
      ['redirects for ever', '/loop', {}, /redirects more than 10 times/],
      ['redirects to a file', '/file', {}, /redirects from http:\/\/ to file:\/\//],
      ['lacks the member', '/v1', { extract: 'ap' }, /has no "ap"; it has app-1\/bin\/app/],
      ['is a broken archive', '/broken', { extract: 'app' }, /gzip|unexpected end/],
    ])('that %s leaves the old file and no litter', async (_, route, fields, message) => {
      const routes = { '/a': 'a', '/b': 'b', '/cut': cutShort, '/v1': tgz(V1), '/broken': tgz(V1).subarray(0, 90) };
      const site = await setUp({ ...routes, '/loop': redirect('/loop'), '/file': redirect('file:///nowhere') });
      const failure = await change(await site.fetched('/a'), site.from(route, fields)).catch((error: Error) => error);
      expect(failure).toBeInstanceOf(Untouched);
      expect((failure as Error).message).toMatch(message);
      expect([await site.tree(), await site.sh('cat it')]).toEqual([['it'], 'a']);
    });

    it('sends credentials to the first server only', async () => {
      const other = await serve({ '/b': 'b' }, address);
      const site = await setUp({ '/a': redirect('/next?x=[1]'), '/next': redirect(`${other.url}/b`) });
      const url = `${site.server.url.replace('//', '//me:p%40ss@')}/a`;
      await site.create(downloadType, 'it', { url, headers: { 'X-Key': String.raw`a "b" \c $d` } });
      const sent = { authorization: `Basic ${btoa('me:p@ss')}`, 'x-key': String.raw`a "b" \c $d` };
      expect(site.server.requests).toMatchObject([{ headers: sent }, { headers: sent }]);
      expect(Object.keys(other.requests[0]!.headers).filter((header) => header in sent)).toEqual([]);
      expect(await site.sh('cat it')).toBe('b');
    });

    it('checks a SHA-512, and knows a file by it', async () => {
      const site = await setUp({ '/a': 'a' });
      await site.fetched('/a', { checksum: hash('sha512', 'a').toUpperCase() });
      const contentFor = async (text: string) =>
        (await site.declare('/a', { checksum: hash('sha512', text) }).present()).value.content;
      expect(await contentFor('a')).toBe('as downloaded');
      expect(await contentFor('b')).toMatch(/^of unknown origin/);
    });

    it('does not overwrite an edit that lands while it fetches', async () => {
      const site = await setUp({ '/a': 'a' });
      site.server.routes['/b'] = (response) => site.sh('echo edit >it').then(() => response.end('b'));
      await expect(change(await site.fetched('/a'), site.from('/b'))).rejects.toThrow(/has changed since it was read/);
      expect([await site.tree(), await site.sh('cat it')]).toEqual([['it'], 'edit\n']);
    });

    it.each([
      ['the nearest namesake in a tar', tar(V1), 'app', 'one 755'],
      ['a path in a zip', zip(V1), './app-1/share/completions/app', 'complete 644'],
      ['a name with brackets', tgz(V1), 'ä [x].so', 'library 644'],
      ['what a symlink leads to', tgz(V1), 'current', 'one 755'],
      ['from names that start with "./"', tgz({ './': '', './app': 'one' }), 'app', 'one 644'],
      ['a hard link', tgz({ a: 'one', b: { hardLink: 'a' } }), 'b', 'one 644'],
      ['an asset that is no archive', Buffer.from('bare'), 'app', 'bare 644'],
      ['an asset that is only compressed', gzipSync('bare'), 'app', 'bare 644'],
    ])('extracts %s', async (_, archive, extract, expected) => {
      const site = await setUp({ '/a': archive });
      await site.fetched('/a', { extract, checksum: sha256(archive) });
      expect([await site.tree(), await site.sh('cat it; stat -c " %a" it')]).toEqual([['it'], `${expected}\n`]);
    });

    it.each<[string, (folder: string) => Buffer, PlainMap]>([
      ['".."', () => tar({ '../../out': 'x', app: 'x' }), { extract: 'app' }],
      ['an absolute name', (folder) => tar({ [`${folder}/out`]: 'x' }), { unpack: true }],
      ['a file behind a symlink', (folder) => tar({ a: { link: folder }, 'a/out': 'x' }), { unpack: true }],
      ['a symlink to outside', () => tar({ 'a/b': { link: '../../kept' } }), { unpack: true }],
      ['a symlink that climbs through another', () => tar({ a: { link: '.' }, b: { link: 'a/..' } }), { unpack: true }],
      ['a wanted symlink to outside', (folder) => tar({ app: { link: `${folder}/kept` } }), { extract: 'app' }],
      ['a hard link to outside', (folder) => tar({ app: { hardLink: `${folder}/kept` } }), { extract: 'app' }],
      ['a pipe', () => tar({ a: { isPipe: true } }), { unpack: true }],
      ['two namesakes', () => tar({ 'a/app': 'x', 'b/app': 'y' }), { extract: 'app' }],
      ['several folders to strip', () => tar({ 'a/x': 'x', 'b/y': 'y' }), { unpack: true, strip: 1 }],
    ])('refuses an archive with %s', async (_, archiveFor, fields) => {
      const site = await setUp({});
      site.server.routes['/a'] = archiveFor(site.folder);
      await site.sh('echo kept >kept');
      await expect(site.fetched('/a', fields)).rejects.toBeInstanceOf(Untouched);
      expect(await site.tree()).toEqual(['kept']);
    });

    it('lets no member of a zip climb out', async () => {
      const site = await setUp({ '/a': zip({ '../../out': 'x' }) });
      // BusyBox drops the ".." without a word, and so keeps the member inside.
      const outcome = await site.fetched('/a', { unpack: true }).then(
        () => site.sh('ls; ls it'),
        async ({ message }: Error) => (await site.sh('ls -A')) + message,
      );
      expect(outcome).toMatch(/^it\nout\n$|^cannot download .* leads out of it$/);
    });

    const UNPACK = { unpack: true, strip: 1 };
    const FILES = 'cd it; grep -r "" . | grep -v trueup-unpacked | grep -v current | sort';

    it('swaps an unpacked folder, and keeps what others put in it through to its removal', async () => {
      const site = await setUp({ '/1': tgz(V1), '/2': zip(V2) });
      const subject = await site.fetched('/1', UNPACK);
      expect(await site.sh('stat -c %a it it/bin/app; readlink it/current')).toBe('755\n755\nbin/app\n');
      await site.sh('echo log >it/logs/a; echo env >it/.env; echo own >it/bin/own');
      expect((await subject.present()).value.content).toBe('as downloaded');

      await change(subject, site.from('/2'));
      expect(await site.sh(FILES)).toBe('./.env:env\n./NEWS:news\n./bin/app:two\n./bin/own:own\n./logs/a:log\n');
      await expect(subject.delete(undefined, true)).rejects.toThrow(/is not empty/);
      expect(await site.sh('cat it/NEWS')).toBe('news');
      await subject.delete();
      expect(await site.tree()).toEqual(['it', 'it/.env', 'it/bin', 'it/bin/own', 'it/logs', 'it/logs/a']);
      expect(subject.operation.notices).toEqual([expect.stringContaining('so it stays')]);
    });

    it("never unpacks over somebody's file, unless it is the same", async () => {
      const site = await setUp({ '/1': tgz(V1), '/2': tgz(V2) });
      const subject = await site.fetched('/1', UNPACK);
      await site.sh('echo mine >it/NEWS');
      await expect(change(subject, site.from('/2'))).rejects.toThrow(/would overwrite .*it\/NEWS/);
      expect(await site.sh('cat it/NEWS it/bin/app; ls -A')).toBe('mine\noneit\n');
      await site.sh('printf news >it/NEWS');
      await change(subject, site.from('/2'));
      expect(await site.sh('cat it/NEWS it/bin/app; ls -A')).toBe('newstwoit\n');
    });

    it("does not put a file in the place of a folder that holds somebody's files", async () => {
      const site = await setUp({ '/1': tgz(V1), '/2': tgz({ 'app-2/logs': '' }) });
      const subject = await site.fetched('/1', UNPACK);
      await site.sh('echo log >it/logs/a');
      await expect(change(subject, site.from('/2'))).rejects.toBeInstanceOf(Untouched);
      expect(await site.sh('cat it/logs/a it/bin/app; ls -A')).toBe('log\noneit\n');
    });

    it('takes an edited manifest for drift, and none of its lines for an option or a file to remove', async () => {
      const site = await setUp({ '/1': tgz(V1) });
      const subject = await site.fetched('/1', UNPACK);
      await site.sh(`touch kept; printf '%s\\n' ./../kept -delete >>it/.trueup-unpacked`);
      expect((await subject.present()).value.content).toMatch(/^changed/);
      expect(await site.sh('cat it/bin/app')).toBe('one');
      await subject.delete();
      expect(await site.tree()).toEqual(['kept']);
    });

    it('removes nothing through a symlink that has taken the place of its folder', async () => {
      const site = await setUp({ '/1': tgz(V1) });
      const subject = await site.fetched('/1', UNPACK);
      await site.sh('mv it/bin moved; ln -s ../moved it/bin');
      await subject.delete();
      expect(await site.tree()).toEqual(['it', 'it/bin', 'moved', 'moved/app']);
    });

    it('finishes a swap that was cut short between its two renames', async () => {
      const site = await setUp({ '/1': tgz(V1), '/2': tgz(V2) });
      await site.fetched('/1', UNPACK);
      const stage = scratchName(`${site.folder}/it`);
      await site.sh(`echo log >it/logs/a; mkdir -p ${stage}/new; mv it ${stage}/old`);
      await site.fetched('/2', UNPACK);
      expect(await site.sh(`ls -A; ${FILES}`)).toBe('it\n./NEWS:news\n./bin/app:two\n./logs/a:log\n');
    });
  });

  for (const [kind, fields, tampering] of [
    ['file', {}, 'echo edit >deep/it'],
    ['folder', { unpack: true, strip: 1 }, 'echo edit >deep/it/bin/app'],
  ] as const) {
    describeObjectType(`host.download of a ${kind} ${name}`, downloadType, async () => {
      const [site, { url }] = await Promise.all([newSite(), serve({ '/1': tgz(V1), '/2': tgz(V2) }, address)]);
      const spec = { path: `${site.folder}/deep/it`, url: `${url}/1`, mode: '0750', ...fields };
      return {
        ...site,
        spec,
        changedSpec: { ...spec, url: `${url}/2`, mode: '0700' },
        otherSpec: { ...spec, path: `${site.folder}/deep/other` },
        tamper: () => site.sh(tampering),
      };
    });
  }
}
