/** `import … from 'trueup/conformance'`: what the contracts demand, as checks that any test runner can run. */
import type { Toolkit } from '../model/plugin.ts';
import { TOOLKIT } from '../workflows/toolkit.ts';

export type { Check } from './check.ts';
export { type FormatFixture, formatChecks } from './format.ts';
export { type ObjectFixture, objectTypeChecks } from './object-type.ts';
export { type TaskFixture, taskTypeChecks } from './task-type.ts';

/** To call a plug-in with in its tests. */
export const toolkit: Toolkit = TOOLKIT;
