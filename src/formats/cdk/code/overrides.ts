import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import type { Spot } from '../../../support/code/flow.ts';
import { type Call, calleeName } from '../../../support/code/module.ts';
import type { Pen } from '../../../support/code/writing.ts';
import { reached } from './imports.ts';
import { CORE } from './library.ts';
import { argumentsOf, statementAbout } from './statement-about.ts';

/** How far below the construct that the call makes its resource may lie. */
const DEPTHS = [1, 2, 3];

/** `construct` is the resource's path among the constructs. `path` leads through no list. */
export function overrides(call: Spot<Call>, construct: string, path: FieldPath, value: Plain | undefined): Candidates {
  const dotted = path.map((key) => (key as string).replace(/[\\.]/g, '\\$&')).join('.');
  const method = (pen: Pen): string =>
    value === undefined
      ? `addPropertyDeletionOverride(${argumentsOf(pen, dotted)})`
      : `addPropertyOverride(${argumentsOf(pen, dotted, value)})`;
  const ids = construct.split('/');
  const ways = calleeName(call.node).startsWith('Cfn')
    ? [[]]
    : DEPTHS.filter((depth) => depth < ids.length - 1).map((depth) => ids.slice(-depth));
  return ways.flatMap((way) =>
    statementAbout(
      call,
      (text, name) => text.includes('addProperty') && text.includes(`${name}.`),
      (name, pen) => {
        const resource = resourceOf(name, way, pen);
        return resource && `${resource}.${method(pen)}`;
      },
    ),
  );
}

function resourceOf(name: string, ids: readonly string[], pen: Pen): string | undefined {
  const steps = ids.map((id) =>
    id === 'Resource' || id === 'Default' ? '.node.defaultChild' : `.node.findChild(${argumentsOf(pen, id)})`,
  );
  const found = name + steps.join('');
  if (ids.length === 0 || !pen.module.file.endsWith('ts')) return found;
  const type = reached({ part: CORE, name: 'CfnResource' }, '')(pen);
  return type && `(${found} as ${type})`;
}
