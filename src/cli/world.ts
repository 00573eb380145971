import type { Environment } from '../model/context.ts';
import type { Registry } from '../model/format.ts';
import type { Store } from '../model/store.ts';

export interface Output {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

/** All that the command line takes from its process. */
export interface World {
  readonly cwd: string;
  readonly env: Environment;
  readonly stdout: Output;
  readonly stderr: Output;
  /** Undefined when there is no terminal to ask on. */
  readonly ask: ((question: string) => Promise<string>) | undefined;
  /** Calls `listener` in place of ending the process, until the returned function is called. */
  readonly onInterrupt: (listener: () => void) => () => void;
  /** Likewise for SIGHUP, which is no interrupt meanwhile. */
  readonly onHangup?: (listener: () => void) => () => void;
  readonly registry?: Registry;
  readonly openStore?: (folder: string) => Store;
  readonly now?: () => Date;
}
