import type { Config } from './config.ts';
import type { Resource } from './expand.ts';
import type { Machine } from './machines.ts';
import type { Draft } from './types/translation.ts';

/** One draft, and the resource and machine that it was made for. */
export interface Drafted {
  readonly config: Config;
  readonly resource: Resource;
  readonly machine: Machine;
  readonly draft: Draft;
}
