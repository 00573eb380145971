/** What the controller knows of a stack after a restart. */
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type Diagnostic, fail } from '../../model/diagnostic.ts';
import { readIfPresent } from '../../state/local/durable-files.ts';
import type { Memories } from '../contract.ts';
import type { DataFolder } from '../data-folder.ts';
import type { Approval, LastResult, RunSummary } from '../status.ts';
import type { Backoff, Failure, Task } from '../run/task.ts';

const FORMAT_VERSION = 1;

export interface Memory {
  /** What the last fresh work was done for: the definition, the commit and, of a folder, the source itself. */
  version?: string | undefined;
  commit?: string | undefined;
  fingerprint?: string | undefined;
  appliedCommit?: string | undefined;
  /** Where the source was that the state comes from. */
  origin?: string | undefined;
  isSuspended?: boolean | undefined;
  /** When each group's last sync ended. */
  readonly syncedAt: Map<string, number>;
  /** By address, as are `results` and `refusals`. */
  readonly failures: Map<string, Failure>;
  readonly results: Map<string, LastResult>;
  readonly refusals: Map<string, string>;
  setback?: Setback | undefined;
  pending?: Pending | undefined;
  /** Stands for the drift that the last capture saw. */
  captured?: string | undefined;
  pullRequest?: string | undefined;
  activity: readonly RunSummary[];
}

/** A run that failed as a whole. */
export interface Setback extends Backoff {
  readonly task: Task;
  readonly problems: readonly Diagnostic[];
  /** It got past its source and its state. */
  readonly hadOpened: boolean;
}

export interface Pending extends Approval {
  readonly task: Task;
  /** By earlier rounds of its run. They count towards `maxDeletes`. */
  readonly deleted: number;
}

const MAPS = ['syncedAt', 'failures', 'results', 'refusals'] as const;

export function memoryText(memory: Memory): string {
  const maps = MAPS.map((key) => [key, [...memory[key]]]);
  return JSON.stringify({ formatVersion: FORMAT_VERSION, ...memory, ...Object.fromEntries(maps) });
}

export function parseMemory(text: string | undefined): Memory {
  const { formatVersion = FORMAT_VERSION, ...stored } = JSON.parse(text || '{}') as Record<string, never>;
  if (formatVersion > FORMAT_VERSION) fail(`its format version ${formatVersion} is newer than this trueup reads`);
  return { activity: [], ...stored, ...Object.fromEntries(MAPS.map((key) => [key, new Map(stored[key])])) } as never;
}

export function fileMemories(data: DataFolder): Memories {
  return {
    async load(stack) {
      const path = data.memoryOf(stack);
      const text = (await readIfPresent(path))?.toString();
      try {
        JSON.parse(text || '{}');
      } catch {
        fail(`${path} is damaged`, 'Remove it. The state stays, but retries start anew and a suspension ends.');
      }
      return text;
    },
    async save(stack, text) {
      const path = data.memoryOf(stack);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      // A power cut must not leave an empty file, and so end a suspension.
      await writeFile(`${path}.draft`, text, { mode: 0o600, flush: true });
      await rename(`${path}.draft`, path);
    },
    forget: (stack) => rm(data.memoryOf(stack), { force: true }),
  };
}
