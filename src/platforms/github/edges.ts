import type { Peer } from '../../model/platform.ts';
import { isList, isMap, type Value } from '../../model/value.ts';
import { fold, slugOf } from './names.ts';

const namesIn = (value: Value | undefined): string[] =>
  isMap(value) ? Object.keys(value) : (isList(value) ? value : [value]).filter((each) => typeof each === 'string');

/** Each comes after the people, teams and repositories that it names, and all after the organisation's settings. */
export function* orgEdges(peers: readonly Peer[]): Iterable<readonly [number, number]> {
  const positions = new Map(
    peers.flatMap(({ identity, absent }, index) => (identity && !absent ? [[identity, index]] : [])),
  );
  for (const [index, { spec }] of peers.entries()) {
    const named = [
      'organization',
      ...[spec.members, spec.collaborators].flatMap(namesIn).map((login) => `membership ${fold(login)}`),
      ...[spec.parent, spec.teams].flatMap(namesIn).map((name) => `team ${slugOf(name)}`),
      ...namesIn(spec.repositories).map((name) => `repository ${fold(name)}`),
    ];
    for (const earlier of named.map((identity) => positions.get(identity)))
      if (earlier !== undefined && earlier !== index) yield [index, earlier];
  }
}
