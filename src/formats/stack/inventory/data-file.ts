import { type Diagnostic, fail, isError, type Origin, UserError } from '../../../model/diagnostic.ts';
import type { FieldPath } from '../../../model/field-path.ts';
import type { Plain, PlainMap } from '../../../model/value.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { readYaml, type YamlOptions } from '../../../support/yaml/read.ts';
import { losslessScalar, SCALAR_TAGS, type TagReader } from '../../../support/yaml/scalars.ts';

/** A YAML or JSON file. Positions are worked out only when one is asked for. */
export interface DataFile {
  /** Null if the file is empty. */
  readonly data: Plain;
  locate(path: FieldPath): Origin;
}

/** Stands for every value that Ansible Vault has encrypted. */
export const VAULTED: PlainMap = {};

const SWITCH = /^(?:(yes|Yes|YES|on|On|ON)|no|No|NO|off|Off|OFF)$/;

const ANSIBLE: YamlOptions = {
  scalarRule(text) {
    const match = SWITCH.exec(text);
    return match === null ? losslessScalar(text) : match[1] !== undefined;
  },
  tags: new Map<string, TagReader>([
    ...SCALAR_TAGS,
    ['!unsafe', (text) => text],
    ['!vault', () => VAULTED],
    ['!vault-encrypted', () => VAULTED],
  ]),
};

export function isVaultFile(text: string): boolean {
  return text.trimStart().startsWith('$ANSIBLE_VAULT;');
}

export function readData(path: string, text: string, options: YamlOptions = {}): DataFile {
  const file = parse(path, text, options);
  if (Array.isArray(file)) throw new UserError(file);
  return file;
}

/** Ansible lets a key repeat. That reading comes second, as it would let `<<` override the keys before it. */
export function readAnsibleData(path: string, text: string): DataFile {
  const file = parse(path, text, ANSIBLE);
  return Array.isArray(file) ? readData(path, text, { ...ANSIBLE, lastKeyWins: true, looseIndentation: true }) : file;
}

function parse(path: string, text: string, options: YamlOptions): DataFile | Diagnostic[] {
  const { documents, diagnostics } = readYaml(path, text, options);
  if (diagnostics.some(isError)) return diagnostics.filter(isError);
  if (documents.length > 1) fail('the file holds several documents', 'Join them.', { file: path, line: 1, column: 1 });
  const positions = new YamlFile(path, text, options);
  return { data: documents[0] ?? null, locate: (at) => positions.locate(at) };
}
