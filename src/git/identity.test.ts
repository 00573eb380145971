import { expect, it } from 'vitest';
import { authorOf, committerOf, NOT_ATTEMPTED, UNRESOLVED } from './identity.ts';

const committer = committerOf({ name: ' Bot ', email: ' bot@example.com\n' });

it('trims the committer, and fills in what is blank', () => {
  expect(committer).toEqual({ name: 'Bot', email: 'bot@example.com' });
  expect(committerOf({ name: 'Bot', email: ' ' })).toEqual({ name: 'Bot', email: 'noreply@trueup.invalid' });
  expect(committerOf({})).toEqual({ name: 'trueup', email: 'noreply@trueup.invalid' });
});

it('tells an author who was not looked for from one who was not found', () => {
  expect(authorOf(NOT_ATTEMPTED, committer)).toBe(committer);
  expect(authorOf(UNRESOLVED, committer)).toEqual({
    name: 'unknown (attribution unresolved)',
    email: 'attribution-unresolved@trueup.invalid',
  });
});

it.each([
  [{ user: 'u', name: 'Zoë Q', email: 'z@example.com' }, 'Zoë Q <z@example.com>'],
  [{ user: 'Z@example.com' }, 'Z@example.com <Z@example.com>'],
  [
    { user: 'system:serviceaccount:CI:deploy-1' },
    'system:serviceaccount:CI:deploy-1 <systemserviceaccountcideploy-1@noreply.cluster.local>',
  ],
  [{ user: '用户' }, '用户 <unknown-user@noreply.cluster.local>'],
  [{ user: 'u', name: 'Boss <boss@example.com>' }, 'u <u@noreply.cluster.local>'],
  [{ user: 'u', name: 'a\ncommitter x', email: 'a@b> 1 +0000\ngpgsig' }, 'u <u@noreply.cluster.local>'],
  [{ user: 'a <b@c>\nparent 0' }, 'a b@cparent 0 <abcparent0@noreply.cluster.local>'],
  [{ user: '<>', name: '...' }, 'unknown-user <unknown-user@noreply.cluster.local>'],
])('names %j as %s', (actor, expected) => {
  const { name, email } = authorOf({ outcome: 'resolved', ...actor }, committer);
  expect(`${name} <${email}>`).toBe(expected);
});
