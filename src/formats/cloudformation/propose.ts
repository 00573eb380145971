import { isAbsolute } from 'node:path';
import { fail } from '../../model/diagnostic.ts';
import { withValueAt } from '../../model/field-path.ts';
import type { EditRequest, Proposal } from '../../model/format.ts';
import { type Plain, reveal, type ValueMap } from '../../model/value.ts';
import { declaredAs } from '../../platforms/aws/schemas/conform.ts';
import { OPEN_SCHEMA, schemaOf } from '../../platforms/aws/schemas/schema.ts';
import { proposalOf } from '../../support/candidates.ts';
import { byHand } from './by-hand.ts';
import { computed, located } from './evaluate.ts';
import { change } from './rewrite.ts';
import type { Scope } from './scope.ts';

export async function propose(scope: Scope, id: string, request: EditRequest): Promise<Proposal> {
  const field = request.kind === 'field' ? request.path : [];
  const path = ['Resources', id, 'Properties'];
  const spot = { scope, path, outputs: request.outputs };
  const current = (): ValueMap => {
    const schema = schemaOf(scope.nodeAt(['Resources', id, 'Type']) as string) ?? OPEN_SCHEMA;
    return declaredAs(schema, reveal(computed(scope.nodeAt(path) ?? {}, spot) ?? {}) as ValueMap);
  };
  const inCode = scope.stack.app?.propose;
  if (inCode)
    return inCode({
      construct: scope.constructOf(id) ?? id,
      request,
      spec: current() as Plain,
      written: scope.nodeAt(path),
    });
  return proposalOf(() => {
    located({ scope, path: [...path, ...field] }, () => refuseUnwritten(scope, id, request));
    if (request.kind === 'remove') return scope.template.write(['Resources', id], undefined);
    return change(spot, withValueAt(current(), request.path, request.value) as Plain);
  });
}

function refuseUnwritten(scope: Scope, id: string, request: EditRequest): void {
  if (scope.stack.app)
    fail(
      'a CDK app declares it, and trueup has been given its assembly alone',
      byHand(scope.constructOf(id) ?? id, request),
    );
  if (!isAbsolute(scope.template.file)) fail('its template is in S3', 'Edit it there.');
  if (scope.template.at(['Resources', id]) === undefined) fail('Fn::ForEach makes it', 'Edit the loop by hand.');
}
