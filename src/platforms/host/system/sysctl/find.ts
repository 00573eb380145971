import type { Finder } from '../../family.ts';
import type { Host } from '../../host.ts';
import { readShared } from '../../text/shared-file.ts';
import { queryText } from '../../tools.ts';
import { discover } from '../requests.ts';
import { runningValue } from './kernel.ts';
import { DEFAULT_FILE, dottedName, isKeyName, storedIn } from './keys.ts';
import { spelt } from './read.ts';
import { identityOf, sysctlType } from './type.ts';

/** In the order in which they are applied. A symlink there mostly leads to `/etc/sysctl.conf`. */
const LIST_FILES = String.raw`for file in /etc/sysctl.d/*.conf /etc/sysctl.conf; do
  if [ -f "$file" ] && [ ! -L "$file" ]; then printf '%s\0' "$file"; fi
done`;

export const findParameters: Finder = (host, names, stack) => {
  let reading: ReturnType<typeof readFiles> | undefined;
  return discover(sysctlType.name, names, stack, async (given) => {
    const name = dottedName(given);
    const running = isKeyName(name) ? await runningValue(host, name) : undefined;
    if (running === undefined) throw new Error('the kernel has no such parameter');
    const identity = identityOf(name);
    const [file] = (await (reading ??= readFiles(host))).findLast(([, stored]) => stored.get(name) === running) ?? [];
    if (file === undefined) return [{ identity, reason: `no file in /etc stores its running value, "${running}"` }];
    return [{ identity, spec: { name, value: spelt(running), ...(file !== DEFAULT_FILE && { file }) } }];
  });
};

async function readFiles(host: Host): Promise<[file: string, stored: Map<string, string>][]> {
  const files = (await queryText(host, LIST_FILES)).split('\0').filter(Boolean);
  return Promise.all(files.map(async (file) => [file, storedIn(await readShared(host, file))]));
}
