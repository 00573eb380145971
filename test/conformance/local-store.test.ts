import { join } from 'node:path';
import { localStore } from '../../src/state/local-store.ts';
import { scratchFolder } from '../scratch.ts';
import { describeStore } from './store.ts';

describeStore('the local store', () => {
  const folder = join(scratchFolder(), '.trueup/default');
  return () => localStore(folder);
});
