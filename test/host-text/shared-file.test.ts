import { readFileSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Untouched } from '../../src/model/resource-type.ts';
import { Lines } from '../../src/platforms/host/text/lines.ts';
import { decode, encode } from '../../src/platforms/host/text/lossless.ts';
import { editShared, readShared } from '../../src/platforms/host/text/shared-file.ts';
import { localSite } from '../conformance/host/site.ts';

const adding = (line: string) => (text: string | undefined) => new Lines(text ?? '').append([line]);

async function siteWith(script: string) {
  const { folder, sh, connect } = localSite();
  await sh(script);
  const host = await connect();
  onTestFinished(() => host.close());
  return { host, sh, folder, path: `${folder}/f` };
}

describe('bytes as text', () => {
  it('come back as they were', () => {
    const pieces = fc.array(fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.string({ unit: 'binary' }).map(encode)));
    const property = fc.property(pieces, (parts) => encode(decode(Buffer.concat(parts))).equals(Buffer.concat(parts)));
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  it('are still text beside a stray byte', () => {
    expect(decode(Buffer.concat([Buffer.of(0xe9), Buffer.from('é💀')])).slice(1)).toBe('é💀');
  });
});

describe('a shared file', () => {
  it('is absent only if it surely is', async () => {
    const { host, folder } = await siteWith('echo x >f; ln -s loop loop; ln -s nowhere dangling; mkfifo pipe');
    for (const name of ['missing', 'no/folder', 'f/inside', 'dangling'])
      expect(await readShared(host, `${folder}/${name}`)).toBeUndefined();
    await expect(readShared(host, `${folder}/loop`)).rejects.toThrow('too many levels');
    await expect(readShared(host, `${folder}/pipe`)).rejects.toThrow('not a regular file');
  });

  it('keeps its mode, its line endings and bytes that are no text', async () => {
    const { host, path, sh } = await siteWith(String.raw`printf 'caf\351\r\n\0last' >f; chmod 640 f`);
    await editShared(host, path, adding('né'));
    expect(readFileSync(path, 'latin1')).toBe('caf\xe9\r\n\0last\r\nn\xc3\xa9\r\n');
    expect(await sh('stat -c %a f')).toBe('640\n');
  });

  it('takes edits that start together in one write, by whichever path, and each fails alone', async () => {
    const { host, path, folder, sh } = await siteWith('echo 0 >f; mkdir d; ln -s ../f d/link');
    const put = vi.spyOn(host, 'put');
    const failing = () => {
      throw new Untouched('no');
    };
    const results = await Promise.allSettled(
      [adding('1'), failing, adding('2')].map((edit) => editShared(host, path, edit)),
    );
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect(put).toHaveBeenCalledTimes(1);

    await Promise.all([editShared(host, path, adding('3')), editShared(host, `${folder}/d/link`, adding('3'))]);
    expect(await sh('cat f; readlink d/link')).toBe('0\n1\n2\n3\n3\n../f\n');
  });

  it('gets the good edits when the whole is not approved', async () => {
    const { host, path, sh } = await siteWith('echo 0 >f');
    const edits = ['1', 'bad', '2'].map((line) =>
      editShared(host, path, adding(line), { validate: '! grep -q bad %s' }),
    );
    expect((await Promise.allSettled(edits)).map(({ status }) => status)).toEqual([
      'fulfilled',
      'rejected',
      'fulfilled',
    ]);
    expect(await sh('cat f')).toBe('0\n1\n2\n');
  });

  it('is edited again when another writer got in between', async () => {
    const { host, path, sh } = await siteWith('echo 0 >f');
    await editShared(host, path, (text) => {
      if (text === '0\n') writeFileSync(path, '0\ntheirs\n');
      return adding('ours')(text);
    });
    expect(await sh('cat f')).toBe('0\ntheirs\nours\n');
  });

  it('is made, written in place where it has other names, and removed', async () => {
    const { host, path, sh } = await siteWith('true');
    await editShared(host, path, adding('1'), { mode: 0o600 });
    await sh('ln f other');
    await editShared(host, path, adding('2'));
    await editShared(host, path, () => undefined);
    expect(await sh('ls; cat other; stat -c %a other')).toBe('other\n1\n2\n600\n');
  });
});
