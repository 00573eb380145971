import { isWork } from '../engine/plan.ts';
import type { ApplyDocument, PlanDocument, StackDocument } from '../model/documents.ts';
import { captureDocument } from '../report/capture-report.ts';
import { driftDocument, planDocument } from '../report/plan-document.ts';
import { stackDocument } from '../report/stack-document.ts';
import { appliedDocument, applyPlan, type Operator } from '../workflows/apply.ts';
import { prepareCapture, writeCapture } from '../workflows/capture.ts';
import { optionsOfPlan, planAsIs, upholdRules } from '../workflows/plan.ts';
import { findingsOfEdit } from '../workflows/rules.ts';
import { runHooksOfDrift } from '../workflows/run-hooks.ts';
import { loadSource, selectedIn } from '../workflows/source.ts';
import { Call } from './call.ts';
import type { ApplyOptions, CaptureOptions, CaptureResult, DriftOptions, PlanOptions, StackOptions } from './types.ts';

/** Checks the source and gives its resources, as `trueup render` does. It asks no target and opens no state. */
export function load(options: StackOptions = {}): Promise<StackDocument> {
  return Call.run('load', options, async (call) => {
    const stack = await call.whole(loadSource(call.request, 'optional'));
    call.warn(stack.warnings);
    return stackDocument(stack, selectedIn(stack, call.selectors), call.context.secrets);
  });
}

/** What `apply` would do. It changes nothing and takes no lock. */
export function plan(options: PlanOptions = {}): Promise<PlanDocument> {
  return Call.run('plan', options, (call) =>
    call.open({ secrets: options.destroy ? 'optional' : 'required', offline: options.offline }, async (bench) => {
      const chosen = optionsOfPlan(bench, call.selectors, options);
      await upholdRules(bench, chosen, (findings) => call.report(findings));
      return planDocument(await call.whole(bench.planFrom(options.baseline, chosen)), options.environment, bench.keys);
    }),
  );
}

/** What has changed live, and what could not be read. */
export function drift(options: DriftOptions = {}): Promise<PlanDocument> {
  return Call.run('drift', options, (call) =>
    call.open({}, async (bench) => {
      const observed = await call.whole(planAsIs(bench, call.selectors, options));
      await runHooksOfDrift(bench, observed.changes, call);
      return driftDocument(observed, options.environment, bench.keys);
    }),
  );
}

/** Takes the lock, plans, asks `approve`, and makes the changes. One that fails is in the result, and is not thrown. */
export function apply(options: ApplyOptions): Promise<ApplyDocument> {
  return Call.run('apply', options, (call) => {
    const { approve, destroy, environment, wait = true, timeoutMs } = options;
    const command = destroy ? 'destroy' : 'apply';
    return call.open({ writer: command, secrets: destroy ? 'optional' : 'required' }, async (bench) => {
      const chosen = optionsOfPlan(bench, call.selectors, options);
      await upholdRules(bench, chosen, (findings) => call.report(findings));
      const operator: Operator = {
        notice: (text) => call.notice(text),
        warn: (diagnostics) => call.warn(diagnostics),
        approve: async (round) =>
          !round.changes.some(isWork) || call.consents(approve, () => planDocument(round, environment, bench.keys)),
        supervise: (_, work) => work(call.progress),
      };
      const first = await call.whole(bench.plan(chosen));
      const applied = await applyPlan(bench, first, { command, operator, patience: { waits: wait, timeoutMs } });
      const { signal } = call.context;
      if (applied.status !== 'declined' || !signal.aborted) return appliedDocument(bench, applied);
      if (applied.runs.length === 0) signal.throwIfAborted();
      return appliedDocument(bench, { ...applied, status: 'interrupted' });
    });
  });
}

/** Finds and proves the edits that bring live changes into the source, asks `approve`, and writes them. */
export function capture(options: CaptureOptions): Promise<CaptureResult> {
  return Call.run('capture', options, (call) => {
    const approve = options.dryRun ? undefined : options.approve;
    return call.open({ writer: approve ? 'capture' : undefined }, async (bench): Promise<CaptureResult> => {
      const request = { ...options, selectors: call.selectors, fromHistory: options.fromHistory?.toString() };
      const prepared = await call.whole(prepareCapture(bench, request));
      const document = await captureDocument(prepared, call.context.secrets);
      if (prepared.views) call.report(await findingsOfEdit(prepared.views, bench));

      const hasEdits = prepared.captured.length > 0;
      if (approve === undefined) return { ...document, status: hasEdits ? 'dry-run' : 'nothing' };
      if (hasEdits && !(await call.whole(call.consents(approve, () => document))))
        return { ...document, status: 'declined' };
      await writeCapture(bench, prepared);
      return { ...document, status: hasEdits ? 'written' : 'nothing' };
    });
  });
}
