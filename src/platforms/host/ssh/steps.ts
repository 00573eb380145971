import { quote, quoteAll } from '../command.ts';
import { KIND_BITS, type State, type WantedAttributes } from '../host.ts';
import type { Group } from './groups.ts';

// Pieces of shell code for requests that write. `words` is one or more paths, already quoted.

export interface Expectation {
  readonly path: string;
  readonly expected: State;
}

/** Runs the steps in turn, up to the first that fails. */
export function inTurn(steps: readonly string[]): string {
  return steps.join(' &&\n');
}

/** Equal for states that one `confirm` can check together. */
export function confirmationKey({ kind, digest }: State): string | undefined {
  return kind === 'symlink' ? undefined : `${kind} ${digest !== undefined}`;
}

export function confirm(group: Group<Expectation>): string[] {
  const words = quoteAll(group.map(({ path }) => path));
  const lines = (line: (state: State) => string | undefined): string =>
    quote(group.map(({ expected }) => line(expected)).join('\n'));
  const states = lines(({ kind, mode, uid, gid }) => `${(KIND_BITS[kind] | mode).toString(16)} ${uid} ${gid}`);
  const [{ expected }] = group;
  const ofState = `confirm_state ${states} ${words}`;
  if (expected.digest === undefined) return [ofState];
  const check = expected.kind === 'symlink' ? 'confirm_link' : 'confirm_content';
  return [ofState, `${check} ${lines(({ digest }) => digest)} ${words}`];
}

export function setOwner({ owner, group }: WantedAttributes, words: string): string[] {
  if (owner === undefined && group === undefined) return [];
  return [`chown -h ${quote(`${owner ?? ''}${group === undefined ? '' : `:${group}`}`)} ${words}`];
}

/** With fewer than five digits, GNU's chmod leaves a directory's setgid bit as it is. */
export function setMode(mode: number | undefined, words: string): string[] {
  return mode === undefined ? [] : [`chmod ${mode.toString(8).padStart(5, '0')} ${words}`];
}
