import { basename } from 'node:path/posix';
import type { Peer } from '../../model/platform.ts';
import { isList, type Value } from '../../model/value.ts';
import { addTo } from '../../support/collections.ts';
import { PathIndex } from './path-index.ts';

export type Edge = readonly [later: number, earlier: number];

const PACKAGE_SETTINGS = /^\/(?:etc\/(?:apt|dnf|yum\.repos\.d|apk|pki\/rpm-gpg)|usr\/share\/keyrings)(?:\/|$)/;
const UNIT_FILE = /^\/(?:etc|run|(?:usr\/(?:local\/)?)?lib)\/systemd\/system\/([^/]+?)(?:\.d\/[^/]+)?$/;
/** Such as `nginx` in `/etc/nginx/nginx.conf`, `/etc/default/nginx` or `/etc/nginx.conf`. */
const NAMED_FOR_A_PACKAGE = /^\/(?:etc\/(?:default\/|sysconfig\/)?|var\/(?:lib|log)\/)([^/]+?)(?:\.conf|\.d)?(?:\/|$)/;

/** The packages that bring the program behind a type. */
const TOOLS: Readonly<Record<string, readonly string[]>> = {
  'host.cron': ['cron', 'cronie'],
  'host.firewall': ['ufw'],
  'host.container': ['docker', 'docker.io', 'docker-ce', 'podman'],
  'host.download': ['curl', 'wget', 'ca-certificates', 'unzip', 'xz-utils', 'zstd'],
  'host.mount': ['nfs-common', 'nfs-utils', 'cifs-utils'],
};

/** The order among accounts, packages, mounts and services, and between those and paths. What is absent goes the other way. */
export function* systemEdges(
  resources: readonly Peer[],
  pathOf: (peer: Peer) => string | undefined,
  paths: PathIndex,
): Generator<Edge> {
  const placeOf = (peer: Peer): string | undefined => pathOf(peer) ?? textOf(peer.spec.path);
  const offered = new Map<string, number[]>();
  const mounts = new PathIndex();
  for (const [position, peer] of resources.entries()) {
    for (const name of offersOf(peer, placeOf(peer))) addTo(offered, name, position);
    if (peer.type === 'host.mount') mounts.add(placeOf(peer) ?? '', position);
  }

  let lastRule: number | undefined;
  for (const [position, peer] of resources.entries()) {
    const place = placeOf(peer);
    const before = [
      ...needsOf(peer, place).flatMap((name) => offered.get(name) ?? []),
      ...(place === undefined ? [] : [...mounts.at(place), ...mounts.nearestAbove(place)]),
      ...pathsUsedBy(peer).flatMap((path) => [...paths.at(path), ...paths.nearestAbove(path), ...mounts.at(path)]),
    ];
    for (const earlier of before) {
      const { absent } = resources[earlier] as Peer;
      if (earlier !== position && (!absent || peer.absent)) yield absent ? [earlier, position] : [position, earlier];
    }
    if (peer.type !== 'host.firewall') continue;
    // The first rule that matches decides, so they are added in the order in which they are declared.
    if (lastRule !== undefined) yield [position, lastRule];
    lastRule = position;
  }
}

function offersOf({ type, spec }: Peer, place: string | undefined): string[] {
  if (type === 'host.user') return [...labelled('user', [spec.name, spec.uid]), ...labelled('own group', [spec.name])];
  if (type === 'host.group') return labelled('group', [spec.name, spec.gid]);
  if (type === 'host.service') return labelled('service', [unitOf(spec.name)]);
  if (type === 'host.package')
    return isSystemWide(spec.manager) ? ['packages', ...labelled('package', [textOf(spec.name)?.split(':')[0]])] : [];
  if (place === undefined) return [];
  return PACKAGE_SETTINGS.test(place) ? ['package settings'] : labelled('unit', [UNIT_FILE.exec(place)?.[1]]);
}

function needsOf({ type, spec }: Peer, place: string | undefined): string[] {
  const groups = [spec.group, ...(isList(spec.groups) ? spec.groups : [])];
  const needs = [
    ...labelled('user', [spec.owner, type === 'host.container' ? undefined : spec.user]),
    ...labelled('group', type === 'host.user' ? [...groups, spec.name] : groups),
    ...labelled('own group', groups),
    ...labelled('package', TOOLS[type] ?? []),
  ];
  const unit = unitOf(spec.name);
  switch (type) {
    case 'host.package':
      return [isSystemWide(spec.manager) ? 'package settings' : 'packages'];
    case 'host.service':
      return [
        'packages',
        ...labelled('unit', [unit, unit?.replace(/@.*\./, '@.'), unit?.replace(/\.\w+$/, '.service')]),
      ];
    case 'host.user':
      return [...needs, ...labelled('package', [basename(textOf(spec.shell) ?? '')])];
    case 'host.container':
      return [...needs, 'service docker.service'];
    default:
      if (place === undefined || PACKAGE_SETTINGS.test(place)) return needs;
      return [
        ...needs,
        ...labelled('package', [NAMED_FOR_A_PACKAGE.exec(place)?.[1]]),
        ...labelled('user', [/^\/home\/([^/]+)/.exec(place)?.[1]]),
      ];
  }
}

function pathsUsedBy({ type, spec }: Peer): string[] {
  const volumes = isList(spec.volumes) ? spec.volumes.map((volume) => textOf(volume)?.split(':')[0]) : [];
  const used = type === 'host.line' ? [spec.absolutePath ?? spec.path] : [spec.source, ...volumes];
  return used.flatMap((path) => (typeof path === 'string' && path.startsWith('/') ? path : []));
}

function isSystemWide(manager: Value | undefined): boolean {
  return manager !== 'cargo' && manager !== 'uv' && manager !== 'brew';
}

function unitOf(name: Value | undefined): string | undefined {
  return textOf(name)?.replace(/(?<!\.(?:service|timer|socket|path|mount|target))$/, '.service');
}

function textOf(value: Value | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function labelled(kind: string, names: readonly (Value | undefined)[]): string[] {
  return names.flatMap((name) => (typeof name === 'string' || typeof name === 'number' ? `${kind} ${name}` : []));
}
