import { resolve } from 'node:path/posix';
import type { Peer } from '../../model/platform.ts';
import { isList, type Value } from '../../model/value.ts';
import { parseGlob } from './glob.ts';
import { PathIndex } from './path-index.ts';
import { asPrefix, isAtOrBelow } from './paths.ts';
import { type Edge, systemEdges } from './system-edges.ts';

const PATH_TYPES = new Set(['host.file', 'host.directory', 'host.symlink', 'host.download']);
const COMMAND_TYPES = new Set(['host.task', 'host.build']);

/** Stands for a folder that is not known without a connection. No real path holds a NUL. */
const LOGIN_FOLDER = '/\0/login';

export function* hostEdges(resources: readonly Peer[]): Generator<Edge> {
  const objects = new PathIndex();
  const containers = new PathIndex();
  const outputs = new PathIndex();
  for (const [position, peer] of resources.entries()) {
    const path = pathOf(peer);
    if (path !== undefined) objects.add(path, position);
    if (path !== undefined && holdsPaths(peer)) containers.add(path, position);
    for (const output of outputsOf(peer)) outputs.add(output, position);
  }

  function* prerequisitesOf(task: Peer): Generator<number> {
    const cwd = cwdOf(task);
    if (cwd === undefined) return;
    yield* containers.at(cwd);
    yield* containers.nearestAbove(cwd);
    const ownOutputs = outputsOf(task);
    for (const input of textsIn(task.spec.inputs)) {
      const path = resolve(cwd, input);
      const glob = parseGlob(cwd, input);
      const isRead = (found: string): boolean => !ownOutputs.some((output) => isAtOrBelow(found, output));
      if (!isRead(path)) continue;
      yield* containers.nearestAbove(path);
      yield* outputs.nearestAbove(path);
      for (const index of [objects, outputs]) {
        yield* index.at(path);
        yield* index.below(path, isRead);
      }
      if (glob === undefined) continue;
      const nameOf = (found: string): string => found.slice(asPrefix(glob.base).length);
      yield* objects.below(glob.base, (found) => isRead(found) && glob.matches(nameOf(found)));
      // An output may be a folder that will hold matches. One whose name has an extension is taken for a file.
      const mayHoldMatches = (name: string): boolean => name.split('/').length < glob.depth && !/\.[^/]*$/.test(name);
      yield* outputs.below(glob.base, (found) => glob.matches(nameOf(found)) || mayHoldMatches(nameOf(found)));
    }
  }

  for (const [position, peer] of resources.entries()) {
    const path = pathOf(peer);
    for (const container of path === undefined ? [] : containers.nearestAbove(path))
      yield peer.absent ? [container, position] : [position, container];
    if (!COMMAND_TYPES.has(peer.type)) continue;
    for (const earlier of new Set(prerequisitesOf(peer))) if (earlier !== position) yield [position, earlier];
  }
  if (resources.some(({ type }) => !PATH_TYPES.has(type))) yield* systemEdges(resources, pathOf, objects);
}

function holdsPaths({ type, spec }: Peer): boolean {
  return type === 'host.download' ? spec.unpack === true : type !== 'host.file';
}

function pathOf({ type, spec, identity }: Peer): string | undefined {
  if (!PATH_TYPES.has(type)) return undefined;
  return typeof spec.absolutePath === 'string' ? spec.absolutePath : identity;
}

function cwdOf({ type, spec }: Peer): string | undefined {
  const cwd = spec.absolutePath ?? spec.cwd ?? LOGIN_FOLDER;
  return COMMAND_TYPES.has(type) && typeof cwd === 'string' ? cwd : undefined;
}

function outputsOf(peer: Peer): string[] {
  const cwd = cwdOf(peer);
  return cwd === undefined
    ? []
    : textsIn(peer.spec.outputs ?? [peer.spec.absoluteArtifact ?? peer.spec.artifact ?? null]).map((name) =>
        resolve(cwd, name),
      );
}

function textsIn(list: Value | undefined): string[] {
  return isList(list) ? list.filter((item) => typeof item === 'string') : [];
}
