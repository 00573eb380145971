/** What npm runs before it packs, links or installs this package from its source. */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './build.js';
import { ROOT, readManifest } from './project.js';

/**
 * Asked to install a git URL globally, npm links its temporary clone into place, deletes the clone, and reports success.
 * Failing here makes it undo the link.
 */
function isLinkedToTemporaryClone() {
  const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules', readManifest(ROOT).name);
  return ROOT.includes('/_cacache/tmp/') && existsSync(installed) && realpathSync(installed) === ROOT;
}

if (isLinkedToTemporaryClone()) {
  console.error('This npm would leave a broken link in place of trueup. Run the command again with --install-links.');
  process.exit(1);
}
await build();
