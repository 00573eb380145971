import type { EditRequest, Proposal } from '../../../model/format.ts';
import { proposalOf } from '../../../support/candidates.ts';
import { inlineBytes } from '../../../support/yaml/binary.ts';
import { changeField, changeFieldOnTarget } from './field.ts';
import { removeInstance } from './remove.ts';
import type { InstanceScope } from './scope.ts';

/** The edits that might satisfy a request, best first. */
export function propose(scope: InstanceScope, request: EditRequest): Promise<Proposal> {
  const { resource, subject } = scope;
  const perTarget = request.perTarget && resource.instances.some(({ target }) => target !== subject.target);
  return proposalOf(async () => {
    if (request.kind === 'remove') return removeInstance(scope, perTarget);
    const live = request.value === undefined ? undefined : await inlineBytes(request.value);
    return (perTarget ? changeFieldOnTarget : changeField)(scope, request.path, live);
  });
}
