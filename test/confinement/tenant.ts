import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '../../src/model/context.ts';
import { UserError } from '../../src/model/diagnostic.ts';
import { localStore } from '../../src/state/local-store.ts';
import { createContext } from '../../src/support/context.ts';
import { applyPlan, type Operator } from '../../src/workflows/apply.ts';
import { type Allowances, confine } from '../../src/workflows/confine.ts';
import type { StackRequest } from '../../src/workflows/locate.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Workbench } from '../../src/workflows/workbench.ts';
import { GIT_ENV, writeAll } from '../git/remote.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

const ignore = () => {};
const OPERATOR: Operator = {
  notice: ignore,
  warn: ignore,
  approve: async () => true,
  supervise: (_, work) => work({ started: ignore, notice: ignore, ended: ignore }),
};

export const stackOf = (parts: object) => JSON.stringify({ version: 1, ...parts });

/** A checkout, in a folder that stands for the rest of the machine. */
export class Tenant {
  readonly machine = scratchFolder({ private: 'what only the process may read' });
  readonly root = join(this.machine, 'checkout');
  /** What a program that should not have run leaves behind. */
  readonly marker = join(this.machine, 'marker');
  readonly writesMarker =
    `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(this.marker)}, '');\n`;
  env: Environment = {};
  file: string | undefined;
  /** With none, the run is not confined. */
  allowances: Allowances | undefined = { ownEnv: { ...GIT_ENV, HOME: this.machine } };

  get hasMarker() {
    return existsSync(this.marker);
  }

  write(files: Record<string, string | null>) {
    writeAll(this.root, files);
    return this;
  }

  declare(parts: object) {
    return this.write({ 'trueup.yaml': stackOf(parts) });
  }

  link(name: string, target: string) {
    mkdirSync(dirname(join(this.root, name)), { recursive: true });
    symlinkSync(target, join(this.root, name));
    return this;
  }

  allow(more: Partial<Allowances>) {
    this.allowances = { ownEnv: {}, ...this.allowances, ...more };
    return this;
  }

  trust() {
    this.allowances = undefined;
    this.env = { PATH: process.env.PATH, ...this.env };
    return this;
  }

  request(): StackRequest {
    const request = {
      context: createContext({ cwd: this.root, env: { TRUEUP_STATE_KEY: TEST_KEY, ...this.env }, isUnattended: true }),
      registry: createRegistry(),
      openStore: localStore,
      file: this.file,
      params: {},
      defaults: {},
    };
    return this.allowances ? confine(request, this.root, this.allowances) : request;
  }

  open<T>(work: (bench: Workbench) => Promise<T>) {
    return Workbench.with(this.request(), { writer: 'apply', warn: ignore }, work);
  }

  /** A line for each error of the source, or else for each change: `ACTION ADDRESS[: DETAIL]`. */
  async apply() {
    const applying = { command: 'apply', operator: OPERATOR, patience: { waits: false, timeoutMs: undefined } };
    try {
      const { changes } = await this.open(async (bench) => applyPlan(bench, await bench.plan({}), applying));
      const lines = changes.map(({ change, outcome }) => {
        const action = outcome?.result === 'failed' ? 'failed' : change.action;
        const detail = /failed|blocked/.test(action) ? `: ${outcome?.detail ?? change.detail}` : '';
        return `${action} ${change.address}${detail}`;
      });
      return lines.join('\n');
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return error.diagnostics.map(({ message }) => message).join('\n');
    }
  }
}
