/** How a write gives up before it has changed anything. */
import { messageOf } from '../../model/diagnostic.ts';
import { Untouched } from '../../model/resource-type.ts';

export function changedSinceRead(subject: string | undefined): Untouched {
  return new Untouched(`${subject} has changed since it was read; plan again`);
}

export function appearedSinceRead(subject: string | undefined): Untouched {
  return new Untouched(`${subject} has appeared since it was read; plan again`);
}

/** For the read that a write starts with. */
export function asUntouched(error: unknown): never {
  throw new Untouched(messageOf(error));
}
