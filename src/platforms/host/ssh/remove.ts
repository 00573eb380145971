import { batcher } from '../../../support/batcher.ts';
import { quoteAll } from '../command.ts';
import { type Host, NotEmpty } from '../host.ts';
import { byFolder, type Group, grouped, type Outcome } from './groups.ts';
import { assertFinished, reasonIn, reported, untouched } from './replies.ts';
import type { Session } from './session.ts';
import { clearing, stagedNames, stageIn } from './stage.ts';
import { confirm, confirmationKey, type Expectation, inTurn } from './steps.ts';

interface Removal extends Expectation {
  readonly parents: readonly string[];
}

export function remoteRemover(shell: Session, uid: number): Pick<Host, 'remove' | 'prune'> {
  async function removeAll(group: Group<Removal>): Promise<Outcome<void>[]> {
    const inFolders = byFolder(group);
    const paths = quoteAll(group.map(({ path }) => path));
    const tool = group[0].expected.kind === 'directory' ? 'rmdir' : 'rm -f';
    const script = [
      // A write that was cut short has no rerun to clear its draft once the path is to go.
      ...[...inFolders].map(([folder, neighbours]) => clearing(stageIn(folder, uid), stagedNames(neighbours))),
      `${inTurn(confirm(group))} || exit`,
      `${tool} ${paths}; report_gone $? ${paths}; removed=$?`,
      `flush_folders ${quoteAll(inFolders.keys())}`,
      pruning(group.flatMap(({ parents }) => parents)),
      'exit $removed',
    ];
    const reply = await shell.ask(script.join('\n'));
    assertFinished(reply);

    const gone = new Set(reported(reply, 'gone').map(Number));
    const isNotEmpty = /not empty|file exists/.test(reasonIn(reply.stderr));
    return group.map(({ path, expected }, index) => {
      if (gone.has(index)) return { result: undefined };
      return { error: isNotEmpty ? new NotEmpty(path) : untouched('remove', path, expected, reply) };
    });
  }

  const remove = grouped<Removal, void>(({ expected }) => confirmationKey(expected), removeAll);

  const prune = batcher(async (chains: readonly (readonly string[])[]) => {
    await shell.ask(pruning(chains.flat()));
    return chains.map(() => undefined);
  });

  return { remove: (path, expected, parents) => remove({ path, expected, parents }), prune };
}

/** Neighbours that go together all name the same folders. In reverse order, a folder comes after those inside it. */
function pruning(folders: readonly string[]): string {
  return folders.length === 0 ? ':' : `prune ${quoteAll([...new Set(folders)].toSorted().toReversed())}`;
}
