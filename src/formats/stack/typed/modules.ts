import { SourceMap } from 'node:module';
import { fileURLToPath } from 'node:url';
import { transform } from 'sucrase';
import type { SourceFiles } from '../../../model/context.ts';
import { fail, messageOf, type Origin } from '../../../model/diagnostic.ts';
import { cached } from '../../../support/collections.ts';
import { originIn } from '../../../support/origin.ts';
import { TYPESCRIPT } from '../detect.ts';
import type { Frame, Served } from './child/messages.ts';
import { refuseNamespaces } from './syntax.ts';

function strip(text: string, isMapped: boolean): ReturnType<typeof transform> {
  const mapping = isMapped && { filePath: 'source.ts', sourceMapOptions: { compiledFilename: 'source.js' } };
  return transform(text, { transforms: ['typescript'], disableESTransforms: true, ...mapping });
}

/** Lines stay as they are, and columns do not. */
export const withoutTypes = (text: string): string => strip(text, false).code;

/** The user's modules that one run of a program has loaded, by the paths that they have in the project. */
export class Modules {
  readonly texts: Map<string, string> = new Map();
  readonly #files: SourceFiles;
  readonly #restore: (path: string) => string;
  readonly #served = new Map<string, Promise<Served>>();
  readonly #maps = new Map<string, SourceMap>();

  constructor(files: SourceFiles, restore: (path: string) => string) {
    this.#files = files;
    this.#restore = restore;
  }

  pathOf(urlOrPath: string): string {
    return this.#restore(urlOrPath.startsWith('file:') ? fileURLToPath(urlOrPath) : urlOrPath);
  }

  serve(url: string): Promise<Served> {
    const file = this.pathOf(url);
    return cached(this.#served, file, async () => {
      const text = await this.#files.text(file);
      this.texts.set(file, text);
      if (file.endsWith('.json')) return { source: jsonModule(file, text) };
      return TYPESCRIPT.test(file) ? { source: typeScriptModule(file, text) } : {};
    });
  }

  /** Where a frame is in the file as it is written. */
  originOf([url, line, column]: Frame): Origin {
    const file = this.pathOf(url);
    const text = this.texts.get(file);
    if (text === undefined || !TYPESCRIPT.test(file)) return { file, line, column };
    const map = cached(this.#maps, file, () => new SourceMap(strip(text, true).sourceMap as never));
    const entry = map.findEntry(line - 1, column - 1);
    const isMapped = 'originalLine' in entry && entry.originalLine === line - 1;
    return { file, line, column: isMapped ? entry.originalColumn + 1 : column };
  }
}

function typeScriptModule(file: string, text: string): string {
  refuseNamespaces(file, text);
  try {
    return withoutTypes(text);
  } catch (error) {
    const { pos = 0 } = error as { pos?: number };
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    return fail(`this is not valid TypeScript: ${reason}`, 'Correct the syntax.', originIn(file, text, pos));
  }
}

/** As TypeScript reads it: with or without `with { type: 'json' }`, and with its keys as named exports. */
function jsonModule(file: string, text: string): string {
  const json = text.replace(/^\uFEFF/, '');
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    const offset = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
    fail('this is not valid JSON', 'Correct the syntax.', originIn(file, json, offset));
  }
  const keys = Object.keys(Object(value) as object).filter((key) => /^(?!default$)[A-Za-z_$][\w$]*$/.test(key));
  const named = keys.map((key, index) => `const v${index} = all.${key}; export { v${index} as ${key} };`);
  return [`const all = JSON.parse(${JSON.stringify(json)}); export default all;`, ...named].join('\n');
}
