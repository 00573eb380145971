import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished } from 'vitest';
import { Watches } from '../../src/controller/watch/watches.ts';
import { localStore } from '../../src/state/local-store.ts';
import { systemClock } from '../../src/support/clock.ts';
import { createContext } from '../../src/support/context.ts';
import type { StackRequest } from '../../src/workflows/locate.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { Workbench } from '../../src/workflows/workbench.ts';
import type { Project } from '../project.ts';

interface Following {
  readonly stack?: string;
  readonly scope?: string;
  readonly file?: string;
  readonly only?: string[];
  readonly adapt?: (request: StackRequest) => StackRequest;
  /** Between the run's read and the start of the watch. */
  readonly meanwhile?: () => unknown;
}

/** `Watches` with no controller around it. An edit is noted as `STACK ADDRESS`. */
export class Watching {
  readonly troubles: string[] = [];
  edits: string[] = [];
  /** Moves the clock on, and makes no timer due. */
  skippedMs = 0;
  readonly watches = new Watches({
    clock: {
      now: () => Date.now() + this.skippedMs,
      at: (time, callback) => systemClock.at(time - this.skippedMs, callback),
    },
    onEdit: (stack, addresses) => {
      for (const address of addresses) this.note(stack, address);
    },
    onTrouble: (stack, text) => this.troubles.push(`${stack}: ${text}`),
  });

  constructor() {
    onTestFinished(() => this.watches.close());
  }

  note(stack: string, address: string) {
    this.edits.push(`${stack} ${address}`);
  }

  /** Plans, follows, and stops the run. Gives what must not outlive it. */
  async follow(project: Project, { stack = 'app', scope = '', file, only, adapt, meanwhile }: Following = {}) {
    const stop = new AbortController();
    const context = createContext({ cwd: project.folder, env: project.env, signal: stop.signal });
    const request = { context, registry: createRegistry(), openStore: localStore, file, params: {}, defaults: {} };
    const parts = await Workbench.with(adapt?.(request) ?? request, { warn: () => {} }, async (bench) => {
      const plan = await bench.plan({ selected: only && new Set(only) });
      await meanwhile?.();
      this.watches.follow(stack, bench, plan, scope);
      return [bench, plan, plan.stack, plan.changes, stop.signal, context.secrets].map((part) => new WeakRef(part));
    });
    stop.abort('the run has ended');
    return parts;
  }
}

/** Waits for these, and for no others. Events keep their order, so an edit shows that what came before it was none. */
export async function expectEdits(watching: Watching, ...edits: string[]) {
  await expect.poll(() => watching.edits, { interval: 10 }).toEqual(expect.arrayContaining(edits));
  expect([...new Set(watching.edits)].toSorted()).toEqual(edits.toSorted());
  watching.edits = [];
  // So that the next edit is not damped.
  watching.skippedMs += 30_000;
}

export function survivorsOf(parts: readonly WeakRef<object>[]) {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return parts.flatMap((part, index) => (part.deref() ? [index] : []));
}
