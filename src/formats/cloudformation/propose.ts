import { isAbsolute } from 'node:path';
import { fail } from '../../model/diagnostic.ts';
import { formatPath, withValueAt } from '../../model/field-path.ts';
import type { EditRequest, Proposal } from '../../model/format.ts';
import { type Plain, reveal, type ValueMap } from '../../model/value.ts';
import { declaredAs } from '../../platforms/aws/schemas/conform.ts';
import { OPEN_SCHEMA, schemaOf } from '../../platforms/aws/schemas/schema.ts';
import { proposalOf } from '../../support/candidates.ts';
import { stringifyJson } from '../../support/json.ts';
import { computed, located } from './evaluate.ts';
import { change } from './rewrite.ts';
import type { Scope } from './scope.ts';

const LONGEST_SHOWN = 2000;

export function propose(scope: Scope, id: string, request: EditRequest): Promise<Proposal> {
  const field = request.kind === 'field' ? request.path : [];
  const path = ['Resources', id, 'Properties'];
  return proposalOf(() => {
    const spot = { scope, path, outputs: request.outputs };
    located({ scope, path: [...path, ...field] }, () => refuseUnwritten(scope, id, request));
    if (request.kind === 'remove') return scope.template.write(['Resources', id], undefined);
    const schema = schemaOf(scope.nodeAt(['Resources', id, 'Type']) as string) ?? OPEN_SCHEMA;
    const now = declaredAs(schema, reveal(computed(scope.nodeAt(path) ?? {}, spot) ?? {}) as ValueMap);
    return change(spot, withValueAt(now, request.path, request.value) as Plain);
  });
}

function refuseUnwritten(scope: Scope, id: string, request: EditRequest): void {
  if (scope.stack.app) {
    // Capture has turned down what is secret before it asks here.
    const text = request.kind === 'field' && request.value !== undefined ? stringifyJson(request.value) : undefined;
    const value = text && text.length > LONGEST_SHOWN ? 'what `trueup drift` shows' : text;
    const what =
      request.kind === 'remove'
        ? 'remove it'
        : value
          ? `set ${formatPath(request.path)} to ${value}`
          : `remove ${formatPath(request.path)}`;
    fail(
      'a CDK app declares it, and trueup does not edit code',
      `In the construct ${scope.constructOf(id) ?? id}, ${what}.`,
    );
  }
  if (!isAbsolute(scope.template.file)) fail('its template is in S3', 'Edit it there.');
  if (scope.template.at(['Resources', id]) === undefined) fail('Fn::ForEach makes it', 'Edit the loop by hand.');
}
