import { basename, dirname, join } from 'node:path/posix';
import { quote, quoteAll } from '../command.ts';
import { type Attributes, type Draft, type FileDraft, type Host, Moved, type State, Unswappable } from '../host.ts';
import { ancestorsOf } from '../paths.ts';
import { type Group, grouped, type Outcome } from './groups.ts';
import { assertFinished, HARD_LINKED, reasonIn, reported, reportedAttributes, untouched } from './replies.ts';
import type { RemoteShell, Reply } from './shell.ts';
import { abandon, buildStep, isInline, lastWithin, stagedName, stageIn, upload, within } from './stage.ts';
import { confirm, confirmationKey, type Expectation, setMode, setOwner } from './steps.ts';

/** The last is how /proc refuses a new name. */
const FORBIDS_ONLY_THE_SWAP = /permission denied|not permitted|read-only file system|busy|cross-device|no such file/;
const OWNER_WRITES = 0o200;

interface Put {
  readonly path: string;
  readonly draft: Draft;
  readonly expected: State | undefined;
}

/** Small drafts that share a folder and their attributes share one request, and every program that it starts. */
export function remotePut(shell: RemoteShell, uid: number, madeFolders: Set<string>): Host['put'] {
  function noteMadeFolders(path: string, reply: Reply): void {
    const levels = Number(reported(reply, 'made').join());
    for (const folder of [...ancestorsOf(path)].slice(0, levels)) madeFolders.add(folder);
  }

  /** Only root can move a directory that it may not write to, so such a mode is completed after the move. */
  function stagedMode({ kind, mode }: Draft): number | undefined {
    return kind === 'directory' && mode !== undefined && uid !== 0 ? mode | OWNER_WRITES : mode;
  }

  function finishSteps(draft: Draft, names: string): string[] {
    const flush = draft.kind === 'file' ? [`flush_files ${names}`] : [];
    return [...flush, ...setOwner(draft, names), ...setMode(stagedMode(draft), names)];
  }

  /** Runs `building` and moves what is then in the stage into place. */
  async function place(group: Group<Put>, building: readonly string[]): Promise<Outcome<Attributes>[]> {
    const [{ path, draft, expected }] = group;
    const names = namesOf(group);
    const paths = quoteAll(group.map((put) => put.path));
    const isModeLate = stagedMode(draft) !== draft.mode;
    const move = [`mv ${expected === undefined ? '-n' : '-f'} ${names} ..`, `report_gone $? ${names}`].join('; ');
    const steps = [
      ...building,
      `report_attributes ${stagedName(path)}`,
      ...(expected === undefined ? [`confirm_vacant ${paths}`] : confirm(group as Group<Expectation>)),
      ...(expected?.kind === 'file' ? [`confirm_single_name ${paths}`] : []),
      `{ ${move}; }`,
      ...(isModeLate ? setMode(draft.mode, paths) : []),
      'flush_folder ..',
    ];
    const parents = expected === undefined ? `make_folder ${quote(dirname(path))} || exit\n` : '';
    const reply = await shell.ask(parents + lastWithin(stageIn(dirname(path), uid), steps, names));
    noteMadeFolders(path, reply);
    assertFinished(reply);

    const placed = new Set(reported(reply, 'gone').map(Number));
    const attributes = reportedAttributes(reply);
    const result = isModeLate && reply.status === 0 ? { ...attributes, mode: draft.mode ?? 0 } : attributes;
    return group.map((put, index) => (placed.has(index) ? { result } : { error: failureOf(put, reply) }));
  }

  const putInline = grouped<Put & { readonly build: string }, Attributes>(keyOf, (group) => {
    const names = namesOf(group);
    return place(group, [
      `discard ${names}`,
      ...group.map(({ build }) => build),
      ...finishSteps(group[0].draft, names),
    ]);
  });

  /** For a file that is large, or must be approved between being built and being moved. */
  async function putStepByStep(draft: FileDraft, expected: State | undefined): Promise<Attributes> {
    const { path } = draft;
    const put = { path, draft, expected };
    const stage = stageIn(dirname(path), uid);
    const demand = (reply: Reply): void => {
      noteMadeFolders(path, reply);
      if (reply.status !== 0) throw failureOf(put, reply);
    };
    try {
      if (expected === undefined) demand(await shell.ask(`make_folder ${quote(stage.folder)}`));
      demand(await upload(shell, stage, path, draft.content));
      demand(await shell.ask(within(stage, finishSteps(draft, stagedName(path)))));
      await draft.approve?.(join(stage.folder, stage.name, basename(path)));
    } catch (error) {
      await abandon(shell, stage, path);
      throw error;
    }
    const [outcome] = (await place([put], [])) as [Outcome<Attributes>];
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  return async (draft, expected) => {
    if (draft.kind === 'file' && (draft.approve !== undefined || !isInline(draft.content)))
      return putStepByStep(draft, expected);
    return putInline({ path: draft.path, draft, expected, build: await buildStep(draft) });
  };
}

function keyOf({ path, draft: { kind, owner, group, mode }, expected }: Put): string | undefined {
  const condition = expected === undefined ? 'vacant' : confirmationKey(expected);
  return condition && JSON.stringify([dirname(path), kind, owner, group, mode, condition]);
}

function namesOf(group: Group<Put>): string {
  return group.map(({ path }) => stagedName(path)).join(' ');
}

function failureOf({ path, expected }: Put, reply: Reply): Error {
  // `mv -n` passes over a name that is taken, in some versions without a word.
  if (reply.status === 0 || reply.stderr.startsWith('mv: not replacing')) return new Moved(path, expected);
  if (reply.status === HARD_LINKED) return new Unswappable('it has other hard links');
  const reason = reasonIn(reply.stderr);
  if (expected?.kind === 'file' && FORBIDS_ONLY_THE_SWAP.test(reason)) return new Unswappable(reason);
  return untouched('write', path, expected, reply);
}
