import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { factsIn } from '../../src/mirror/audit/events.ts';
import { FACT_LIMITS, Facts } from '../../src/mirror/audit/facts.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { CONFIG_MAPS, deleted, mirrored, updated } from './changes.ts';

const at = (second: number) => new Date(Date.UTC(2026, 0, 1) + second * 1000).toISOString();
const object = mirrored(CONFIG_MAPS, 'a');
const version = (uid = 'a') => ({ metadata: { uid, resourceVersion: '42' } });

function event(username: string, more: PlainMap = {}, second = 1): PlainMap {
  return {
    stage: 'ResponseComplete',
    verb: 'patch',
    requestURI: '/api/v1/namespaces/shop/configmaps/a?fieldManager=kubectl-patch',
    user: { username },
    objectRef: { resource: 'configmaps' },
    responseStatus: { code: 200 },
    responseObject: version(),
    requestReceivedTimestamp: at(second),
    stageTimestamp: at(second + 0.1),
    ...more,
  };
}

function hearing(limits = {}) {
  const facts = new Facts({ ...FACT_LIMITS, waitMs: 1, ...limits });
  const tell = (...events: PlainMap[]) => facts.add(events.flatMap((each) => factsIn(each, {})));
  const nameOf = async (...args: Parameters<Facts['authorOf']>) => {
    const author = await facts.authorOf(...args);
    return author.outcome === 'resolved' ? author.user : author.outcome;
  };
  return { tell, nameOf };
}

it('has the limits of the manual', () => {
  expect(FACT_LIMITS).toEqual({ waitMs: 3000, lifeMs: 600_000, perType: 4096, inAll: 65_536 });
});

it('waits for a fact that comes after the change', async () => {
  const { tell, nameOf } = hearing({ waitMs: 600_000 });
  const author = nameOf(updated(object), undefined);
  tell(event('alice'));
  expect(await author).toBe('alice');
});

it('takes the impersonated user, with the claims that the cluster maps', () => {
  const extra = {
    'example.com/claims/display-name': ['Alice A.'],
    'example.com/email': ['a@example.com'],
    'authentication.kubernetes.io/pod-name': ['p'],
    own: ['Own'],
  };
  const actorBy = (claims: object) =>
    factsIn(event('admin', { impersonatedUser: { username: 'alice', extra } }), claims)[0]?.actor;
  expect(actorBy({})).toEqual({ outcome: 'resolved', user: 'alice', name: 'Alice A.', email: 'a@example.com' });
  expect(actorBy({ nameClaim: 'own' })).toMatchObject({ name: 'Own' });
});

describe('no author comes from', () => {
  it.each<[string, PlainMap]>([
    ['a dry run', { requestURI: '/a?dryRun=All' }],
    ['a dry run of a deletion', { verb: 'delete', requestObject: { dryRun: ['All'] } }],
    ['a conflict', { responseStatus: { code: 409 } }],
    ['a refusal', { verb: 'delete', responseStatus: { code: 403 } }],
    ['a read', { verb: 'get' }],
    ['an unfinished request', { stage: 'RequestReceived' }],
    ['an event without its response', { responseObject: null }],
    ['an unreadable event', { user: 'alice' }],
    ['another object of the same name', { responseObject: version('earlier') }],
  ])('%s', async (_, more) => {
    const { tell, nameOf } = hearing();
    tell(event('bob', more));
    expect([await nameOf(updated(object), undefined), await nameOf(deleted(object), undefined)]).toEqual([
      'unresolved',
      'unresolved',
    ]);
  });

  it('a write that changed nothing, and so reports the version before it', async () => {
    const writer = { manager: 'kubectl-patch', operation: 'Update', subresource: undefined, time: at(1) };
    const { tell, nameOf } = hearing();
    tell(event('later', {}, 2), event('another manager', { requestURI: '/a', userAgent: 'helm/3' }, 1.5));
    expect(await nameOf(updated(object), writer)).toBe('unresolved');
    tell(event('alice'));
    expect([await nameOf(updated(object), writer), await nameOf(updated(object), undefined)]).toEqual([
      'alice',
      'alice',
    ]);
  });

  it('two requests that overlap', async () => {
    const { tell, nameOf } = hearing();
    tell(event('alice'), event('bob', {}, 1.05));
    expect(await nameOf(updated(object), undefined)).toBe('unresolved');
  });
});

it.each<PlainMap>([
  { verb: 'delete' },
  { verb: 'delete', responseObject: { kind: 'Status', details: { uid: 'a' } } },
  { verb: 'deletecollection', responseObject: { items: [version('b'), version()] } },
])('credits a removal to whoever deleted (%#)', async (more) => {
  const { tell, nameOf } = hearing();
  tell(event('system:serviceaccount:ci:deploy', more), event('the finalizer', {}, 2), event('a second try', more, 3));
  expect(await nameOf(deleted(object), undefined)).toBe('system:serviceaccount:ci:deploy');
});

it.each([
  [{ perType: 2 }, ['unresolved', 'alice', 'alice', 'alice']],
  [{ inAll: 2 }, ['unresolved', 'unresolved', 'alice', 'alice']],
  [{ lifeMs: 1 }, Array(4).fill('unresolved')],
])('forgets the oldest facts under %j', async (limits, authors) => {
  const { tell, nameOf } = hearing(limits);
  const types = { a: 'one', b: 'other', c: 'one', d: 'one' };
  tell(
    ...Object.entries(types).map(([uid, resource]) =>
      event('alice', { responseObject: version(uid), objectRef: { resource } }),
    ),
  );
  await sleep(5);
  expect(await Promise.all(Object.keys(types).map((uid) => nameOf(updated({ ...object, uid }), undefined)))).toEqual(
    authors,
  );
});
