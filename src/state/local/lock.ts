import { closeSync, constants, fdatasyncSync, fstatSync, openSync, readFileSync, statSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { fail } from '../../model/diagnostic.ts';
import { LockTaken } from '../../model/store.ts';

export interface Lock {
  readonly fence: number;
  /** Throws if the lock no longer keeps others out. */
  check(): void;
  release(): void;
}

/** The first line of the lock file. It only informs: the lock itself is the kernel's, and dies with its process. */
interface Claim {
  readonly fence: number;
  readonly holder: string;
  readonly pid: number;
  readonly since: string;
}

/**
 * The lock belongs to the open file and not to the process, so it also keeps out the process's own second attempt.
 * Node opens files close-on-exec, so no child inherits it.
 */
export async function takeLock(path: string, holder: string): Promise<Lock> {
  const { tryLock, unlock } = await import('fs-native-extensions');
  const fd = openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600);
  try {
    if (!tryLock(fd)) refuse(path, claimIn(fd));
    const fence = writeClaim(fd, holder);
    return {
      fence,
      check: () => checkStillInPlace(path, fd),
      release() {
        // Closing is not enough while a child that is being started still shares the descriptor.
        unlock(fd);
        closeSync(fd);
      },
    };
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

function claimIn(fd: number): Claim | undefined {
  const [line = ''] = readFileSync(fd, 'utf8').split('\n');
  try {
    const claim = JSON.parse(line) as Claim;
    return Number.isSafeInteger(claim.fence) ? claim : undefined;
  } catch {
    return undefined;
  }
}

function writeClaim(fd: number, holder: string): number {
  const now = Date.now();
  // The count keeps fences rising if the clock steps back, and the clock if the file is lost.
  const fence = Math.max((claimIn(fd)?.fence ?? 0) + 1, now);
  const claim: Claim = { fence, holder, pid: process.pid, since: new Date(now).toISOString() };
  // Written over the last claim, so that it needs no new space on a full disk.
  writeSync(fd, `${JSON.stringify(claim)}\n`, 0);
  fdatasyncSync(fd);
  return fence;
}

function refuse(path: string, claim: Claim | undefined): never {
  const holder = claim ? `${claim.holder} (process ${claim.pid}, since ${claim.since})` : 'another process';
  throw new LockTaken(
    `the state in ${dirname(path)} is locked by ${holder}`,
    'Wait for that run to finish, or stop it. The lock ends with its process, so there is nothing to remove.',
  );
}

/** Once the file is removed, the next run makes and locks another. */
function checkStillInPlace(path: string, fd: number): void {
  if (statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino) return;
  fail(`the lock on the state is lost, as ${path} was removed`, 'Run the command again.');
}
