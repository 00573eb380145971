import type { FieldPath } from '../../model/field-path.ts';
import { located } from '../../support/expressions/derive.ts';
import type { Module } from './module.ts';
import type { Placement } from './schema.ts';
import { isSelector, refuseSelector, select } from './selector.ts';
import { targetNamed } from './targets.ts';
import { listOf } from './written.ts';

/** The targets that the `target` key of the entry at `path` names or selects. */
export async function targetsOf(module: Module, path: FieldPath, placement: Placement): Promise<readonly string[]> {
  const at = [...path, 'target'];
  if (isSelector(placement)) {
    return select(module, at, placement).catch((error: unknown) => {
      throw located(error, () => module.file.locate(at));
    });
  }
  const targets = listOf(placement);
  if (new Set(targets).size === targets.length) return targets;
  const twice = targets.findIndex((target, index) => targets.indexOf(target) < index);
  return module.fail([...at, twice], `target "${targets[twice]}" is listed twice`, 'Remove one of them.');
}

/** The same where a selector has to match. With no `target` key, those that the includer gave. */
export async function requiredTargets(
  module: Module,
  path: FieldPath,
  placement: Placement | undefined,
): Promise<readonly string[]> {
  if (placement === undefined) return module.request.parent?.targets ?? [];
  const targets = await targetsOf(module, path, placement);
  return targets.length === 0 && isSelector(placement)
    ? refuseSelector(module, [...path, 'target'], placement)
    : targets;
}

/** Throws unless the target exists and is sound. `path` is that of the entry that names it. */
export async function checkTarget(module: Module, path: FieldPath, name: string): Promise<void> {
  await targetNamed(module, name, () => {
    const written = module.file.at([...path, 'target']);
    const index = Array.isArray(written) ? written.indexOf(name) : -1;
    return module.file.locate(index < 0 ? [...path, 'target'] : [...path, 'target', index]);
  });
}
