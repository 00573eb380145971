import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { main } from '../src/cli/main.ts';
import type { World } from '../src/cli/world.ts';
import type { ChangeDocument, PlanDocument } from '../src/report/plan-document.ts';
import { scratchFolder } from './scratch.ts';

export interface Ran {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
  /** Both, for a failed assertion's message and for searching. */
  readonly output: string;
}

export const TEST_KEY = 'a key for tests, long enough to need no stretching';

/** A scratch folder with a stack in it, and trueup's command line run there inside this process. */
export class Project {
  readonly folder: string;
  env: Record<string, string | undefined> = { PATH: process.env.PATH, TRUEUP_STATE_KEY: TEST_KEY, TRUEUP_DEBUG: '1' };
  world: Partial<World>;

  constructor(files: Record<string, string | Uint8Array> = {}, world: Partial<World> = {}) {
    this.folder = scratchFolder(files);
    this.world = world;
  }

  path(name: string) {
    return join(this.folder, name);
  }

  has(name: string) {
    return existsSync(this.path(name));
  }

  read(name = 'trueup.yaml') {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name: string, content: string | Uint8Array) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  remove(name: string) {
    rmSync(this.path(name), { recursive: true });
  }

  edit(name: string, from: string, to: string) {
    const text = this.read(name);
    if (!text.includes(from)) throw new Error(`${name} does not hold ${JSON.stringify(from)}:\n${text}`);
    this.write(
      name,
      text.replace(from, () => to),
    );
  }

  async run(...args: string[]): Promise<Ran> {
    const printed = { stdout: '', stderr: '' };
    const status = await main(args, {
      cwd: this.folder,
      env: this.env,
      stdout: { write: (text) => (printed.stdout += text) },
      stderr: { write: (text) => (printed.stderr += text) },
      ask: undefined,
      onInterrupt: () => () => {},
      ...this.world,
    });
    const output = printed.stdout + printed.stderr;
    if (output.includes('This is a fault in trueup')) throw new Error(output);
    return { status, ...printed, output };
  }

  /** Throws unless the command exits with 0. */
  async must(...args: string[]) {
    const ran = await this.run(...args);
    if (ran.status !== 0) throw new Error(`trueup ${args.join(' ')} exited with ${ran.status}:\n${ran.output}`);
    return ran;
  }

  apply(...args: string[]) {
    return this.must('apply', '--yes', ...args);
  }

  capture(...args: string[]) {
    return this.must('capture', '--yes', ...args);
  }

  async json<Document = PlanDocument>(...args: string[]): Promise<Document> {
    const { stdout, output } = await this.run(...args, '--json');
    if (stdout === '') throw new Error(`trueup ${args.join(' ')} printed no document:\n${output}`);
    return JSON.parse(stdout);
  }

  /** The plan in short: `action address (reason)` for every change but `none`. An empty plan is `[]`. */
  async plan(...args: string[]) {
    const { changes } = await this.json('plan', ...args);
    return changes
      .filter(({ action }) => action !== 'none')
      .map(({ action, address, reason }) => `${action} ${address} (${reason})`);
  }

  async change(address: string, ...args: string[]): Promise<ChangeDocument> {
    const found = (await this.json('plan', ...args)).changes.find((change) => change.address === address);
    if (found === undefined) throw new Error(`the plan has no change for ${address}`);
    return found;
  }
}
