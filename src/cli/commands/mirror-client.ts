import type { RequestOutcome } from '../../git/writer/model.ts';
import { fetchStatus, mirrorUrl, sendRequest } from '../../mirror/server/client.ts';
import { fail } from '../../model/diagnostic.ts';
import { printable } from '../../report/text.ts';
import type { Invocation } from '../invocation.ts';
import { isSound, statusText } from './mirror-status.ts';

const WHY_NONE: Readonly<Record<Exclude<RequestOutcome['result'], 'Committed'>, string>> = {
  AlreadyPresent: 'Git already has your changes',
  NoOpenWindow: 'no change of yours was waiting',
  Withdrawn: 'the request was withdrawn',
  Refused: 'the request was refused',
};

const urlOf = ({ flags, context }: Invocation): URL =>
  mirrorUrl(flags.mirror ?? (context.env.TRUEUP_MIRROR || undefined));

export async function commit(invocation: Invocation): Promise<number> {
  const { flags, context } = invocation;
  const { message, allowEmpty: commitEmpty, delay: delayMs, target: [target, otherTarget] = [] } = flags;
  if (!message?.trim()) fail('a commit needs a message', 'Give it with -m.');
  if (otherTarget !== undefined) fail('a commit is about one target', 'Give --target once.');
  const body = { message, target, commitEmpty, delayMs };
  const answer = await invocation.gently(() => sendRequest(urlOf(invocation), body, context, flags.context));
  const { result, hash, branch, reason } = answer;
  const why = result === 'Committed' ? '' : `${WHY_NONE[result]}${reason ? `: ${reason}` : ''}`;
  const line = hash ? `Pushed ${hash} to ${branch}${why && `. It is empty, as ${why}`}.` : `No commit: ${why}.`;
  const lacks = result === 'Committed' && reason ? [`It lacks ${reason}.`] : [];
  invocation.result(answer, () => [line, ...lacks].map(printable));
  return reason === undefined && (hash !== undefined || result === 'AlreadyPresent') ? 0 : 1;
}

export async function status(invocation: Invocation): Promise<number> {
  const found = await fetchStatus(urlOf(invocation), invocation.context);
  invocation.result(found, () => statusText(found, invocation.terminal.paint));
  return isSound(found) ? 0 : 1;
}
