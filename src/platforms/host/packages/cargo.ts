import { quote, quoteAll } from '../command.ts';
import { runTool } from '../tools.ts';
import { ask, capturedPairs, type Manager, type Step } from './manager.ts';

/** rustup adds its folder to the `PATH` in a profile, which a command over SSH does not read. */
const SETUP = 'export PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin" CARGO_TERM_COLOR=never';

export const cargo: Manager = {
  name: 'cargo',
  isSystem: false,
  isStepwise: true,
  revision: /\+.*$/,

  async installed(host) {
    const listing = await ask(host, 'cargo', 'cargo install --list', SETUP);
    return Array.from(listing.matchAll(/^(\S+) v(\S+)(?: \((.*)\))?:$/gm), ([, name = '', version = '', source]) => ({
      name,
      version,
      source: source?.startsWith('/') ? source : undefined,
    }));
  },

  async newest(host, names) {
    // Where a mirror stands in for the default registry, `info` wants that registry named.
    const script = `for name in ${quoteAll(names)}; do
      echo "crate $name"
      said=$(cargo info --quiet -- "$name" 2>&1) || case $said in
        *'--registry crates-io'*) said=$(cargo info --quiet --registry crates-io -- "$name") || exit ;;
        *) printf '%s\\n' "$said" >&2; exit 1 ;;
      esac
      printf '%s\\n' "$said"
    done`;
    return capturedPairs(await ask(host, 'cargo', script, SETUP), /^crate (\S+)\n[^]*?^version: (\d\S*)/gm);
  },

  commit: (host, steps) => runTool(host, 'cargo', [SETUP, ...steps.map(commandFor)].join('\n')),
};

function commandFor({ action, name, version, source }: Step): string {
  if (action === 'remove') return `cargo uninstall -- ${quote(name)}`;
  const options = [
    ...(version === undefined ? [] : [`--version==${version}`]),
    ...(source === undefined ? [] : [`--path=${source}`]),
  ];
  return `cargo install ${quoteAll(options)} -- ${quote(name)}`;
}
