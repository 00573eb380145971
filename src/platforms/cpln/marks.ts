/** The tags by which an object is known to be a stack's, with no state. They are a stored format. */
import type { Present, StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { kindNamed } from './kinds.ts';
import { nameIn } from './links.ts';
import type { Org } from './org.ts';

const STACK = 'trueup/stack';
const ENVIRONMENT = 'trueup/environment';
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

/** Undefined unless it is marked as this stack's, in this environment. */
export function originOf({ stack, environment }: Org, object: PlainMap): Origin | undefined {
  const tags = mapAt(object.tags);
  if (tags[STACK] !== stack || tags[ENVIRONMENT] !== environment) return undefined;
  return tags[ORIGIN] === 'created' || tags[ORIGIN] === 'kept' ? tags[ORIGIN] : 'adopted';
}

export const originFor = (identity: string, { keeps }: StackFacts): Origin => (keeps?.(identity) ? 'kept' : 'created');

export function ownershipOf(org: Org, object: PlainMap): Pick<Present, 'standing' | 'manager' | 'isAnotherStacks'> {
  const [origin, tags] = [originOf(org, object), mapAt(object.tags)];
  const standing = origin === 'kept' ? 'created' : (origin ?? 'foreign');
  const [stack, environment, release] = [STACK, ENVIRONMENT, 'cpln/release'].map((tag) => textAt(tags, tag));
  if (origin === undefined && stack !== undefined) {
    const manager = `the stack "${stack}"${environment ? ` in environment ${environment}` : ''}`;
    return { standing, manager, isAnotherStacks: true };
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

export function marksFor(org: Org, kind: string, origin: Origin, facts: StackFacts): PlainMap {
  const gvcs = kindNamed(kind)?.isInGvc ? '' : gvcsUsed(org, facts).slice(0, MOST_GVCS).join();
  return {
    [STACK]: org.stack,
    ...(org.environment !== undefined && { [ENVIRONMENT]: org.environment }),
    [ORIGIN]: origin,
    ...(gvcs && { [GVCS]: gvcs }),
  };
}
