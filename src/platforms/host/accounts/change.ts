import { type Absent, type Present, Untouched } from '../../../model/resource-type.ts';
import { describeFailure, quote, TOOL_SETUP } from '../command.ts';
import type { Host } from '../host.ts';
import { asUntouched, changedSinceRead } from '../untouched.ts';
import { type Account, type Accounts, type Group, readAccounts, type User } from './database.ts';

const [MOVED, REFUSED] = [71, 72];

export const ACCOUNT_LOCKS: readonly string[] = ['accounts'];

/** A write has changed nothing if this fails. */
export async function readBeforeWriting(...[host, ...names]: Parameters<typeof readAccounts>): Promise<Accounts> {
  if (host.uid !== 0) throw new Untouched('only root can change accounts: give the target or the spec "sudo: true"');
  return readAccounts(host, ...names).catch(asUntouched);
}

export function refuse(refusal: string | undefined): void {
  if (refusal !== undefined) throw new Untouched(refusal);
}

/** For `review`, which sees no more than the read's value. A read puts `refusals` there, by action. */
export function refusalIn(action: string, live: Present | Absent): string | undefined {
  return live.status === 'present'
    ? ((live.value.refusals as Record<string, string | null>)[action] ?? undefined)
    : undefined;
}

export function foreignRefusal({ name, isLocal }: Account): string | undefined {
  return isLocal ? undefined : `${name} comes from a directory such as LDAP, and trueup changes only local accounts`;
}

/** Shell code for `changeAccounts` that calls the change off unless `test` succeeds. */
export function demand(test: string, otherwise: string): string {
  return `{ ${test}; } || { printf '%s\\n' ${quote(otherwise)} >&2; exit ${REFUSED}; }`;
}

export interface AccountChange {
  /** Such as `user deploy`. */
  readonly subject: string;
  /** The main tool among the steps. */
  readonly tool: string;
  /** The entry as it was read, which must still stand. */
  readonly seen?: User | Group | undefined;
  readonly steps: readonly string[];
}

export async function changeAccounts(host: Host, { subject, tool, seen, steps }: AccountChange): Promise<void> {
  const file = seen && ('uid' in seen ? '/etc/passwd' : '/etc/group');
  const script = [
    `${TOOL_SETUP}; umask 022`,
    demand(`command -v ${tool} >/dev/null`, `this host has no "${tool}": install its package "shadow" or "passwd"`),
    ...(seen ? [`printf '%s\\n' ${quote(seen.line)} | grep -qxF -f - ${file} || exit ${MOVED}`] : []),
    ...steps,
  ];
  const command = { script: script.join('\n'), cwd: '/' };
  const ended = await host.run(command);
  if (ended.status === MOVED) throw changedSinceRead(subject);
  if (ended.status === REFUSED) throw new Untouched(ended.stderr.toString().trim());
  if (ended.status !== 0) throw new Error(describeFailure(tool, command, ended));
}
