import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type Content, contentOf, digestOf, sha256 } from '../model/bytes.ts';
import type { Context, SourceFiles } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { batcher } from '../support/batcher.ts';
import { cached } from '../support/collections.ts';
import { Limiter } from '../support/limiter.ts';
import { textOf } from '../support/source-files.ts';
import { git } from './git.ts';

const PROCESSES = 8;

interface GitObject {
  readonly id: string;
  /** Also `missing`, or `symlink` for a link that leads out of the repository. */
  readonly type: string;
  readonly data: Buffer;
}

/** The files of the repository around `folder` as a checkout of `ref` has them. Those outside it are read from the disk. */
export async function filesAtCommit(context: Context, folder: string, ref: string): Promise<SourceFiles> {
  const { root, commit } = await findCommit(context, folder, ref);
  const limiter = new Limiter(PROCESSES);
  const catFile = async (args: readonly string[], input?: string): Promise<Buffer> => {
    const { status, stdout, stderr } = await limiter.run(() => git(context, root, ['cat-file', ...args], input));
    return status === 0 ? stdout : fail(`cannot read commit ${ref}: ${stderr.trim()}`);
  };
  const fetch = batcher(async (names: readonly string[]) => {
    const input = names.map((name) => `${commit}:${name}\n`).join('');
    return [...objectsIn(await catFile(['--batch', '--follow-symlinks'], input))];
  });
  const objects = new Map<string, Promise<GitObject>>();

  /** The object, or else the path on the disk that stands for it. */
  const find = async (path: string): Promise<GitObject | string> => {
    const name = relative(root, path);
    if (name.split(sep)[0] === '..') return path;
    if (name.includes('\n'))
      fail(`cannot read ${JSON.stringify(name)} from a commit`, 'Rename it without the line break.');
    const object = await cached(objects, name, () => fetch(name));
    if (object.type !== 'symlink') return object;
    // Git stops at the link, which may be a folder on the way.
    const parent = await find(dirname(path));
    return typeof parent === 'string' ? join(parent, basename(path)) : resolve(root, object.data.toString());
  };

  const read = async (path: string): Promise<Content> => {
    const found = await find(path);
    if (typeof found === 'string') return context.files.content(found);
    if (found.type !== 'blob') fail(`${path} is not in commit ${ref}`, 'Give a commit that has it.');
    const now = await context.files.content(path).catch(() => undefined);
    if (now !== undefined && digestOf(now) === sha256(found.data)) return now;
    // A checkout may convert line ends or run a filter, which Git does for one file at a time.
    return contentOf(await catFile(['--filters', `--path=${relative(root, path)}`, found.id]));
  };
  const contents = new Map<string, Promise<Content>>();
  const content = (path: string): Promise<Content> => cached(contents, path, () => read(path));

  let different: Promise<Map<string, Content | null>> | undefined;
  async function differences(): Promise<Map<string, Content | null>> {
    const listings = [
      ['diff', '-z', '--name-only', '--no-renames', '--ignore-submodules', commit, '--'],
      ['ls-files', '-z', '--others', '--exclude-standard'],
    ].map(async (args) => {
      const { status, stdout, stderr } = await git(context, root, args);
      return status === 0 ? stdout.toString().split('\0') : fail(`cannot read commit ${ref}: ${stderr.trim()}`);
    });
    const names = (await Promise.all(listings)).flat().filter((name) => /[^/]$/.test(name));
    const entries = names
      .filter((name) => !name.split('/').includes('node_modules'))
      .map(async (name): Promise<[string, Content | null]> => {
        const path = join(root, name);
        const found = await find(path);
        return [path, typeof found === 'object' && found.type === 'blob' ? await content(path) : null];
      });
    return new Map(await Promise.all(entries));
  }

  return {
    content,
    differences: () => (different ??= differences()),
    text: async (path) => textOf(path, await content(path)),
    async kind(path) {
      const found = await find(path);
      if (typeof found === 'string') return context.files.kind(found);
      return found.type === 'blob' ? 'file' : found.type === 'tree' ? 'folder' : undefined;
    },
    async list(path) {
      const found = await find(path);
      if (typeof found === 'string') return context.files.list(found);
      if (found.type !== 'tree') fail(`${path} is not a folder in commit ${ref}`, 'Give a commit that has it.');
      return [...namesIn(found)].sort();
    },
  };
}

/** Each entry of a tree is `MODE NAME`, a zero byte, and an id in binary. */
function* namesIn({ id, data }: GitObject): Generator<string> {
  for (let at = 0; at < data.length; ) {
    const end = data.indexOf(0, at);
    yield data.toString('utf8', data.indexOf(' ', at) + 1, end);
    at = end + 1 + id.length / 2;
  }
}

async function findCommit(context: Context, folder: string, ref: string): Promise<{ root: string; commit: string }> {
  const top = await git(context, folder, ['rev-parse', '--show-toplevel']);
  if (top.status !== 0) {
    const hint = `--baseline reads the source from a commit. Git says: ${top.stderr.split('\n', 1).join()}`;
    fail(`${folder} is not in a Git repository`, hint);
  }
  const root = top.stdout.toString().replace(/\n$/, '');
  const found = await git(context, root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  if (found.status !== 0)
    fail(
      `"${ref}" names no commit in ${root}`,
      ref === 'HEAD' ? 'Commit the source first.' : 'In a shallow clone, fetch it first.',
    );
  return { root, commit: found.stdout.toString().trim() };
}

/** Each answer is `NAME missing`, or a line `[ID] TYPE SIZE`, then that many bytes and a line break. */
function* objectsIn(output: Buffer): Generator<GitObject> {
  for (let at = 0; at < output.length; ) {
    const lineEnd = output.indexOf('\n', at);
    const [, id = '', type = 'missing', size] =
      /^(?:(\w+) )?(\w+) (\d+)$/.exec(output.toString('utf8', at, lineEnd)) ?? [];
    const end = lineEnd + 1 + Number(size ?? 0);
    yield { id, type, data: output.subarray(lineEnd + 1, end) };
    at = size === undefined ? end : end + 1;
  }
}
