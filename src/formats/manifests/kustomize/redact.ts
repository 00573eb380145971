import { KnownSecrets, MASK } from '../../../model/secrets.ts';
import { contains, isList, isMap, type Plain } from '../../../model/value.ts';
import { readYaml } from '../../../support/yaml/read.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import type { Inputs } from './inputs.ts';
import { isInline, textAt } from './settings.ts';

const VALUE_KEYS = new Set(['data', 'stringData', 'literals', 'files', 'value']);
const WORD = /[\p{L}\p{N}]+/gu;
/** Go's ways to print an object, a list of bytes or a generator's sources, and the first letters of a scalar. */
const DUMP = /(?:map\[|\{\\*"|\[\d+ \d+|(?<=literal sources? )|(?<=!!\w+ )`|(?<=invalid map key: )).*/s;

/**
 * Kustomize's errors quote its input, whole, cut short or escaped. So the message ends where a dump begins, and every
 * word that is also in a secret value is masked.
 */
export function withoutSecrets(message: string, { texts, secretFiles, hasRemote }: Inputs): string {
  const values = [...texts].flatMap(([file, text]) => (secretFiles.has(file) ? [text] : secretsInText(text)));
  const mayHoldSecrets = hasRemote || values.length > 0 || secretFiles.size > 0;
  if (!mayHoldSecrets) return message;

  const known = new KnownSecrets();
  known.add(values);
  const words = new Set(values.flatMap((value) => value.match(WORD) ?? []));
  const isSecret = (chunk: string): boolean =>
    [chunk, chunk.replace(/(?<!\\)\\+[nrt]/g, ' ')].some((text) => text.match(WORD)?.some((word) => words.has(word)));
  return known.scrub(message.replace(DUMP, MASK).replace(/\S+/g, (chunk) => (isSecret(chunk) ? MASK : chunk)));
}

function secretsInText(text: string): string[] {
  const { documents, diagnostics } = readYaml('', text, KUBECTL_YAML);
  if (diagnostics.length === 0) return documents.filter((document) => typeof document === 'object').flatMap(secretsIn);
  // With no structure to go by, all but the keys may be secret.
  return /Secret|secretGenerator|stringData/.test(text) ? [text.replace(/^[ \t-]*[\w.][\w.-]*:(?=\s)/gm, '')] : [];
}

/** What is not plainly of another kind counts as a Secret, as a patch need not say what it is for. */
function secretsIn(value: Plain): string[] {
  if (typeof value === 'string') return isInline(value) && value.includes(': ') ? secretsInText(value) : [];
  if (isList(value)) return value.flatMap(secretsIn);
  if (!isMap(value)) return [];
  const kind = textAt(value, 'kind') ?? textAt(value, 'target', 'kind');
  if (kind !== undefined && !/^(?:Kustomization|Component|.*List|.*Secret.*|Patch.*)$/.test(kind)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (key === 'configMapGenerator') return [];
    return VALUE_KEYS.has(key) ? scalarsIn(item) : secretsIn(item);
  });
}

function scalarsIn(value: Plain): string[] {
  const scalars: string[] = [];
  contains(value, (part) => {
    if (typeof part === 'string' || typeof part === 'number') scalars.push(String(part));
    return false;
  });
  return scalars;
}
