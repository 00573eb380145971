import { expect, it } from 'vitest';
import { KUBECTL_READS, KUBECTL_REFUSES, objectWith } from '../../../test/formats/kubectl-scalars.ts';
import { canonical } from '../../model/value.ts';
import { readManifests } from './documents.ts';

it.each(KUBECTL_READS)('reads %j as kubectl does', (spelling, value) => {
  const read = readManifests('/a.yaml', objectWith(spelling)).objects[0]?.manifest.v;
  expect([typeof read, canonical(read)]).toEqual([typeof value, canonical(value)]);
});

it.each(KUBECTL_REFUSES)('refuses %j as kubectl does', (spelling) => {
  expect(readManifests('/a.yaml', objectWith(spelling))).toMatchObject({
    objects: [],
    diagnostics: [{ severity: 'error' }],
  });
});

it('warns of a duplicate key, with both lines of the file', () => {
  const { diagnostics } = readManifests('/a.yaml', `${objectWith('1\n')}---\n${objectWith('1\nv: 2\n', 'b')}`);
  expect(diagnostics).toMatchObject([
    { severity: 'warning', message: 'a duplicate key overrides the one on line 9', origin: { line: 10 } },
  ]);
});

it('locates what follows lines that are not indented', () => {
  const [object] = readManifests('/a.yaml', objectWith('[\n1,\n2]\nw: {x: 3}\n')).objects;
  expect(object?.site.locate(['spec', 'v', 1])).toMatchObject({ line: 6, column: 1 });
  expect(object?.site.locate(['spec', 'w', 'x'])).toMatchObject({ line: 7, column: 5 });
});
