import type { Origin } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import type { PlainMap } from '../../model/value.ts';
import type { ManifestFile } from './manifest-file.ts';
import type { Part } from './parts.ts';

/** Where an object is written. */
export interface Place {
  readonly file: ManifestFile;
  readonly part: Part;
  /** What the part holds: the object, or a list around it. */
  readonly document: PlainMap;
  /** From the document to the object. */
  readonly path: FieldPath;
}

export class ManifestSite implements Site {
  readonly place: Place;
  readonly #manifest: PlainMap;

  constructor(place: Place, manifest: PlainMap) {
    this.place = place;
    this.#manifest = manifest;
  }

  locate([section, ...field]: FieldPath): Origin {
    const { file, part, path } = this.place;
    return file.yaml(part).locate([...path, ...(section === 'spec' ? (this.#spellingsOf(field)[0] ?? field) : [])]);
  }

  async propose(request: EditRequest): Promise<Proposal> {
    if (request.kind === 'remove') return (await import('./remove-object.ts')).removeObject(this.place);
    const { editField } = await import('./edit-field.ts');
    const paths = this.#spellingsOf(request.path);
    return editField(this.place, paths.length > 0 ? paths : [request.path], request.value);
  }

  /** Where a field is written. A Secret's `data` may be under `stringData`, which wins, or under both. */
  #spellingsOf(field: FieldPath): FieldPath[] {
    const { apiVersion, kind } = this.#manifest;
    const isSecretData = apiVersion === 'v1' && kind === 'Secret' && field[0] === 'data';
    const paths = isSecretData ? [field.with(0, 'stringData'), field] : [field];
    return paths.filter((path) => valueAt(this.#manifest, path) !== undefined);
  }
}
