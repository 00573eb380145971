export const HOST_FACTS = {
  os: 'The distribution, such as `debian`, `ubuntu`, `fedora` or `alpine`.',
  osFamily: 'What it derives from: `debian`, `rhel`, `suse`, `arch` or `alpine`, or else the same as `os`.',
  osVersion: 'Its version, such as `"12"` or `"24.04"`. Empty if it has none.',
  osCodename: 'Such as `bookworm`. Empty if it has none.',
  arch: 'As `uname -m` gives it, such as `x86_64` or `aarch64`.',
  hostname: 'As `uname -n` gives it.',
} as const;

export type HostFacts = Readonly<Record<keyof typeof HOST_FACTS, string>>;

const FAMILIES = new Map([
  ['debian', 'debian'],
  ['ubuntu', 'debian'],
  ['rhel', 'rhel'],
  ['fedora', 'rhel'],
  ['suse', 'suse'],
  ['arch', 'arch'],
  ['alpine', 'alpine'],
]);

/** `osRelease` is the text of `/etc/os-release`. */
export function factsFrom(osRelease: string, arch: string, hostname: string): HostFacts {
  const field = (name: string): string => new RegExp(`^${name}=["']?(.*?)["']?\\s*$`, 'm').exec(osRelease)?.[1] ?? '';
  const os = field('ID') || 'linux';
  const osFamily = [os, ...field('ID_LIKE').split(' ')].map((id) => FAMILIES.get(id)).find(Boolean) ?? os;
  return { os, osFamily, osVersion: field('VERSION_ID'), osCodename: field('VERSION_CODENAME'), arch, hostname };
}
