import { join, relative, resolve } from 'node:path';
import type { SourceFiles } from '../../../model/context.ts';
import { messageOf } from '../../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt } from '../../../model/field-path.ts';
import type { Plain } from '../../../model/value.ts';
import { realPath } from '../../../support/source-files.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import type { Claim } from '../claim.ts';
import type { Drafting } from '../drafting.ts';
import { holdsReference } from '../site.ts';

const LONGEST_MODULE = 750_000;

/** The text of a file that a claim names. One that cannot be read blocks the claim. */
export async function namedFile(
  { request, collection }: Drafting,
  claim: Claim,
  path: FieldPath,
  name: string,
): Promise<string | undefined> {
  const file = resolve(claim.document.folder, name);
  collection.strays.delete(file);
  return request.context.files.text(file).catch((error: unknown) => {
    claim.obstruct(path, messageOf(error), 'A relative path starts at the claim.');
    return undefined;
  });
}

async function modulePaths(folder: string, files: SourceFiles, entered = new Set<string>()): Promise<string[]> {
  if (entered.has(realPath(folder))) return [];
  entered.add(realPath(folder));
  const paths: string[] = [];
  for (const path of (await files.list(folder))
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(folder, name))) {
    if ((await files.kind(path)) === 'folder') paths.push(...(await modulePaths(path, files, entered)));
    else if (path.endsWith('.tf')) paths.push(path);
  }
  return paths;
}

/** The `.tf` files under the claim's folder, joined in path order. */
export async function joinedModule(drafting: Drafting, claim: Claim): Promise<string | undefined> {
  const { folder } = claim.document;
  const at = [...claim.blockPath, 'source'];
  const paths = (await modulePaths(folder, drafting.request.context.files)).toSorted();
  const texts = await Promise.all(paths.map((path) => namedFile(drafting, claim, at, relative(folder, path))));
  const text = texts.map((each = '') => each.replace(/^\uFEFF/, '')).join('\n');
  if (text.trim() === '')
    claim.obstruct(at, 'it has no "module", and there is no .tf file in its folder', 'Add one of the two.');
  else if (text.length >= LONGEST_MODULE)
    claim.obstruct(at, `its .tf files pass the limit of ${LONGEST_MODULE} characters`, 'Make it a Remote module.');
  else return text;
  return undefined;
}

/** What comes from another claim is not known yet, and passes. */
export async function checkValues(drafting: Drafting, claim: Claim, address: string): Promise<void> {
  const [at, valuesAt] = ['valuesSchema', 'values'].map((key) => [...claim.blockPath, key]) as [string[], string[]];
  if (/^https?:/.test(address))
    return claim.obstruct(at, 'its "valuesSchema" is not a file', 'Keep a copy beside the claim.');
  const text = await namedFile(drafting, claim, at, address.replace(/^file:(?:\/\/)?/, ''));
  if (text === undefined) return;
  const { documents, diagnostics } = readYaml(address, text);
  try {
    if (documents[0] === undefined) throw new Error(diagnostics[0]?.message ?? 'it is empty');
    const { default: Ajv } = /draft-0/.test(text) ? await import('ajv') : await import('ajv/dist/2020.js');
    const ajv = new (Ajv as unknown as typeof import('ajv').Ajv)({
      allErrors: true,
      strict: false,
      validateSchema: false,
      validateFormats: false,
    });
    const check = await drafting.request.context.once(`schema ${text}`, async () =>
      ajv.compile(documents[0] as object),
    );
    const values = claim.at(valuesAt) ?? {};
    for (const { instancePath, message } of check(values) ? [] : (check.errors ?? [])) {
      const path = instancePath
        .split('/')
        .slice(1)
        .map((part) => (/^\d+$/.test(part) ? Number(part) : part.replaceAll('~1', '/').replaceAll('~0', '~')));
      const value = valueAt(values, path) as Plain | undefined;
      if (typeof value !== 'string' || !holdsReference(value))
        claim.report([...valuesAt, ...path], `"${formatPath(['values', ...path])}" ${message}`, `See ${address}.`);
    }
  } catch (error) {
    claim.obstruct(at, `its "valuesSchema" cannot be used: ${messageOf(error)}`, 'Correct that file.');
  }
}
