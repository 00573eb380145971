import { dirname, join } from 'node:path/posix';
import { Untouched } from '../../../../model/resource-type.ts';
import { quote, TOOL_SETUP } from '../../command.ts';
import { type Host, Moved, type State } from '../../host.ts';
import { ancestorsOf, scratchName } from '../../paths.ts';
import files from '../../ssh/files.sh?raw';
import install from './install.sh?raw';
import tree from './tree.sh?raw';

/** Statuses that the scripts give a meaning. */
const MOVED = 71;
const HALF_DONE = 73;
const LOWEST_FOR_A_SIGNAL = 128;
const SHOWN_LINES = 5;

/** The private folder beside a path, in which its download is fetched, checked and made ready. */
export class Stage {
  readonly host: Host;
  readonly path: string;
  readonly expected: State | undefined;
  readonly folder: string;
  readonly #verb: string;

  constructor(host: Host, verb: string, path: string, expected: State | undefined) {
    this.host = host;
    this.path = path;
    this.expected = expected;
    this.folder = join(dirname(path), scratchName(path));
    this.#verb = verb;
  }

  /** Makes missing parents, and tidies up after a run that was cut short. */
  async open(): Promise<void> {
    const parent = dirname(this.path);
    const steps = ['clear_stage', `hand_over ${quote(this.path)}`];
    const made = await this.#execute([`make_folders ${quote(parent)}`, this.#entering(), ...steps]);
    const levels = Number(made.slice('made '.length));
    for (const folder of [parent, ...ancestorsOf(parent)].slice(0, levels)) this.host.madeFolders.add(folder);
  }

  /** Gives what the steps print. A failure counts as `Untouched`, up to the step `no_way_back`. */
  run(...steps: readonly string[]): Promise<string> {
    return this.#execute([this.#entering(), ...steps]);
  }

  /** What went wrong before matters more than a failure here, and the next write clears the rest. */
  async close(): Promise<void> {
    await this.run('clear_stage', `prune ${quote(this.folder)}`).catch(() => undefined);
  }

  refusal(reason: string): Untouched {
    return new Untouched(`cannot ${this.#verb} ${this.path}: ${reason}`);
  }

  #entering(): string {
    return `enter_stage ${quote(dirname(this.path))} ${scratchName(this.path)}`;
  }

  async #execute(steps: readonly string[]): Promise<string> {
    const script = [TOOL_SETUP, 'umask 022', files, tree, install, ...steps].join('\n');
    const { status, stdout, stderr } = await this.host.run({ script, cwd: '/' });
    if (status === 0) return stdout.toString().trim();
    if (status === MOVED) throw new Moved(this.path, this.expected);
    const complaint = stderr.toString().trim().split('\n').slice(-SHOWN_LINES).join('\n');
    const refusal = this.refusal(complaint || `a step ended with status ${status}`);
    throw status === HALF_DONE || Number(status) >= LOWEST_FOR_A_SIGNAL ? new Error(refusal.message) : refusal;
  }
}
