import { expect, it } from 'vitest';
import type { FieldPath } from '../../model/field-path.ts';
import type { PlainMap } from '../../model/value.ts';
import { handOver } from './handover.ts';
import { mapAt, textAt } from '../../support/pick.ts';

const OWN = 'trueup/shop';

/** Takes and gives each manager's fields by its name. */
function handed(live: PlainMap, fields: Record<string, PlainMap>, spec: PlainMap, ...changed: FieldPath[]) {
  const managedFields = Object.entries(fields).map(([manager, fieldsV1]) => ({
    manager,
    operation: manager === OWN ? 'Apply' : 'Update',
    fieldsV1,
  }));
  const entries = handOver({
    object: { ...live, metadata: { managedFields } },
    spec,
    changed,
    manager: OWN,
    controllers: [],
  });
  return entries && Object.fromEntries(entries.map((entry) => [textAt(entry, 'manager'), mapAt(entry, 'fieldsV1')]));
}

const data = (...keys: string[]) => ({ 'f:data': Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) });
const LIVE = { data: { a: '1', b: '2', c: '3' } };
const ONLY_A = { data: { a: '1' } };

it('has nothing to do when the stack alone manages what goes', () => {
  expect(handed(LIVE, { [OWN]: data('a', 'b') }, ONLY_A, ['data', 'b'])).toBeUndefined();
});

it('has nothing to do for a value that only changes', () => {
  expect(handed(LIVE, { kubectl: data('a') }, { data: { a: '9' } }, ['data', 'a'])).toBeUndefined();
});

it('takes what the plan removes, and leaves the rest with its manager', () => {
  expect(handed(LIVE, { kubectl: data('a', 'b', 'c') }, ONLY_A, ['data', 'b'])).toEqual({
    kubectl: data('a', 'c'),
    [OWN]: data('b'),
  });
});

it('takes nothing from a controller', () => {
  expect(handed(LIVE, { 'cert-controller': data('b') }, ONLY_A, ['data', 'b'])).toBeUndefined();
});

it('takes a list item whole, with its defaults', () => {
  const port = (number: number) => ({
    [`k:{"port":${number},"protocol":"TCP"}`]: { '.': {}, 'f:port': {}, 'f:protocol': {} },
  });
  const ports = (...numbers: number[]) => ({ 'f:spec': { 'f:ports': Object.assign({}, ...numbers.map(port)) } });
  const live = { spec: { ports: [80, 81].map((number) => ({ port: number, protocol: 'TCP' })) } };
  const gone = ['spec', 'ports', { port: '81' }, 'port'];
  expect(handed(live, { kubectl: ports(80, 81) }, { spec: { ports: [{ port: 80 }] } }, gone)).toEqual({
    kubectl: ports(80),
    [OWN]: ports(81),
  });
});
