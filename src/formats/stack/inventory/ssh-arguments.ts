import { wordsOf } from './words.ts';

/** What a line of arguments for `ssh` comes to. */
export interface SshArguments {
  /** As pairs, since a setting may be given twice. */
  readonly settings: readonly (readonly [setting: string, value: string])[];
  /** Options that would weaken the check of the host's key, which stays as it is. */
  readonly overruled: readonly string[];
  /** The first thing that cannot be honoured, fit to print. */
  readonly refused?: string;
}

const FLAGS = new Map([
  ['-F', 'sshConfig'],
  ['-J', 'jump'],
  ['-i', 'identityFile'],
  ['-l', 'user'],
  ['-p', 'port'],
]);
const OPTIONS = new Map([
  ['proxyjump', 'jump'],
  ['identityfile', 'identityFile'],
  ['user', 'user'],
  ['port', 'port'],
]);
/** These change neither where a login goes nor who it is. */
const TUNING_FLAG = /^-[Cqvx]+$/;
const TUNING_OPTION =
  /^(?:control(?:master|path|persist)|serveralive\w+|connect(?:timeout|ionattempts)|compression|tcpkeepalive|loglevel|batchmode|identitiesonly|preferredauthentications|(?:password|gssapi)authentication)$/;
const HOST_KEY_OPTION = /^(?:stricthostkeychecking|userknownhostsfile)$/;

/** Arguments are never handed on as they are: only what has a setting of its own is honoured. */
export function readSshArguments(line: string): SshArguments {
  const settings: [string, string][] = [];
  const overruled: string[] = [];
  const refuse = (refused: string): SshArguments => ({ settings, overruled, refused });
  const words = wordsOf(line.replace(/\s/g, ' '), { comments: false })?.values();
  if (words === undefined) return refuse('a quote that is never closed');

  for (const word of words) {
    if (TUNING_FLAG.test(word)) continue;
    const flag = /^-\w/.exec(word)?.[0] ?? 'a word that is no option';
    const argument = word.slice(2) || (words.next().value ?? '');
    const [, name = flag, value = ''] = (flag === '-o' && /^\s*([a-z\d]+)[\s=]+(.*)$/is.exec(argument)) || [];
    const option = name.toLowerCase();
    const setting = FLAGS.get(flag) ?? OPTIONS.get(option);
    const jump = option === 'proxycommand' ? jumpIn(value) : undefined;
    if (setting !== undefined) settings.push([setting, flag === '-o' ? value.replace(/^"(.*)"$/, '$1') : argument]);
    else if (jump !== undefined) settings.push(['jump', jump]);
    else if (option === 'stricthostkeychecking' && value === 'yes') continue;
    else if (HOST_KEY_OPTION.test(option)) overruled.push(name);
    else if (!TUNING_OPTION.test(option)) return refuse(name);
  }
  return { settings, overruled };
}

/** The bastion of `ssh -W %h:%p bastion`, which is the older way to write a jump, if a jump can say all of it. */
function jumpIn(command: string): string | undefined {
  const [program, ...words] = command.replace(/ -W ?%h:%p(?= |$)/, ' -W').split(/\s+/);
  if (program !== 'ssh' || !words.includes('-W')) return undefined;
  const rest = words.filter((word) => word !== '-W');
  const at = rest.findIndex((word, index) => !word.startsWith('-') && !/^-[lop]$/.test(rest[index - 1] ?? ''));
  const { settings, overruled, refused } = readSshArguments(rest.toSpliced(at, 1).join(' '));
  const { user, port, ...others } = Object.fromEntries(settings);
  if (at < 0 || refused !== undefined || overruled.length + Object.keys(others).length > 0) return undefined;
  return [user && `${user}@`, rest[at], port && `:${port}`].join('');
}
