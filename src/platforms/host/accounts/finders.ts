import { basename } from 'node:path/posix';
import { messageOf } from '../../../model/diagnostic.ts';
import type { Found, LeftOut } from '../../../model/platform.ts';
import type { StackFacts } from '../../../model/resource-type.ts';
import type { PlainMap } from '../../../model/value.ts';
import { groupBy } from '../../../support/collections.ts';
import type { Finder } from '../family.ts';
import type { Host } from '../host.ts';
import { presentable } from '../text/lossless.ts';
import { foreignRefusal, refuse } from './change.ts';
import { cronIdentity, cronType } from './cron.ts';
import { type Job, jobLine, parseTable } from './cron-jobs.ts';
import { OWN_CRONTAB, readCrontab } from './crontab.ts';
import { FIRST_ORDINARY_ID, isAccountName, readAccounts } from './database.ts';
import { readKeysFile } from './keys-file.ts';
import { keyIdentity, keysIdentity } from './public-key.ts';
import { scheduleProblem } from './schedule.ts';
import { groupIdentity, userIdentity, userValue } from './user-view.ts';

/** The shell that a new user gets unless the host says otherwise. */
const PLAIN_SHELL = '/bin/sh';
const DECLARED = 'the stack declares it already';

/** What one name leads to. It throws if that is nothing. */
type Lookup = (host: Host, name: string, stack: StackFacts) => Promise<readonly (Found | LeftOut)[]>;

export function finderOf(word: string, lookUp: Lookup): Finder {
  return async (host, names, stack) => {
    const unread: LeftOut[] = [];
    const results = await Promise.all(
      Array.from(new Set(names), (name) =>
        lookUp(host, name, stack).catch((error: unknown) => {
          unread.push({ what: `${word} ${name}`, reason: messageOf(error) });
          return [];
        }),
      ),
    );
    const sorted = results
      .flat()
      .map((one) => ('identity' in one && stack.names(one.identity) ? { what: one.identity, reason: DECLARED } : one));
    return { found: sorted.filter((one) => 'identity' in one), leftOut: sorted.filter((one) => 'what' in one), unread };
  };
}

function checked(name: string): string {
  if (!isAccountName(name)) throw new Error('that is not the name of an account');
  return name;
}

export const findUser: Lookup = async (host, name) => {
  const accounts = await readAccounts(host, [checked(name)], []);
  const user = accounts.users.get(name);
  if (user === undefined) throw new Error('there is no such user');
  refuse(foreignRefusal(user));
  const { uid, shell, home, comment } = user;
  const { group = name, groups = [] } = userValue(user, accounts, undefined);
  const system = uid > 0 && uid < FIRST_ORDINARY_ID;
  const spec: PlainMap = {
    name,
    uid,
    ...(system && { system }),
    ...(group !== name && { group }),
    ...(accounts.memberships.has(name) && { groups }),
    ...(shell.startsWith('/') && shell !== PLAIN_SHELL && { shell }),
    ...(home.startsWith('/') && home !== `/home/${name}` && { home }),
    ...(/[^,]/.test(comment) && { comment }),
  };
  return [{ type: 'host.user', identity: userIdentity(name), spec }];
};

export const findGroup: Lookup = async (host, name) => {
  const group = (await readAccounts(host, [], [checked(name)])).groups.get(name);
  if (group === undefined) throw new Error('there is no such group');
  refuse(foreignRefusal(group));
  return [{ type: 'host.group', identity: groupIdentity(name), spec: { name, gid: group.gid } }];
};

export const findKeys: Lookup = async (host, user, stack) => {
  const { found, keys } = await readKeysFile(host, checked(user));
  if (keys.length === 0) throw new Error(found ? 'that user has no keys' : 'there is no such user');
  if (stack.names(keysIdentity(user))) return [{ what: keysIdentity(user), reason: DECLARED }];
  return Array.from(groupBy(keys, ({ fingerprint, position }) => fingerprint ?? position).values(), (same) => {
    const [{ line, fingerprint, position }] = same;
    if (fingerprint === undefined)
      return { what: `line ${position + 1} of ${found?.path}`, reason: 'it is no whole key' };
    const identity = keyIdentity(user, fingerprint);
    if (same.some((other) => other.line !== line))
      return { what: identity, reason: 'it has several lines that differ' };
    return { type: 'host.authorizedKey', identity, spec: { user, key: presentable(line) } };
  });
};

export const findJobs: Lookup = async (host, user, stack) => {
  const { hasUser, text } = await readCrontab(host, checked(user));
  const own = await readCrontab(host, OWN_CRONTAB);
  const { marked, unmarked } = parseTable(text);
  const jobs = new Map<string, Job>(marked.flatMap(({ name, job }) => (job ? [[name, job] as const] : [])));
  const lines = new Set(Array.from(jobs.values(), jobLine));
  for (const job of unmarked) {
    if (!job.enabled || lines.has(jobLine(job))) continue;
    lines.add(jobLine(job));
    jobs.set(nameFor(job, jobs), job);
  }
  if (jobs.size === 0) throw new Error(hasUser ? 'that user has no jobs' : 'there is no such user');

  return Array.from(jobs, ([name, { schedule, command, enabled }]) => {
    const identity = cronIdentity(name, user);
    if (own.user === user && stack.names(cronIdentity(name, undefined))) return { what: identity, reason: DECLARED };
    const problem = scheduleProblem(schedule);
    if (problem !== undefined) return { what: identity, reason: `its schedule ${problem}` };
    if (command.includes('\r')) return { what: identity, reason: 'its command holds a carriage return' };
    return { type: cronType.name, identity, spec: { name, user, schedule, command, ...(!enabled && { enabled }) } };
  });
};

/** After its program, and never its arguments, which may be secret. */
function nameFor({ command }: Job, taken: ReadonlyMap<string, unknown>): string {
  const program = command.replace(/^cd \S+ *(?:&&|;) */, '').replace(/^(?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)+/, '');
  const stem = /\w[\w-]*/.exec(basename(program.split(/\s/, 1).join('')))?.[0] ?? 'job';
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem}-${count}`;
  return name;
}
