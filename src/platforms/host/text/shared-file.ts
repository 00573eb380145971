import { contentOf } from '../../../model/bytes.ts';
import { Untouched } from '../../../model/resource-type.ts';
import { quote } from '../command.ts';
import { type Host, Unswappable, type WantedAttributes } from '../host.ts';
import { asUntouched } from '../untouched.ts';
import { askedOnce, type Edit, jointEditor } from './joint-edits.ts';
import { lookScript, MAX_BYTES, MAX_MEBIBYTES, parseLook, type SharedFile } from './look.ts';
import { encode } from './lossless.ts';
import { runValidate } from '../validate.ts';

const NEW_FILE_MODE = 0o644;
const SETUID_AND_SETGID = 0o6000;

/** The owner, group and mode are for a file that has to be made. One that exists keeps its own. */
export interface EditOptions extends WantedAttributes {
  /** A command that must accept the new file, as a `host.file` has. */
  readonly validate?: string | undefined;
  readonly notice?: ((text: string) => void) | undefined;
}

export const lookAt: (host: Host, path: string) => Promise<SharedFile> = askedOnce(async (host, path) =>
  parseLook(path, await host.query(`path=${quote(path)}\n${lookScript(host.uid)}`)),
);

/**
 * The text of a file that others also edit, or `undefined` if there surely is none. Any other failure throws.
 * Line endings and a byte order mark are part of it: `Lines` edits around them.
 */
export async function readShared(host: Host, path: string): Promise<string | undefined> {
  return (await lookAt(host, path)).text;
}

const editJointly = jointEditor({ read: lookAt, write });

/** Edits the file where its path leads. An edit that gives `undefined` removes it; one that changes nothing writes nothing. */
export async function editShared(host: Host, path: string, edit: Edit, options: EditOptions = {}): Promise<void> {
  // Two paths may lead to one file, whose writes must not overlap.
  const real = await lookAt(host, path).catch(asUntouched);
  await editJointly(host, real.path, edit, options);
}

async function write(
  host: Host,
  { path, state }: SharedFile,
  text: string | undefined,
  options: readonly EditOptions[],
): Promise<void> {
  if (text === undefined) return state && host.remove(path, state, []);
  const bytes = encode(text);
  if (bytes.length > MAX_BYTES)
    throw new Untouched(`${path} would be over ${MAX_MEBIBYTES} MiB, too large to edit by the line`);

  const commands = new Set(options.flatMap(({ validate }) => validate ?? []));
  async function approveAll(staged: string): Promise<void> {
    for (const command of commands) await runValidate(host, command, staged);
  }
  const approve = commands.size > 0 ? approveAll : undefined;
  const file = { kind: 'file', path, content: contentOf(bytes), approve } as const;
  const [{ owner, group, mode = NEW_FILE_MODE, notice } = {}] = options;
  if (state === undefined) {
    await host.put({ ...file, owner, group, mode }, undefined);
    return;
  }

  try {
    await host.put({ ...file, owner: state.uid, group: state.gid, mode: state.mode }, state);
  } catch (error) {
    if (!(error instanceof Unswappable)) throw error;
    // A write clears these two bits.
    await host.overwrite({ ...file, mode: state.mode & SETUID_AND_SETGID ? state.mode : undefined }, state);
    notice?.(`${path} was written in place, because it cannot be swapped: ${error.message}`);
  }
}
