import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { BuiltInRule, Fault, Inspected } from '../../model/rule.ts';
import type { Value } from '../../model/value.ts';
import { LITERAL_CREDENTIAL } from '../../support/lint/credentials.ts';
import { isUnpinned, UNPINNED } from '../../support/lint/images.ts';
import { listAt } from '../../support/pick.ts';

const TEMPLATE = ['spec', 'template', 'spec'];
const PODS: readonly FieldPath[] = [['spec'], TEMPLATE, ['spec', 'jobTemplate', ...TEMPLATE]];

/** That field of each container in which `isAmiss`. */
function inContainers(field: FieldPath, isAmiss: (value: Value | undefined) => boolean): BuiltInRule['check'] {
  return function* check({ spec }: Inspected): Iterable<Fault> {
    for (const list of PODS.flatMap((pod) => ['initContainers', 'containers'].map((key) => [...pod, key])))
      for (const [index, container] of listAt(spec, ...list).entries())
        if (isAmiss(valueAt(container, field))) yield { path: [...list, index, ...field] };
  };
}

export const RULES: readonly BuiltInRule[] = [
  LITERAL_CREDENTIAL,
  { id: 'kubernetes/unpinned-image', ...UNPINNED, check: inContainers(['image'], isUnpinned) },
  {
    id: 'kubernetes/privileged',
    severity: 'warning',
    summary: 'a privileged container is root on its node',
    hint: 'Add only the capabilities that it needs.',
    check: inContainers(['securityContext', 'privileged'], (value) => value === true),
  },
];
