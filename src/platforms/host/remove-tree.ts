import { join } from 'node:path/posix';
import { type StackFacts, Untouched } from '../../model/resource-type.ts';
import { quote } from './command.ts';
import { type Host, Moved, type State, versionOf } from './host.ts';
import { isAtOrBelow, relativeIdentity } from './paths.ts';
import { queryText, runTool } from './tools.ts';

/** Removes a folder with all in it, unless that would reach into a mount or take something that is declared. */
export async function removeTree(host: Host, path: string, expected: State, stack: StackFacts): Promise<void> {
  const [{ entry, canonical }, mounts] = await Promise.all([host.inspect(path), mountPoints(host)]);
  if (entry === undefined) return;
  if (versionOf(entry) !== versionOf(expected)) throw new Moved(path, expected);
  const mount = mounts.find((point) => isAtOrBelow(point, canonical));
  if (mount !== undefined) throw new Untouched(`${path} is not removed, as something is mounted on ${mount}`);

  const names = (await queryText(host, `cd ${quote(path)} && find . -print0`)).split('\0');
  const isWanted = (inner: string): boolean =>
    !!stack.wants?.(inner) || !!stack.wants?.(relativeIdentity(host.root, inner));
  const declared = names.map((name) => join(path, name)).find(isWanted);
  if (declared !== undefined) throw new Untouched(`${path} is not removed, as it holds ${declared}, which is declared`);
  await runTool(host, `removing ${path}`, `rm -rf ${quote(path)}`);
}

async function mountPoints(host: Host): Promise<string[]> {
  const points = await queryText(host, "[ ! -e /proc/self/mountinfo ] || cut -d ' ' -f 5 /proc/self/mountinfo");
  const unescaped = (point: string): string =>
    point.replaceAll(/\\([0-7]{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return points.split('\n').filter(Boolean).map(unescaped);
}
