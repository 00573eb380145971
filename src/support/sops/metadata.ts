/** The `sops` key of an encrypted document. */
import type { FieldPath } from '../../model/field-path.ts';
import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';

export interface AgeEntry extends PlainMap {
  readonly recipient: string;
  /** The data key, encrypted for the recipient. */
  readonly enc: string;
}

const OTHER_KEY_SOURCES = ['pgp', 'kms', 'gcp_kms', 'azure_kv', 'hc_vault', 'hckms'];

export function metadataOf(document: Plain | undefined): PlainMap | undefined {
  const sops = isMap(document) ? document.sops : undefined;
  return isMap(sops) && (sops.mac !== undefined || sops.version !== undefined) ? sops : undefined;
}

function keyGroups(metadata: PlainMap): readonly PlainMap[] {
  const groups = isList(metadata.key_groups) ? metadata.key_groups.filter((group) => isMap(group)) : [];
  return groups.length > 0 ? groups : [metadata];
}

/** None if the data key is split among several groups. */
export function ageEntries(metadata: PlainMap): AgeEntry[] {
  const [{ age } = {}, ...others] = keyGroups(metadata);
  const isEntry = (entry: Plain): entry is AgeEntry =>
    isMap(entry) && typeof entry.recipient === 'string' && typeof entry.enc === 'string';
  return others.length === 0 && isList(age) ? age.filter(isEntry) : [];
}

export function hasOnlyAgeKeys(metadata: PlainMap): boolean {
  const [group = {}, ...others] = keyGroups(metadata);
  const isUsed = (entries: Plain | undefined): boolean => isList(entries) && entries.length > 0;
  return others.length === 0 && !OTHER_KEY_SOURCES.some((source) => isUsed(group[source]));
}

/** Whether the values at a path are encrypted. Undefined if comments decide that. */
export function ruleOf(metadata: PlainMap): ((path: FieldPath) => boolean) | undefined {
  const setting = (name: string): string | undefined => {
    const value = metadata[name];
    return typeof value === 'string' && value !== '' ? value : undefined;
  };
  const keyTest = (side: string): ((key: string) => boolean) | undefined => {
    const [suffix, regex] = [setting(`${side}_suffix`), setting(`${side}_regex`)];
    if (suffix !== undefined) return (key) => key.endsWith(suffix);
    if (regex === undefined) return undefined;
    const pattern = new RegExp(regex.replace('(?i)', ''), regex.includes('(?i)') ? 'i' : '');
    return (key) => pattern.test(key);
  };
  if (setting('encrypted_comment_regex') ?? setting('unencrypted_comment_regex')) return undefined;
  const chosen = keyTest('encrypted');
  const spared = keyTest('unencrypted') ?? ((key: string) => key.endsWith('_unencrypted'));
  return (path) => (chosen ? keysOf(path).some(chosen) : !keysOf(path).some(spared));
}

export function keysOf(path: FieldPath): string[] {
  return path.filter((segment) => typeof segment === 'string');
}
