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

const LONGEST_STEM = 120;

export async function addManifests(
  path: string,
  found: readonly Found[],
  files: SourceFiles,
): Promise<Map<string, WholeFile>> {
  return new Map(Array.from(await textsWith(path, found, files), ([file, content]) => [file, { content }]));
}

/** In a folder each object gets a file, which a kustomization then lists. A file gets more documents. */
async function textsWith(path: string, found: readonly Found[], files: SourceFiles): Promise<Map<string, string>> {
  if ((await files.kind(path)) === 'file') return new Map([[path, await appended(path, found, files)]]);

  const added = new Map<string, string>();
  // Some file systems take two names that differ in case for one.
  const taken = new Set<string>();
  for (const { spec } of found) {
    const { kind, namespace = '_cluster', name } = nameOf(spec);
    const stem = join(
      path,
      namespace,
      `${kind}-${name}`
        .toLowerCase()
        .replace(/[^\w.-]/g, '_')
        .slice(0, LONGEST_STEM),
    );
    let file = `${stem}.yaml`;
    for (let copy = 2; taken.has(file) || (await files.kind(file)) !== undefined; copy++) file = `${stem}-${copy}.yaml`;
    taken.add(file);
    added.set(file, newDocument(spec, KUBECTL_YAML));
  }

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

async function appended(file: string, found: readonly Found[], files: SourceFiles): Promise<string> {
  if (/\.json$/i.test(file)) fail(`import cannot add to the JSON file ${file}`, 'Give -f a folder or a YAML file.');
  const text = await files.text(file);
  const documents = found.map(({ spec }) => `---\n${newDocument(spec, KUBECTL_YAML)}`).join('');
  const addition = (text === '' || text.endsWith('\n') ? '' : '\n') + documents;
  return text + (text.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition);
}
