import { createHash, hash, randomBytes } from 'node:crypto';
import { isError } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import {
  asMap,
  equal,
  isList,
  isMap,
  mapValues,
  member,
  type Plain,
  type PlainMap,
  type Scalar,
} from '../../model/value.ts';
import { applySplices } from '../splice.ts';
import { type EditOptions, YamlFile } from '../yaml/document.ts';
import { newDocument } from '../yaml/new-document.ts';
import { isCollection, type Node } from '../yaml/nodes.ts';
import { readYaml } from '../yaml/read.ts';
import { SourceText } from '../yaml/source-text.ts';
import { parseTree } from '../yaml/tree.ts';
import { decryptAge, encryptArmored, Undecryptable } from './age.ts';
import { ageEntries, keysOf, metadataOf, ruleOf } from './metadata.ts';
import { decryptValue, encryptValue, isCiphertext, isComment, spelling } from './values.ts';

/** The release of sops whose format is written. */
const VERSION = '3.9.0';

export interface Sealing {
  readonly recipients: readonly string[];
  /** Values under a key that matches are encrypted. */
  readonly encryptedRegex: string;
  /** More keys for `sops`, given the encrypted MAC. The real program ignores them, and drops them when it saves. */
  readonly notes?: (mac: string) => PlainMap;
}

const placeOf = (path: FieldPath): string => `${keysOf(path).join(':')}:`;

/** A YAML or JSON file that SOPS has encrypted for age keys. All its documents share one data key and one MAC. */
export class SopsFile {
  readonly #text: string;
  readonly #options: EditOptions;
  readonly #metadata: PlainMap;
  readonly #key: Buffer;
  readonly #rule: ReturnType<typeof ruleOf>;
  readonly #clear = new Map<string, Scalar>();

  private constructor(text: string, options: EditOptions, metadata: PlainMap, key: Buffer) {
    this.#text = text;
    this.#options = options;
    this.#metadata = metadata;
    this.#key = key;
    try {
      this.#rule = ruleOf(metadata);
    } catch {
      throw new Undecryptable('trueup cannot read the pattern that says which of its keys are encrypted');
    }
  }

