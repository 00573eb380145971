import { setTimeout as sleep } from 'node:timers/promises';
import type { Aws } from '../client/aws.ts';

const PROPAGATION_MS = 10_000;

const lastWrites = new WeakMap<Aws, number>();

export function noteIamWrite(aws: Aws): void {
  lastWrites.set(aws, Date.now());
}

/** For code that runs under a role and cannot be tried again, such as a custom resource's handler. */
export async function iamHasSettled(aws: Aws): Promise<void> {
  const left = (lastWrites.get(aws) ?? 0) + PROPAGATION_MS - Date.now();
  if (left > 0) await sleep(left);
}
