import { describeFailure, type Ended, TOOL_SETUP } from './command.ts';
import type { Host } from './host.ts';

export interface ToolOptions {
  readonly env?: Readonly<Record<string, string>>;
  /** In seconds. */
  readonly timeout?: number;
}

/** Runs a script of trueup's own that changes the host, as `sh -e` would. A failure shows its last lines. */
export async function runTool(host: Host, subject: string, script: string, options: ToolOptions = {}): Promise<Ended> {
  const command = { script: `${TOOL_SETUP}; umask 022\n${script}`, cwd: '/', ...options };
  const ended = await host.run(command);
  if (ended.status !== 0) throw new Error(describeFailure(subject, command, ended));
  return ended;
}

/** What a query prints. It throws the script's last complaint unless it succeeds. */
export async function queryText(host: Host, script: string): Promise<string> {
  const { status, stdout, stderr } = await host.query(script);
  if (status !== 0) throw new Error(stderr.trim().split('\n').at(-1) || `a query exited with status ${status}`);
  return stdout.toString();
}
