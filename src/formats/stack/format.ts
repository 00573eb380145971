import type { Format } from '../../model/format.ts';
import { detect } from './detect.ts';
import { load } from './load.ts';

export { STACK_FILE_NAMES } from './detect.ts';

/** `trueup.yaml`. */
export const stackFormat: Format = { name: 'stack', detect, load };
