import { Untouched } from '../../../../model/resource-type.ts';
import { groupBy } from '../../../../support/collections.ts';
import { quote, quoteAll } from '../../command.ts';
import type { Host } from '../../host.ts';
import { normalValue, pathOf } from './keys.ts';

/** A value, or nothing for a key that the kernel does not have. It throws for one that cannot be read. */
export type Running = (name: string) => string | undefined;

export async function readRunning(host: Host, names: readonly string[]): Promise<Running> {
  const { stdout, stderr } = await host.query(`grep -aH '' ${quoteAll(new Set(names.map(pathOf)))} /dev/null`);
  const byPath = (text: string): Map<string | undefined, string[]> =>
    groupBy(text.split('\n'), (line) => /\/proc\/sys\/[^:]*/.exec(line)?.[0]);
  const [values, complaints] = [byPath(stdout.toString()), byPath(stderr)];
  return (name) => {
    const path = pathOf(name);
    const lines = values.get(path);
    if (lines) return normalValue(lines.map((line) => line.slice(path.length + 1)).join(' '));
    const reason = complaints.get(path)?.[0]?.replace(/.*: /, '');
    if (reason === 'No such file or directory' || reason === 'Not a directory') return undefined;
    throw new Error(`cannot read ${path}: ${reason ?? 'it gives no value'}`);
  };
}

export async function runningValue(host: Host, name: string): Promise<string | undefined> {
  return (await readRunning(host, [name]))(name);
}

/** A value that the kernel reads back as another could never be agreed, so then `old` is put back. */
export async function setRunning(host: Host, name: string, value: string, old: string): Promise<void> {
  const refusal = await tell(host, name, value);
  const now = await runningValue(host, name);
  if (now === value) return;
  const problem = refusal
    ? `cannot set ${name} to "${value}": ${refusal}`
    : `the kernel reads "${value}" back as "${now}"; declare it in full, as the kernel spells it`;
  if (now !== old && (await tell(host, name, old))) throw new Error(problem);
  throw new Untouched(problem);
}

/** Gives the kernel's refusal, if any. A shell's own `printf` would not say what that was. */
async function tell(host: Host, name: string, value: string): Promise<string | undefined> {
  // If the file cannot be opened, `printf` may find its pipe broken, and would have the last word.
  const { status, stderr } = await host.query(
    `printf '%s\\n' ${quote(value)} 2>/dev/null | cat >${quote(pathOf(name))}`,
  );
  return status === 0 ? undefined : stderr.split(': ').at(-1) || `status ${status}`;
}
