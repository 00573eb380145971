import type { Host } from '../../host.ts';
import { queryText } from '../../tools.ts';
import { unescaped } from './fstab.ts';

/** A line of `/proc/self/mountinfo`. */
export interface Mount {
  /** `major:minor` */
  readonly device: string;
  /** The folder of its file system that it shows. */
  readonly root: string;
  readonly path: string;
  /** Of this mount. */
  readonly flags: readonly string[];
  readonly fstype: string;
  readonly source: string;
  /** Of its file system, wherever that is mounted. */
  readonly settings: readonly string[];
}

/** The kernel answers from memory, so a file server that has died holds nothing up. */
export async function readMounts(host: Host): Promise<Mount[]> {
  const lines = (await queryText(host, 'cat /proc/self/mountinfo')).trimEnd().split('\n');
  return lines.map((line) => {
    const fields = line.split(' ');
    const [, , device = '', root = '', path = '', flags = ''] = fields.map(unescaped);
    const [fstype = '', source = '', settings = ''] = fields.slice(fields.indexOf('-', 6) + 1).map(unescaped);
    return { device, root, path, flags: flags.split(','), fstype, source, settings: settings.split(',') };
  });
}

/** The one on top. */
export function mountAt(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts.findLast((mount) => mount.path === path);
}
