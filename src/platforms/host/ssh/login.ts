import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../../../model/context.ts';
import { type Target, Unreachable } from '../../../model/platform.ts';
import { quote } from '../command.ts';
import type { SshSettings } from '../ssh-settings.ts';

/** These come before the user's configuration, which decides all else. */
const OPTIONS = [
  'BatchMode=yes',
  'StrictHostKeyChecking=yes',
  'ConnectTimeout=15',
  'ServerAliveInterval=15',
  'ServerAliveCountMax=3',
  // A master that is already running is used. One started here would outlive the run.
  'ControlMaster=no',
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
  'RequestTTY=no',
  // Keeps the server's banner out of messages, and the reason for a failure in.
  'LogLevel=ERROR',
];

/** The arguments that lead `ssh` to the target, as the user would type them. */
export function destinationOf({ name, settings, folder }: Target, env: Environment): string[] {
  const { address = name, user, port, jump, sshConfig, identityFile } = settings as SshSettings;
  const locate = (path: string): string =>
    path.startsWith('~/') ? join(env.HOME ?? homedir(), path.slice(2)) : resolve(folder, path);
  return [
    ...(sshConfig === undefined ? [] : ['-F', locate(sshConfig)]),
    ...(identityFile === undefined ? [] : ['-i', locate(identityFile), '-o', 'IdentitiesOnly=yes']),
    ...(jump === undefined ? [] : ['-J', jump]),
    ...(port === undefined ? [] : ['-p', String(port)]),
    ...(user === undefined ? [] : ['-l', user]),
    address.replace(/^\[(.*)\]$/, '$1'),
  ];
}

export const ROUTE_WORD = 'trueup-route';

export function sshArguments(destination: readonly string[], sudo: boolean): string[] {
  // The login shell says it, as `sudo` drops the variable.
  const command = `echo ${ROUTE_WORD} $SSH_CONNECTION; exec ${sudo ? 'sudo -n sh' : 'sh'}`;
  return [...OPTIONS.flatMap((option) => ['-o', option]), ...destination, command];
}

/** By default sshd drops some connections while ten others are logging in, as those of a fleet are at its jump host. */
export function isTurnedAway(complaint: string): boolean {
  const dropped = /^(?:kex|ssh)_exchange_identification: |^Connection (?:closed|reset) by \S+ port \d+/;
  return complaint.split('\n').every((line) => dropped.test(line));
}

/** Turns what `ssh` or `sudo` printed into a reason, with what to do where that is known. */
export function explainFailure(destination: readonly string[], complaint: string): Unreachable {
  const byHand = ['ssh', ...destination].map((word) => (/^[\w./:@=-]+$/.test(word) ? word : quote(word))).join(' ');
  const lines = complaint.split('\n');
  const lineWith = (pattern: RegExp): string | undefined => lines.findLast((line) => pattern.test(line));

  if (lineWith(/HOST IDENTIFICATION HAS CHANGED/)) {
    const advice = 'If the host was reinstalled, remove the old key with "ssh-keygen -R"';
    return new Unreachable('read-failed', `its host key has changed. ${advice}, then check the new one: ${byHand}`);
  }
  if (lineWith(/^No \S+ host key is known/)) {
    const advice = 'Log in once, and accept the key if its fingerprint is right';
    return new Unreachable('read-failed', `its host key is not known. ${advice}: ${byHand}`);
  }
  const denial = lineWith(/Permission denied \(|Too many authentication failures/);
  if (denial !== undefined) {
    const advice = 'No password is ever asked for: load a key into ssh-agent, or set "identityFile"';
    return new Unreachable('no-credentials', `${denial.replace(/\.$/, '')}. ${advice}`);
  }
  const sudoRefusal = lineWith(/sudo.*(?:password|tty|terminal|authentication)|sudoers|not allowed to execute/);
  if (sudoRefusal !== undefined) {
    const advice = 'Let this user run sh through sudo with NOPASSWD and no terminal, or log in as root';
    return new Unreachable('no-credentials', `${sudoRefusal.replace(/\.$/, '')}. ${advice}`);
  }
  if (lineWith(/^cannot start sudo.*ENOENT|sudo: (?:command )?not found/))
    return new Unreachable('no-credentials', 'it has no "sudo". Install it, or log in as root');
  if (lineWith(/^cannot start ssh.*ENOENT/))
    return new Unreachable('read-failed', 'there is no "ssh" on the PATH. Install the OpenSSH client');
  if (lineWith(/Bad configuration option: remotecommand/))
    return new Unreachable('read-failed', '"ssh" is too old. Install OpenSSH 7.6 or newer');
  return new Unreachable('read-failed', lines.slice(-3).join('; '));
}
