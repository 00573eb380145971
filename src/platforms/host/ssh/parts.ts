import type { Reply } from '../command.ts';
import { reported } from './replies.ts';

// Parts of one request that run side by side. What a part reports starts with `$part`, which tells them apart.

/** Each part mostly waits, for a program to start or for the disk. */
const LANES = 4;

export function sideBySide(scripts: readonly string[]): string {
  const parts = scripts.map((script, position) => `part='${position} '\n${script}\necho "\${part}ended $?"`);
  const lanes = parts.slice(0, LANES).map((_, lane) => parts.filter((_, position) => position % LANES === lane));
  return [...lanes.map((lane) => `{ ${lane.join('\n')}; } &`), 'wait'].join('\n');
}

/** What one part reported and how it ended. One that was never started fails as the whole request did. */
export function partOf(reply: Reply, position: number): Reply {
  const part = { ...reply, stdout: Buffer.from(reported(reply, String(position)).join('\n')) };
  const [status] = reported(part, 'ended');
  if (status !== undefined) return { ...part, status: Number(status) };
  if (reply.status === 0) throw new Error('the write was cut short');
  return part;
}
