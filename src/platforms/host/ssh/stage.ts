import { basename, join } from 'node:path/posix';
import { buffer } from 'node:stream/consumers';
import { type Content, chunksOf, sizeOf } from '../../../model/bytes.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { quote, type Reply } from '../command.ts';
import type { Draft } from '../host.ts';
import type { Session } from './session.ts';
import { inTurn } from './steps.ts';

/** Up to this size content is part of the request. A shell reads its commands too slowly for more. */
const INLINE_BYTES = 64 * 1024;
const UPLOAD_BLOCK_BYTES = 8 * 1024 * 1024;

/** A private folder in which drafts are built under their real names, so that one `mv` can put many in place. */
export interface Stage {
  readonly folder: string;
  readonly name: string;
}

/** Always the same for one user, so that the next write clears what a crash left. */
export function stageIn(folder: string, uid: number): Stage {
  return { folder, name: `.trueup-stage-${uid}` };
}

export function stagePath({ folder, name }: Stage): string {
  return join(folder, name);
}

export function stagedName(path: string): string {
  return quote(`./${basename(path)}`);
}

export function stagedNames(items: readonly { readonly path: string }[]): string {
  return items.map(({ path }) => stagedName(path)).join(' ');
}

/** A script that runs the steps in the stage, and leaves what they build there. */
export function within({ folder, name }: Stage, steps: readonly string[]): string {
  return `enter_stage ${quote(folder)} ${quote(name)}\n${inTurn(steps)}`;
}

/** A subshell that runs the steps in the stage, and then clears it of `names`, whatever came of them. */
export function visit(stage: Stage, steps: readonly string[], names: string): string {
  return `(${within(stage, steps)}\nleave_stage $? ${names})`;
}

/** A script that makes a visit, and then removes the stage if it is empty. */
export function lastWithin(stage: Stage, steps: readonly string[], names: string): string {
  return `${visit(stage, steps, names)}\nvisited=$?; prune ${quote(stagePath(stage))}; exit $visited`;
}

/** A script that clears drafts away. It starts no program unless the stage is there. */
export function clearing(stage: Stage, names: string): string {
  return `[ ! -d ${quote(stagePath(stage))} ] || (\n${lastWithin(stage, [], names)}) 2>/dev/null`;
}

export function isInline(content: Content): boolean {
  return sizeOf(content) <= INLINE_BYTES;
}

/** The step that builds a draft whose content, if it has any, is inline. */
export async function buildStep(draft: Draft): Promise<string> {
  const name = stagedName(draft.path);
  if (draft.kind === 'directory') return `mkdir ${name}`;
  if (draft.kind === 'symlink') return `ln -s -- ${quote(draft.linkText)} ${name}`;
  const { content, path } = draft;
  const bytes = typeof content === 'string' ? Buffer.from(content) : await buffer(blocksOf(path, content));
  const escaped = bytes
    .toString('latin1')
    .replaceAll(/[^\n -~]|['\\]/g, (byte) => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `fill ${name} '${escaped}'`;
}

/** Sends content of any size into the stage. Gives the reply that failed, or else the last. */
export async function upload(shell: Session, stage: Stage, path: string, content: Content): Promise<Reply> {
  const name = stagedName(path);
  // The draft outlasts this request, and the one that would clear it may never come.
  shell.tell(`at_hang_up ${quote(clearing(stage, name))}`);
  let reply = await shell.ask(within(stage, [`discard ${name}`, `true >${name}`]));
  if (reply.status !== 0) return reply;
  for await (const block of blocksOf(path, content)) {
    reply = await shell.ask(within(stage, [`test -f ${name}`, `cat >>${name}`]), block);
    if (reply.status !== 0) break;
  }
  return reply;
}

/** For a write that was called off. Its own failure matters more than this one's, and the next write clears the rest. */
export async function abandon(shell: Session, stage: Stage, path: string): Promise<void> {
  await shell.ask(clearing(stage, stagedName(path))).catch(() => undefined);
}

async function* blocksOf(path: string, content: Content): AsyncGenerator<Buffer> {
  const held: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of chunksOf(content)) {
      held.push(chunk);
      size += chunk.length;
      if (size < UPLOAD_BLOCK_BYTES) continue;
      yield Buffer.concat(held.splice(0));
      size = 0;
    }
  } catch (error) {
    throw new Untouched(`cannot write ${path}: ${messageOf(error)}`);
  }
  if (size > 0) yield Buffer.concat(held);
}
