import { basename, dirname } from 'node:path/posix';
import { Untouched } from '../../../model/resource-type.ts';
import { quote } from '../command.ts';
import { type Host, Moved } from '../host.ts';
import { scratchName } from '../paths.ts';
import { askedOnce, jointEditor } from '../text/joint-edits.ts';
import { Lines } from '../text/lines.ts';
import { lookScript, parseLook, type SharedFile } from '../text/look.ts';
import { printing } from '../text/lossless.ts';
import { loginUidOf, parseUser, type User } from './database.ts';
import { type KeyEntry, keysIn } from './public-key.ts';
import { isHome } from './user-guards.ts';

const [MOVED, NO_USER] = [71, 73];
const FILE = '.ssh/authorized_keys';
const NEW_FILE_MODE = 0o600;
/** sshd ignores a file that others may write to. */
const ALLOWED_MODE = 0o755;

export interface KeysFile {
  readonly name: string;
  /** Left out if there is no such user. */
  readonly found?: SharedFile & { readonly user: User; readonly isLogin: boolean };
  readonly text: string | undefined;
  readonly keys: readonly KeyEntry[];
}

export const readKeysFile: (host: Host, name: string) => Promise<KeysFile> = askedOnce(async (host, name) => {
  const reply = await host.query(`user=${quote(name)} entry=
if command -v getent >/dev/null; then entry=$(getent passwd "$user") || [ $? = 2 ] || exit 1
else while IFS= read -r line; do case $line in "$user":*) entry=$line; break ;; esac; done </etc/passwd || exit 1
fi
[ -n "$entry" ] || exit ${NO_USER}
printf '%s\\n' "\${SUDO_UID:-}" "$entry"
path=\${entry%:*}; path=\${path##*:}/${FILE}
${lookScript(host.uid)}`);
  if (reply.status === NO_USER) return { name, text: undefined, keys: [] };

  const { stdout } = reply;
  const start = stdout.indexOf('\n', stdout.indexOf('\n') + 1) + 1;
  const [sudoUid, entry = ''] = stdout.toString('utf8', 0, start).split('\n');
  const user = parseUser(entry);
  const file = parseLook(`${user.home}/${FILE}`, { ...reply, stdout: stdout.subarray(start) });
  const isLogin = host.route !== undefined && user.uid === loginUidOf(host, sudoUid);
  return { name, text: file.text, keys: keysOf(file.text), found: { ...file, user, isLogin } };
});

const editJointly = jointEditor<KeysFile, undefined>({ read: readKeysFile, write });

/** `edit` gives the new text, or nothing to leave the file as it is. */
export function editKeys(
  host: Host,
  user: string,
  edit: (lines: Lines, keys: readonly KeyEntry[]) => string | undefined,
): Promise<void> {
  const onText = (text: string | undefined): string | undefined => {
    const lines = new Lines(text ?? '');
    return edit(lines, keysIn(lines.texts)) ?? text;
  };
  return editJointly(host, user, onText, undefined);
}

function keysOf(text = ''): KeyEntry[] {
  return keysIn(new Lines(text).texts);
}

function hasKey(text: string | undefined): boolean {
  return keysOf(text).some(({ fingerprint }) => fingerprint !== undefined);
}

async function write(host: Host, { name, found }: KeysFile, text = ''): Promise<void> {
  if (found === undefined) throw new Untouched(`there is no user ${name}`);
  const { path, state, user, isLogin } = found;
  if (isLogin && hasKey(found.text) && !hasKey(text))
    throw new Untouched(`${name} is the login that trueup uses, and without any key it could be locked out`);
  if (host.uid !== 0 && host.uid !== user.uid)
    throw new Untouched(`only root can change the keys of ${name}: give the target or the spec "sudo: true"`);
  if (!isHome(user.home)) throw new Untouched(`${name} has no home to keep keys in`);

  const folder = dirname(path);
  const home = dirname(folder);
  const owner = state?.uid === 0 ? `0:${state.gid}` : `${user.uid}:${user.gid}`;
  const [file, draft] = [quote(`./${basename(path)}`), quote(`./${scratchName(path)}`)];
  const isAsRead = state
    ? `[ "$(sha256sum <${file})" = '${state.digest}  -' ]`
    : `[ ! -e ${file} ] && [ ! -L ${file} ]`;
  const swap = `umask 077; set -C; trap "rm -f ${draft}" EXIT; rm -f ${draft}
${printing(text)} >${draft}
${handOver(owner, draft)}
chmod ${((state?.mode ?? NEW_FILE_MODE) & ALLOWED_MODE).toString(8)} ${draft}; sync ${draft}
${isAsRead} || exit ${MOVED}
mv -f ${draft} ${file}`;
  const steps = [
    // A system user's home, such as /home/app, is often named and never made.
    ...(basename(home) === name ? [making(home, user)] : []),
    making(folder, user),
    inFolder(folder, user, swap),
  ];
  const { status, stderr } = await host.query(steps.join(' &&\n'));
  if (status === MOVED) throw new Moved(path, state);
  if (status !== 0) throw new Untouched(`cannot write ${path}: ${stderr.trim().split('\n').at(-1)}`);
}

function handOver(owner: string, word: string): string {
  return `[ "$(id -u)" != 0 ] || chown -h ${owner} ${word}`;
}

function making(folder: string, user: User): string {
  const name = quote(`./${basename(folder)}`);
  const script = `mkdir -m 700 ${name}; ${handOver(`${user.uid}:${user.gid}`, name)}`;
  return `{ [ -d ${quote(folder)} ] || ${inFolder(dirname(folder), user, script)}; }`;
}

/**
 * Runs a script from inside a folder whose path has no symlinks. Unless the folder is root's, root runs it as the user,
 * so that whatever the user swaps in meanwhile leads only to what the user could reach anyway.
 */
function inFolder(folder: string, { name, uid, gid }: User, script: string): string {
  const setpriv = `setpriv --reuid ${uid} --regid ${gid} --clear-groups`;
  return `(cd -P ${quote(folder)} 2>/dev/null || { printf '%s\\n' ${quote(`${folder} is missing or closed`)} >&2; exit 1; }
[ "$PWD" = ${quote(folder)} ] || exit ${MOVED}
if [ "$(id -u)" != 0 ] || [ -O . ]; then set -- sh
elif ${setpriv} true 2>/dev/null; then set -- ${setpriv} sh
else set -- su -s /bin/sh ${quote(name)}
fi
printf '{ set -e; %s\\n}\\n' ${quote(script)} | "$@")`;
}
