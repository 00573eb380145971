import { sha256 } from '../model/bytes.ts';
import { fail } from '../model/diagnostic.ts';
import { runDocument } from '../report/history.ts';
import { readRun } from '../state/history.ts';
import { systemClock } from '../support/clock.ts';
import { createContext } from '../support/context.ts';
import { Limiter } from '../support/limiter.ts';
import { createRegistry } from '../workflows/registry.ts';
import { previewCapture } from './run/captures.ts';
import type { Controller, ControllerSettings, Gate } from './contract.ts';
import { DataFolder } from './data-folder.ts';
import { fileMemories } from './steward/memory.ts';
import { MemoryStore } from './steward/memory-store.ts';
import { Queue } from './queue.ts';
import type { Run } from './run/run.ts';
import { Sources } from './source/sources.ts';
import type { ControllerEvent, Diagnostics } from './status.ts';
import { type Household, Steward } from './steward/steward.ts';
import { retryOf } from './steward/view.ts';
import { Watches } from './watch/watches.ts';

const GRACE_MS = 600_000;
/** Previews and history, which take no slot. */
const READS_AT_ONCE = 2;

export function createController(settings: ControllerSettings): Controller {
  const { folder, env, slots, clock = systemClock, graceMs = GRACE_MS } = settings;
  const data = new DataFolder(folder);
  const { memories = fileMemories(data) } = settings;
  const context = createContext({ cwd: folder, env, now: () => new Date(clock.now()), isUnattended: true });
  const stewards = new Map<string, Steward>();
  const leaving = new Map<string, Promise<void>>();
  const gates = new Map<string, Gate>();
  const listeners = new Set<(event: ControllerEvent) => void>();
  const reading = new Limiter(READS_AT_ONCE);
  const totals = { runs: 0, failures: 0, faults: 0 };
  let stopped: Promise<void> | undefined;

  const watches = new Watches({
    clock,
    onEdit: (stack, addresses) => stewards.get(stack)?.edited(addresses),
    onTrouble: (stack, text) => home.emit({ type: 'notice', stack, level: 'warning', text }),
  });
  const home: Household = {
    context,
    clock,
    data,
    graceMs,
    queue: new Queue(slots, clock),
    sources: new Sources(context, clock, data),
    createRegistry: settings.createRegistry ?? (() => createRegistry()),
    gateOf: (stack) => gates.get(stack),
    planned({ name, watch }, bench, plan) {
      if (watch) watches.follow(name, bench, plan, sha256(JSON.stringify(bench.request.context.env)));
    },
    ended({ summary, isFault }) {
      totals.runs++;
      totals.failures += Number(summary.outcome === 'failed');
      totals.faults += Number(isFault);
    },
    emit(event) {
      for (const listener of listeners) {
        try {
          listener(event);
        } catch {
          // It must not pass through the engine, which would take it for a failed write.
        }
      }
    },
  };

  const stewardOf = (stack: string): Steward => stewards.get(stack) ?? fail(`there is no stack "${stack}"`);
  const read = async <T>(stack: string, work: (run: Run) => Promise<T>): Promise<T> =>
    reading.run(() => stewardOf(stack).read(work));

  async function drop(stack: string, reason: string, forget: boolean): Promise<void> {
    const steward = stewards.get(stack);
    if (steward === undefined) return leaving.get(stack)?.then(() => (forget ? memories.forget(stack) : undefined));
    stewards.delete(stack);
    watches.drop(stack);
    const closing = steward.close(reason, forget);
    const left: Promise<void> = Promise.allSettled([closing]).then(() => {
      if (leaving.get(stack) === left) leaving.delete(stack);
    });
    leaving.set(stack, left);
    home.emit({ type: 'dropped', stack });
    return closing;
  }

  async function stop(): Promise<void> {
    await Promise.allSettled([...stewards.keys()].map((stack) => drop(stack, 'trueup was stopped', false)));
    await Promise.all([...leaving.values(), watches.close()]);
    data.close();
  }

  function retries(): Diagnostics['retries'] {
    return [...stewards].flatMap(([stack, { keeper, definition }]) => {
      const { setback, failures } = keeper.memory;
      const all = [...(setback ? [[undefined, setback] as const] : []), ...failures];
      return all.map(([address, backoff]) => ({ stack, address, ...retryOf(backoff, definition.retryLimit) }));
    });
  }

  return {
    set(definition) {
      const { name } = definition;
      const steward = stewards.get(name);
      if (!definition.watch) watches.drop(name);
      if (steward) steward.redefine(definition);
      else if (!stopped)
        stewards.set(name, new Steward(definition, home, new MemoryStore(memories, name), leaving.get(name)));
    },
    drop: (stack, { forget = false } = {}) => drop(stack, 'the stack is no longer looked after here', forget),
    destroy: (stack) => stewardOf(stack).destroy(),
    request: async (stack, request) => stewardOf(stack).request(request),
    suspend: async (stack, isSuspended) => stewardOf(stack).suspend(isSuspended),
    previewCapture: (stack, addresses) =>
      read(stack, (run) => run.open({}, (bench) => previewCapture(run, bench, addresses))),
    history: (stack) =>
      read(stack, (run) => run.openState(undefined, async ({ state }) => [...state.runs.values()].toReversed())),
    runDetails: (stack, id) =>
      read(stack, (run) =>
        run.openState(undefined, async (ledger, { secrets }) =>
          runDocument(await readRun(ledger, String(id)), secrets),
        ),
      ),
    poll: (repositories) => home.sources.poll(repositories),
    gate(stack, gate) {
      if (gate) gates.set(stack, gate);
      else gates.delete(stack);
    },
    definitions: () => Array.from(stewards.values(), ({ definition }) => definition),
    statuses: () => [...stewards.keys()].toSorted().map((stack) => stewardOf(stack).status),
    status: (stack) => stewards.get(stack)?.status,
    resources: (stack) => stewardOf(stack).resources,
    pendingPlan: (stack) => stewardOf(stack).keeper.pendingPlan,
    activity: (stack) => stewardOf(stack).keeper.memory.activity,
    diagnostics: () => ({
      stacks: stewards.size,
      slots,
      ...home.queue.entries,
      retries: retries(),
      totals: { ...totals },
    }),
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    stop: () => (stopped ??= stop()),
  };
}
