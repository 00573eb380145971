/** What the places that reach out of a source ask first. `workflows/confine.ts` sets a confinement up. */
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Confinement, Context, SourceFiles } from '../model/context.ts';
import { fail, type Origin } from '../model/diagnostic.ts';
import { diskFiles } from './source-files.ts';

export const CONFINED_HINT = 'Its source is not trusted with the rights of the process that runs it.';

/** One holds the clone's credentials, and the other the states. */
const PRIVATE_NAME = /^\.(?:git|trueup)$/i;
/** As many as Linux follows. */
const MOST_LINKS = 40;

export const isStateKey = (variable: string): boolean => /^TRUEUP_(?:NEW_)?STATE_KEY$/.test(variable);

export const notAllowed = (deed: string): string => `a confined stack may not ${deed}`;

/** `locate` is called only for a refusal, as finding a position may take another parse. */
export function refuseIfConfined({ confinement }: Context, deed: string, locate: () => Origin): void {
  if (confinement) fail(notAllowed(deed), CONFINED_HINT, locate());
}

/** For what trueup does on its own account, where the source chooses neither the program nor its settings. */
export function ownContext(context: Context): Context {
  return context.confinement ? { ...context, ...context.confinement.own, confinement: undefined } : context;
}

/** For whoever reads the disk other than through `Context.files`. The answer is the same whether or not the file exists. */
export function checkReadable({ confinement }: Pick<Context, 'confinement'>, path: string): void {
  if (confinement === undefined) return;
  const names = relative(confinement.root, destinationOf(path, { left: MOST_LINKS })).split(sep);
  const hidden = names.find((name) => PRIVATE_NAME.test(name));
  if (names[0] === '..') fail(notAllowed(`read ${path}, which leads out of its checkout`), CONFINED_HINT);
  if (hidden !== undefined) fail(notAllowed(`read ${path}, which leads into ${hidden}`), CONFINED_HINT);
}

/** The real path, also of what is missing. */
function destinationOf(path: string, links: { left: number }): string {
  try {
    return realpathSync.native(path);
  } catch {
    const folder = destinationOf(dirname(path), links);
    const place = join(folder, basename(path));
    const target = links.left > 0 ? linkAt(place) : undefined;
    if (target === undefined) return place;
    links.left--;
    return destinationOf(resolve(folder, target), links);
  }
}

function linkAt(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** What is out of bounds is refused and never missing, as a missing file may stand for a deletion. */
export function confinedFiles(files: SourceFiles, confinement: Confinement): SourceFiles {
  const checked =
    <T>(read: (path: string) => Promise<T>) =>
    async (path: string): Promise<T> => {
      checkReadable({ confinement }, path);
      return read(path);
    };
  return {
    edits: files.edits,
    differences: files.differences,
    text: checked((path) => files.text(path)),
    content: checked((path) => files.content(path)),
    kind: checked((path) => files.kind(path)),
    list: checked(async (folder) => (await files.list(folder)).filter((name) => !PRIVATE_NAME.test(name))),
  };
}

/** The disk as it is now, as far as the run may read it. */
export function freshFiles({ confinement }: Context): SourceFiles {
  return confinement ? confinedFiles(diskFiles(), confinement) : diskFiles();
}
