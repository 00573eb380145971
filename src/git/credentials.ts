/** Hands credentials to one Git process, through its environment. They are in no argument and no configuration file. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../model/context.ts';
import { codeOf, fail } from '../model/diagnostic.ts';
import { quote } from '../platforms/host/command.ts';
import { systemReason } from '../support/source-files.ts';
import type { RepositoryUrl } from './url.ts';

/** Each is the text itself. What is left out is whatever the user's own `git` and `ssh` find. */
export interface Credentials {
  readonly sshKey?: string | undefined;
  readonly knownHosts?: string | undefined;
  readonly user?: string | undefined;
  readonly password?: string | undefined;
  readonly bearer?: string | undefined;
  readonly certificateAuthority?: string | undefined;
}

/** The keys of the Secrets that Kubernetes, Flux and Argo CD use for a repository. */
const FILE_NAMES: Readonly<Record<keyof Credentials, readonly string[]>> = {
  sshKey: ['ssh-privatekey', 'identity', 'sshPrivateKey'],
  knownHosts: ['known_hosts', 'ssh_known_hosts'],
  user: ['username'],
  password: ['password'],
  bearer: ['bearerToken'],
  certificateAuthority: ['ca.crt', 'caFile'],
};

/** Reads a folder such as a mounted Secret. */
export function credentialsIn(folder: string): Credentials {
  const read = (name: string): string | undefined => {
    try {
      statSync(folder);
      return readFileSync(join(folder, name), 'utf8');
    } catch (error) {
      if (codeOf(error) === 'ENOENT' && (error as { path?: string }).path !== folder) return undefined;
      return fail(
        `cannot read the credentials in ${folder}: ${systemReason(error)}`,
        'Give a folder that you can read.',
      );
    }
  };
  return credentialsAmong(read, folder);
}

/** `read` gives the value of a Secret's key, and `place` says where that is. */
export function credentialsAmong(read: (name: string) => string | undefined, place: string): Credentials {
  const first = (names: readonly string[]): string | undefined => names.map((name) => read(name)?.trim()).find(Boolean);
  const found = Object.entries(FILE_NAMES).map(([key, names]) => [key, first(names)] as const);
  if (found.some(([, text]) => text !== undefined)) return Object.fromEntries(found);
  const hint = `Name its files as the keys of a Secret are: ${Object.values(FILE_NAMES).flat().join(', ')}.`;
  return fail(`${place} holds no credentials`, hint);
}

export function credentialsOfEnvironment(env: Environment): Credentials {
  return { user: env.TRUEUP_GIT_USER || undefined, password: env.TRUEUP_GIT_TOKEN?.trim() || undefined };
}

export interface Login {
  readonly env: Readonly<Record<string, string>>;
  readonly config: readonly (readonly [key: string, value: string])[];
}

export interface LoginMeans {
  /** Keeps a text in a file that only its owner can read, for as long as the process runs, and gives the path. */
  readonly keep: (text: string) => string;
  readonly sshCommand: string;
  /** Nobody is there to answer a question. */
  readonly isUnattended: boolean;
}

const HELPER = `!f() { [ "$1" != get ] || printf 'username=%s\\npassword=%s\\n' "$TRUEUP_GIT_USER" "$TRUEUP_GIT_TOKEN"; }; f`;

export function loginFor(url: RepositoryUrl, given: Credentials, means: LoginMeans): Login {
  if (url.scheme === 'ssh') return sshLogin(given, means);
  if (url.origin === undefined) return { env: {}, config: [] };
  const env: Record<string, string> = {};
  const config: [string, string][] = [];
  if (given.certificateAuthority) env.GIT_SSL_CAINFO = means.keep(given.certificateAuthority);
  if (means.isUnattended) config.push(['http.lowSpeedLimit', '1'], ['http.lowSpeedTime', '60']);

  const user = given.user ?? url.user;
  const password = given.password ?? (given.bearer ? undefined : url.password);
  if (/\p{Cc}/u.test([user, password, given.bearer].join(''))) {
    fail(`the credentials for ${url.shown} hold a line break`, 'Give the user and the token alone.');
  }
  if (password !== undefined) {
    Object.assign(env, { TRUEUP_GIT_USER: user ?? 'git', TRUEUP_GIT_TOKEN: password });
    // The empty one takes away the user's own helpers, which would store the token.
    config.push(['credential.helper', ''], [`credential.${url.origin}.helper`, HELPER]);
  } else if (given.bearer) {
    // Git would send the header on to wherever it is redirected.
    config.push(['http.extraHeader', `Authorization: Bearer ${given.bearer}`], ['http.followRedirects', 'false']);
  } else if (user !== undefined) {
    // A token may stand in the place of the user.
    Object.assign(env, { TRUEUP_GIT_USER: user, TRUEUP_GIT_TOKEN: '' });
    config.push([`credential.${url.origin}.username`, user], [`credential.${url.origin}.helper`, HELPER]);
  }
  return { env, config };
}

function sshLogin({ sshKey, knownHosts }: Credentials, { keep, sshCommand, isUnattended }: LoginMeans): Login {
  if (!isUnattended && sshKey === undefined && knownHosts === undefined) return { env: {}, config: [] };
  const options = [
    'BatchMode=yes',
    'StrictHostKeyChecking=yes',
    'ConnectTimeout=30',
    'ServerAliveInterval=15',
    ...(sshKey ? [`IdentityFile="${keep(sshKey)}"`, 'IdentitiesOnly=yes'] : []),
    ...(knownHosts ? [`UserKnownHostsFile="${keep(knownHosts)}"`, 'GlobalKnownHostsFile=/dev/null'] : []),
  ];
  const command = [sshCommand, ...options.map((option) => `-o ${quote(option)}`)].join(' ');
  return { env: { GIT_SSH_COMMAND: command }, config: [] };
}
