export interface Identity {
  readonly name: string;
  readonly email: string;
}

/** Who made a change. It is never guessed. */
export type Attribution = { readonly outcome: 'not-attempted' | 'unresolved' } | Actor;

export interface Actor {
  readonly outcome: 'resolved';
  /** As the target knows them. */
  readonly user: string;
  /** From OIDC claims. Anything may be in them. */
  readonly name?: string | undefined;
  readonly email?: string | undefined;
}

export const NOT_ATTEMPTED: Attribution = { outcome: 'not-attempted' };
export const UNRESOLVED: Attribution = { outcome: 'unresolved' };

const DEFAULT_COMMITTER: Identity = { name: 'trueup', email: 'noreply@trueup.invalid' };
const UNKNOWN_AUTHOR: Identity = {
  name: 'unknown (attribution unresolved)',
  email: 'attribution-unresolved@trueup.invalid',
};

/** What would end a name or an address in a commit's header. */
const UNFIT = /[<>\p{Cc}\u2028\u2029]/gu;
const ADDRESS = /^[^\s<>@\p{Cc}]+@[^\s<>@\p{Cc}]+$/u;
/** Git refuses a name that is nothing but these. */
const FILLER = /^[\s.,:;"'\\]*$/;

export function committerOf({ name, email }: { name?: string | undefined; email?: string | undefined }): Identity {
  const fitted = (text = ''): string => text.replace(UNFIT, '').trim();
  return { name: fitted(name) || DEFAULT_COMMITTER.name, email: fitted(email) || DEFAULT_COMMITTER.email };
}

export function authorOf(attribution: Attribution, committer: Identity): Identity {
  if (attribution.outcome !== 'resolved') return attribution.outcome === 'unresolved' ? UNKNOWN_AUTHOR : committer;
  const { user, name = '', email = '' } = attribution;
  const mailbox = user.toLowerCase().replace(/[^a-z\d.-]/g, '') || 'unknown-user';
  const names = [name.search(UNFIT) < 0 ? name : '', user.replace(UNFIT, '')];
  return {
    name: names.find((each) => !FILLER.test(each))?.trim() ?? 'unknown-user',
    email: [email.trim(), user].find((each) => ADDRESS.test(each)) ?? `${mailbox}@noreply.cluster.local`,
  };
}

/** Whether two attributions name the same actor, or both name none. */
export function isSameActor(a: Attribution, b: Attribution): boolean {
  return a.outcome === 'resolved' && b.outcome === 'resolved'
    ? a.user === b.user
    : a.outcome !== 'resolved' && b.outcome !== 'resolved';
}

/** Reads `Name <address>`, with anything after it. */
export function parseIdentity(text: string): Identity | undefined {
  const [, name, email] = /^([^<>\p{Cc}]*[^<>\s])\s*<([^<>\s]+)>/u.exec(text) ?? [];
  return name && email ? { name: name.trim(), email } : undefined;
}
