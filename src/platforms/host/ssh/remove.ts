import { dirname, join } from 'node:path/posix';
import { batcher } from '../../../support/batcher.ts';
import { quote, quoteAll } from '../command.ts';
import { type Host, NotEmpty } from '../host.ts';
import { type Group, grouped, type Outcome } from './groups.ts';
import { assertFinished, reasonIn, reported, untouched } from './replies.ts';
import type { RemoteShell } from './shell.ts';
import { lastWithin, stagedName, stageIn } from './stage.ts';
import { confirm, confirmationKey, type Expectation, inTurn } from './steps.ts';

export function remoteRemover(shell: RemoteShell, uid: number): Pick<Host, 'remove' | 'prune'> {
  async function removeAll(group: Group<Expectation>): Promise<Outcome<void>[]> {
    const folder = dirname(group[0].path);
    const paths = quoteAll(group.map(({ path }) => path));
    const tool = group[0].expected.kind === 'directory' ? 'rmdir' : 'rm -f';
    const steps = [
      ...confirm(group),
      `{ ${tool} ${paths}; report_gone $? ${paths}; }`,
      `flush_folder ${quote(folder)}`,
    ];
    const reply = await shell.ask(`${clearLeftovers(folder, group)}\n${inTurn(steps)}`);
    assertFinished(reply);

    const gone = new Set(reported(reply, 'gone').map(Number));
    const isNotEmpty = /not empty|file exists/.test(reasonIn(reply.stderr));
    return group.map(({ path, expected }, index) => {
      if (gone.has(index)) return { result: undefined };
      return { error: isNotEmpty ? new NotEmpty(path) : untouched('remove', path, expected, reply) };
    });
  }

  /** A write that was cut short has no rerun to clear its draft once the path is to go. */
  function clearLeftovers(folder: string, group: Group<Expectation>): string {
    const stage = stageIn(folder, uid);
    const names = group.map(({ path }) => stagedName(path)).join(' ');
    return `[ ! -d ${quote(join(folder, stage.name))} ] || (${lastWithin(stage, [], names)}) 2>/dev/null`;
  }

  const remove = grouped<Expectation, void>(({ path, expected }) => {
    const condition = confirmationKey(expected);
    return condition && `${condition} ${dirname(path)}`;
  }, removeAll);

  // Neighbours that go together all ask for the same folders.
  const prune = batcher(async (chains: readonly (readonly string[])[]) => {
    await shell.ask([...new Set(chains.map((folders) => `prune ${quoteAll(folders)}`))].join('\n'));
    return chains.map(() => undefined);
  });

  return { remove: (path, expected) => remove({ path, expected }), prune };
}
