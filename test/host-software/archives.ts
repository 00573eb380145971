import { crc32, gzipSync } from 'node:zlib';

/** A file's text, or what else a member is. A name that ends in "/" is a folder. */
export type Member = string | { text?: string; mode?: number; link?: string; hardLink?: string; isPipe?: boolean };
export type Members = Record<string, Member>;

function described(members: Members) {
  return Object.entries(members).map(([name, member]) => {
    const fields = typeof member === 'string' ? { text: member } : member;
    return { name, text: '', mode: name.endsWith('/') ? 0o755 : 0o644, ...fields };
  });
}

/** Written here, as tar itself would not make the members that an archive must be refused for. */
export function tar(members: Members) {
  const blocks = described(members).flatMap(({ name, text, mode, link, hardLink, isPipe }) => {
    const body = Buffer.from(text);
    const header = Buffer.alloc(512);
    const octal = (value: number, offset: number, width: number) =>
      header.write(value.toString(8).padStart(width - 1, '0'), offset);
    header.write(name);
    octal(mode, 100, 8);
    octal(1234, 108, 8);
    octal(1234, 116, 8);
    octal(body.length, 124, 12);
    octal(1_700_000_000, 136, 12);
    header.write(`        ${link ? 2 : hardLink ? 1 : isPipe ? 6 : name.endsWith('/') ? 5 : 0}`, 148);
    header.write(link ?? hardLink ?? '', 157);
    header.write('ustar\u000000', 257);
    octal(
      header.reduce((sum, byte) => sum + byte),
      148,
      7,
    );
    header[154] = 0;
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tgz = (members: Members) => gzipSync(tar(members));

/** Little-endian numbers, each with its width in bytes. */
function packed(...fields: [value: number, width: number][]) {
  return Buffer.concat(
    fields.map(([value, width]) => {
      const bytes = Buffer.alloc(width);
      bytes.writeUIntLE(value, 0, width);
      return bytes;
    }),
  );
}

/** With no compression. */
export function zip(members: Members) {
  const [entries, directory]: [Buffer[], Buffer[]] = [[], []];
  for (const { name, text, mode, link } of described(members)) {
    const [title, body] = [Buffer.from(name), Buffer.from(link ?? text)];
    const sizes = packed([crc32(body), 4], [body.length, 4], [body.length, 4], [title.length, 2], [0, 2]);
    const shared = Buffer.concat([packed([10, 2], [0, 6], [0x21, 2]), sizes]);
    const kind = link ? 0o120000 : name.endsWith('/') ? 0o040000 : 0o100000;
    const place = packed([0, 6], [0, 2], [kind | mode, 2], [Buffer.concat(entries).length, 4]);
    directory.push(Buffer.concat([packed([0x02014b50, 4], [0x031e, 2]), shared, place, title]));
    entries.push(Buffer.concat([packed([0x04034b50, 4]), shared, title, body]));
  }
  const [front, back, count] = [Buffer.concat(entries), Buffer.concat(directory), entries.length];
  const end = packed([0x06054b50, 4], [0, 4], [count, 2], [count, 2], [back.length, 4], [front.length, 4], [0, 2]);
  return Buffer.concat([front, back, end]);
}
