import { relative, sep } from 'node:path';
import { contentOf } from '../model/bytes.ts';
import type { Context, SourceFiles } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import { batcher } from '../support/batcher.ts';
import { cached } from '../support/collections.ts';
import { textOf } from '../support/source-files.ts';
import { git } from './git.ts';

interface GitObject {
  readonly type: string;
  readonly data: Buffer;
}

/** The files of the repository around `folder` as they were at `ref`. Those outside it are read from the disk. */
export async function filesAtCommit(context: Context, folder: string, ref: string): Promise<SourceFiles> {
  const top = await git(context, folder, ['rev-parse', '--show-toplevel']);
  if (top.status !== 0) fail(`${folder} is not in a Git repository`, '--baseline reads the source from a commit.');
  const root = top.stdout.toString().replace(/\n$/, '');
  const found = await git(context, root, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  if (found.status !== 0) fail(`"${ref}" names no commit in ${root}`, 'In a shallow clone, fetch it first.');
  const commit = found.stdout.toString().trim();

  const fetch = batcher(async (names: readonly string[]) => {
    const input = names.map((name) => `${commit}:${name}\n`).join('');
    const { status, stdout, stderr } = await git(context, root, ['cat-file', '--batch', '--follow-symlinks'], input);
    return status === 0 ? [...objectsIn(stdout)] : fail(`cannot read commit ${ref}: ${stderr.trim()}`);
  });
  const objects = new Map<string, Promise<GitObject>>();
  const objectAt = (path: string): Promise<GitObject> | undefined => {
    const name = relative(root, path);
    if (name.split(sep)[0] === '..') return undefined;
    if (name.includes('\n'))
      fail(`cannot read ${JSON.stringify(name)} from a commit`, 'Rename it without the line break.');
    return cached(objects, name, () => fetch(name));
  };
  const content: SourceFiles['content'] = async (path) => {
    const object = await objectAt(path);
    if (object === undefined) return context.files.content(path);
    return object.type === 'blob'
      ? contentOf(object.data)
      : fail(`${path} is not in commit ${ref}`, 'Give a commit that has it.');
  };
  return {
    content,
    text: async (path) => textOf(path, await content(path)),
    async kind(path) {
      const object = await objectAt(path);
      if (object === undefined) return context.files.kind(path);
      return object.type === 'blob' ? 'file' : object.type === 'tree' ? 'folder' : undefined;
    },
  };
}

/** Each answer is `NAME missing`, or a line that ends in a type and a size, then that many bytes and a line break. */
function* objectsIn(output: Buffer): Generator<GitObject> {
  for (let at = 0; at < output.length; ) {
    const lineEnd = output.indexOf('\n', at);
    const [, type = 'missing', size] = /(\w+) (\d+)$/.exec(output.toString('utf8', at, lineEnd)) ?? [];
    const end = lineEnd + 1 + Number(size ?? 0);
    yield { type, data: output.subarray(lineEnd + 1, end) };
    at = size === undefined ? end : end + 1;
  }
}
