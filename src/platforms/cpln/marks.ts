/** The tags by which an object is known to be a stack's, with no state. They are a stored format. */
import type { Present, StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { kindNamed } from './kinds.ts';
import { identityOf, type Name, nameIn } from './links.ts';
import type { Org } from './org.ts';

const STACK = 'trueup/stack';
const ENVIRONMENT = 'trueup/environment';
/** A copy of an object has its tags too, and is told by this one. */
const OBJECT = 'trueup/object';
const REPOSITORY = 'trueup/repository';
export const ORIGIN = 'trueup/origin';
/** Two repositories may give their stacks one name. What lives in no GVC is told apart by the GVCs of its stack. */
export const GVCS = 'trueup/gvcs';

/** `kept` was created too, by a declaration that forbids deleting it. */
export type Origin = 'created' | 'kept' | 'adopted';

const BOOKKEEPING =
  /^(?:trueup|syncer\.cpln\.io|firebase|chant\.intentius\.io)\/|^cpln\/(?:deployTimestamp|release|managedByTerraform|city|state|country|continent)$|^cpln\/(?:aws|azure|gcp|docker|tls)/;

/** A tag that the server or a tool keeps. People write other `cpln/` tags themselves. */
export const isBookkeeping = (tag: string): boolean => BOOKKEEPING.test(tag);

export const isMark = (tag: string): boolean => tag.startsWith('trueup/');

/** A live object, with its whole name. */
interface Marked {
  readonly org: Org;
  readonly name: Name;
  readonly object: PlainMap;
}

const isCopy = ({ name, object }: Marked): boolean =>
  (textAt(object, 'tags', OBJECT) ?? identityOf(name)) !== identityOf(name);

const withoutHost = (repository: string): string => repository.slice(repository.indexOf('/'));

/** Undefined if that cannot be told. Another host alone may be a mirror, or an alias for SSH. */
export function isOfRepository({ org: { repository }, object }: Marked): boolean | undefined {
  const marked = textAt(object, 'tags', REPOSITORY);
  if (repository === undefined || marked === repository) return true;
  return marked && repository && withoutHost(marked) !== withoutHost(repository) ? false : undefined;
}

/** Undefined unless it is marked as this stack's, in this environment. */
export function originOf(marked: Marked): Origin | undefined {
  const [{ stack, environment }, tags] = [marked.org, mapAt(marked.object.tags)];
  if (tags[STACK] !== stack || tags[ENVIRONMENT] !== environment) return undefined;
  if (isCopy(marked) || isOfRepository(marked) === false) return undefined;
  return tags[OBJECT] && (tags[ORIGIN] === 'created' || tags[ORIGIN] === 'kept') ? tags[ORIGIN] : 'adopted';
}

export const originFor = (identity: string, { keeps }: StackFacts): Origin => (keeps?.(identity) ? 'kept' : 'created');

export function ownershipOf(marked: Marked): Pick<Present, 'standing' | 'manager' | 'isAnotherStacks'> {
  const [origin, tags] = [originOf(marked), mapAt(marked.object.tags)];
  const standing =
    origin === undefined ? 'foreign' : origin !== 'adopted' && isOfRepository(marked) ? 'created' : 'adopted';
  const [stack, environment, repository, release] = [STACK, ENVIRONMENT, REPOSITORY, 'cpln/release'].map((tag) =>
    textAt(tags, tag),
  );
  if (origin === undefined && stack !== undefined && !isCopy(marked)) {
    const manager = [
      `the stack "${stack}"`,
      repository && `of ${repository}`,
      environment && `in environment ${environment}`,
    ];
    return { standing, manager: manager.filter(Boolean).join(' '), isAnotherStacks: true };
  }
  const tool = tags['cpln/managedByTerraform']
    ? 'Terraform'
    : tags['chant.intentius.io/managed-by']
      ? 'chant'
      : undefined;
  return { standing, manager: release ? `Helm (release ${release})` : tool };
}

export function gvcsUsed({ gvc: usual }: Org, { identities }: StackFacts): string[] {
  const gvcs = (identities?.() ?? [])
    .map(nameIn)
    .flatMap(({ kind, gvc, name }) => (kind === 'gvc' ? name : kindNamed(kind)?.isInGvc ? (gvc ?? usual ?? []) : []));
  return [...new Set(gvcs)].toSorted();
}

/** The server's limit for a tag's value is not published. A GVC that is left out can only spare the object. */
const MOST_GVCS = 3;

/** `object` is empty for one that is about to be made. */
export function marksFor(marked: Marked, origin: Origin, facts: StackFacts): PlainMap {
  const { org, name, object } = marked;
  const gvcs = kindNamed(name.kind)?.isInGvc ? '' : gvcsUsed(org, facts).slice(0, MOST_GVCS).join();
  // A write does not claim what a namesake in another repository may have made.
  const isInDoubt = origin !== 'adopted' && originOf(marked) !== undefined && !isOfRepository(marked);
  const repository = isInDoubt ? textAt(object, 'tags', REPOSITORY) : org.repository;
  return {
    [STACK]: org.stack,
    ...(org.environment !== undefined && { [ENVIRONMENT]: org.environment }),
    ...(repository && { [REPOSITORY]: repository }),
    [OBJECT]: identityOf(name),
    [ORIGIN]: origin,
    ...(gvcs && { [GVCS]: gvcs }),
  };
}
