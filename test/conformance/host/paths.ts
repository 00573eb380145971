import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { Bytes, contentOf, sha256 } from '../../../src/model/bytes.ts';
import { Untouched } from '../../../src/model/resource-type.ts';
import { quote } from '../../../src/platforms/host/command.ts';
import { directoryType } from '../../../src/platforms/host/types/directory.ts';
import { fileType } from '../../../src/platforms/host/types/file.ts';
import { symlinkType } from '../../../src/platforms/host/types/symlink.ts';
import { operationFor } from '../../../src/conformance/type-driver.ts';
import { change, enter, type NewSite } from './site.ts';

const AWKWARD = [
  '-rf',
  "it's",
  '"quoted"',
  '$(touch run)',
  '`touch run`',
  'two\nlines',
  'ends\n',
  'return\r',
  String.raw`back\slash\n\c`,
  ' spaces: and colons ',
  '*',
  '%s%n',
  'naïve 日本語',
  '\u0001\u007f',
];

export function describePaths(newSite: NewSite) {
  describe('host.file', () => {
    it('keeps awkward names and contents as text, through a whole life', async () => {
      const { create, declare, sh, tree } = await enter(newSite);
      const files = await Promise.all(AWKWARD.map((name) => create(fileType, name, { content: name })));
      expect(await tree()).toEqual(AWKWARD.toSorted());
      expect(await sh(AWKWARD.map((name) => `cat ${quote(`./${name}`)}`).join('\n'))).toBe(AWKWARD.join(''));

      await Promise.all(files.map((file, n) => change(file, { content: `${AWKWARD[n]}!` })));
      const unrecorded = await Promise.all(AWKWARD.map((name) => declare(fileType, name, { content: '' }).present()));
      expect(unrecorded.map(({ value }) => value.content)).toEqual(AWKWARD.map((name) => `${name}!`));

      await Promise.all(files.map((file) => file.delete()));
      expect(await tree()).toEqual([]);
    });

    it.each([
      ['no bytes', Buffer.alloc(0)],
      ['every byte', Buffer.from(Array.from({ length: 512 }, (_, n) => n % 256))],
      ['a BOM and CRLF', Buffer.from('\uFEFFa\r\n\r\n')],
      ['long text', Buffer.from('line\n'.repeat(100_000))],
      ['a large binary', randomBytes(12 * 1024 * 1024)],
    ])('writes and reads back %s exactly', async (_, data) => {
      const { create, declare, sh, tree } = await enter(newSite);
      const halves = [data.subarray(0, data.length * 0.75), data.subarray(data.length * 0.75)];
      await create(fileType, 'f', { content: new Bytes(sha256(data), data.length, () => halves) });
      expect(await sh('sha256sum <f')).toContain(sha256(data));
      const { content } = (await declare(fileType, 'f', { content: 'other' }).present()).value;
      expect(sha256(content instanceof Bytes ? await buffer(content.chunks()) : (content as string))).toBe(
        sha256(data),
      );
      expect(await tree()).toEqual(['f']);
    });

    it.each([10, 100_000])('writes nothing if a source of %i bytes changes on the way', async (size) => {
      const { create, tree } = await enter(newSite);
      const content = new Bytes(sha256('as planned'), size, () => [randomBytes(size)]);
      await expect(create(fileType, 'a/f', { content })).rejects.toBeInstanceOf(Untouched);
      expect(await tree()).toEqual([]);
    });

    it('gives a new file 0644, and keeps the mode and the content that are not declared', async () => {
      const { create, declare, sh } = await enter(newSite);
      await create(fileType, 'new');
      await sh('echo old | tee a >b; chmod 604 a b');
      await change(declare(fileType, 'a'), { content: 'new\n' });
      await change(declare(fileType, 'b'), { mode: '4750' });
      expect(await sh('stat -c %a new a b; cat new a b')).toBe('644\n604\n4750\nnew\nold\n');
    });

    it('swaps a file whole, so that a reader of the old one is not disturbed', async () => {
      const { create, sh } = await enter(newSite);
      const file = await create(fileType, 'f', { content: 'old' });
      const inode = await sh('stat -c %i f');
      await change(file, { content: 'new' });
      expect(await sh('stat -c %i f')).not.toBe(inode);
      expect(file.operation.notices).toEqual([]);
    });

    it.each(['a longer content', 'new', ''])('writes "%s" in place into a hard-linked file', async (content) => {
      const { create, sh, tree } = await enter(newSite);
      const file = await create(fileType, 'f', { content: 'the old' });
      await sh('ln f twin');
      await change(file, { content, mode: '0600' });
      expect(await sh('stat -c %a twin; cat twin')).toBe(`600\n${content}`);
      expect(file.operation.notices).toEqual([expect.stringMatching(/written in place.*hard links/)]);
      expect(await tree()).toEqual(['f', 'twin']);
    });

    it.each(['echo kept >behind', 'mkdir behind'])('replaces a symlink, not following it (%s)', async (make) => {
      const { declare, sh, tree } = await enter(newSite);
      await sh(`${make}; ln -s behind f`);
      const before = await sh('stat -c "%i %s" behind');
      await change(declare(fileType, 'f'), { content: 'new' });
      expect(await sh('test ! -L f; cat f; stat -c "%i %s" behind')).toBe(`new${before}`);
      expect(await tree()).toEqual(['behind', 'f']);
    });

    it.each(['mkdir f', 'mkfifo f'])('refuses to destroy what "%s" made', async (make) => {
      const { declare, sh } = await enter(newSite);
      await sh(make);
      const file = declare(fileType, 'f', { content: 'new' });
      expect(fileType.review?.('update', await file.present())).toContain('does not destroy');
      await expect(file.update(file.spec)).rejects.toBeInstanceOf(Untouched);
    });

    it('fails only the one of many that was edited after it was read', async () => {
      const { create, sh } = await enter(newSite);
      const files = await Promise.all('abcdefg'.split('').map((name) => create(fileType, name, { content: '-' })));
      const planned = await Promise.all(files.map((file) => file.present()));
      await sh('printf ! >c');
      const updates = files.map((file, n) => file.update({ ...file.spec, content: String(n) }, planned[n]));
      const failures = (await Promise.allSettled(updates)).filter((result) => result.status === 'rejected');
      expect(failures.map(({ reason }) => reason.message)).toEqual([expect.stringContaining('/c has changed')]);
      expect(await sh('cat *')).toBe('01!3456');
    });

    it('fails only those of many folders that are in the way', async () => {
      const { declare, sh, tree } = await enter(newSite);
      const files = Array.from('abcdefg', (folder) => declare(fileType, `${folder}/f`, { content: folder }));
      await sh(': >e');
      const creates = await Promise.allSettled(files.map((file) => file.create()));
      expect(creates.flatMap(({ status }, n) => (status === 'rejected' ? [n] : []))).toEqual([4]);

      const written = files.toSpliced(4, 1);
      const planned = await Promise.all(written.map((file) => file.present()));
      await sh('printf ! >c/f');
      await Promise.allSettled(written.map((file, n) => file.update({ ...file.spec, content: `${n}` }, planned[n])));
      expect(await sh('cat */f')).toBe('01!345');
      expect((await tree()).join()).not.toContain('.trueup');
    });

    it('writes, reads and removes hundreds at once', async () => {
      const { create, tree } = await enter(newSite);
      const numbers = Array.from({ length: 600 }, (_, n) => String(n));
      const files = await Promise.all(numbers.map((n) => create(fileType, `a/${n.length}/${n}`, { content: n })));
      const found = await Promise.all(files.map((file) => file.present()));
      expect(found.map(({ value }) => value.content)).toEqual(numbers);
      await Promise.all(files.map((file, n) => file.delete(found[n])));
      expect(await tree()).toEqual([]);
    });

    it('names an owner that does not exist, and leaves nothing', async () => {
      const { create, tree } = await enter(newSite);
      await expect(create(fileType, 'a/f', { owner: 'no-such-user' })).rejects.toThrow(/user.*no-such-user/);
      expect(await tree()).toEqual([]);
    });

    it('tells a path that cannot be looked at from one that is absent', async () => {
      const { declare, sh } = await enter(newSite);
      await sh('ln -s loop loop; : >plain');
      const names = ['missing/f', 'loop/f', 'plain/f', 'plain', 'x'.repeat(300), 'loop/two\nlines'];
      const found = await Promise.all(names.map((name) => declare(fileType, name).read()));
      const statuses = ['absent', 'not-observed', 'absent', 'present', 'not-observed', 'not-observed'];
      expect(found.map(({ status }) => status)).toEqual(statuses);
    });

    it('gives two spellings of one path the same canonical name', async () => {
      const { declare, folder, sh } = await enter(newSite);
      await sh('mkdir real; ln -s real alias');
      expect(await declare(fileType, 'alias/x/../new//f').read()).toMatchObject({ canonical: `${folder}/real/new/f` });
    });
  });

  describe('validate', () => {
    it('sees the finished file under its real name, out of reach of others', async () => {
      const { create, folder, sh } = await enter(newSite);
      const validate = `{ basename %s; stat -c %a "$(dirname %s)" '%s'; cat "%s"; printf %%s .; } >${folder}/seen`;
      await create(fileType, "it's $(x)", { content: 'new', mode: '0664', validate });
      expect(await sh('cat seen')).toBe("it's $(x)\n700\n664\nnew.");
    });

    it('keeps the old file, and says what the command printed', async () => {
      const { create, sh, tree } = await enter(newSite);
      const validate = 'grep -q good %s || { echo line 1 is bad >&2; exit 3; }';
      const file = await create(fileType, 'f', { content: 'good', validate });
      const failure = await change(file, { content: contentOf(Buffer.from('bad\0')) }).catch((error) => error);
      expect(failure).toBeInstanceOf(Untouched);
      expect(failure.message).toBe('"validate" exited with status 3:\nline 1 is bad');
      expect([await sh('cat f'), await tree()]).toEqual(['good', ['f']]);
    });

    it('does not overwrite an edit that is made while it runs', async () => {
      const { create, folder, sh } = await enter(newSite);
      const file = await create(fileType, 'f', { content: 'old' });
      const validate = `printf hotfix >${folder}/f # %s`;
      await expect(change(file, { content: 'new', validate })).rejects.toThrow('has changed since it was read');
      expect(await sh('cat f')).toBe('hotfix');
    });
  });

  describe('missing parents', () => {
    it('are made, and only those are removed', async () => {
      const { create, sh, tree } = await enter(newSite);
      await sh('mkdir old');
      const file = await create(fileType, 'old/a/b/f', { mode: '0600' });
      expect(await sh('stat -c %a old/a old/a/b')).toBe('755\n755\n');
      await file.delete();
      expect(await tree()).toEqual(['old']);
    });

    it('stay while they hold something else', async () => {
      const { create, sh, tree } = await enter(newSite);
      const file = await create(fileType, 'a/b/f');
      await sh(': >a/theirs');
      await file.delete();
      expect(await tree()).toEqual(['a', 'a/theirs']);
    });

    it('stay once the stack declares them', async () => {
      const { create, folder, tree } = await enter(newSite);
      const file = await create(fileType, 'a/b/f');
      file.operation = operationFor([`${folder}/a`]);
      await file.delete();
      expect(await tree()).toEqual(['a']);
    });
  });

  describe('host.directory', () => {
    it('never takes along what it holds', async () => {
      const { create, sh, tree } = await enter(newSite);
      const directory = await create(directoryType, 'd');
      await sh(': >d/theirs');
      await directory.delete();
      expect(directory.operation.notices).toEqual([expect.stringContaining('not empty')]);
      await expect(directory.delete(undefined, true)).rejects.toThrow('not empty');
      expect(await tree()).toEqual(['d', 'd/theirs']);
    });

    it('gets exactly the declared mode', async () => {
      const { create, sh } = await enter(newSite);
      const modes = ['0500', '2775', '1777'];
      const [, shared] = await Promise.all(modes.map((mode) => create(directoryType, mode, { mode })));
      await create(directoryType, 'plain');
      expect(await sh('stat -c %a *')).toBe('500\n1777\n2775\n755\n');
      await change(shared!, { mode: '0775' });
      expect(await sh('stat -c %a 2775')).toBe('775\n');
    });
  });

  describe('host.symlink', () => {
    it('keeps awkward text as it is', async () => {
      const { create } = await enter(newSite);
      const links = await Promise.all(AWKWARD.map((target, n) => create(symlinkType, String(n), { target })));
      expect((await Promise.all(links.map((link) => link.present()))).map(({ value }) => value.target)).toEqual(
        AWKWARD,
      );
    });

    it('is repointed and removed without touching the directory behind it', async () => {
      const { create, sh, tree } = await enter(newSite);
      await sh('mkdir one two');
      const link = await create(symlinkType, 'current', { target: 'one' });
      await change(link, { target: 'two' });
      expect(await sh('readlink current')).toBe('two\n');
      await link.delete();
      expect(await tree()).toEqual(['one', 'two']);
    });
  });
}
