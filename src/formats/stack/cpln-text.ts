import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';

const KINDS =
  'org|agent|auditctx|secret|cloudaccount|location|mk8s|image|user|serviceaccount|group|gvc|identity|volumeset|dbcluster|workload|policy|ipset|domain|quota';

/** At the top of a YAML document or of a list's item, or anywhere in JSON. */
const KIND_KEY = String.raw`(?:^\uFEFF?(?:[- ] {1,3}|[[{].*?)?["']?kind["']?|"kind")\s*:\s*["']?(?:${KINDS})["']?\s*(?:$|[,}#])`;
const [KIND, MISCASED_KIND] = [new RegExp(KIND_KEY, 'm'), new RegExp(KIND_KEY, 'im')];
const KIND_NAME = new RegExp(`^(?:${KINDS})$`, 'i');
const LIST = /^\uFEFF?\s{0,4}["']?kind["']?\s*:\s*["']?(?:list|queryresult)\b/m;

const FOREIGN = 'apiVersion|resources|Resources|include|params|targets|machines';
const FOREIGN_NAME = new RegExp(`^(?:${FOREIGN}|metadata)$`);
const FOREIGN_AT_TOP = new RegExp(String.raw`^\uFEFF?(?:${FOREIGN})\s*:`, 'm');
/** It may as well be a tag, or part of a secret's payload. */
const MAYBE_FOREIGN = new RegExp(
  String.raw`^\uFEFF?(?:- |\{ ?)?["']?(?:${FOREIGN})["']?\s*:|"(?:apiVersion|Resources)"\s*:|"type"\s*:\s*"cpln\.`,
  'm',
);

/** Whether a file holds Control Plane's manifests. It is parsed only in doubt, so that a broken one gets its real errors. */
export async function mentionsManifest(path: string, text: string): Promise<boolean> {
  const isPlain = KIND.test(text) || LIST.test(text);
  if (!(isPlain || MISCASED_KIND.test(text)) || FOREIGN_AT_TOP.test(text)) return false;
  if (isPlain && !MAYBE_FOREIGN.test(text)) return true;
  const { readYaml } = await import('../../support/yaml/read.ts');
  const objects = readYaml(path, text).documents.flatMap(objectsIn);
  return (
    objects.some(({ kind, name }) => typeof kind === 'string' && KIND_NAME.test(kind) && name !== undefined) &&
    !objects.some((object) => Object.keys(object).some((key) => FOREIGN_NAME.test(key)))
  );
}

function objectsIn(value: Plain): PlainMap[] {
  if (isList(value)) return value.flatMap(objectsIn);
  return isMap(value) ? [value, ...objectsIn(value.items ?? null)] : [];
}
