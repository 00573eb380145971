import { messageOf } from '../../../model/diagnostic.ts';
import { quote, quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { runTool } from '../tools.ts';
import { ask, Busy, captures, type Manager, type Package, type Step } from './manager.ts';

const LISTS = '/var/lib/apt/lists';
const FRESH_FOR_MINUTES = 24 * 60;

const UNATTENDED = {
  DEBIAN_FRONTEND: 'noninteractive',
  APT_LISTCHANGES_FRONTEND: 'none',
  UCF_FORCE_CONFFOLD: '1',
  NEEDRESTART_MODE: 'l',
};

/** Or a name that is no package's would be tried as a regular expression. */
const LITERALLY = '-o APT::Cmd::Pattern-Only=true';

/** Whatever the host's configuration says: no autoremove, no purge, no overridden hold and no replaced conffile. */
const INSTALL = `apt-get install -q -y --allow-downgrades --no-allow-change-held-packages --no-auto-remove --no-purge \
${LITERALLY} -o Dpkg::Use-Pty=0 -o Dpkg::Options::=--force-confold -o Dpkg::Options::=--force-confdef`;

/** Refreshes a copy of the lists, with none of the host's hooks. A source that is down keeps its last list. */
const REFRESHED_COPY = `copy=$(mktemp -d) || exit
trap 'rm -rf "$copy"' EXIT
chmod 755 "$copy"; mkdir "$copy/lists" "$copy/lists/partial"; cp -pP ${LISTS}/*_* "$copy/lists" 2>/dev/null
printf '#clear APT::Update;\\nDir::State::Lists "%s";\\nDir::Cache "%s";\\n' "$copy/lists" "$copy" >"$copy/conf"
apt-get update -qq -c "$copy/conf" -o Acquire::Retries=0 -o Acquire::http::Timeout=15 >/dev/null 2>&1`;

export const apt: Manager = {
  name: 'apt',
  isSystem: true,
  revision: /-[^-]*$/,

  async installed(host) {
    const format = ['Package', 'Architecture', 'Version', 'Status', 'Provides'].map((field) => `\${${field}}`);
    const listing = await ask(host, 'dpkg-query', `dpkg-query -W -f '${format.join('\t')}\n'`);
    const rows = listing.split('\n').map((line) => line.split('\t'));
    const native = rows.find(([name]) => name === 'dpkg')?.[1];
    return rows.flatMap((row) => packageIn(row, native) ?? []);
  },

  async newest(host, names) {
    const candidates = new Map<string, string>();
    for (const [name, policy] of await policies(host, names, REFRESHED_COPY, '-c "$copy/conf"')) {
      const candidate = candidateIn(policy);
      if (candidate !== undefined) candidates.set(name, candidate);
    }
    return candidates;
  },

  async offers(host, names) {
    return new Map(Array.from(await policies(host, names), ([name, policy]) => [name, versionsIn(policy)]));
  },

  async providers(host, name) {
    const shown = await ask(host, 'apt-cache', `apt-cache ${LITERALLY} showpkg -- ${quote(name)}`);
    if (!shown.startsWith(`Package: ${name}\n`)) return [];
    return [...new Set(captures(shown.split('\nReverse Provides: \n')[1] ?? '', /^(\S+) \S+ \(/gm))].toSorted();
  },

  async removals(host, steps) {
    const script = `${INSTALL} --simulate -o Dir::Log::Planner= -- ${wordsFor(steps)}`;
    return captures(await ask(host, 'apt-get', script), /^Remv (\S+)/gm);
  },

  async isStale(host) {
    const script = `set -- ${LISTS}/*_Packages*
      [ ! -e "$1" ] || find ${LISTS} -maxdepth 0 -mmin -${FRESH_FOR_MINUTES}`;
    return (await ask(host, 'apt-get', script)) === '';
  },

  async recover(host) {
    // What was unpacked before its dependencies cannot be configured until apt has fetched those.
    const script = `dpkg --configure -a --force-confold --force-confdef || ${INSTALL} --fix-broken --no-remove`;
    await change(host, 'dpkg', script).catch((error: unknown) => {
      // A package that is beyond that fails by itself if it is declared, and holds up no other.
      if (error instanceof Busy) throw error;
    });
  },

  refresh: (host) => change(host, 'apt-get update', `apt-get update -q; touch ${LISTS}`),

  async commit(host, steps, removals) {
    const guard = removals.length === 0 ? '--no-remove' : '';
    const install = (): Promise<void> => change(host, 'apt-get', `${INSTALL} ${guard} -- ${wordsFor(steps)}`);
    await install().catch(async (error: unknown) => {
      // A mirror drops a file as soon as it has a newer one. Only under the guard is the dry run good for new lists.
      if (guard === '' || !/^E: Failed to fetch/m.test(messageOf(error))) throw error;
      await apt.refresh?.(host);
      await install();
    });
  },
};

function packageIn(row: readonly string[], native: string | undefined): Package | undefined {
  const [name = '', architecture, version = '', status = '', provides = ''] = row;
  const [selection, , state = 'not-installed'] = status.split(' ');
  if (state === 'not-installed' || state === 'config-files') return undefined;
  const isNative = architecture === native || architecture === 'all';
  return {
    name: isNative ? name : `${name}:${architecture}`,
    aliases: isNative ? [`${name}:${native}`, `${name}:${architecture}`] : [],
    provides: isNative ? captures(provides, /(?:^|, )([^\s,]+)/g) : [],
    version,
    isHeld: selection === 'hold',
    unfinished: state === 'installed' || state.startsWith('triggers-') ? undefined : state,
  };
}

/** What `apt-cache policy` says of each name. It heads a native package by its bare name, however it was asked. */
async function policies(host: Host, names: readonly string[], first = '', flag = ''): Promise<Map<string, string>> {
  const script = `${first}\ndpkg --print-architecture; apt-cache ${flag} ${LITERALLY} policy -- ${quoteAll(names)}`;
  const [native = '', ...blocks] = (await ask(host, 'apt-cache', script)).split(/\n(?=\S)/);
  const byHeading = new Map(blocks.map((block) => [block.slice(0, block.indexOf(':\n')), block]));
  const bare = (name: string): string => name.replace(new RegExp(`:(?:all|${native.trim()})$`), '');
  return new Map(names.map((name) => [name, byHeading.get(bare(name)) ?? '']));
}

function candidateIn(policy: string): string | undefined {
  return /^ {2}Candidate: ([^(\s]\S*)/m.exec(policy)?.[1];
}

/** A version that only dpkg's status knows, and that is not installed, is what remains of a removed package. */
function versionsIn(policy: string): string[] {
  const versions = captures(
    policy,
    /^ (?:\*{3}| {3}(?=.*\n(?!.* \/var\/lib\/dpkg\/status$))) (\S+) -?\d+(?: \(.*)?$/gm,
  );
  const candidate = candidateIn(policy);
  return versions.toSorted((a, b) => Number(b === candidate) - Number(a === candidate));
}

function wordsFor(steps: readonly Step[]): string {
  return quoteAll(
    steps.map(({ action, name, version }) => {
      // Without an architecture, `foo-` could be the name of another package.
      if (action === 'remove') return name.includes(':') ? `${name}-` : `${name}:native-`;
      return version === undefined ? name : `${name}=${version}`;
    }),
  );
}

async function change(host: Host, subject: string, script: string): Promise<void> {
  await runTool(host, subject, script, { env: UNATTENDED }).catch((error: unknown) => {
    const held = /^E: (Could not get lock.*)/m.exec(messageOf(error));
    throw held ? new Busy(held[1]) : error;
  });
}
