import { join, relative } from 'node:path';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { WholeFile } from '../../model/format.ts';
import type { Found } from '../../model/platform.ts';
import { isList, isMap } from '../../model/value.ts';
import { nameOf } from '../../platforms/kubernetes/names.ts';
import { applySplices } from '../../support/splice.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { KUBECTL_YAML } from './documents.ts';
import { isKustomizationFile } from './folder.ts';
import { filesFor } from './new-files.ts';

export async function addManifests(
  path: string,
  found: readonly Found[],
  files: SourceFiles,
): Promise<Map<string, WholeFile>> {
  return new Map(Array.from(await textsWith(path, found, files), ([file, content]) => [file, { content }]));
}

/** A kustomization lists the new files. */
async function textsWith(path: string, found: readonly Found[], files: SourceFiles): Promise<Map<string, string>> {
  const documents = found.map(({ spec }) => {
    const { kind, namespace = '_cluster', name } = nameOf(spec);
    return { folder: namespace, name: `${kind}-${name}`, text: newDocument(spec, KUBECTL_YAML) };
  });
  const added = await filesFor(path, documents, files);
  if (added.has(path)) return added;

  const kustomization = (await files.list(path)).map((name) => join(path, name)).find(isKustomizationFile);
  if (kustomization === undefined) return added;
  const text = await files.text(kustomization);
  const [settings] = readYaml(kustomization, text, KUBECTL_YAML).documents;
  const listed = isMap(settings) && isList(settings.resources) ? settings.resources : [];
  const entries = Array.from(added.keys(), (file) => relative(path, file));
  const [splices] = new YamlFile(kustomization, text, KUBECTL_YAML).set(['resources'], [...listed, ...entries]);
  if (splices === undefined) fail(`cannot add to the resources of ${kustomization}`, 'Import into a plain folder.');
  return added.set(kustomization, applySplices(text, splices));
}
