import { Unreachable } from '../../../model/platform.ts';
import { describeFailure, quote } from '../command.ts';
import type { Host } from '../host.ts';

export type ManagerName = 'apt' | 'dnf' | 'apk' | 'cargo' | 'uv' | 'brew';

/** A tool that installs packages. Only `recover`, `refresh` and `commit` change the host, and they may throw `Busy`. */
export interface Manager {
  readonly name: ManagerName;
  /** It looks after the system's own packages, which takes root. */
  readonly isSystem: boolean;
  /** It has no transactions, so it is given one step at a time. */
  readonly isStepwise?: boolean;
  /** What its packagers add to the end of a version, which a declaration may leave out. */
  readonly revision?: RegExp;

  /** All that is installed, in one query. */
  installed(host: Host): Promise<readonly Package[]>;
  /** For a plan: what an upgrade would bring, by name, in one query. It may leave out what is up to date. */
  newest(host: Host, names: readonly string[]): Promise<ReadonlyMap<string, string>>;
  /** The versions on offer, the best first, by name. Without it, names and versions go to the tool unchecked. */
  offers?(host: Host, names: readonly string[]): Promise<ReadonlyMap<string, readonly string[]>>;
  /** The packages that could stand for a virtual one. Without it, the tool chooses. */
  providers?(host: Host, name: string): Promise<readonly string[]>;
  /** A dry run: all the packages that these steps would remove. Left out if the tool removes only what it is told. */
  removals?(host: Host, steps: readonly Step[]): Promise<readonly string[]>;
  /** Whether its lists of packages are too old to install from. */
  isStale?(host: Host): Promise<boolean>;

  /** Finishes what an interrupted run has left. */
  recover?(host: Host): Promise<void>;
  refresh?(host: Host): Promise<void>;
  /** `removals` is what the dry run gave. */
  commit(host: Host, steps: readonly Step[], removals: readonly string[]): Promise<unknown>;
}

export interface Package {
  readonly name: string;
  /** Other names for this very package, such as with its architecture. */
  readonly aliases?: readonly string[];
  /** The virtual packages that it stands for. */
  readonly provides?: readonly string[];
  readonly version: string;
  /** The folder that it was built from. */
  readonly source?: string | undefined;
  readonly isHeld?: boolean;
  /** How far it got, if it is not fully installed, such as `half-configured`. */
  readonly unfinished?: string | undefined;
}

export interface Step {
  /** An `upgrade` takes an installed package to its newest version. */
  readonly action: 'install' | 'upgrade' | 'remove';
  readonly name: string;
  readonly version?: string | undefined;
  readonly source?: string | undefined;
  /** The wanted version is there, but not fully installed. */
  readonly isRepair?: boolean;
}

/** Another process holds the tool's lock, and nothing was done. The message is the tool's own. */
export class Busy extends Error {}

const NOT_FOUND = 127;

/** What a query prints. A failure shows the tool's last lines. */
export async function ask(host: Host, tool: string, script: string, setup = ':'): Promise<string> {
  const guarded = `${setup}\ncommand -v ${quote(tool)} >/dev/null || exit ${NOT_FOUND}\n${script}`;
  const { status, stdout, stderr } = await host.query(guarded);
  if (status === 0) return stdout.toString();
  if (status === NOT_FOUND && stderr === '') throw new Unreachable('unsupported-kind', `the host has no "${tool}"`);
  throw new Error(describeFailure(tool, { script }, { status, stdout, stderr: Buffer.from(stderr) }));
}

/** The first group of each match. */
export function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, captured = '']) => captured);
}

/** The first group of each match as a key, and the second as its value. */
export function capturedPairs(text: string, pattern: RegExp): Map<string, string> {
  return new Map(Array.from(text.matchAll(pattern), ([, key = '', value = '']) => [key, value]));
}

export function namesFor(action: Step['action'], steps: readonly Step[]): string[] {
  return steps.filter((step) => step.action === action).map(({ name }) => name);
}
