import { sha256 } from '../../../model/bytes.ts';
import type { Reply } from '../command.ts';
import { type State, splitMode } from '../host.ts';
import { isAbsence, reasonIn } from '../ssh/replies.ts';
import { decode } from './lossless.ts';

export const MAX_MEBIBYTES = 16;
export const MAX_BYTES: number = MAX_MEBIBYTES * 1024 * 1024;
const MAX_LINKS = 40;
const [LOOPS, MISLEADS] = [71, 72];

export interface SharedFile {
  /** With every symlink resolved. */
  readonly path: string;
  /** Both are left out if nothing is there. */
  readonly text: string | undefined;
  readonly state: State | undefined;
}

/**
 * Shell code that prints the file at `$path` for `parseLook`. It follows symlinks one by one, so as to refuse one with
 * which a user leads `uid` to what is not that user's own.
 */
export function lookScript(uid: number): string {
  return `rest=$path/ real= links=0 strangers=
while [ -n "$rest" ]; do
  name=\${rest%%/*} rest=\${rest#*/}
  case $name in '' | .) continue ;; ..) real=\${real%/*}; continue ;; esac
  [ -L "$real/$name" ] || { real=$real/$name; continue; }
  [ $((links += 1)) -le ${MAX_LINKS} ] || exit ${LOOPS}
  owner=$(stat -c %u "$real/$name") && rest=$(readlink -n "$real/$name" && echo /)$rest || exit
  case $owner in 0 | ${uid}) ;; *) strangers="$strangers $owner" ;; esac
  case $rest in /*) real= ;; esac
done
for owner in $strangers; do
  nearest=$real
  until [ -e "\${nearest:-/}" ]; do nearest=\${nearest%/*}; done
  [ "$(stat -c %u "\${nearest:-/}")" = "$owner" ] || exit ${MISLEADS}
done
printf '%s\\0' "\${real:=/}"
stat -c '%f %u %g' "$real" || exit
[ ! -f "$real" ] || head -c ${MAX_BYTES + 1} "$real"`;
}

/** `name` is what messages call the file. */
export function parseLook(name: string, { status, stdout, stderr }: Reply): SharedFile {
  if (status === LOOPS) throw new Error(`cannot read ${name}: too many levels of symbolic links`);
  if (status === MISLEADS)
    throw new Error(
      `${name} is reached through a user's symlink to what that user does not own, which is not followed`,
    );
  const pathEnd = stdout.indexOf(0);
  const stateEnd = stdout.indexOf('\n', pathEnd);
  const path = stdout.toString('utf8', 0, pathEnd);
  if (status !== 0) {
    const reason = reasonIn(stderr);
    if (pathEnd > 0 && stateEnd < 0 && isAbsence(reason)) return { path, text: undefined, state: undefined };
    throw new Error(`cannot read ${name}: ${reason}`);
  }

  const [bits = '', uid, gid] = stdout.toString('utf8', pathEnd + 1, stateEnd).split(' ');
  const { kind, mode } = splitMode(Number.parseInt(bits, 16));
  const bytes = stdout.subarray(stateEnd + 1);
  if (kind !== 'file') throw new Error(`${name} is not a regular file`);
  if (bytes.length > MAX_BYTES) throw new Error(`${name} is over ${MAX_MEBIBYTES} MiB, too large to edit by the line`);
  return {
    path,
    text: decode(bytes),
    state: { kind, mode, uid: Number(uid), gid: Number(gid), digest: sha256(bytes) },
  };
}
