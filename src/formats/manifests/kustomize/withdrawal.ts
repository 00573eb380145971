import { type FieldPath, withValueAt } from '../../../model/field-path.ts';
import type { Edit } from '../../../model/format.ts';
import { equal, type Plain } from '../../../model/value.ts';
import { addTo, cached } from '../../../support/collections.ts';
import { applySplices } from '../../../support/splice.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import { ManifestFile } from '../manifest-file.ts';
import { removeObject } from '../remove-object.ts';
import { exclusive } from './exclusive.ts';
import type { Inputs, Layer } from './inputs.ts';
import type { Patch } from './patches.ts';
import { type Candidates, textIn, yamlOf } from './place.ts';
import { listAt } from '../../../support/pick.ts';
import { plainAt } from './settings.ts';

/** Takes entries and patches out of kustomizations, as one candidate. */
export class Withdrawal {
  readonly #inputs: Inputs;
  readonly #settings = new Map<Layer, Plain>();
  readonly #dropped = new Map<Layer, FieldPath[]>();
  /** What is left of each patch's text, by its file or its entry. */
  readonly #left = new Map<string, string>();
  readonly #patchFiles = new Set<string>();

  constructor(inputs: Inputs) {
    this.#inputs = inputs;
  }

  /** An item of one of the kustomization's lists. */
  entry(layer: Layer, at: FieldPath): this {
    this.#settingsOf(layer);
    if (!this.#dropped.get(layer)?.some((other) => equal(other, at))) addTo(this.#dropped, layer, at);
    return this;
  }

  /** The last document of a patch takes its entry and its file along. */
  patch({ layer, entry, file, inlineAt, text, body }: Patch): this {
    const key = inlineAt ? JSON.stringify([file, entry]) : file;
    const left = withoutDocument(this.#left.get(key) ?? text, body);
    this.#left.set(key, left);
    if (inlineAt === undefined) this.#patchFiles.add(file);
    if (readYaml(file, left, KUBECTL_YAML).documents.length === 0) return this.entry(layer, entry);
    return inlineAt ? this.set(layer, inlineAt, left) : this;
  }

  set(layer: Layer, at: FieldPath, value: Plain): this {
    this.#settings.set(layer, withValueAt(this.#settingsOf(layer), at, value) as Plain);
    return this;
  }

  /** The second keeps the files that are no longer listed, as another entry may name them too. */
  candidates(): Candidates {
    const settings = [...this.#settings.keys()].flatMap((layer) => this.#editsOf(layer));
    const files = [...this.#patchFiles].map((file): Edit => {
      const left = this.#left.get(file) ?? '';
      return { file, content: readYaml(file, left, KUBECTL_YAML).documents.length === 0 ? null : left };
    });
    const kept = files.filter((edit) => 'content' in edit && edit.content !== null);
    return [files, ...(kept.length < files.length ? [kept] : [])].map((edits) => [...settings, ...edits]);
  }

  #settingsOf(layer: Layer): Plain {
    return cached<Layer, Plain>(this.#settings, layer, () => layer.settings);
  }

  #editsOf(layer: Layer): Edit[] {
    const lastFirst = (this.#dropped.get(layer) ?? []).toSorted((a, b) => Number(b.at(-1)) - Number(a.at(-1)));
    const settings = lastFirst.reduce((left, at) => {
      const list = at.slice(0, -1);
      // Kustomize refuses a kustomization that has no key at all.
      const takesList = listAt(left, ...list).length === 1 && list[0] !== 'resources';
      return withValueAt(left, takesList ? list : at, undefined) as Plain;
    }, this.#settingsOf(layer));
    const [splices = []] = yamlOf(this.#inputs, layer.file).set([], settings);
    return exclusive(layer.file, textIn(this.#inputs, layer.file), splices, 0);
  }
}

function withoutDocument(text: string, body: Plain): string {
  const file = new ManifestFile('', text);
  const part = file.parts.find((each) =>
    equal(plainAt(readYaml('', file.bodyOf(each), KUBECTL_YAML).documents, [0]), body),
  );
  if (part === undefined) return text;
  const edits = removeObject({ file, part, document: {}, path: [] }).candidates.at(-1) ?? [];
  return applySplices(
    text,
    edits.filter((edit) => 'start' in edit),
  );
}
