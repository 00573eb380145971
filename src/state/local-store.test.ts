import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { leaseOn, numbered } from '../../test/conformance/store.ts';
import { lacks } from '../../test/needs.ts';
import { scratchFolder } from '../../test/scratch.ts';
import { UserError } from '../model/diagnostic.ts';
import { localStore } from './local-store.ts';

afterEach(() => vi.restoreAllMocks());

function newStore() {
  const folder = join(scratchFolder(), '.trueup/default');
  return { folder, file: join(folder, 'journal.jsonl'), store: localStore(folder) };
}

/** Entries 0 to 8: lines 2 to 4 are a snapshot, 5 is its seal, 6 to 8 are one flush and 9 to 11 the last. */
async function writtenStore() {
  const made = newStore();
  const lease = await made.store.lock('a test');
  await lease.compact(numbered(3));
  await lease.append(numbered(3, 3));
  await lease.append(numbered(3, 6));
  await lease.release();
  return made;
}

/** Line 1 is `lines[1]`, and each keeps its line break. */
function editLines(file: string, edit: (lines: string[]) => unknown) {
  const lines = ['', ...readFileSync(file, 'latin1').split(/(?<=\n)/)];
  edit(lines);
  writeFileSync(file, lines.join(''), 'latin1');
}

const zeroed = (line: string) => '\0'.repeat(line.length);

async function spyOnFlushes() {
  const handle = await open(import.meta.filename);
  await handle.close();
  return vi.spyOn(Object.getPrototypeOf(handle) as FileHandle, 'datasync');
}

describe('the folder', () => {
  it('is not made by reading', async () => {
    const { folder, store } = newStore();
    await store.load();
    await store.readBlob('a');
    expect(existsSync(join(folder, '..'))).toBe(false);
  });

  it('is private', async () => {
    const { folder, store } = await writtenStore();
    await (await leaseOn(store)).writeBlob('a', Buffer.from('one'));
    for (const name of ['.', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })]) {
      const stats = statSync(join(folder, name));
      expect(stats.mode & 0o777, name).toBe(stats.isDirectory() ? 0o700 : 0o600);
    }
  });

  it.skipIf(lacks('git'))('ignores itself in Git', async () => {
    const cwd = join((await writtenStore()).folder, '../..');
    writeFileSync(join(cwd, 'trueup.yaml'), '');
    execFileSync('git', ['init', '--quiet'], { cwd });
    expect(execFileSync('git', ['status', '--porcelain'], { cwd, encoding: 'utf8' })).toBe('?? trueup.yaml\n');
  });

  it('is cleared of the drafts of a writer that died', async () => {
    const { folder, store } = await writtenStore();
    writeFileSync(join(folder, 'drafts/journal.jsonl'), 'half');
    await leaseOn(store);
    expect(readdirSync(join(folder, 'drafts'))).toEqual([]);
    expect((await store.load()).entries).toEqual(numbered(9));
  });

  it('is named in the error when it cannot be used', async () => {
    const folder = join(scratchFolder({ '.trueup': 'a file' }), '.trueup/default');
    await expect(localStore(folder).load()).rejects.toThrow(`cannot read the state in ${folder}: not a directory`);
    await expect(localStore(folder).lock('a test')).rejects.toThrow(UserError);
  });
});

describe('a damaged tail', () => {
  it.each<[string, number, (lines: string[]) => unknown]>([
    ['a torn line', 8, (lines) => (lines[11] = lines[11].slice(0, 20))],
    ['a line without its break', 8, (lines) => (lines[11] = lines[11].trim())],
    ['garbage', 9, (lines) => lines.push('{"n":9}\n\xff\xfe\n')],
    ['NULs', 9, (lines) => lines.push('\0'.repeat(4096))],
    ['an old line again', 9, (lines) => lines.push(lines[7])],
    ['a hole at the start of the last flush', 6, (lines) => (lines[9] = zeroed(lines[9]))],
    ['a hole inside the last flush', 7, (lines) => (lines[10] = zeroed(lines[10]))],
    ['a chopped seal', 3, (lines) => lines.splice(5, Infinity, lines[5].slice(0, 30))],
  ])('of %s is passed over by readers, and set aside by the next writer', async (_, kept, damage) => {
    const { folder, file, store } = await writtenStore();
    editLines(file, damage);
    const damaged = readFileSync(file);
    const passedOver = { entries: numbered(kept), damage: expect.stringContaining(file) };

    expect(await store.load()).toEqual(passedOver);
    expect(readFileSync(file)).toEqual(damaged);

    const lease = await leaseOn(store);
    expect(await store.load()).toEqual(passedOver);
    const copies = readdirSync(folder).filter((name) => name.startsWith('journal.jsonl.damaged-'));
    expect(
      Buffer.concat([file, ...copies.map((name) => join(folder, name))].map((path) => readFileSync(path))),
    ).toEqual(damaged);

    await lease.append(numbered(2, kept));
    expect(await store.load()).toEqual({ entries: numbered(kept + 2) });
  });

  it('leaves every whole entry, wherever the file is cut after its snapshot', async () => {
    const { file, store } = await writtenStore();
    const text = readFileSync(file, 'utf8');
    for (let length = text.length; length >= text.indexOf('{"n":2}]\n') + 9; length--) {
      const rest = text.slice(0, length);
      writeFileSync(file, rest);
      expect((await store.load()).entries).toEqual(numbered(rest.split('}]\n').length - 1));
    }
  });
});

