import { codeOf, fail, messageOf } from '../../model/diagnostic.ts';

const MAKE_ROOM = 'Nothing that was recorded is lost. Make room there, then run the command again.';
const GET_ACCESS = 'Run trueup as the user who owns that folder.';

const HINTS: Readonly<Record<string, string>> = {
  ENOSPC: MAKE_ROOM,
  EDQUOT: MAKE_ROOM,
  EFBIG: MAKE_ROOM,
  EACCES: GET_ACCESS,
  EPERM: GET_ACCESS,
  EROFS: 'Keep the state on a file system that can be written to.',
};

/** Turns what the system refuses into a `UserError`. */
export async function explained<T>(verb: string, folder: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const code = codeOf(error);
    if (code === undefined) throw error;
    return fail(
      `cannot ${verb} the state in ${folder}: ${messageOf(error).replace(`${code}: `, '')}`,
      HINTS[code] ?? 'Check that folder and its disk, then run the command again.',
    );
  }
}
