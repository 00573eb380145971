import { problem, warning } from '../../model/diagnostic.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { count, printable } from '../../report/text.ts';
import { prepareTakeover, recordTakeover } from '../../workflows/take-over.ts';
import { Workbench } from '../../workflows/workbench.ts';
import type { Invocation } from '../invocation.ts';
import { whileBusy } from '../progress.ts';

type Tool = 'cloudformation' | 'cdkd';

const AFTERWARDS: Readonly<Record<Tool, readonly string[]>> = {
  cloudformation: [
    'CloudFormation still has the stack, and deleting it there would delete these resources.',
    'To retire it, deploy it there once more with DeletionPolicy: Retain on every resource, and delete it then.',
    'Until then, parameters that you do not give keep the values that they have there.',
  ],
  cdkd: [
    'cdkd still has its state, and `cdkd destroy` would delete these resources. `cdkd state orphan` drops the state alone.',
  ],
};

export function takeOver(invocation: Invocation, tool: Tool): Promise<number> {
  const { flags, terminal } = invocation;
  return Workbench.with(invocation.request, invocation.opening(flags.dryRun ? undefined : 'import'), async (bench) => {
    const takeover = await whileBusy(terminal, 'Reading the targets', prepareTakeover(bench, tool, flags.target));
    const { managers, refused, leftOut } = takeover;
    const imported = takeover.taken.map(({ address, type, target, situation, drift }) => ({
      address,
      type,
      target,
      id: situation?.record?.id,
      drift,
    }));
    const lines = imported.map(({ address, id, drift }) =>
      printable(`${address}  ${id}${drift ? `  (${drift} live)` : ''}`),
    );
    if (!flags.json) terminal.print(lines);
    else if (!flags.yes && !flags.dryRun) terminal.note(lines);
    const advice = "Declare it under that logical id before you take the stack over, or it stays the other tool's.";
    terminal.report(leftOut.map(({ what, reason }) => warning(`${what} is left out: ${reason}`, advice)));
    terminal.report(refused.map(({ what, reason }) => problem(`${what}: ${reason}`)));

    const decide = async (): Promise<'refused' | 'nothing' | 'dry-run' | 'declined' | 'written'> => {
      if (refused.length > 0) return 'refused';
      if (imported.length === 0) return 'nothing';
      if (flags.dryRun) return 'dry-run';
      if (!(await invocation.confirm(`Take these over from ${managers.join(' and ')}?`))) return 'declined';
      await invocation.gently(() => recordTakeover(bench, takeover));
      return 'written';
    };
    const status = await decide();
    const resources = count(imported.length, 'resource');
    const endings = {
      refused: ['Nothing was taken over.'],
      declined: ['Nothing was taken over.'],
      nothing: ['All of it has been taken over already.'],
      'dry-run': [`Would take over ${resources}.`],
      written: [terminal.paint('bold', `Took over ${resources}. Nothing was changed in AWS.`), ...AFTERWARDS[tool]],
    };
    invocation.result({ formatVersion: FORMAT_VERSION, status, imported, leftOut, refused }, () => [
      '',
      ...endings[status],
    ]);
    return status === 'refused' || status === 'declined' ? 1 : 0;
  });
}
