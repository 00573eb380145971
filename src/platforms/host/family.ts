import type { Discovered } from '../../model/platform.ts';
import type { ResourceType, StackFacts } from '../../model/resource-type.ts';
import type { Host } from './host.ts';

/** Types that belong together, and how `import` finds their objects. */
export interface Family {
  readonly types: readonly ResourceType<Host>[];
  /** By the word that `import` knows them by, such as `package`. */
  readonly finders: Readonly<Record<string, Finder>>;
}

/** Changes nothing. A name that leads to nothing is `unread`, and an object that the stack names is `leftOut`. */
export type Finder = (host: Host, names: readonly string[], stack: StackFacts) => Promise<Discovered>;
