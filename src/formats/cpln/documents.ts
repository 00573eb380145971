import type { SourceFiles } from '../../model/context.ts';
import { type Diagnostic, didYouMean, isError, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Site } from '../../model/format.ts';
import { LIMITS } from '../../model/limits.ts';
import { asMap, isList, type Plain, type PlainMap } from '../../model/value.ts';
import { KINDS, type Kind, kindNamed } from '../../platforms/cpln/kinds.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import type { EditOptions } from '../../support/yaml/document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { ManifestFile } from '../manifests/manifest-file.ts';
import { ManifestSite, type Place } from '../manifests/site.ts';

export const CPLN_YAML: EditOptions = { itemKeys: ['name', 'number', 'path', 'location', 'prefix'] };

export interface Manifest {
  readonly kind: Kind;
  readonly manifest: PlainMap;
  readonly site: Site;
}

export interface Contents {
  readonly manifests: Manifest[];
  readonly diagnostics: Diagnostic[];
}

/** `leaveOut` tells how to do without a file that holds something else. */
export async function readManifests(path: string, files: SourceFiles, leaveOut: () => string): Promise<Contents> {
  const contents: Contents = { manifests: [], diagnostics: [] };
  try {
    const file = new ManifestFile(path, await files.text(path), CPLN_YAML);
    const aliased = { count: 0 };
    for (const part of file.parts) {
      if (part.body === part.end || aliased.count > LIMITS.aliasedValues) continue;
      const { documents, diagnostics } = readYaml(path, file.bodyOf(part), { firstLine: part.line, aliased });
      contents.diagnostics.push(...diagnostics);
      const [document = null, second] = diagnostics.some(isError) ? [] : documents;
      if (second !== undefined) {
        const hint = 'Put a line with nothing but --- before it.';
        contents.diagnostics.push(problem('a document lacks its separator', hint, file.yaml(part).locate([], 1)));
      } else if (document !== null)
        take(document, { file, part, document: document as PlainMap, path: [] }, contents, leaveOut);
    }
  } catch (error) {
    contents.diagnostics.push(...diagnosticsOf(error));
  }
  return contents;
}

function take(value: Plain, place: Place, contents: Contents, leaveOut: () => string): void {
  const takeEach = (items: readonly Plain[], ...inside: FieldPath): void =>
    items.forEach((item, index) =>
      take(item, { ...place, path: [...place.path, ...inside, index] }, contents, leaveOut),
    );
  if (isList(value)) return takeEach(value);
  const manifest = asMap(value);
  if ((manifest.kind === 'list' || manifest.kind === 'queryresult') && isList(manifest.items))
    return takeEach(manifest.items, 'items');
  const mistake = mistakeIn(manifest, leaveOut);
  if (mistake) {
    const [key, message, hint] = mistake;
    contents.diagnostics.push(problem(message, hint, place.file.yaml(place.part).locate([...place.path, key])));
  } else
    contents.manifests.push({
      kind: kindNamed(manifest.kind) as Kind,
      manifest,
      site: new ManifestSite(place, manifest),
    });
}

function mistakeIn(
  { apiVersion, kind, name, sops }: PlainMap,
  leaveOut: () => string,
): [key: string, message: string, hint: string] | undefined {
  if (sops !== undefined)
    return [
      'sops',
      'a Control Plane manifest cannot be encrypted with SOPS',
      'Declare it in a trueup.yaml, with a "sops" secret.',
    ];
  if (apiVersion !== undefined) return ['apiVersion', 'a Control Plane manifest has no "apiVersion"', leaveOut()];
  if (typeof kind !== 'string') return ['kind', 'a Control Plane manifest needs "kind"', `Add it. ${leaveOut()}`];
  if (kind === 'quota')
    return ['kind', 'a quota cannot be written', 'Remove it, and ask Control Plane for another limit.'];
  const kinds = KINDS.map((each) => each.name);
  if (!kindNamed(kind))
    return [
      'kind',
      `Control Plane has no kind "${kind}"`,
      didYouMean(kind, kinds) ?? `Use one of: ${kinds.join(', ')}.`,
    ];
  return typeof name === 'string'
    ? undefined
    : ['name', `a ${kind} needs "name", as text`, 'Add it, or put it in quotes.'];
}
