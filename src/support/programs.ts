import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { delimiter, resolve } from 'node:path';
import type { Context, Environment } from '../model/context.ts';
import type { Need } from '../model/need.ts';
import { runProgram } from './process.ts';

/** The first of these that can be run. A name with a slash, and a relative folder on `PATH`, start at `cwd`. */
export async function findProgram(
  names: readonly string[],
  { PATH = '' }: Environment,
  cwd: string,
): Promise<string | undefined> {
  const folders = PATH.split(delimiter).filter(Boolean);
  const paths = names.flatMap((name) =>
    name.includes('/') ? resolve(cwd, name) : folders.map((folder) => resolve(cwd, folder, name)),
  );
  for (const path of paths) {
    const found = await access(path, constants.X_OK).then(
      () => stat(path),
      () => undefined,
    );
    if (found?.isFile()) return path;
  }
  return undefined;
}

/** Any one of these programs will do. None is run. */
export async function programNeed(
  names: readonly string[],
  hint: string,
  { env, cwd }: { readonly env: Environment; readonly cwd: string },
): Promise<Need> {
  const [name, path] = [names.join(' or '), await findProgram(names, env, cwd)];
  if (path !== undefined) return { kind: 'program', name, status: 'ok', detail: path };
  const detail = name.includes('/') ? 'there is no program at that path' : 'not on PATH';
  return { kind: 'program', name, status: 'missing', detail, hint };
}

const VERSION_LINE = /^(?:Terraform v|OpenTofu v|git version )((\d+)\.(\d+))/m;

/** Asks a program that was found for its `version`. One that names none passes, as a wrapper may. */
export async function atLeast(
  [major, minor]: readonly [number, number],
  need: Need,
  context: Context,
  where: { readonly env: Environment; readonly cwd: string },
): Promise<Need> {
  if (need.status !== 'ok') return need;
  const ran = await runProgram(context, need.detail, ['version'], { ...where, timeout: 30_000 }).catch(() => undefined);
  const [, found, ownMajor, ownMinor] = VERSION_LINE.exec(ran?.stdout.toString() ?? '') ?? [];
  const isOlder = (Number(ownMajor) - major || Number(ownMinor) - minor) < 0;
  if (!isOlder) return need;
  const hint = `Install version ${major}.${minor} or newer.`;
  return { ...need, status: 'missing', detail: `${need.detail} has version ${found}`, hint };
}
