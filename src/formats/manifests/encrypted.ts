import { sha256 } from '../../model/bytes.ts';
import type { Context } from '../../model/context.ts';
import { problem } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../model/field-path.ts';
import type { EditRequest, Proposal } from '../../model/format.ts';
import {
  canonical,
  hasUnknown,
  isList,
  isMap,
  mapValues,
  type Plain,
  type PlainMap,
  Secret,
  UNKNOWN,
  type Value,
  type ValueMap,
} from '../../model/value.ts';
import { kindOf, withData } from '../../platforms/kubernetes/manifest.ts';
import { withStringData } from '../../platforms/kubernetes/secret-values.ts';
import { isTelling } from '../../support/secret-text.ts';
import { ownIdentities, Undecryptable } from '../../support/sops/age.ts';
import { SopsFile } from '../../support/sops/file.ts';
import { isCiphertext, isComment } from '../../support/sops/values.ts';
import { applySplices } from '../../support/splice.ts';
import { readYaml } from '../../support/yaml/read.ts';
import type { Decrypted, Decryption } from './decryption.ts';
import { KUBECTL_YAML } from './dialect.ts';
import { ManifestSite, type Place } from './site.ts';

const NAMES = new Set(['apiVersion', 'kind', 'metadata.name', 'metadata.namespace']);

export async function openAll(texts: readonly string[], context: Context): Promise<Decryption> {
  const files = new Map<string, SopsFile>();
  let failure: Undecryptable | undefined;
  for (const text of texts) {
    try {
      const open = async (): Promise<SopsFile> => SopsFile.open(text, ownIdentities(context), KUBECTL_YAML);
      files.set(text, await context.once(`sops ${sha256(text)}`, open));
    } catch (error) {
      if (!(error instanceof Undecryptable)) throw error;
      if (failure?.lacksKey !== false) failure = error;
    }
  }
  const reveal = (sealed: PlainMap): PlainMap =>
    [...files.values()].reduce<Plain>((value, file) => file.reveal(value), sealed) as PlainMap;

  const mark = (sealed: Plain, clear: Plain | undefined, path: FieldPath): Value => {
    if (isMap(sealed))
      return mapValues(sealed, (item, key) => mark(item, valueAt(clear, [key]) as Plain, [...path, key]));
    if (isList(sealed)) {
      const items = sealed.filter((item) => !isComment(item));
      return items.map((item, index) => mark(item, valueAt(clear, [index]) as Plain, [...path, index]));
    }
    if (!isCiphertext(sealed) || NAMES.has(formatPath(path))) return clear ?? null;
    if (clear === undefined || isCiphertext(clear)) return new Secret(UNKNOWN);
    if (typeof clear === 'string' && path[0] !== 'metadata' && isTelling(formatPath(path), clear))
      context.secrets.add(clear);
    return new Secret(clear);
  };
  const declare = (place: Place, sealed: PlainMap): Decrypted => {
    const manifest = reveal(sealed);
    const spec = mark(sealed, manifest, []) as ValueMap;
    const detail = `it is encrypted with SOPS, and ${failure?.message ?? 'its file is not among the resources'}`;
    return {
      spec,
      site: new EncryptedSite(place, manifest, files.get(place.file.text), context),
      obstacle: hasUnknown(spec) ? { reason: 'no-credentials', detail } : undefined,
    };
  };
  return { failure, reveal, declare };
}

/** Every edit is of the whole file, as its MAC changes with any value. */
class EncryptedSite extends ManifestSite {
  readonly #manifest: PlainMap;
  readonly #file: SopsFile | undefined;
  readonly #context: Context;

  constructor(place: Place, manifest: PlainMap, file: SopsFile | undefined, context: Context) {
    super(place, manifest);
    this.#manifest = manifest;
    this.#file = file;
    this.#context = context;
  }

  encrypts(path: FieldPath): boolean {
    const isData = kindOf(this.#manifest) === 'Secret' && path[0] === 'data' && isMap(this.#manifest.stringData);
    const spellings = isData ? [path.with(0, 'stringData'), path] : [path];
    return spellings.every((spelling) => this.#file?.encrypts([...this.place.path, ...spelling]));
  }

  override async propose(request: EditRequest): Promise<Proposal> {
    const [sops, { file, part, path }] = [this.#file, this.place];
    const edit = canonical(request.kind === 'remove' ? null : ([request.path, request.value ?? null] as Plain));
    // Each encryption gives other bytes, and a commit must have those that the checkout gets.
    const key = `sops edit ${sha256(file.text)} ${part.start} ${formatPath(path)} ${sha256(edit)}`;
    const content = sops && (await this.#context.once(key, () => this.#edited(sops, request)));
    if (content !== undefined) return { candidates: [[{ file: this.place.file.path, content }]] };
    return {
      candidates: [],
      refusal: problem('its encrypted file cannot be edited', 'Edit it with sops.', this.locate([])),
    };
  }

  async #edited(sops: SopsFile, request: EditRequest): Promise<string | null | undefined> {
    const { file, part, path } = this.place;
    const now = this.#context.now();
    if (request.kind === 'remove') {
      if (sops.documents.length === 1 && path.length === 0) return null;
      const splices = (await super.propose(request)).candidates.find((edits) => edits.every((edit) => 'start' in edit));
      return splices && sops.restamped(applySplices(file.text, splices), now);
    }
    const applied = kindOf(this.#manifest) === 'Secret' ? withData(this.#manifest) : this.#manifest;
    const wanted = withStringData(withValueAt(applied, request.path, request.value) as PlainMap, this.#manifest);
    const index = readYaml(file.path, file.text.slice(0, part.start), KUBECTL_YAML).documents.length;
    return sops.withDocument(index, withValueAt(sops.documents[index], path, wanted) as PlainMap, now);
  }
}
