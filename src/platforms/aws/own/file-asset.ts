import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { checkReadable } from '../../../support/confinement.ts';
import { runProgram } from '../../../support/process.ts';
import type { Aws } from '../client/aws.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Call, Provider } from '../provider.ts';
import { type Entry, zipOf } from '../zip.ts';
import { inBucket, ownBucket, ownName } from './storage.ts';
import { ownSchema } from './types.ts';

type Asset = { readonly Bucket: string; readonly Key: string };

/** An entry of an asset manifest, and the assembly that its path starts in. */
export interface AssetSource {
  readonly folder: string;
  readonly path?: string;
  readonly packaging?: string;
  /** A program that makes it, and prints where it is. */
  readonly executable?: readonly string[];
}

export async function printedBy(
  { context }: Aws,
  [command = '', ...args]: readonly string[],
  cwd: string,
  input?: string,
): Promise<string> {
  const { status, stdout, stderr } = await runProgram(context, command, args, { cwd, input }).catch((error: Error) => {
    throw new Error(`cannot run ${command}: ${error.message}`);
  });
  if (status !== 0)
    throw new Error(`${command} ${args[0] ?? ''} failed: ${stderr.trim().split('\n').slice(-10).join('\n')}`);
  return stdout.toString().trim();
}

async function contentOf(aws: Aws, { folder, path = '', packaging, executable }: AssetSource): Promise<Uint8Array> {
  if (executable) return readFile(resolve(folder, await printedBy(aws, executable, folder)));
  const root = resolve(folder, path);
  checkReadable(aws.context, root);
  if (packaging !== 'zip' || !(await stat(root)).isDirectory()) return readFile(root);
  const { glob } = await import('tinyglobby');
  const entries: Entry[] = [];
  for (const name of await glob('**', { cwd: root, dot: true, followSymbolicLinks: true })) {
    checkReadable(aws.context, join(root, name));
    const [content, { mode }] = await Promise.all([readFile(join(root, name)), stat(join(root, name))]);
    entries.push({ name, content, isExecutable: (mode & 0o100) !== 0 });
  }
  return zipOf(entries);
}

async function read({ aws, props: { Bucket, Key } }: Call<Asset>): Promise<Asset> {
  await aws.s3('HeadObject', inBucket(aws, Bucket, Key));
  return { Bucket, Key };
}

/** Its key is the digest of its content, so one that is there is never sent again, and old ones serve a rollback. */
export const fileAsset: Provider<Asset> = {
  handles: 'Bucket Key',
  schema: ownSchema({ Bucket: 'text', Key: 'text' }),
  fixed: 'Bucket Key',
  resumes: true,
  isKept: true,
  idOf: ({ props }) => `s3://${props.Bucket}/${props.Key}`,
  async create(on) {
    const { aws, props, directives } = on;
    if (props.Bucket === ownName(aws, 'bucket')) await ownBucket(aws);
    if (await unlessMissing(read(on))) return;
    const Body = await contentOf(aws, directives.source as unknown as AssetSource);
    await aws.s3('PutObject', { ...inBucket(aws, props.Bucket, props.Key), Body });
  },
  read,
  delete: async () => {},
};
