import type { Need } from '../../model/need.ts';
import { type Inquiry, Unreachable } from '../../model/platform.ts';
import { afterTrying, signInNeeds, targetNeed } from '../../support/needs.ts';
import { programNeed } from '../../support/programs.ts';
import { Refusal } from './client/api.ts';
import { type Settings, tokenFor } from './client/settings.ts';
import type { Org } from './org.ts';

const TOKEN = 'Control Plane token';
const HINTS = {
  credential: "Put a service account's key in CPLN_TOKEN, or run `cpln login`.",
  target: 'Check CPLN_ORG and CPLN_ENDPOINT, or the target\'s "org" and "endpoint", and the network to it.',
};

export async function cplnNeeds(inquiry: Inquiry<Org>): Promise<Need[]> {
  const { target, context } = inquiry;
  const settings = target.settings as Settings;
  const given = settings.token ? 'the target' : !settings.profile && context.env.CPLN_TOKEN && 'CPLN_TOKEN';
  const programs = settings.profile
    ? [await programNeed(['cpln'], 'It holds the profile\'s login. Install it, or give the target a "token".', context)]
    : [];
  // Connecting stops at an org that is not named, before it looks for a token.
  if (inquiry.failure && !(settings.org ?? context.env.CPLN_ORG)) {
    const found: Pick<Need, 'status' | 'detail' | 'hint'> = (await tokenFor(settings, context))
      ? { status: 'unchecked', detail: 'there is no org to try it on' }
      : { status: 'missing', detail: 'there is none', hint: HINTS.credential };
    return [...programs, { kind: 'credential', name: TOKEN, ...found }, targetNeed(inquiry, HINTS.target)];
  }
  const source = `from ${given || 'the login of cpln'}`;
  return [...programs, ...signInNeeds(await afterTrying(inquiry, askForOrg), { name: TOKEN, source, hints: HINTS })];
}

/** A list leaves out what the token may not see, so it takes no right but to be in the org. */
async function askForOrg({ api, name }: Org): Promise<void> {
  await api.get(`/org/${name}/gvc`).catch((error: unknown) => {
    const isUnknown = error instanceof Refusal && error.status === 404;
    throw isUnknown ? new Unreachable('no-binding', `${api.url} has no org ${name}`) : error;
  });
}
