import type { Finder } from '../../family.ts';
import { pathFrom } from '../../paths.ts';
import { discover } from '../requests.ts';
import type { Entry } from './fstab.ts';
import { holdsPassword } from './options.ts';
import { sourceOf } from './sources.ts';
import { isSameEntry, Survey } from './survey.ts';
import type { Mount } from './table.ts';
import { identityOf, mountType } from './type.ts';

export const findMounts: Finder = (host, names, stack) => {
  let surveying: Promise<Survey> | undefined;
  return discover(mountType.name, names, stack, async (name) => {
    const survey = await (surveying ??= Survey.of(host));
    const { path, line, mount } = survey.at(pathFrom('/', name));
    const presumed = line ?? (mount && guessed(mount, survey));
    if (presumed === undefined) throw new Error('nothing is mounted there, and fstab has no line for it');
    const entry = mount ? await survey.inForce(presumed, mount) : presumed;
    const { source, fstype, options } = entry;
    const identity = identityOf(path);
    if (holdsPassword(source) || holdsPassword(options)) return [{ identity, reason: 'its line holds a password' }];
    if (line && !isSameEntry(line, entry)) return [{ identity, reason: 'it is not mounted as its line in fstab says' }];
    const spec = {
      path,
      source,
      ...(fstype !== 'auto' && { fstype }),
      ...(options !== 'defaults' && { options }),
      ...(!mount && { mounted: false }),
      ...(!line && { fstab: false }),
    };
    return [{ identity, spec }];
  });
};

function guessed(mount: Mount, { mounts }: Survey): Entry {
  const isBind = mount.root !== '/' && !mount.settings.includes(`subvol=${mount.root}`);
  const source = sourceOf(mount, mounts, isBind);
  if (source !== mount.source)
    return { source, fstype: 'none', options: mount.flags.includes('ro') ? 'bind,ro' : 'bind' };
  const kept = mount.settings.filter((setting) => /^(?:size|mode|subvol)=/.test(setting));
  return { source, fstype: mount.fstype, options: kept.join() || 'defaults' };
}
