import { join } from 'node:path';
import { readManifests } from '../../src/formats/manifests/documents.ts';
import { manifestsFormat } from '../../src/formats/manifests/format.ts';
import type { Diagnostic } from '../../src/model/diagnostic.ts';
import type { FieldPath } from '../../src/model/field-path.ts';
import type { Edit, EditRequest, LoadRequest } from '../../src/model/format.ts';
import { isList, isMap, type Plain, UNKNOWN } from '../../src/model/value.ts';
import { createContext } from '../../src/support/context.ts';
import { applySplices } from '../../src/support/splice.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { scratchFolder } from '../scratch.ts';

const FILE = '/manifests.yaml';

/** Four lines, and then `rest`. */
export function configMap(name: string, rest = ''): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
}

export function loadPath(path: string, options: Partial<LoadRequest> = {}) {
  const context = createContext({ cwd: join(path, '..'), env: {} });
  const request = { path, context, registry: createRegistry(), params: {}, secrets: 'required', defaults: {} } as const;
  return manifestsFormat.load({ ...request, ...options });
}

/** Loads a folder that holds these files. */
export async function loadFolder(files: Record<string, string | Uint8Array>, options: Partial<LoadRequest> = {}) {
  const folder = scratchFolder(files);
  const source = await loadPath(folder, options);
  const addresses = source.declarations.map(({ address }) => address.text);
  return { folder, source, addresses, problems: source.diagnostics.map((each) => lineOf(each, folder)) };
}

function lineOf({ origin, message }: Diagnostic, folder: string): string {
  return `${origin ? `${origin.file}:${origin.line}: ` : ''}${message}`.replaceAll(`${folder}/`, '');
}

export function manifestsIn(text: string) {
  return readManifests(FILE, text).objects.map(({ manifest }) => manifest);
}

function textAfter(text: string, edits: readonly Edit[]): string | null {
  const splices = edits.filter((edit) => 'text' in edit);
  return splices.length < edits.length ? null : applySplices(text, splices);
}

async function outcomes(text: string, index: number, request: EditRequest): Promise<(string | null)[]> {
  const proposal = await readManifests(FILE, text).objects[index]?.site.propose(request);
  return proposal?.candidates.map((edits) => textAfter(text, edits)) ?? [];
}

/** The text after each candidate, best first. */
export async function withField(text: string, path: FieldPath, value: Plain | undefined, index = 0) {
  const texts = await outcomes(text, index, { kind: 'field', path, value, perTarget: false, outputs: () => UNKNOWN });
  return texts.filter((each) => each !== null);
}

/** Likewise. Null is the file's deletion. */
export function withoutObject(text: string, index: number) {
  return outcomes(text, index, { kind: 'remove', perTarget: false, outputs: () => UNKNOWN });
}

export function pathsIn(value: Plain, path: FieldPath = []): FieldPath[] {
  const children = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return children.flatMap(([segment, child]) => [[...path, segment], ...pathsIn(child, [...path, segment])]);
}
