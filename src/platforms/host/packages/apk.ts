import { messageOf } from '../../../model/diagnostic.ts';
import { quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { runTool } from '../tools.ts';
import { ask, Busy, captures, type Manager, namesFor, type Step } from './manager.ts';

export const apk: Manager = {
  name: 'apk',
  isSystem: true,
  revision: /-r\d+$/,

  async installed(host) {
    const database = await ask(host, 'apk', "sed -n '/^[PVpf]:/p; /^$/p' /lib/apk/db/installed");
    return database.split('\n\n').flatMap((entry) => {
      const field = (letter: string): string | undefined => new RegExp(`^${letter}:(.*)`, 'm').exec(entry)?.[1];
      const [name, version] = [field('P'), field('V')];
      if (name === undefined || version === undefined) return [];
      const provides = captures(field('p') ?? '', /(?:^| )([^ =]+)/g);
      return { name, version, provides, unfinished: /[fs]/.test(field('f') ?? '') ? 'marked as broken' : undefined };
    });
  },

  async newest(host, names) {
    const offers = await versionsOf(host, names, '--no-cache');
    return new Map([...offers].flatMap(([name, [best]]) => (best === undefined ? [] : [[name, best]])));
  },

  offers: (host, names) => versionsOf(host, names, ''),

  async removals(host, steps) {
    const said = await ask(host, 'apk', commandsFor(steps, '--simulate').join(' && '));
    // A package that another needs is kept, and apk calls that a success.
    const needers = /not removed due to:\n((?: .*\n)+)/.exec(said)?.[1];
    if (needers !== undefined) throw new Error(`apk keeps what other packages need:\n${needers.trimEnd()}`);
    return captures(said, /^\(.*?\) Purging ([^\s@]+)/gm);
  },

  // Its lists are small, and an image comes with none.
  isStale: async () => true,
  refresh: (host) => change(host, 'apk update'),
  commit: (host, steps) => change(host, commandsFor(steps, '').join('\n')),
};

/** `apk policy` lists the oldest first, each with its repositories. One with a tag serves only those who ask for it. */
async function versionsOf(host: Host, names: readonly string[], flag: string): Promise<Map<string, string[]>> {
  const policies = await ask(host, 'apk', `apk policy ${flag} ${quoteAll(names)}`);
  return new Map(
    Array.from(policies.matchAll(/^(\S+) policy:\n((?: .*\n)*)/gm), ([, name = '', table = '']) => [
      name,
      captures(table, /^ {2}(\S+):\n(?: {4}@.*\n)* {4}[^@]/gm).toReversed(),
    ]),
  );
}

function commandsFor(steps: readonly Step[], flag: string): string[] {
  // `add` leaves a package that is marked as broken as it is.
  const repairs = steps.filter(({ isRepair }) => isRepair);
  const additions = steps
    .filter((step) => step.action === 'install' && !repairs.includes(step))
    .map(({ name, version }) => (version === undefined ? name : `${name}=${version}`));
  const [fix, del, upgrades] = [namesFor('install', repairs), namesFor('remove', steps), namesFor('upgrade', steps)];
  return Object.entries({ fix, del, add: additions, 'add --upgrade': upgrades })
    .filter(([, words]) => words.length > 0)
    .map(([verb, words]) => `apk ${verb} --no-progress ${flag} ${quoteAll(words)}`);
}

async function change(host: Host, script: string): Promise<void> {
  await runTool(host, 'apk', script).catch((error: unknown) => {
    const held = /Unable to lock database: (?:temporary error|Resource temporarily).*/.exec(messageOf(error));
    throw held ? new Busy(held[0]) : error;
  });
}
