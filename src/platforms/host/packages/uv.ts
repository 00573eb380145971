import { quote } from '../command.ts';
import { runTool } from '../tools.ts';
import { ask, capturedPairs, type Manager, type Step } from './manager.ts';

/** Its installer adds this folder to the `PATH` in a profile, which a command over SSH does not read. */
const SETUP = 'export PATH="$PATH:$HOME/.local/bin" NO_COLOR=1';

export const uv: Manager = {
  name: 'uv',
  isSystem: false,
  isStepwise: true,

  async installed(host) {
    const listing = await ask(host, 'uv', 'uv tool list --no-cache', SETUP);
    return Array.from(capturedPairs(listing, /^(\w\S*) v(\S+)/gm), ([name, version]) => ({ name, version }));
  },

  async newest(host) {
    const listing = await ask(host, 'uv', 'uv tool list --no-cache --outdated', SETUP);
    return capturedPairs(listing, /^(\w\S*) v.*\[latest: ([^\]]+)\]/gm);
  },

  commit: (host, steps) => runTool(host, 'uv', [SETUP, ...steps.map(commandFor)].join('\n')),
};

function commandFor({ action, name, version }: Step): string {
  if (action === 'remove') return `uv tool uninstall -- ${quote(name)}`;
  // `uv tool upgrade` would keep to the version that the tool was once installed with.
  return `uv tool install -- ${quote(version === undefined ? `${name}@latest` : `${name}==${version}`)}`;
}
