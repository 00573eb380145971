import type { Format } from '../../model/format.ts';
import { detect } from './detect.ts';
import { load } from './load.ts';

/** `trueup.yaml`. */
export const stackFormat: Format = {
  name: 'stack',
  detect,
  load,
  add: async (...args) => (await import('./add.ts')).addResources(...args),
};
