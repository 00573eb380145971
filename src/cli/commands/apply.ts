import { resolve } from 'node:path';
import { isWork, type Plan } from '../../engine/plan.ts';
import { candidatesOf, matchAddress } from '../../engine/selection.ts';
import { fail } from '../../model/diagnostic.ts';
import { tallyText } from '../../report/outcomes.ts';
import { planDocument } from '../../report/plan-document.ts';
import { planText } from '../../report/plan-text.ts';
import { count } from '../../report/text.ts';
import { type Applied, appliedDocument, applyPlan, type Operator } from '../../workflows/apply.ts';
import type { StackRequest } from '../../workflows/locate.ts';
import { Workbench } from '../../workflows/workbench.ts';
import { AWS_FLAGS, flagOf, type Flags } from '../flags.ts';
import type { Invocation } from '../invocation.ts';
import { ProgressDisplay } from '../progress.ts';
import { planOptions, reading } from './plan.ts';
import { enforceRules } from './rules.ts';

export function apply(invocation: Invocation, planFile?: string): Promise<number> {
  if (planFile !== undefined) return applySaved(invocation, planFile);
  return Workbench.with(invocation.request, invocation.opening('apply'), async (bench) => {
    const options = planOptions(invocation, bench);
    await enforceRules(invocation, bench, options);
    return conclude(invocation, bench, await carryOut(invocation, bench, 'apply', bench.plan(options)));
  });
}

export function destroy(invocation: Invocation): Promise<number> {
  return Workbench.with(invocation.request, invocation.opening('destroy', 'optional'), async (bench) =>
    conclude(
      invocation,
      bench,
      await carryOut(invocation, bench, 'destroy', bench.plan(planOptions(invocation, bench, true))),
    ),
  );
}

export function run(invocation: Invocation, name: string): Promise<number> {
  return Workbench.with(invocation.request, invocation.opening('run'), async (bench) => {
    const { resources } = bench.stack;
    const named = matchAddress(candidatesOf(bench.stack, undefined), name);
    const tasks = named.filter((address) => resources.get(address)?.kind.type.kind === 'task');
    if (tasks.length === 0) fail(`"${name}" is not a task`, `To apply it alone, use \`trueup apply --only ${name}\`.`);
    const selected = bench.select({ ...invocation.selectors, only: tasks }, 'with-dependencies');
    await enforceRules(invocation, bench, { selected });
    const planning = bench.plan({ ...planOptions(invocation, bench), selected, requested: new Set(tasks) });
    return conclude(invocation, bench, await carryOut(invocation, bench, 'run', planning));
  });
}

const SAVED_FLAGS: readonly (keyof Flags)[] = [
  'env',
  'state',
  'param',
  'onDrift',
  'onRemove',
  'policy',
  'only',
  'exclude',
  'tag',
  'target',
  'prefer',
  'allowDelete',
  'adopt',
  'retarget',
  'owned',
  'org',
  'gvc',
  ...AWS_FLAGS,
];

async function applySaved(invocation: Invocation, planFile: string): Promise<number> {
  const { flags, context, request } = invocation;
  const { readSavedPlan, resumePlan } = await import('../../workflows/saved-plan.ts');
  const saved = await readSavedPlan(resolve(context.cwd, planFile), context.env);
  const { file, format, environment, address, params, defaults, runOptions, options, selected, targets } = saved.terms;
  const repeatable: Flags = { ...(environment && { env: environment }), ...(address && { state: address }) };
  const clash = SAVED_FLAGS.find((name) => flags[name] !== undefined && flags[name] !== repeatable[name]);
  if (clash) fail(`a saved plan has its own ${flagOf(clash)}`, 'Leave it out, or give it to `trueup plan --out`.');
  const opening = { ...invocation.opening('apply', options.destroy ? 'optional' : 'required'), targets };
  return Workbench.with(
    {
      ...request,
      file: flags.file ?? file,
      format,
      environment,
      state: address,
      params,
      defaults,
      options: runOptions,
    },
    opening,
    async (bench) => {
      await enforceRules(invocation, bench, { destroy: options.destroy, selected: selected && new Set(selected) });
      return conclude(invocation, bench, await carryOut(invocation, bench, 'apply', resumePlan(bench, saved), true));
    },
  );
}

export async function carryOut(
  invocation: Invocation,
  bench: Workbench,
  command: string,
  planning: Promise<Plan>,
  oneRound = false,
): Promise<Applied> {
  const { wait = true, timeout } = invocation.flags;
  return applyPlan(bench, await reading(invocation, planning), {
    command,
    patience: { waits: wait, timeoutMs: timeout },
    oneRound,
    operator: operatorFor(invocation, bench),
  });
}

function operatorFor(invocation: Invocation, { request, keys }: Workbench): Operator {
  const { flags, terminal, context } = invocation;
  return {
    ...invocation.listener,
    async approve(plan, round) {
      const text = (paint: typeof terminal.paint): string[] => [
        ...(round > 1 ? ['', paint('bold', `Round ${round}, for what was waiting:`), ''] : []),
        ...planText(planDocument(plan, request.environment, keys), paint, context.cwd, (command) =>
          invocation.suggest(command, request),
        ),
      ];
      if (!flags.json) terminal.print(text(terminal.paint));
      else if (!flags.yes) terminal.note(text(terminal.paintNote));
      return !plan.changes.some(isWork) || invocation.confirm(plan.options.destroy ? 'Destroy these?' : 'Go ahead?');
    },
    async supervise(plan, work) {
      const total = [...plan.steps.keys()].filter(isWork).length;
      if (total > 0 && !flags.json) terminal.note(['']);
      const display = new ProgressDisplay(terminal, keys.secrets, total);
      return invocation.gently(() => work(display)).finally(() => display.close());
    },
  };
}

function conclude(invocation: Invocation, bench: Workbench, applied: Applied): number {
  invocation.result(invocation.flags.json && appliedDocument(bench, applied), () =>
    appliedText(invocation, applied, bench.request),
  );
  return applied.status === 'succeeded' ? 0 : 1;
}

const HEADINGS = { succeeded: 'Done', failed: 'Not complete', interrupted: 'Stopped', declined: 'Stopped' } as const;

export function appliedText(
  invocation: Invocation,
  { changes, runs, kept, status }: Applied,
  request: StackRequest = invocation.request,
): string[] {
  if (runs.length === 0 && status === 'declined') return ['Nothing was changed.'];
  if (!changes.some(({ outcome }) => outcome)) return [];
  const ending = `${HEADINGS[status]}: ${tallyText(changes)}.`;
  const keeping = kept.map(({ run: id, values }) => {
    const command = invocation.suggest(`capture --from-history ${id}`, request);
    // They are kept before the writes, of which some may have failed.
    const what =
      status === 'succeeded'
        ? count(values, 'overwritten live value')
        : `${count(values, 'live value')} that it was to overwrite`;
    return `Run ${id} kept ${what}: ${command} brings ${values === 1 ? 'it' : 'them'} back.`;
  });
  return ['', invocation.terminal.paint(status === 'succeeded' ? 'bold' : 'red', ending), ...keeping];
}
