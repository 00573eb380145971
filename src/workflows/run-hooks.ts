import { Destinations } from '../engine/destinations.ts';
import { resolveHook, runHook } from '../engine/hooks.ts';
import { stackFacts } from '../engine/matching.ts';
import type { Outcome } from '../engine/outcome.ts';
import { type Change, isWrite } from '../engine/plan.ts';
import { isChosen } from '../engine/selection.ts';
import { type Diagnostic, fail, messageOf, warning } from '../model/diagnostic.ts';
import type { RunHook, Tally } from '../model/procedure.ts';
import { UNKNOWN } from '../model/value.ts';
import { groupBy } from '../support/collections.ts';
import type { Workbench } from './workbench.ts';

const WAIT_MS = 300_000;

/** Whoever is told what the hooks of a run print, and which of them fail. */
export interface Listener {
  notice(text: string): void;
  warn(diagnostics: readonly Diagnostic[]): void;
}

interface Ended {
  readonly change: Change;
  readonly outcome?: Outcome | undefined;
}

/** Throws a `UserError` at the first that fails. */
export async function runHooksBefore(bench: Workbench, listener: Listener): Promise<void> {
  for (const hook of hooksAt(bench, 'before'))
    await run(bench, hook, listener).catch((error: unknown) =>
      fail(messageOf(error), 'Nothing was changed.', hook.locate()),
    );
}

export async function runHooksAfter(bench: Workbench, ended: readonly Ended[], listener: Listener): Promise<void> {
  if (!bench.stack.source.procedure?.hooks?.length) return;
  const hadWork = ({ outcome }: Ended): boolean => outcome !== undefined && isWrite(outcome.change.action);
  const tallies = talliesOf(ended).filter(({ changed, failed }) => changed + failed > 0);
  const isWanted = ({ target }: RunHook): boolean => {
    const declared = bench.stack.targets.get(target);
    return declared === undefined || isChosen(declared, bench.opening.targets);
  };
  const hooks = [
    ...hooksAt(bench, 'always').filter(isWanted),
    ...(ended.some(hadWork) ? hooksAt(bench, 'after') : []),
    ...tallies.flatMap((tally) => hooksFor(bench, tally.failed > 0 ? 'failure' : 'success', tally)),
  ];
  await runEach(bench, hooks, listener);
}

export async function runHooksOfDrift(bench: Workbench, changes: readonly Change[], listener: Listener): Promise<void> {
  if (hooksAt(bench, 'drift').length === 0) return;
  const drifted = talliesOf(changes.map((change) => ({ change }))).filter((tally) => tally.drifted > 0);
  await runEach(
    bench,
    drifted.flatMap((tally) => hooksFor(bench, 'drift', tally)),
    listener,
  );
}

function hooksAt({ stack }: Workbench, when: RunHook['when']): RunHook[] {
  return stack.source.procedure?.hooks?.filter((hook) => hook.when === when) ?? [];
}

function hooksFor(bench: Workbench, when: RunHook['when'], tally: Tally): RunHook[] {
  return hooksAt(bench, when).map((hook) => ({ ...hook, spec: hook.specFor?.(tally) ?? hook.spec }));
}

function talliesOf(ended: readonly Ended[]): Tally[] {
  return Array.from(
    groupBy(ended, ({ change }) => change.target),
    ([target, own]) => {
      const count = (test: (entry: Ended) => boolean): number => own.filter(test).length;
      const changed = count(({ outcome }) => outcome?.result === 'done' && isWrite(outcome.change.action));
      const failed = count(({ change, outcome }) => outcome?.result === 'failed' || change.action === 'blocked');
      const skipped = count(({ outcome }) => outcome?.result === 'skipped');
      const drifted = count(({ change }) => change.drift !== undefined);
      return { target, changed, failed, drifted, unchanged: own.length - changed - failed - skipped };
    },
  );
}

async function runEach(bench: Workbench, hooks: readonly RunHook[], listener: Listener): Promise<void> {
  for (const hook of hooks) {
    if (bench.request.context.signal.aborted) return;
    const warn = (error: unknown): void => listener.warn([warning(messageOf(error), undefined, hook.locate())]);
    await run(bench, hook, listener).catch(warn);
  }
}

async function run(bench: Workbench, hook: RunHook, listener: Listener): Promise<void> {
  const { stack, catalog, ledger, keys, observer, request } = bench;
  const resolved = resolveHook(hook, hook.target, catalog, stack.root);
  const destinations = new Destinations(stack, ledger.state, keys.cipher, () => UNKNOWN);
  const destination = destinations.declared(hook.target, resolved.kind.platform);
  const cannotReach = (why: unknown): never => {
    throw new Error(`${hook.name}: cannot reach ${hook.target}: ${messageOf(why)}`);
  };
  const link = destination ? await observer.link(destination).catch(cannotReach) : cannotReach('it is not known');
  await ledger.confirmLock();
  await runHook(resolved, link, {
    ...stackFacts(stack, ledger.state)(hook.target),
    signal: request.context.signal,
    waits: true,
    timeoutMs: WAIT_MS,
    notice: (text) => listener.notice(text),
  });
}
