import type { Entry } from './fstab.ts';
import type { Mount } from './table.ts';

/** The flags that the kernel always shows, each with the option that clears it. */
const FLAGS = { ro: 'rw', nosuid: 'suid', nodev: 'dev', noexec: 'exec' };
const IMPLIES_FLAGS = /^(?:users?|owner|group)$/;
const READ_ONLY_TYPES = new Set(['iso9660', 'udf', 'squashfs', 'erofs', 'cramfs', 'romfs']);
const BYTES_IN: Readonly<Record<string, number>> = { '': 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };
const LARGEST_PAGE_BYTES = 65_536;

const PASSWORD_OPTION = /(?:^|,)(?:pass|password2?|passwd|secret|\w*passphrase\w*)=|(?:^|,)user(?:name)?=[^,]*%/i;
const PASSWORD_IN_URL = /\/\/[^/@:]*:[^/@]*@/;

function listOf(options: string): string[] {
  return (options.match(/(?:"[^"]*"|[^,])+/g) ?? []).filter((option) => option !== 'defaults');
}

/** Their order counts for nothing, except between a flag and its opposite. */
export function areSameOptions(a: string, b: string): boolean {
  const normal = (options: string): string => {
    const list = listOf(options);
    const flags = Object.entries(FLAGS).map(([flag, opposite]) => list.lastIndexOf(flag) > list.lastIndexOf(opposite));
    return [...flags, ...list.filter((option) => option !== 'rw').toSorted()].join();
  };
  return normal(a) === normal(b);
}

export function isBind(options: string): boolean {
  return listOf(options).some((option) => option === 'bind' || option === 'rbind');
}

export function holdsPassword(text: string): boolean {
  return PASSWORD_OPTION.test(text) || PASSWORD_IN_URL.test(text);
}

export function remountOptions(options: string, { flags }: Mount): string {
  const list = listOf(options).map((option) => (option === 'rbind' ? 'bind' : option));
  // A remount that says nothing of access times keeps them as they are.
  const keepsNoatime =
    flags.includes('noatime') && !isBind(options) && !list.some((option) => option.endsWith('atime'));
  return ['remount', ...list, ...(keepsNoatime ? ['relatime'] : [])].join();
}

/** The options, amended wherever the kernel shows beyond doubt that others are in force. */
export function optionsInForce({ options }: Entry, mount: Mount): string {
  if (mount.fstype === 'autofs') return options;
  const given = listOf(options);
  // These get flags that nobody asked for, from the mount that they show or from their helper.
  const gainsFlags =
    isBind(options) ||
    mount.fstype.startsWith('fuse') ||
    READ_ONLY_TYPES.has(mount.fstype) ||
    given.some((option) => IMPLIES_FLAGS.test(option));
  let list = given.map((option) => sizeInForce(option, mount));
  for (const [flag, opposite] of Object.entries(FLAGS)) {
    const isAsked = given.lastIndexOf(flag) > given.lastIndexOf(opposite);
    const isSet = mount.flags.includes(flag) || mount.settings.includes(flag);
    if (isAsked && !isSet) list = list.filter((option) => option !== flag);
    if (isSet && !isAsked && !gainsFlags) list = [...list.filter((option) => option !== opposite), flag];
  }
  return list.join() === given.join() ? options : list.join() || 'defaults';
}

function sizeInForce(option: string, { fstype, settings }: Mount): string {
  const [asked, actual] = [option, settings.find((setting) => setting.startsWith('size='))].map(bytesOf);
  if (fstype !== 'tmpfs' || !asked || !actual || (actual >= asked && actual - asked < LARGEST_PAGE_BYTES))
    return option;
  const [unit, bytes] = Object.entries(BYTES_IN).findLast(([, each]) => actual % each === 0) as [string, number];
  return `size=${actual / bytes}${unit}`;
}

function bytesOf(option = ''): number | undefined {
  const [, amount, unit = ''] = /^size=(\d+)([kmgt]?)$/.exec(option.toLowerCase()) ?? [];
  return amount === undefined ? undefined : Number(amount) * (BYTES_IN[unit] as number);
}
