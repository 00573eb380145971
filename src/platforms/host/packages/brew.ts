import { quote, quoteAll } from '../command.ts';
import type { Host } from '../host.ts';
import { runTool } from '../tools.ts';
import { ask, type Manager, namesFor } from './manager.ts';

const SETUP = `export PATH="$PATH:/home/linuxbrew/.linuxbrew/bin" HOMEBREW_NO_AUTO_UPDATE=1 HOMEBREW_NO_AUTOREMOVE=1 \
HOMEBREW_NO_INSTALL_CLEANUP=1 HOMEBREW_NO_ASK=1 HOMEBREW_NO_ENV_HINTS=1 HOMEBREW_NO_COLOR=1`;

/** What is used of `brew info --json=v2`. */
interface Formula {
  readonly name: string;
  readonly full_name: string;
  readonly tap: string | null;
  readonly aliases: readonly string[];
  readonly oldnames?: readonly string[];
  readonly versions: { readonly stable: string | null };
  readonly revision: number;
  readonly installed: readonly { readonly version: string }[];
  readonly linked_keg: string | null;
  readonly pinned: boolean;
  readonly outdated: boolean;
}

export const brew: Manager = {
  name: 'brew',
  isSystem: false,
  revision: /_\d+$/,

  async installed(host) {
    return (await formulae(host, '--installed')).map((formula) => ({
      name: formula.name,
      aliases: namesOf(formula),
      version: formula.linked_keg ?? formula.installed.at(-1)?.version ?? '',
      isHeld: formula.pinned,
    }));
  },

  async newest(host) {
    const outdated = (await formulae(host, '--installed')).filter((formula) => formula.outdated);
    return new Map(outdated.flatMap((formula) => namesOf(formula).map((name) => [name, stableVersionOf(formula)])));
  },

  async offers(host, names) {
    // One unknown name fails a whole call. What is unknown is left to `install`, which adds a tap or says why not.
    const offered = (name: string): Promise<string[]> =>
      formulae(host, quote(name)).then(
        (found) => found.map(stableVersionOf),
        () => [],
      );
    return new Map(await Promise.all(names.map(async (name) => [name, await offered(name)] as const)));
  },

  async refresh(host) {
    await runTool(host, 'brew update', `${SETUP}\nbrew update --quiet`);
  },

  commit(host, steps) {
    // `install` also upgrades. Without `--force`, `uninstall` would leave the older versions.
    const commands = Object.entries({
      'uninstall --force': namesFor('remove', steps),
      install: [...namesFor('install', steps), ...namesFor('upgrade', steps)],
    }).flatMap(([verb, names]) => (names.length === 0 ? [] : `brew ${verb} --formula ${quoteAll(names)}`));
    return runTool(host, 'brew', [SETUP, ...commands].join('\n'));
  },
};

async function formulae(host: Host, words: string): Promise<readonly Formula[]> {
  const document = await ask(host, 'brew', `brew info --json=v2 --formula ${words}`, SETUP);
  return (JSON.parse(document) as { formulae: readonly Formula[] }).formulae;
}

function namesOf({ name, full_name, tap, aliases, oldnames = [] }: Formula): string[] {
  return [name, full_name, `${tap}/${name}`, ...aliases, ...oldnames];
}

function stableVersionOf({ versions, revision }: Formula): string {
  return `${versions.stable ?? 'HEAD'}${revision > 0 ? `_${revision}` : ''}`;
}
