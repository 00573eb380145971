import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, type Value } from '../../model/value.ts';
import { kindNamed } from './kinds.ts';

/** An object of an org. With no `gvc`, one that lives in a GVC is in the default one. */
export interface Name {
  readonly kind: string;
  readonly gvc?: string | undefined;
  readonly name: string;
}

export interface Link extends Name {
  /** Only in the full form. */
  readonly org?: string | undefined;
}

/** Where a link is written. */
export type Place = Pick<Link, 'org' | 'gvc'>;

const LINK = /^(?:\/org\/([^/]+)|\/)(?:\/gvc\/([^/]+)(?=\/[^/]+\/.))?\/([a-z\d]+)\/(.+)$/;
/** Only here does a dot end the name: a field of the secret follows. */
const REFERENCE = /^cpln:\/\/(secret|volumeset)\/([^./]+)/;
const HOLDS_LINKS = /Links?$|^(?:link|image|location|ipSet|credentials|secrets|inboundAllowWorkload)$/;

export const holdsLinks = (key: unknown): boolean => typeof key === 'string' && HOLDS_LINKS.test(key);

/** A link to what lives in a GVC, written without one, means the GVC of `place`. */
export function parseLink(text: string, place: Place = {}): Link | undefined {
  const [, org, gvc, kind, name] = LINK.exec(text) ?? [];
  if (kind === undefined || name === undefined) return undefined;
  return { org, kind, name, gvc: gvc ?? (kindNamed(kind)?.isInGvc ? place.gvc : undefined) };
}

export const identityOf = ({ kind, gvc, name }: Name): string => `${kind} ${gvc ? `${gvc}/` : ''}${name}`;

export function nameIn(identity: string): Name {
  const [kind = '', rest = ''] = identity.split(/ (.*)/s);
  const [first = '', second] = kindNamed(kind)?.isInGvc ? rest.split('/') : [rest];
  return second === undefined ? { kind, name: first } : { kind, gvc: first, name: second };
}

export const relativeLink = ({ kind, gvc, name }: Name): string => `/${gvc ? `/gvc/${gvc}` : ''}/${kind}/${name}`;

/** Equal for all forms of one link. Other text stays as it is. */
export function normalLink(text: string, place: Place): string {
  const link = parseLink(text, place);
  return link && (link.org ?? place.org) === place.org ? relativeLink(link) : text;
}

/** The link in the form that `sample` has, or else in the relative one. */
export function spellLink(text: string, sample: Value | undefined, place: Place): string {
  const [link, like] = [parseLink(text, place), typeof sample === 'string' ? parseLink(sample) : undefined];
  if (link === undefined || (link.org ?? place.org) !== place.org) return text;
  if (like?.org) return `/org/${place.org}${relativeLink(link).slice(1)}`;
  const isShort = like && like.gvc === undefined && like.kind === link.kind && link.gvc === place.gvc;
  return relativeLink(isShort ? { ...link, gvc: undefined } : link);
}

export interface Mention extends Link {
  readonly path: FieldPath;
  /** The field that holds it, or the list. */
  readonly key: string;
}

/** Every link in an object, and every secret and volume set that it uses. */
export function mentionsIn(object: Value, place: Place): Mention[] {
  const mentions: Mention[] = [];
  const path: (string | number)[] = [];
  function visit(value: Value, key: string): void {
    if (typeof value === 'string') {
      const link = value[0] === '/' ? holdsLinks(key) && parseLink(value, place) : referenceIn(value, place);
      if (link) mentions.push({ ...link, path: [...path], key });
    } else if (isList(value)) value.forEach((item, index) => descend(item, index, key));
    else if (isMap(value))
      for (const name in value) if (path.length > 0 || !UNLINKED.has(name)) descend(value[name] as Value, name, name);
  }
  function descend(value: Value, segment: string | number, key: string): void {
    path.push(segment);
    visit(value, key);
    path.pop();
  }
  visit(object, '');
  return mentions;
}

const UNLINKED: ReadonlySet<string> = new Set(['tags', 'description', 'links', 'status']);

function referenceIn(text: string, { gvc }: Place): Link | undefined {
  const [, kind, name] = (text.startsWith('cpln:') && REFERENCE.exec(text)) || [];
  return kind && name ? { kind, name, gvc: kind === 'volumeset' ? gvc : undefined } : undefined;
}
