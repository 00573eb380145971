import { dirname, join, relative, resolve } from 'node:path';
import { stackFileIn } from '../formats/stack/detect.ts';
import type { Context, SourceFiles } from '../model/context.ts';
import { homeOf } from '../support/home.ts';

const MOST_NAMED = 3;

/** What to do in a folder that has no stack file. */
export async function missingStackHint(folder: string, { files, confinement }: Context): Promise<string> {
  const has = async (name: string): Promise<boolean> => (await files.kind(join(folder, name))) === 'file';
  if (await has('forjar.yaml')) return 'To use the forjar.yaml that is there, give -f forjar.yaml.';
  if (await has('cdk.json')) return 'To use the CDK app that is there, give "-f .".';
  // A confined run may not look around, and a hint is not worth another error.
  const near = confinement ? undefined : await stackNearby(folder, files).catch(() => undefined);
  return (
    near ??
    'Start one with `trueup init`, or point to one with -C DIR or -f PATH. -f also takes manifests, claims or a template.'
  );
}

async function stackNearby(folder: string, files: SourceFiles): Promise<string | undefined> {
  const applied = await pathsWithState(homeOf(folder, folder), files);
  if (applied.length > 0) {
    const flags = applied.slice(0, MOST_NAMED).map((path) => `"-f ${relative(folder, path) || '.'}"`);
    return `Each command needs the -f that the stack was applied with, such as ${flags.join(' or ')}.`;
  }
  for (let inner = folder; dirname(inner) !== inner; inner = dirname(inner)) {
    const above = await stackFileIn(dirname(inner), files);
    if (above) return `To use ${above}, give "-C ${relative(folder, dirname(above))}".`;
  }
  return undefined;
}

/** Reads back the names that `locate` gives to states. */
async function pathsWithState(home: string, files: SourceFiles): Promise<string[]> {
  const states = join(home, '.trueup');
  const paths = new Set<string>();
  for (const name of (await files.kind(states)) === 'folder' ? await files.list(states) : []) {
    const encoded = /^[a-z]+-([^@+]*)/.exec(name)?.[1];
    const path = encoded === undefined ? undefined : resolve(home, decodeURIComponent(encoded));
    if (path && (await files.kind(path))) paths.add(path);
  }
  return [...paths];
}
