import { basename, dirname, join } from 'node:path/posix';
import { MAX_TEXT_BYTES, sha256 } from '../../../model/bytes.ts';
import { quote, quoteAll, type Reply } from '../command.ts';
import { type Entry, type Host, type Inspection, type Location, Restless } from '../host.ts';
import { type Group, grouped, type Outcome } from './groups.ts';
import { isAbsence, parseAttributes, reasonIn } from './replies.ts';
import type { Session } from './session.ts';

const STREAM_BLOCK_BYTES = 4 * 1024 * 1024;

const STAT_FORMAT = '%f:%u:%g:%U:%G:%s:%Z:%n';
/** In each, the first group is what was asked and the second is the path. */
const STAT_LINE = /^((?:[^:]*:){7})(.*)$/s;
const DIGEST_LINE = /^\\?([\da-f]{64}) [ *](.*)$/s;

interface Inquiry {
  readonly path: string;
  readonly follow: boolean;
}

interface Reading {
  readonly path: string;
  readonly size: number;
  readonly digest: string;
}

export function remoteReader(shell: Session): Pick<Host, 'inspect' | 'read' | 'stream' | 'list'> {
  const inspect = grouped<Inquiry, Inspection | Error>(
    ({ follow }) => String(follow),
    (group) => inspectAll(shell, group),
  );
  const read = grouped<Reading, Buffer>(
    () => 'any',
    (group) => readAll(shell, group),
  );
  return {
    async inspect(path, options) {
      const found = await inspect({ path, follow: options?.follow ?? false });
      if (found instanceof Error) throw found;
      return found;
    },
    read: (path, size, digest) => read({ path, size, digest }),
    async *stream(path) {
      for (let block = 0; ; block++) {
        const reply = await shell.ask(`dd if=${quote(path)} bs=${STREAM_BLOCK_BYTES} skip=${block} count=1`);
        if (reply.status !== 0) throw unreadable(path, reply.stderr.replace(/\n\d+\+\d+ records in.*/s, ''));
        yield reply.stdout;
        if (reply.stdout.length < STREAM_BLOCK_BYTES) return;
      }
    },
    async list(folder, depth) {
      const limit = Number.isFinite(depth) ? `-maxdepth ${depth}` : '';
      const reply = await shell.ask(`enter ${quote(folder)}; find . ${limit} ! -type d -print0`);
      if (reply.status !== 0) throw unreadable(folder, reply.stderr);
      return fieldsOf(reply).map((path) => path.slice('./'.length));
    },
  };
}

function unreadable(path: string, complaint: string): Error {
  return new Error(`cannot read ${path}: ${reasonIn(complaint)}`);
}

function fieldsOf({ stdout }: Reply): string[] {
  return stdout.toString().split('\0').slice(0, -1);
}

/** A path that cannot be read has its error as its result: asking again would not change it. */
async function inspectAll(shell: Session, group: Group<Inquiry>): Promise<Outcome<Inspection | Error>[]> {
  const [{ follow }] = group;
  const paths = group.map(({ path }) => path);
  const words = quoteAll(paths);
  const [locations, stats, digests, links] = await Promise.all([
    locateAll(shell, paths),
    shell.ask(`stat ${follow ? '-L' : ''} -c ${STAT_FORMAT} ${words}`),
    shell.ask(`digest_files ${follow ? 'follow' : 'keep'} ${words}`),
    follow ? undefined : shell.ask(`read_links ${words}`),
  ]);
  const statOf = answersIn(stats, STAT_LINE, paths);
  const entries = new Map([...statOf.answers].map(([path, fields]) => [path, parseEntry(fields)]));
  const files = paths.filter((path) => entries.get(path)?.kind === 'file');
  const digestOf = answersIn(digests, DIGEST_LINE, files, paths.length === 1);
  const linkTexts = links?.stdout.toString('latin1').split('\0') ?? [];

  return paths.map((path, index) => {
    const location = locations[index] as Location;
    const entry = entries.get(path);
    if (entry === undefined) {
      const complaint = statOf.complaints.get(path);
      if (complaint === undefined) return { error: unreadable(path, stats.stderr) };
      return { result: isAbsence(reasonIn(complaint)) ? { ...location, entry } : unreadable(path, complaint) };
    }
    if (entry.kind === 'symlink') {
      const text = Buffer.from(linkTexts[index] ?? '', 'latin1');
      if (text.length === 0) return { error: new Restless(path) };
      return { result: { ...location, entry: { ...entry, digest: sha256(text), linkText: text.toString() } } };
    }
    if (entry.kind !== 'file') return { result: { ...location, entry } };
    const digest = digestOf.answers.get(path);
    const contents = digest === undefined ? { unreadable: reasonIn(digestOf.complaints.get(path) ?? '') } : { digest };
    return { result: { ...location, entry: { ...entry, ...contents } } };
  });
}

function parseEntry(text: string): Entry {
  const fields = text.split(':');
  return { ...parseAttributes(fields), size: Number(fields[5]), changedAt: Number(fields[6]) };
}

/** A tool prints a line for each path that it could read, and in their order a complaint for each of the others. */
function answersIn(
  { stdout, stderr }: Reply,
  pattern: RegExp,
  paths: readonly string[],
  isAlone = paths.length === 1,
): { answers: Map<string, string>; complaints: Map<string, string> } {
  const linesOf = (text: string): string[] => (isAlone ? [text] : text.split('\n'));
  const answers = new Map<string, string>();
  for (const line of linesOf(stdout.toString())) {
    const [, answer, printedPath = ''] = pattern.exec(line) ?? [];
    if (answer !== undefined) answers.set(isAlone ? paths.join() : printedPath, answer);
  }
  const unanswered = paths.filter((path) => !answers.has(path));
  const complaints = linesOf(stderr);
  const isOneEach = complaints.length === unanswered.length;
  return { answers, complaints: new Map(isOneEach ? unanswered.map((path, n) => [path, complaints[n] ?? '']) : []) };
}

async function locateAll(shell: Session, paths: readonly string[]): Promise<Location[]> {
  const folders = [...new Set(paths.map((path) => dirname(path)))];
  const fields = fieldsOf(await shell.ask(`locate ${quoteAll(folders)}`));
  return paths.map((path) => {
    const position = 2 * folders.indexOf(dirname(path));
    const missingParents = Number(fields[position]);
    const missing = missingParents === 0 ? [] : dirname(path).split('/').slice(-missingParents);
    return { canonical: join(fields[position + 1] ?? '/', ...missing, basename(path)), missingParents };
  });
}

/** The files come back joined, and their sizes tell them apart. */
async function readAll(shell: Session, group: Group<Reading>): Promise<Outcome<Buffer>[]> {
  const { stdout, stderr } = await shell.ask(`head -q -c ${MAX_TEXT_BYTES} ${quoteAll(group.map(({ path }) => path))}`);
  let end = 0;
  return group.map(({ path, size, digest }) => {
    // The kernel's own files hold more or less than their size says.
    const data = group.length === 1 ? stdout : stdout.subarray(end, end + size);
    end += size;
    if (sha256(data) === digest) return { result: data };
    return { error: stderr === '' ? new Restless(path) : unreadable(path, stderr) };
  });
}
