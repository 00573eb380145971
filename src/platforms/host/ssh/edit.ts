import { basename, join } from 'node:path/posix';
import { sha256 } from '../../../model/bytes.ts';
import { quote, type Reply } from '../command.ts';
import { type Attributes, type Host, modeWhileOverwriting, type State, type WantedAttributes } from '../host.ts';
import { scratchName } from '../paths.ts';
import { assertFinished, reasonIn, reported, reportedAttributes, untouched } from './replies.ts';
import type { Session } from './session.ts';
import { abandon, lastWithin, stagedName, stagePath, upload } from './stage.ts';
import { confirm, inTurn, setMode, setOwner } from './steps.ts';

/** Changes what is at a path without replacing it. */
export function remoteEditor(shell: Session, temporaryFolder: string): Pick<Host, 'adjust' | 'overwrite'> {
  return {
    async adjust(path, wanted, expected) {
      return attributesAfter(path, expected, await shell.ask(inTurn(editSteps(path, wanted, expected, []))));
    },
    async overwrite(draft, expected) {
      const { path } = draft;
      // The whole content is at hand, and approved, before the first byte of the old is lost.
      const stage = { folder: temporaryFolder, name: scratchName(sha256(path)) };
      try {
        const uploaded = await upload(shell, stage, path, draft.content);
        if (uploaded.status !== 0) throw untouched('write', path, expected, uploaded);
        await draft.approve?.(join(stagePath(stage), basename(path)));
      } catch (error) {
        await abandon(shell, stage, path);
        throw error;
      }
      const mode = modeWhileOverwriting(expected.mode, draft.mode);
      const steps = editSteps(path, draft, expected, [
        ...touching(setMode(mode === expected.mode ? undefined : mode, quote(path))),
        `copy_into ${stagedName(path)} ${quote(path)}`,
      ]);
      return attributesAfter(path, expected, await shell.ask(lastWithin(stage, steps, stagedName(path))));
    },
  };
}

/** Puts `writing` between a change of owner and the final mode. */
function editSteps(path: string, wanted: WantedAttributes, expected: State, writing: readonly string[]): string[] {
  return [
    ...confirm([{ path, expected }]),
    ...touching(setOwner(wanted, quote(path))),
    ...writing,
    ...touching(setMode(wanted.mode, quote(path))),
    `report_attributes ${quote(path)}`,
  ];
}

function touching(steps: readonly string[]): string[] {
  return steps.flatMap((step) => [step, 'echo touched']);
}

function attributesAfter(path: string, expected: State, reply: Reply): Attributes {
  assertFinished(reply);
  if (reply.status === 0) return reportedAttributes(reply);
  if (reported(reply, 'touched').length === 0) throw untouched('change', path, expected, reply);
  throw new Error(`${path} was changed only in part: ${reasonIn(reply.stderr)}`);
}
