/** Takes from an API server's audit events who did what. Nothing else of them is kept, as they may hold Secrets. */
import type { Actor } from '../../git/identity.ts';
import type { Plain } from '../../model/value.ts';
import { listAt, mapAt, numberAt, textAt } from '../../support/pick.ts';

/** The keys of a user's `extra` that hold their OIDC claims. */
export interface Claims {
  readonly nameClaim?: string | undefined;
  readonly emailClaim?: string | undefined;
}

export interface Fact {
  /** What it is a fact about: a version of an object, its deletion, or a self review. */
  readonly key: string;
  readonly type: string;
  readonly actor: Actor;
  /** The field manager that the request wrote as. Undefined for one that is sure to have had an effect. */
  readonly manager: string | undefined;
  /** In milliseconds, by the API server's clock. */
  readonly receivedAt: number;
  readonly endedAt: number;
}

const LONGEST_TEXT = 512;

export const versionKey = (uid: string, resourceVersion: string): string => `${uid} at ${resourceVersion}`;
export const deletionKey = (uid: string): string => `${uid} deleted`;
export const reviewKey = (nonce: string): string => `review ${nonce}`;

/** `userInfo` is as audit events and SelfSubjectReviews have it. */
export function actorOf(userInfo: Plain | undefined, { nameClaim, emailClaim }: Claims): Actor | undefined {
  const extra = mapAt(userInfo, 'extra');
  const claim = (key: string | undefined, usual: RegExp): string | undefined =>
    textAt(extra, key ?? Object.keys(extra).find((each) => usual.test(each)) ?? '', 0)?.slice(0, LONGEST_TEXT);
  const user = textAt(userInfo, 'username');
  if (!user || user.length > LONGEST_TEXT) return undefined;
  return {
    outcome: 'resolved',
    user,
    name: claim(nameClaim, /(?:^|\/)(?:display-)?name$/),
    email: claim(emailClaim, /(?:^|\/)email$/),
  };
}

/** None for a read, a dry run, a failure, and an event that does not show its outcome. */
export function factsIn(event: Plain, claims: Claims): Fact[] {
  const code = numberAt(event, 'responseStatus', 'code') ?? 0;
  const { impersonatedUser, user, stage } = mapAt(event);
  const actor = actorOf(impersonatedUser ?? user, claims);
  const query = new URLSearchParams(textAt(event, 'requestURI')?.replace(/^[^?]*/, ''));
  const isDryRun = query.has('dryRun') || listAt(event, 'requestObject', 'dryRun').length > 0;
  const [receivedAt = 0, endedAt = 0] = ['requestReceivedTimestamp', 'stageTimestamp'].map((key) =>
    Date.parse(textAt(event, key) ?? ''),
  );
  if (
    stage !== 'ResponseComplete' ||
    code < 200 ||
    code > 299 ||
    isDryRun ||
    !actor ||
    Number.isNaN(receivedAt + endedAt)
  )
    return [];

  const type = ['apiGroup', 'resource']
    .map((key) => textAt(event, 'objectRef', key))
    .join('/')
    .slice(0, LONGEST_TEXT);
  const manager =
    code === 201
      ? undefined
      : (query.get('fieldManager') || textAt(event, 'userAgent')?.split('/')[0] || 'unknown').slice(0, 128);
  const keys =
    type === 'authentication.k8s.io/selfsubjectreviews' ? query.getAll('nonce').map(reviewKey) : keysIn(event);
  return keys
    .filter((key) => key.length <= LONGEST_TEXT)
    .map((key) => ({ key, type, actor, manager, receivedAt, endedAt }));
}

function keysIn(event: Plain): string[] {
  const { verb, responseObject: response } = mapAt(event);
  const [uid, version] = ['uid', 'resourceVersion'].map((key) => textAt(response, 'metadata', key));
  if (verb === 'create' || verb === 'update' || verb === 'patch')
    return uid && version ? [versionKey(uid, version)] : [];
  const uids =
    verb === 'deletecollection'
      ? listAt(response, 'items').map((item) => textAt(item, 'metadata', 'uid'))
      : [verb === 'delete' ? (uid ?? textAt(response, 'details', 'uid')) : undefined];
  return uids.filter((each) => each !== undefined).map(deletionKey);
}
