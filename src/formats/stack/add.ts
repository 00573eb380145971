import { extname, join, relative } from 'node:path';
import { LOCAL_TARGET } from '../../model/address.ts';
import { Bytes, type Content, sizeOf } from '../../model/bytes.ts';
import type { SourceFiles } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import type { Addition, WholeFile } from '../../model/format.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { groupBy } from '../../support/collections.ts';
import { applySplices } from '../../support/splice.ts';
import { YamlFile } from '../../support/yaml/document.ts';
import { TYPESCRIPT } from './detect.ts';
import { literal } from './propose/scope.ts';
import { StackFile } from './stack-file.ts';

const CONTENT_FOLDER = 'files';
const MOST_INLINE_BYTES = 16 * 1024;
const LONGEST_ID = 80;
/** Text with one of these can only be written as one long quoted line. */
const UNFIT_FOR_A_BLOCK = /[^\P{Cc}\n\t]|\uFEFF/u;

/** Appends to `resources`. Content that does not belong in the stack file gets a new file beside it. */
export async function addResources(
  path: string,
  additions: readonly Addition[],
  files: SourceFiles,
): Promise<Map<string, WholeFile>> {
  if (TYPESCRIPT.test(path))
    fail(`import cannot add to ${path}`, 'Import into a YAML stack file, such as imported.yaml, and include that.');
  const file = await StackFile.read(path, files);
  const declared = file.section('resources');
  const ids = new Names(Object.keys({ ...declared, ...file.section('include') }));
  const folder = await contentFolder(file.folder, files);
  const fileNames = new Names((await files.kind(folder)) === undefined ? [] : await files.list(folder));
  const variants = groupBy(additions, ({ identity }) => identity);
  // What is imported was there before trueup, so no default may have it deleted.
  const keeping: PlainMap = (file.at(['defaults', 'onRemove']) ?? 'keep') === 'keep' ? {} : { onRemove: 'keep' };

  const written = new Map<string, WholeFile>();
  const entries = additions.map((addition): [string, Plain] => {
    const { type, identity, targets, contentField, isPrivate } = addition;
    const isShared = variants.get(identity)?.length === 1 && !ids.has(idOf(addition));
    const id = ids.take(isShared ? idOf(addition) : `${idOf(addition)}-${slug(targets[0] ?? '')}`);
    const fields = Object.entries(addition.spec).map(([key, value]): [string, Plain] => {
      if (key !== contentField || !needsOwnFile(value, isPrivate)) return [key, literal(value)];
      const contentFile = join(folder, fileNames.take(...fileNameOf(id, identity)));
      written.set(contentFile, { content: value, isPrivate });
      return ['contentFile', relative(file.folder, contentFile)];
    });
    return [id, { type, ...placement(targets), ...keeping, spec: Object.fromEntries(fields) }];
  });

  const text = await files.text(path);
  const [splices] = new YamlFile(path, text).set(['resources'], { ...declared, ...Object.fromEntries(entries) });
  if (splices === undefined) fail(`cannot add to the resources of ${path}`, 'Write "resources" as a plain map.');
  return written.set(path, { content: applySplices(text, splices) });
}

/** Hands out names that are not in use. Some file systems take two that differ in case for one. */
class Names {
  readonly #taken: Set<string>;

  constructor(taken: readonly string[]) {
    this.#taken = new Set(taken.map((name) => name.toLowerCase()));
  }

  has(name: string): boolean {
    return this.#taken.has(name);
  }

  take(stem: string, ending = ''): string {
    let name = stem + ending;
    for (let copy = 2; this.#taken.has(name); copy++) name = `${stem}-${copy}${ending}`;
    this.#taken.add(name);
    return name;
  }
}

async function contentFolder(beside: string, files: SourceFiles): Promise<string> {
  let folder = join(beside, CONTENT_FOLDER);
  for (let copy = 2; (await files.kind(folder)) === 'file'; copy++) folder = join(beside, `${CONTENT_FOLDER}-${copy}`);
  return folder;
}

function slug(text: string): string {
  const words = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (words.match(/[a-z\d_]+/g) ?? []).join('-');
}

/** `/etc/nginx/nginx.conf` gives `etc-nginx-nginx-conf`, and `service nginx.service` gives `service-nginx`. */
function idOf({ type, identity }: Addition): string {
  const kind = slug(type.slice(type.lastIndexOf('.') + 1));
  const whole = slug(identity);
  const isRepeated = whole.startsWith(`${kind}-`) && whole.endsWith(`-${kind}`) && identity.endsWith(`.${kind}`);
  const words = isRepeated ? whole.slice(0, -kind.length - 1) : whole;
  // The middle of a long path says least.
  const half = LONGEST_ID / 2;
  const id = words.length <= LONGEST_ID ? words : slug(`${words.slice(0, half)} ${words.slice(-half)}`);
  return /^[a-z]/.test(id) ? id : slug(`${kind} ${id}`);
}

/** It keeps its extension, for editors. */
function fileNameOf(id: string, identity: string): [stem: string, ending: string] {
  const extension = /^\.[a-z\d]{1,8}$/i.exec(extname(identity))?.[0].toLowerCase() ?? '';
  const word = extension.replace('.', '-');
  return [extension !== '' && id.endsWith(word) ? id.slice(0, -word.length) : id, extension];
}

/** The stack file is for all to read, so what is private never goes into it. */
function needsOwnFile(value: Plain, isPrivate = false): value is Content {
  if (typeof value !== 'string') return value instanceof Bytes;
  return value !== '' && (isPrivate || sizeOf(value) > MOST_INLINE_BYTES || UNFIT_FOR_A_BLOCK.test(value));
}

function placement(targets: readonly string[]): PlainMap {
  const [first = LOCAL_TARGET] = targets;
  if (targets.length > 1) return { target: targets };
  return first === LOCAL_TARGET ? {} : { target: first };
}
