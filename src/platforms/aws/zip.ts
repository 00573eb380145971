import { type Zippable, zipSync } from 'fflate';

export interface Entry {
  readonly name: string;
  readonly content: Uint8Array;
  readonly isExecutable: boolean;
}

const UNIX = 3;
const [PLAIN_FILE, PROGRAM] = [0o100644, 0o100755];

/** The same entries give the same bytes, whenever and wherever. */
export function zipOf(entries: readonly Entry[]): Uint8Array {
  // A zip's times are local ones.
  const mtime = new Date(1980, 0, 1);
  const files = entries
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, content, isExecutable }) => [
      name,
      [content, { mtime, os: UNIX, attrs: (isExecutable ? PROGRAM : PLAIN_FILE) << 16 }],
    ]);
  return zipSync(Object.fromEntries(files) as Zippable);
}
