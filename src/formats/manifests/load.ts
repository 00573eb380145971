import { dirname } from 'node:path';
import type { Context } from '../../model/context.ts';
import { UserError } from '../../model/diagnostic.ts';
import type { LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import { declare } from './declarations.ts';
import { decryptionOf, holdsCiphertext } from './decryption.ts';
import { type Manifests, readManifests } from './documents.ts';
import { holdsKustomization, isKustomizationFile, leaveOutHint, listManifests } from './folder.ts';
import { plainSource, refusedOptions } from './plain-source.ts';

const OWN_TARGET = 'cluster';

/** A kustomization and its folder are one stack. */
export function stackPath(path: string): string {
  return isKustomizationFile(path) ? dirname(path) : path;
}

export async function load(request: LoadRequest): Promise<Source> {
  const { context, parent, noteNeed } = request;
  const path = stackPath(request.path);
  const isFolder = (await context.files.kind(path)) === 'folder';
  const folder = isFolder ? path : dirname(path);
  const read = isFolder
    ? await readFolder(path, context)
    : await readFile(path, context, () => 'Give the path of manifests instead.');

  const inherited = parent?.targets ?? [];
  const declared = declare(read.objects, inherited.length > 0 ? inherited : [OWN_TARGET], folder, request);
  const diagnostics = [...refusedOptions(request, 'kubernetes.object'), ...read.diagnostics, ...declared.diagnostics];
  if (noteNeed) {
    const { manifestNeeds } = await import('./needs.ts');
    for (const need of await manifestNeeds(isFolder ? path : undefined, declared.declarations, context)) noteNeed(need);
  }
  const locate: TargetDeclaration['locate'] = () =>
    read.objects[0]?.site.locate([]) ?? { file: request.path, line: 1, column: 1 };
  const targets =
    inherited.length > 0 ? [] : [{ name: OWN_TARGET, platform: 'kubernetes', settings: {}, folder, locate }];
  return plainSource(request, path, folder, {
    declarations: declared.declarations,
    targets,
    diagnostics,
    doubt: read.doubt,
  });
}

async function readFolder(folder: string, context: Context): Promise<Manifests> {
  if (await holdsKustomization(folder, context.files)) {
    return (await import('./kustomize/load.ts')).loadKustomization(folder, context);
  }
  const { paths, diagnostics, doubt } = await listManifests(folder, context.files);
  const read = await Promise.all(paths.map((path) => readFile(path, context, () => leaveOutHint(folder, path))));
  return {
    objects: read.flatMap(({ objects }) => objects),
    diagnostics: [...diagnostics, ...read.flatMap((file) => file.diagnostics)],
    doubt,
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
