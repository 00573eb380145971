import { basename, dirname, join } from 'node:path/posix';
import { quote, quoteAll, type Reply } from '../command.ts';
import { type Attributes, type Draft, type FileDraft, type Host, Moved, type State, Unswappable } from '../host.ts';
import { ancestorsOf } from '../paths.ts';
import { byFolder, type Group, grouped, type Outcome } from './groups.ts';
import { partOf, sideBySide } from './parts.ts';
import { assertFinished, HARD_LINKED, reasonIn, reported, reportedAttributes, untouched } from './replies.ts';
import type { Session } from './session.ts';
import {
  abandon,
  buildStep,
  isInline,
  stagedName,
  stagedNames,
  stageIn,
  stagePath,
  upload,
  visit,
  within,
} from './stage.ts';
import { confirm, confirmationKey, type Expectation, setMode, setOwner } from './steps.ts';

/** The last is how /proc refuses a new name. */
const FORBIDS_ONLY_THE_SWAP = /permission denied|not permitted|read-only file system|busy|cross-device|no such file/;
const OWNER_WRITES = 0o200;

interface Put {
  readonly path: string;
  readonly draft: Draft;
  readonly expected: State | undefined;
}

/** Small drafts that share their attributes share one request, and all of its programs if they share a folder too. */
export function remotePut(shell: Session, uid: number, madeFolders: Set<string>): Host['put'] {
  function noteMadeFolders(folders: readonly string[], reply: Reply): void {
    for (const [index, levels] of reported(reply, 'made').entries()) {
      const folder = folders[index] as string;
      for (const made of [folder, ...ancestorsOf(folder)].slice(0, Number(levels))) madeFolders.add(made);
    }
  }

  /** Only root can move a directory that it may not write to, so such a mode is completed after the move. */
  function stagedMode({ kind, mode }: Draft): number | undefined {
    return kind === 'directory' && mode !== undefined && uid !== 0 ? mode | OWNER_WRITES : mode;
  }

  function finishSteps(draft: Draft, names: string): string[] {
    const flush = draft.kind === 'file' ? [`flush_files ${names}`] : [];
    return [...flush, ...setOwner(draft, names), ...setMode(stagedMode(draft), names)];
  }

  /** Moves what is in the stage of one folder into place. */
  function moveSteps(neighbours: Group<Put>): string[] {
    const [{ path, draft, expected }] = neighbours;
    const names = stagedNames(neighbours);
    const paths = quoteAll(neighbours.map((put) => put.path));
    return [
      `report_attributes ${stagedName(path)}`,
      ...(expected === undefined ? [`confirm_vacant ${paths}`] : confirm(neighbours as Group<Expectation>)),
      ...(expected?.kind === 'file' ? [`confirm_single_name ${paths}`] : []),
      `{ mv ${expected === undefined ? '-n' : '-f'} ${names} ..; report_gone $? ${names}; }`,
      ...(stagedMode(draft) === draft.mode ? [] : setMode(draft.mode, paths)),
    ];
  }

  function outcomesOf(neighbours: Group<Put>, reply: Reply): (readonly [Put, Outcome<Attributes>])[] {
    assertFinished(reply);
    const [{ draft }] = neighbours;
    const placed = new Set(reported(reply, 'gone').map(Number));
    const attributes = reportedAttributes(reply);
    const isModeLate = stagedMode(draft) !== draft.mode;
    const result = isModeLate && reply.status === 0 ? { ...attributes, mode: draft.mode ?? 0 } : attributes;
    return neighbours.map((put, index) => [put, placed.has(index) ? { result } : { error: failureOf(put, reply) }]);
  }

  /** Builds and moves folder by folder, from inside each stage. What is safe to do by path is done once for all. */
  async function place<Item extends Put>(
    group: Group<Item>,
    building: (neighbours: Group<Item>) => readonly string[],
  ): Promise<Outcome<Attributes>[]> {
    const inFolders = byFolder(group);
    const folders = [...inFolders.keys()];
    const stages = quoteAll(folders.map((folder) => stagePath(stageIn(folder, uid))));
    const visits = [...inFolders].map(([folder, neighbours]) =>
      visit(stageIn(folder, uid), [...building(neighbours), ...moveSteps(neighbours)], stagedNames(neighbours)),
    );
    const script = [
      ...(group[0].expected === undefined ? [`make_folders ${quoteAll(folders)} || exit`] : []),
      `make_stages ${stages}`,
      sideBySide(visits),
      `prune ${stages}`,
      `flush_folders ${quoteAll(folders)}`,
    ];
    const reply = await shell.ask(script.join('\n'));
    noteMadeFolders(folders, reply);
    assertFinished(reply);

    const outcomes = new Map(
      [...inFolders.values()].flatMap((neighbours, n) => outcomesOf(neighbours, partOf(reply, n))),
    );
    return group.map((put) => outcomes.get(put) as Outcome<Attributes>);
  }

  const putInline = grouped<Put & { readonly build: string }, Attributes>(keyOf, (group) =>
    place(group, (neighbours) => {
      const names = stagedNames(neighbours);
      return [`discard ${names}`, ...neighbours.map(({ build }) => build), ...finishSteps(group[0].draft, names)];
    }),
  );

  /** For a file that is large, or must be approved between being built and being moved. */
  async function putStepByStep(draft: FileDraft, expected: State | undefined): Promise<Attributes> {
    const { path } = draft;
    const put = { path, draft, expected };
    const stage = stageIn(dirname(path), uid);
    const demand = (reply: Reply): void => {
      noteMadeFolders([stage.folder], reply);
      if (reply.status !== 0) throw failureOf(put, reply);
    };
    try {
      // Sent together, so that no removal finds the folder empty in between.
      const making = expected === undefined ? shell.ask(`make_folders ${quote(stage.folder)}`) : undefined;
      await Promise.all([making?.then(demand), upload(shell, stage, path, draft.content).then(demand)]);
      demand(await shell.ask(within(stage, finishSteps(draft, stagedName(path)))));
      await draft.approve?.(join(stagePath(stage), basename(path)));
    } catch (error) {
      await abandon(shell, stage, path);
      throw error;
    }
    const [outcome] = (await place([put], () => [])) as [Outcome<Attributes>];
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  return async (draft, expected) => {
    if (draft.kind === 'file' && (draft.approve !== undefined || !isInline(draft.content)))
      return putStepByStep(draft, expected);
    return putInline({ path: draft.path, draft, expected, build: await buildStep(draft) });
  };
}

function keyOf({ draft: { kind, owner, group, mode }, expected }: Put): string | undefined {
  const condition = expected === undefined ? 'vacant' : confirmationKey(expected);
  return condition && JSON.stringify([kind, owner, group, mode, condition]);
}

function failureOf({ path, expected }: Put, reply: Reply): Error {
  // `mv -n` passes over a name that is taken, in some versions without a word.
  if (reply.status === 0 || reply.stderr.startsWith('mv: not replacing')) return new Moved(path, expected);
  if (reply.status === HARD_LINKED) return new Unswappable('it has other hard links');
  const reason = reasonIn(reply.stderr);
  if (expected?.kind === 'file' && FORBIDS_ONLY_THE_SWAP.test(reason)) return new Unswappable(reason);
  return untouched('write', path, expected, reply);
}
