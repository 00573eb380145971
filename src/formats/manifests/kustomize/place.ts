import { sep } from 'node:path';
import type { Origin } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { Edit } from '../../../model/format.ts';
import type { Plain } from '../../../model/value.ts';
import { cached } from '../../../support/collections.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import type { Inputs, Layer } from './inputs.ts';
import type { Traced } from './trace.ts';

export type Candidates = (readonly Edit[])[];

/** A built object, among the others. */
export interface Subject extends Traced {
  readonly inputs: Inputs;
  readonly all: readonly Traced[];
}

/** Somewhere that gives a field its value. */
export interface Place {
  readonly file: string;
  locate(): Origin;
  /** Undefined takes the field out of this place. */
  edit(value: Plain | undefined): Candidates | Promise<Candidates>;
  /** Whether the part of the value that changes comes from an earlier place, which is then the better one to edit. */
  passesOn?(value: Plain | undefined): boolean;
}

/** Whether capture may edit the file. Other overlays may rest on what is outside the overlay's folder. */
export function isOwn({ overlay }: Inputs, file: string): boolean {
  return file.startsWith(overlay.folder.endsWith(sep) ? overlay.folder : overlay.folder + sep);
}

export function textIn({ texts }: Inputs, file: string): string {
  return texts.get(file) ?? '';
}

const yamlFiles = new WeakMap<Inputs, Map<string, YamlFile>>();

export function yamlOf(inputs: Inputs, file: string): YamlFile {
  const files = cached(yamlFiles, inputs, () => new Map<string, YamlFile>());
  return cached(files, file, () => new YamlFile(file, textIn(inputs, file), KUBECTL_YAML));
}

/** Sets or removes a value in a kustomization. */
export function editSetting(inputs: Inputs, { file }: Layer, at: FieldPath, value: Plain | undefined): Candidates {
  const yaml = yamlOf(inputs, file);
  const candidates = value === undefined ? yaml.remove(at) : yaml.set(at, value);
  return candidates.map((splices) => splices.map((splice) => ({ file, ...splice })));
}

/** A place in a kustomization. `write` gives what it should hold for the field to have a value. */
export function settingPlace(
  inputs: Inputs,
  layer: Layer,
  at: FieldPath,
  write: (value: Plain | undefined) => Plain | undefined = (value) => value,
): Place {
  return {
    file: layer.file,
    locate: () => yamlOf(inputs, layer.file).locate(at),
    edit: (value) => editSetting(inputs, layer, at, write(value)),
  };
}
