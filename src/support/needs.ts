import type { Need } from '../model/need.ts';
import type { Connection, Inquiry } from '../model/platform.ts';
import { notObserved } from '../model/platform.ts';
import type { NotObserved } from '../model/resource-type.ts';

/** How a platform is signed in to. */
export interface SignIn {
  /** Such as `AWS credentials`. */
  readonly name: string;
  /** Where they come from. */
  readonly source: string;
  /** What to do if they are missing or refused, and if the target does not answer. */
  readonly hints: { readonly credential: string; readonly target: string };
}

/** The target, as connecting to it turned out. */
export function targetNeed({ target: { name }, link, failure }: Inquiry, hint: string): Need {
  const kind = 'target';
  if (failure) return { kind, name, status: 'missing', detail: failure.detail, hint };
  if (link) return { kind, name, status: 'ok', detail: link.pin ?? 'it answers' };
  return { kind, name, status: 'unchecked', detail: 'its settings wait for a secret, or for an apply' };
}

/** The credential and the target. Whichever of them fails leaves the other untried. */
export function signInNeeds(inquiry: Inquiry, { name, source, hints }: SignIn): Need[] {
  const target = targetNeed(inquiry, hints.target);
  const kind = 'credential';
  if (target.status === 'ok') return [{ kind, name, status: 'ok', detail: source }, target];
  if (inquiry.failure?.reason !== 'no-credentials')
    return [{ kind, name, status: 'unchecked', detail: 'the target was not reached' }, target];
  return [
    { kind, name, status: 'missing', detail: target.detail, hint: hints.credential },
    { ...target, status: 'unchecked', detail: 'it needs its credential first', hint: undefined },
  ];
}

/** For a connection that proves nothing until it is used. */
export async function afterTrying<Link extends Connection>(
  inquiry: Inquiry<Link>,
  use: (link: Link) => Promise<unknown>,
): Promise<Inquiry<Link>> {
  const failure: NotObserved | undefined = inquiry.link && (await use(inquiry.link).then(() => undefined, notObserved));
  return failure ? { ...inquiry, link: undefined, failure } : inquiry;
}
