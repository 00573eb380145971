import { sha256 } from '../../../model/bytes.ts';
import { Unreachable } from '../../../model/platform.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { quote } from '../command.ts';
import type { Host } from '../host.ts';
import { askedOnce, type Edit, jointEditor, Overtaken } from '../text/joint-edits.ts';
import { decode, printing } from '../text/lossless.ts';
import { asUntouched } from '../untouched.ts';

const [MOVED, NO_CRON, NO_USER] = [71, 72, 73];
/** As Vixie's cron and cronie say it, and as BusyBox does. */
const NO_CRONTAB = /^(?:crontab: )?(?:no crontab for |can't open '.*': No such file)/m;

/** Stands for the user that trueup acts as. */
export const OWN_CRONTAB = '';

export interface Crontab {
  readonly user: string;
  readonly hasUser: boolean;
  readonly text: string | undefined;
  /** What `crontab -l` printed. */
  readonly listing?: Buffer;
}

/** Defines `user` and `tab`, the command for that user's crontab. Only root may give `-u`, even for itself. */
function opening(host: Host, user: string): string {
  const finding =
    user === OWN_CRONTAB
      ? 'user=$(id -un) || exit 1'
      : `user=${quote(user)}; uid=$(id -u "$user" 2>/dev/null) || exit ${NO_USER}`;
  const forOther = 'crontab -u "$user" "$@"';
  const forEither = host.uid === 0 ? forOther : `if [ "$uid" = ${host.uid} ]; then crontab "$@"; else ${forOther}; fi`;
  return `command -v crontab >/dev/null || exit ${NO_CRON}
${finding}
tab() { ${user === OWN_CRONTAB ? 'crontab "$@"' : forEither}; }`;
}

export const readCrontab: (host: Host, user: string) => Promise<Crontab> = askedOnce(async (host, asked) => {
  const { status, stdout, stderr } = await host.query(`${opening(host, asked)}\nprintf '%s\\n' "$user"; tab -l`);
  if (status === NO_CRON)
    throw new Unreachable('unsupported-kind', 'this host has no "crontab": install its package "cron" or "cronie"');
  if (status === NO_USER) return { user: asked, hasUser: false, text: undefined };

  const start = stdout.indexOf('\n') + 1;
  const user = stdout.toString('utf8', 0, start).trim() || asked;
  const listing = stdout.subarray(start);
  if (status === 0) return { user, hasUser: true, listing, text: await exactText(host, user, decode(listing)) };
  if (NO_CRONTAB.test(stderr)) return { user, hasUser: true, text: undefined };
  throw new Error(`cannot read the crontab of ${user || 'the login'}: ${oneLine(stderr)}`);
});

/** Debian's crontab lists a carriage return as `\r`. It hands an editor the real bytes, and `cat` changes none. */
async function exactText(host: Host, user: string, listed: string): Promise<string> {
  if (!listed.includes(String.raw`\r`)) return listed;
  const text = decode((await host.query(`${opening(host, user)}\nexport VISUAL=cat EDITOR=cat; tab -e`)).stdout);
  return text.replaceAll('\r', String.raw`\r`) === listed ? text : listed;
}

const editJointly = jointEditor<Crontab, undefined>({ read: readCrontab, write });

export async function editCrontab(host: Host, user: string, edit: Edit): Promise<void> {
  // A job that names its user and one that does not may share a crontab, whose writes must not overlap.
  const named = await readCrontab(host, user).catch(asUntouched);
  await editJointly(host, named.user, edit, undefined);
}

async function write(host: Host, seen: Crontab, text: string | undefined): Promise<void> {
  if (!seen.hasUser) throw new Untouched(`there is no user ${seen.user}`);
  // crontab refuses a text whose last line has no end.
  const install = text ? `${printing(text.endsWith('\n') ? text : `${text}\n`)} | tab -` : 'tab -r';
  const { status, stderr } = await host.query(`${opening(host, seen.user)}
[ "$(tab -l 2>/dev/null | sha256sum)" = '${sha256(seen.listing ?? '')}  -' ] || exit ${MOVED}
${install}`);
  const subject = `the crontab of ${seen.user}`;
  if (status === MOVED) throw new Overtaken(`${subject} keeps changing while it is edited`);
  if (status !== 0) throw new Untouched(`cannot write ${subject}: ${oneLine(stderr)}`);
}

function oneLine(stderr: string): string {
  return stderr.trim().split('\n').slice(-2).join('; ') || 'no reason was given';
}
