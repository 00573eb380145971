import type { Kind } from '../kind.ts';
import { StackHandler } from './handler.ts';
import { STACK, STACK_SPEC, type StackSpec, stackNeeds } from './spec.ts';
import { STACK_STATUS } from './status.ts';

export const stackKind: Kind<StackSpec> = {
  kind: STACK,
  plural: 'stacks',
  description: 'A stack in a Git repository, which trueup keeps in agreement with the world.',
  spec: STACK_SPEC,
  status: STACK_STATUS,
  columns: [
    { name: 'Health', type: 'string', jsonPath: '.status.health' },
    { name: 'Retries', type: 'integer', jsonPath: '.status.retryCount' },
    { name: 'Message', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].message' },
    { name: 'Commit', type: 'string', jsonPath: '.status.appliedCommit', priority: 1 },
    { name: 'Next retry', type: 'string', jsonPath: '.status.nextRetryTime', priority: 1 },
    { name: 'Replica', type: 'string', jsonPath: '.status.replica', priority: 1 },
  ],
  needs: stackNeeds,
  start: (host) => new StackHandler(host),
};
