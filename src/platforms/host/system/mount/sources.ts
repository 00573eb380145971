import { join, relative } from 'node:path/posix';
import { quote } from '../../command.ts';
import type { Host } from '../../host.ts';
import { isAtOrBelow, pathFrom } from '../../paths.ts';
import type { Entry } from './fstab.ts';
import { isBind } from './options.ts';
import type { Mount } from './table.ts';

/** Types that the kernel shows under the name by which they were asked for. */
const PLAIN_TYPES = new Set(['tmpfs', 'ramfs', 'overlay', 'ext4', 'xfs', 'btrfs', 'vfat', 'iso9660', 'squashfs']);
/** Types whose helper hands the source to the kernel as it is. Others may put a tunnel in its place. */
const SHARE_TYPES = new Set(['auto', 'nfs', 'nfs4', 'cifs', 'smb3']);
const TAG = /^(UUID|LABEL|PARTUUID|PARTLABEL)="?([^"]+)"?$/;

export function typeInForce({ fstype, options }: Entry, mount: Mount): string {
  return PLAIN_TYPES.has(fstype) && !isBind(options) && mount.fstype !== 'autofs' ? mount.fstype : fstype;
}

export function kindOf(source: string): 'share' | 'device' | 'other' {
  if (/^\/\/|^[^/=]+:\//.test(source)) return 'share';
  return source.startsWith('/dev/') || TAG.test(source) ? 'device' : 'other';
}

export interface Surroundings {
  readonly mounts: readonly Mount[];
  readonly deviceOf: (source: string) => Promise<string | undefined>;
}

/** Whether the mount is of that source. Undefined where that cannot be told. */
export async function isMountOf(
  host: Host,
  { source, fstype, options }: Entry,
  mount: Mount,
  around: Surroundings,
): Promise<boolean | undefined> {
  if (mount.fstype === 'autofs') return undefined;
  if (isBind(options)) return isBindOf(host, source, mount, around.mounts);
  if (source === mount.source) return true;
  const [asked, shown] = [kindOf(source), kindOf(mount.source)];
  if (asked === 'other') return undefined;
  if (asked !== shown) return shown !== 'other' || PLAIN_TYPES.has(mount.fstype) ? false : undefined;
  if (asked === 'share')
    return SHARE_TYPES.has(fstype) ? source.replace(/\/+$/, '') === mount.source.replace(/\/+$/, '') : undefined;
  const device = await around.deviceOf(source);
  // btrfs, like all that has no device, gets a number that begins with 0.
  return device === undefined || mount.device.startsWith('0:') ? undefined : device === mount.device;
}

/** What a mount shows, as a source. For a bind mount that is its folder within the mount that it was taken from. */
export function sourceOf(mount: Mount, mounts: readonly Mount[], asBind: boolean): string {
  const isOrigin = (other: Mount): boolean =>
    other !== mount && other.device === mount.device && isAtOrBelow(mount.root, other.root);
  const origin = asBind ? mounts.find(isOrigin) : undefined;
  return origin ? join(origin.path, relative(origin.root, mount.root)) : mount.source;
}

async function isBindOf(
  host: Host,
  source: string,
  mount: Mount,
  mounts: readonly Mount[],
): Promise<boolean | undefined> {
  const shows = (path: string): boolean =>
    mounts.some(
      (holder) =>
        holder !== mount &&
        holder.device === mount.device &&
        isAtOrBelow(path, holder.path) &&
        join(holder.root, relative(holder.path, path)) === mount.root,
    );
  if (shows(pathFrom('/', source))) return true;
  // The source may lie on a file server that has died.
  const { status, stdout } = await host.query(`timeout -s KILL 2 readlink -f -- ${quote(source)}`);
  return status === 0 ? shows(stdout.toString().slice(0, -1)) : undefined;
}

/** `major:minor`, for a source that names a block device. */
export async function deviceOf(host: Host, source: string): Promise<string | undefined> {
  const [, tag, value] = TAG.exec(source) ?? [];
  const path = tag ? `/dev/disk/by-${tag.toLowerCase()}/${value}` : source;
  if (!path.startsWith('/dev/')) return undefined;
  const { status, stdout } = await host.query(`[ -b ${quote(path)} ] && stat -L -c '%t %T' ${quote(path)}`);
  if (status !== 0) return undefined;
  return stdout
    .toString()
    .split(' ')
    .map((hex) => Number.parseInt(hex, 16))
    .join(':');
}