describe('any other damage', () => {
  it.each<[string, number, string, (lines: string[]) => unknown]>([
    ['an altered entry', 7, 'before its last write', (lines) => (lines[7] = lines[7].replace('"n":4', '"n":5'))],
    ['a hole up to the last flush', 8, 'before its last write', (lines) => (lines[8] = zeroed(lines[8]))],
    ['a missing line', 7, 'before its last write', (lines) => lines.splice(7, 1)],
    ['lines out of order', 6, 'before its last write', (lines) => lines.splice(6, 2, lines[7], lines[6])],
    ['an altered snapshot', 4, 'damaged inside its snapshot', (lines) => lines.splice(4, Infinity, 'x\n', lines[5])],
    ['a snapshot cut in a line', 3, 'cut short', (lines) => lines.splice(3, Infinity, lines[3].slice(0, 9))],
    ['a snapshot cut between lines', 4, 'cut short', (lines) => lines.splice(4)],
    ['an empty file', 1, 'no header', (lines) => lines.splice(1)],
    ['converted line breaks', 1, 'no header', (lines) => lines.push(lines.splice(1).join('').replaceAll('\n', '\r\n'))],
    ['a newer format', 1, 'format version 2', (lines) => (lines[1] = '{"version":2,"more":true}\n')],
  ])('such as %s is refused with its place, and never rewritten', async (_, line, message, damage) => {
    const { file, store } = await writtenStore();
    editLines(file, damage);
    const damaged = readFileSync(file);
    const refusal = {
      diagnostics: [{ message: expect.stringContaining(message), hint: expect.any(String), origin: { file, line } }],
    };

    await expect(store.load()).rejects.toMatchObject(refusal);
    await expect(store.lock('a test')).rejects.toMatchObject(refusal);
    await expect(store.lock('a second try')).rejects.toMatchObject(refusal);
    expect(readFileSync(file)).toEqual(damaged);
  });

  it('is noticed in every byte between the header and the last flush', async () => {
    const { file, store } = await writtenStore();
    const sound = readFileSync(file);
    const lastFlush = sound.lastIndexOf('\n', sound.indexOf('{"n":6}')) + 1;
    for (let offset = sound.indexOf('\n'); offset < lastFlush; offset++) {
      writeFileSync(file, sound.with(offset, sound[offset] ^ 1));
      await expect(store.load(), `byte ${offset}`).rejects.toThrow(UserError);
    }
  });
});

describe('flushing', () => {
  it('is shared by appends that overlap', async () => {
    const lease = await leaseOn(newStore().store);
    await lease.append(numbered(1));
    const flushes = await spyOnFlushes();
    await Promise.all(numbered(100).map((entry) => lease.append([entry])));
    expect(flushes).toHaveBeenCalledTimes(1);
  });

  it('when it fails, keeps what was acknowledged and ends all writing under that lease', async () => {
    const { store } = newStore();
    const lease = await leaseOn(store);
    await lease.append(numbered(1));
    (await spyOnFlushes()).mockRejectedValueOnce(Object.assign(new Error('EIO: i/o error'), { code: 'EIO' }));

    await expect(lease.append(numbered(1, 1))).rejects.toThrow(UserError);
    await expect(lease.append(numbered(1, 2))).rejects.toThrow('i/o error');
    await expect(lease.compact([])).rejects.toThrow('i/o error');
    await expect(lease.deleteBlob('a')).rejects.toThrow('i/o error');
    expect(await store.load()).toEqual({ entries: numbered(1) });
  });
});

describe('the lock', () => {
  it('tells who holds it, in which process, and since when', async () => {
    const { store } = newStore();
    await leaseOn(store, 'apply by ada');
    await expect(store.lock('a rival')).rejects.toThrow(
      new RegExp(`apply by ada \\(process ${process.pid}, since 20\\d\\d-`),
    );
  });

  it('is lost when its file is removed', async () => {
    const { folder, store } = await writtenStore();
    const lease = await leaseOn(store);
    rmSync(join(folder, 'lock'));
    await leaseOn(localStore(folder));

    await expect(lease.writeBlob('a', Buffer.from('one'))).rejects.toThrow('is lost');
    await expect(lease.append(numbered(1))).rejects.toThrow('is lost');
    expect((await store.load()).entries).toEqual(numbered(9));
  });

  it('has a rising fence when the clock steps back, and when its file is damaged', async () => {
    const { folder, store } = newStore();
    async function fenceAt(time: number) {
      vi.spyOn(Date, 'now').mockReturnValue(time);
      const lease = await store.lock('a test');
      await lease.release();
      return lease.fence;
    }
    const first = await fenceAt(2000);
    const second = await fenceAt(1000);
    writeFileSync(join(folder, 'lock'), '\0\0');
    expect(second).toBeGreaterThan(first);
    expect(await fenceAt(3000)).toBeGreaterThan(second);
  });

  it('hands what it read to the next load, and to that one alone', async () => {
    const { file, store } = await writtenStore();
    await leaseOn(store);
    appendFileSync(file, 'seen only by reading again');
    expect((await store.load()).damage).toBeUndefined();
    expect((await store.load()).damage).toBeDefined();
  });
});
