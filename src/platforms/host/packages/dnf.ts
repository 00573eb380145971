import { addTo } from '../../../support/collections.ts';
import { quote, quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { runTool } from '../tools.ts';
import { ask, captures, type Manager, namesFor, type Package, type Step } from './manager.ts';

/** A removal leaves the dependencies, and an install fails rather than settle for less. */
const DNF = 'dnf --setopt=clean_requirements_on_remove=False --best';

const ROW = '%{name} %{arch} %{epoch}:%{version}-%{release}';
const ARCHITECTURE = /\.(?:noarch|x86_64|i[3-6]86|aarch64|armv7hl|ppc64le|s390x|riscv64)$/;

export const dnf: Manager = {
  name: 'dnf',
  isSystem: true,
  revision: /-[^-]*$/,

  async installed(host) {
    // What a package provides comes one to a line, so that the thousands of libraries and symbols can be left there.
    const format = `${ROW.replace('epoch', 'epochnum')}\n[ %{providename}\n]`;
    const script = `all=$(rpm -qa --nodigest --nosignature --qf '${format}') || exit
      printf '%s\\n' "$all" | sed '/(/d'`;
    const blocks = (await ask(host, 'rpm', script)).split(/\n(?=\S)/).filter((block) => block.trim() !== '');
    const packages = blocks.map((block) => ({ ...packageIn(host, block), provides: captures(block, /^ (\S+)$/gm) }));
    // Of several versions, as of a kernel, the last one counts.
    return packages.toSorted(byVersion);
  },

  async newest(host, names) {
    const upgrades = await search(host, `--refresh --upgrades --latest-limit=1 ${quoteAll(names)}`);
    return new Map(
      upgrades.flatMap(({ name, aliases = [], version }) => [name, ...aliases].map((as) => [as, version])),
    );
  },

  async offers(host, names) {
    const offers = new Map<string, string[]>();
    for (const { name, aliases = [], version } of (await search(host, quoteAll(names)))
      .toSorted(byVersion)
      .toReversed())
      for (const as of [name, ...aliases]) addTo(offers, as, version);
    return offers;
  },

  async providers(host, name) {
    return [...new Set((await search(host, `--whatprovides ${quote(name)}`)).map((one) => one.name))].toSorted();
  },

  async removals(host, steps) {
    // Declining makes dnf fail, so that is told from a real failure by its words.
    const tried = commandsFor(steps, '--assumeno').map(
      (command) => `said=$(${command} 2>&1) || case $said in *'Operation aborted'*) ;; *) failed=1 ;; esac
        printf '%s\\n' "$said"; [ -z "$failed" ] || exit 1`,
    );
    const tables = await ask(host, 'dnf', tried.join('\n'), 'failed=; export COLUMNS=400');
    const rowsUnder = (heading: string): string[] =>
      captures(tables, new RegExp(`^${heading}.*:\\n((?: .*\\n)+)`, 'gm')).flatMap((rows) =>
        Array.from(rows.matchAll(/^ (\S+)\s+(\S+)/gm), ([, name, arch]) => packageIn(host, `${name} ${arch}`).name),
      );
    const staying = new Set(rowsUnder('(?:Install|Upgrad|Downgrad)ing'));
    const replaced = captures(tables, /^ +replacing +(\S+)/gm).map((name) => name.replace(ARCHITECTURE, ''));
    return [...rowsUnder('Removing'), ...replaced].filter((name) => !staying.has(name));
  },

  async refresh(host) {
    await runTool(host, 'dnf makecache', 'dnf makecache -q -y --refresh');
  },

  commit: (host, steps) => runTool(host, 'dnf', commandsFor(steps, '-y').join('\n')),
};

function packageIn({ facts }: Host, row: string): Package {
  const [name = '', architecture, version = ''] = row.split(/\s/, 3);
  const qualified = `${name}.${architecture}`;
  const isNative = architecture === facts.arch || architecture === 'noarch';
  return { name: isNative ? name : qualified, aliases: [qualified], version: version.replace(/^0:/, '') };
}

function byVersion(a: Package, b: Package): number {
  const whole = ({ version }: Package): string => (version.includes(':') ? version : `0:${version}`);
  return whole(a).localeCompare(whole(b), 'en', { numeric: true });
}

async function search(host: Host, terms: string): Promise<Package[]> {
  const found = await ask(host, 'dnf', `dnf -q repoquery --qf '${ROW}\\n' ${terms}`);
  return captures(found, /^(\S+ \S+ \d+:\S+)$/gm).map((row) => packageIn(host, row));
}

function commandsFor(steps: readonly Step[], answer: string): string[] {
  const installs = steps
    .filter(({ action }) => action === 'install')
    .map(({ name, version }) => {
      const suffix = ARCHITECTURE.exec(name)?.[0] ?? '';
      return version === undefined ? name : `${name.slice(0, name.length - suffix.length)}-${version}${suffix}`;
    });
  return Object.entries({ remove: namesFor('remove', steps), install: installs, upgrade: namesFor('upgrade', steps) })
    .filter(([, words]) => words.length > 0)
    .map(([verb, words]) => `${DNF} ${answer} ${verb} ${quoteAll(words)}`);
}
