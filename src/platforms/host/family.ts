import type { Discovered } from '../../model/platform.ts';
import type { ResourceType, StackFacts } from '../../model/resource-type.ts';
import type { ValueMap } from '../../model/value.ts';
import type { Host } from './host.ts';

/** Types that belong together, and how `import` finds their objects. */
export interface Family {
  readonly types: readonly ResourceType<Host>[];
  /** By the word that `import` knows them by, such as `package`. */
  readonly finders: Readonly<Record<string, Finder>>;
  /** By type: what a spec needs on the host, beyond a shell and the usual tools. */
  readonly tools?: Readonly<Record<string, (spec: ValueMap) => Tool>>;
}

export interface Tool {
  /** Any one of them will do. */
  readonly programs: readonly string[];
  /** Those that bring it, on one system or another. */
  readonly packages: readonly string[];
}

/** Changes nothing. A name that leads to nothing is `unread`, and an object that the stack names is `leftOut`. */
export type Finder = (host: Host, names: readonly string[], stack: StackFacts) => Promise<Discovered>;
