import { basename, dirname, join, relative } from 'node:path';
import type { Context } from '../../model/context.ts';
import { type Diagnostic, isError, problem, UserError } from '../../model/diagnostic.ts';
import type { LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import { homeOf } from '../../support/home.ts';
import { realPath } from '../../support/source-files.ts';
import { declare } from './declarations.ts';
import { decryptionOf, holdsCiphertext } from './decryption.ts';
import { type Manifests, readManifests } from './documents.ts';
import { holdsKustomization, isKustomizationFile, leaveOutHint, listManifests } from './folder.ts';

const OWN_TARGET = 'cluster';

/** A kustomization and its folder are one stack. */
export function stackPath(path: string): string {
  return isKustomizationFile(path) ? dirname(path) : path;
}

export async function load(request: LoadRequest): Promise<Source> {
  const { context, parent } = request;
  const path = stackPath(request.path);
  const isFolder = (await context.files.kind(path)) === 'folder';
  const folder = isFolder ? path : dirname(path);
  const read = isFolder
    ? await readFolder(path, context)
    : await readFile(path, context, () => 'Give the path of manifests instead.');

  const inherited = parent?.targets ?? [];
  const declared = declare(read.objects, inherited.length > 0 ? inherited : [OWN_TARGET], folder, request);
  const diagnostics = [...refusedOptions(request), ...read.diagnostics, ...declared.diagnostics];
  const locate: TargetDeclaration['locate'] = () =>
    read.objects[0]?.site.locate([]) ?? { file: request.path, line: 1, column: 1 };
  const include = parent?.scope.at(-1);
  const real = isFolder ? realPath(path) : join(realPath(folder), basename(path));
  return {
    name: relative(homeOf(realPath(folder), context.cwd), real) || '.',
    declarations: declared.declarations,
    targets: inherited.length > 0 ? [] : [{ name: OWN_TARGET, platform: 'kubernetes', settings: {}, folder, locate }],
    outputs: {},
    moves: [],
    environments: [],
    includes: [],
    switchedOff: [],
    incomplete:
      parent && include && diagnostics.some(isError) ? [{ scope: parent.scope.slice(0, -1), id: include }] : [],
    diagnostics,
  };
}

function refusedOptions({ params, environment, parent }: LoadRequest): Diagnostic[] {
  const refused = Object.keys(params).map((name) =>
    problem(
      `manifests have no params, so "${name}" cannot be set`,
      'Leave it out, or use kubernetes.object in a trueup.yaml.',
    ),
  );
  if (environment === undefined || parent !== undefined) return refused;
  const hint = 'Leave --env out, or include the manifests from a trueup.yaml that has environments.';
  return [...refused, problem(`manifests have no environments, so "${environment}" cannot be chosen`, hint)];
}

async function readFolder(folder: string, context: Context): Promise<Manifests> {
  if (await holdsKustomization(folder, context.files)) {
    return (await import('./kustomize/load.ts')).loadKustomization(folder, context);
  }
  const { paths, diagnostics } = await listManifests(folder, context.files);
  const read = await Promise.all(paths.map((path) => readFile(path, context, () => leaveOutHint(folder, path))));
  return {
    objects: read.flatMap(({ objects }) => objects),
    diagnostics: [...diagnostics, ...read.flatMap((file) => file.diagnostics)],
  };
}

async function readFile(path: string, context: Context, leaveOut: () => string): Promise<Manifests> {
  try {
    const text = await context.files.text(path);
    return readManifests(path, text, leaveOut, holdsCiphertext(text) ? await decryptionOf([text], context) : undefined);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { objects: [], diagnostics: error.diagnostics };
  }
}
