import { Untouched } from '../../../model/resource-type.ts';
import type { Reply } from '../command.ts';
import { type Attributes, Moved, type State, splitMode } from '../host.ts';

/** Statuses that `files.sh` gives a meaning. */
const MOVED = 71;
export const HARD_LINKED = 72;
const LOWEST_FOR_A_SIGNAL = 128;

/** The system's own words in a tool's complaint, such as "permission denied", without the tool and the path. */
export function reasonIn(complaint: string): string {
  const account = /^chown: ((?:invalid|unknown) (?:user|group).*)/.exec(complaint)?.[1];
  const reason = account ?? /: ([^:\n]+)$/.exec(complaint)?.[1] ?? complaint;
  return reason.replace(/^[A-Z](?=[a-z])/, (capital) => capital.toLowerCase()) || 'no reason was given';
}

/** Nothing can be at a path whose parent is a file, so that is an absence too. */
export function isAbsence(reason: string): boolean {
  return reason === 'no such file or directory' || reason === 'not a directory';
}

/** What follows `word` on each line of a reply that starts with it. */
export function reported({ stdout }: Reply, word: string): string[] {
  const lines = stdout.toString().split('\n');
  return lines
    .filter((line) => line === word || line.startsWith(`${word} `))
    .map((line) => line.slice(word.length + 1));
}

/** Takes the fields `%f:%u:%g:%U:%G` of `stat`. */
export function parseAttributes([mode = '', uid, gid, user, group]: readonly string[]): State & Attributes {
  const nameOf = (name: string | undefined): string | undefined => (name === 'UNKNOWN' ? undefined : name);
  return {
    ...splitMode(Number.parseInt(mode, 16)),
    uid: Number(uid),
    gid: Number(gid),
    userName: nameOf(user),
    groupName: nameOf(group),
  };
}

export function reportedAttributes(reply: Reply): Attributes {
  return parseAttributes(reported(reply, 'attributes').join().split(':'));
}

/** A request that was killed has not said how far it got. */
export function assertFinished({ status }: Reply): void {
  if (status >= LOWEST_FOR_A_SIGNAL) throw new Error(`the write was ended by signal ${status - LOWEST_FOR_A_SIGNAL}`);
}

export function untouched(verb: string, path: string, expected: State | undefined, reply: Reply): Untouched {
  if (reply.status === MOVED) return new Moved(path, expected);
  return new Untouched(`cannot ${verb} ${path}: ${reasonIn(reply.stderr)}`);
}