  /** Decrypts every value and checks the MAC, or throws `Undecryptable`. */
  static async open(text: string, identities: readonly string[], options: EditOptions = {}): Promise<SopsFile> {
    const { documents, diagnostics } = readYaml('', text, options);
    const metadata = diagnostics.some(isError) ? undefined : metadataOf(documents[0]);
    if (metadata === undefined) throw new Undecryptable('it is not YAML or JSON that sops has encrypted');
    const file = new SopsFile(text, options, metadata, await dataKey(metadata, identities));
    const { mac, lastmodified } = metadata;
    const isSound =
      isCiphertext(mac) &&
      typeof lastmodified === 'string' &&
      decryptValue(mac, file.#key, lastmodified) === file.#macOf(text);
    if (!isSound) throw new Undecryptable('it was edited without sops, so its MAC does not match');
    return file;
  }

  /** The text of a new file, under a new data key. */
  static async create(document: PlainMap, sealing: Sealing, now: Date, options: EditOptions = {}): Promise<string> {
    const key = randomBytes(32);
    const age = await Promise.all(
      sealing.recipients.map(async (recipient) => ({ recipient, enc: await encryptArmored(key, recipient) })),
    );
    const sops = { age, lastmodified: '-', mac: '-', encrypted_regex: sealing.encryptedRegex, version: VERSION };
    const file = new SopsFile('', options, sops, key);
    const sealed = file.#seal(document, undefined, []) as PlainMap;
    const stamp = file.#stamp(newDocument(sealed, options), now);
    return newDocument({ ...sealed, sops: { ...sops, ...stamp, ...sealing.notes?.(stamp.mac) } }, options);
  }

  /** Without `sops`. */
  get documents(): PlainMap[] {
    return this.#sealedDocuments().map(({ sops, ...document }) => this.reveal(document) as PlainMap);
  }

  /** Whether a value that is written at this path is encrypted. */
  encrypts(path: FieldPath): boolean {
    return this.#rule?.(path) ?? false;
  }

  /** With this file's ciphertexts in clear, wherever they stand. */
  reveal(value: Plain): Plain {
    if (isList(value)) return value.filter((item) => !isComment(item)).map((item) => this.reveal(item));
    if (isMap(value)) return mapValues(value, (item) => this.reveal(item));
    return typeof value === 'string' ? (this.#clear.get(value) ?? value) : value;
  }

  /** The text with new content for one document. What is unchanged keeps its ciphertext. Undefined if it cannot be written. */
  withDocument(index: number, wanted: PlainMap, now: Date): string | undefined {
    const { sops = null, ...old } = this.#sealedDocuments()[index] ?? {};
    if (this.#rule === undefined) return undefined;
    const sealed = { ...(this.#seal(wanted, old, []) as PlainMap), sops };
    const [splices] = new YamlFile('', this.#text, this.#options).set([], sealed, index);
    return splices && this.restamped(applySplices(this.#text, splices), now);
  }

  /** An edit of this file's text, such as with a document less, with the MAC that makes it valid. */
  restamped(text: string, now: Date): string {
    const stamp = Object.entries(this.#stamp(text, now));
    const yaml = new YamlFile('', text, this.#options);
    const splices = this.#sealedDocuments(text).flatMap((_, index) =>
      stamp.flatMap(([key, value]) => yaml.set(['sops', key], value, index)[0] ?? []),
    );
    return applySplices(text, splices);
  }

  #sealedDocuments(text: string = this.#text): PlainMap[] {
    return readYaml('', text, this.#options).documents.map(asMap);
  }

  #seal(wanted: Plain, old: Plain | undefined, path: FieldPath): Plain {
    if (old !== undefined && equal(this.reveal(old), wanted)) return old;
    if (isMap(wanted)) {
      return mapValues(wanted, (item, key) =>
        this.#seal(item, isMap(old) ? member(old, key) : undefined, [...path, key]),
      );
    }
    if (isList(wanted)) {
      const before = isList(old) ? old : [];
      const items = before.filter((item) => !isComment(item));
      const sealed = wanted.map((item, index) => this.#seal(item, items[index], path));
      for (const [index, item] of before.entries()) if (isComment(item)) sealed.splice(index, 0, item);
      return sealed;
    }
    if (wanted === null || wanted === '' || !this.encrypts(path)) return wanted;
    if (typeof wanted === 'object') throw new Error('binary content cannot be encrypted');
    return encryptValue(wanted, this.#key, placeOf(path));
  }

  #stamp(text: string, now: Date): { lastmodified: string; mac: string } {
    const lastmodified = now.toISOString().replace(/\.\d+Z$/, 'Z');
    return { lastmodified, mac: encryptValue(this.#macOf(text), this.#key, lastmodified) };
  }

  /** It goes by the syntax tree, since the order of the values counts and an object would sort keys such as `1`. */
  #macOf(text: string): string {
    const mac = createHash('sha512');
    const skipsClear = this.#metadata.mac_only_encrypted === true;
    if (skipsClear) mac.update(hash('sha256', 'sops', 'buffer'));
    const visit = (node: Node, path: FieldPath): void => {
      const { value } = node;
      // The MAC would pass over what an alias brings in, and sops never writes one.
      if (node.kind === 'alias') throw new Undecryptable('it was edited without sops, and holds an alias');
      if (isCollection(node)) {
        for (const { key, node: inner } of node.entries)
          if (path.length > 0 || key !== 'sops') visit(inner, key === undefined ? path : [...path, key]);
      } else if (typeof value === 'object' || value === '' || isComment(value)) return;
      else if (this.#rule?.(path) ?? isCiphertext(value)) {
        const clear = decryptValue(String(value), this.#key, placeOf(path));
        this.#clear.set(String(value), clear);
        mac.update(spelling(clear));
      } else if (!skipsClear) mac.update(spelling(value));
    };
    for (const root of parseTree(new SourceText('', text), this.#options)) visit(root, []);
    return mac.digest('hex').toUpperCase();
  }
}

async function dataKey(metadata: PlainMap, identities: readonly string[]): Promise<Buffer> {
  let failure = new Undecryptable('it is not encrypted for one age key, and trueup reads no other kind', true);
  for (const { enc } of ageEntries(metadata)) {
    try {
      return await decryptAge(Buffer.from(enc), identities);
    } catch (error) {
      failure = error as Undecryptable;
    }
  }
  throw failure;
}
