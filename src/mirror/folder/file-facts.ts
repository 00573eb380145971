/** What one file of a folder is, by its name and its text. */
import { basename } from 'node:path/posix';
import { holdsCiphertext } from '../../formats/manifests/decryption.ts';
import { KUBECTL_YAML, readManifests } from '../../formats/manifests/documents.ts';
import { isKustomizationFile } from '../../formats/manifests/folder.ts';
import { imageNamesIn } from './images.ts';
import { mistakesIn } from '../../formats/manifests/mistakes.ts';
import type { Tree } from '../../git/writer/tree.ts';
import { contentOf } from '../../model/bytes.ts';
import { isError, messageOf } from '../../model/diagnostic.ts';
import { isMap, type PlainMap } from '../../model/value.ts';
import { nameOf, type ObjectName } from '../../platforms/kubernetes/names.ts';
import { metadataOf } from '../../support/sops/metadata.ts';
import { textOf } from '../../support/source-files.ts';
import { readYaml } from '../../support/yaml/read.ts';

/** An object as its file names it, which may be with no namespace. */
export interface Written extends ObjectName {
  readonly images: readonly string[];
}

export type FileFacts =
  | { readonly role: 'manifests'; readonly objects: readonly Written[]; readonly isEncrypted: boolean }
  | { readonly role: 'kustomization'; readonly settings: PlainMap }
  | { readonly role: 'foreign'; readonly reason: string };

const TOLERATED =
  /^(?:\.git\w*|\.sops\.ya?ml|\.trueupignore|.*\.(?:md|markdown)|(?:licen[cs]e|copying|notice)(?:[.-].*)?)$/i;
const MANIFEST = /\.(?:ya?ml|json)$/i;

export function isTolerated(path: string): boolean {
  const name = basename(path);
  return TOLERATED.test(name) && (name.startsWith('.') || !MANIFEST.test(name));
}

/** Undefined if there is no such file. */
export async function textAtPath(tree: Tree, path: string): Promise<string | undefined> {
  const data = await tree.read(path);
  return data && textOf(path, contentOf(data));
}

export function factsOfManifests(manifests: readonly PlainMap[], isEncrypted: boolean): FileFacts {
  const objects = manifests.map((manifest) => Object.assign(nameOf(manifest), { images: imageNamesIn(manifest) }));
  return { role: 'manifests', objects, isEncrypted };
}

export async function readFacts(tree: Tree, path: string): Promise<FileFacts> {
  const foreign = (reason: string): FileFacts => ({ role: 'foreign', reason: `${path} ${reason}` });
  const kind = tree.entries.get(path)?.kind;
  if (kind !== 'file') return foreign(`is a ${kind}`);
  if (!MANIFEST.test(path) && !isKustomizationFile(path)) return foreign('is not a manifest');
  const data = (await tree.read(path)) as Buffer;
  let text: string;
  try {
    text = await textOf(path, contentOf(data));
  } catch (error) {
    return { role: 'foreign', reason: messageOf(error) };
  }

  if (isKustomizationFile(path)) {
    const {
      documents: [settings = {}],
      diagnostics,
    } = readYaml(path, text, KUBECTL_YAML);
    return isMap(settings) && !diagnostics.some(isError)
      ? { role: 'kustomization', settings }
      : foreign('does not parse');
  }
  const sealed = holdsCiphertext(text) ? readYaml(path, text, KUBECTL_YAML).documents : [];
  if (metadataOf(sealed[0])) {
    const isNamed = sealed.every((document) => isMap(document) && mistakesIn(document).length === 0);
    return isNamed ? factsOfManifests(sealed as PlainMap[], true) : foreign('is encrypted, names and all');
  }
  const { objects, diagnostics } = readManifests(path, text);
  const error = diagnostics.find(isError);
  if (error) return foreign(`cannot be read as manifests (line ${error.origin?.line ?? 1}: ${error.message})`);
  return factsOfManifests(
    objects.map(({ manifest }) => manifest),
    false,
  );
}
