/** The files of Secrets and other sensitive objects. Nothing here returns a text that holds a value in clear. */
import { createHmac } from 'node:crypto';
import { KUBECTL_YAML } from '../../formats/manifests/documents.ts';
import { mistakesIn } from '../../formats/manifests/mistakes.ts';
import { valueAt, withValueAt } from '../../model/field-path.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { canonical, equal, type PlainMap } from '../../model/value.ts';
import { identityOf, nameOf } from '../../platforms/kubernetes/names.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { secretValuesIn } from '../../platforms/kubernetes/secret-values.ts';
import { Undecryptable } from '../../support/sops/age.ts';
import { SopsFile } from '../../support/sops/file.ts';
import { ageEntries, hasOnlyAgeKeys, metadataOf } from '../../support/sops/metadata.ts';
import { newDocument } from '../../support/yaml/new-document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { unmirroredPaths } from '../content.ts';
import type { Mirrored } from '../model.ts';
import type { Home } from './catalogue.ts';
import { UNREADABLE } from './documents.ts';
import { revise, type Upsert, withNamespace } from './revise.ts';
import { type FolderSettings, ObjectRefused } from './settings.ts';

export const RULE_FILE = '.sops.yaml';

const SECRET_KEYS = ['data', 'stringData'];
const CLEAR_KEYS = new Set(['apiVersion', 'kind', 'metadata', 'type', 'immutable']);
const DIGEST_KEY = 'trueup_digest';
/** Those that the mirror itself added, and so takes away again once they leave its config. */
const OWN_RECIPIENTS_KEY = 'trueup_recipients';

const sensitiveKeys = (document: PlainMap): string[] => Object.keys(document).filter((key) => !CLEAR_KEYS.has(key));
const regexFor = (keys: readonly string[]): string =>
  `^(${[...new Set(keys)].map((key) => key.replace(/\W/g, '\\$&')).join('|')})$`;

/** It lets `sops` make more files like the mirror's. */
function ruleFile(recipients: string): string {
  const rule = {
    path_regex: '\\.sops\\.ya?ml$',
    encrypted_regex: regexFor(SECRET_KEYS),
    age: recipients,
  };
  return newDocument({ creation_rules: [rule] }, KUBECTL_YAML);
}

/** The rule file's new text. Undefined if it is up to date, or if somebody has made it their own. */
export function revisedRules(old: string | undefined, { encryption }: FolderSettings): string | undefined {
  const text = ruleFile(encryption.recipients.join(','));
  const isOwn = old === undefined || old === ruleFile(/\bage1[\w,]+/.exec(old)?.[0] ?? '');
  return isOwn && text !== old && encryption.recipients.length > 0 ? text : undefined;
}

/** Some tools keep a copy of the whole object in an annotation, which is not encrypted. */
function withoutCopies(content: PlainMap): PlainMap {
  const values = new KnownSecrets();
  values.add(secretValuesIn(content));
  const isCopy = (text: string): boolean =>
    values.foundIn(text) || sensitiveKeys(content).some((key) => text.includes(`"${key}":`)) || text.startsWith('H4sI');
  const annotations = Object.entries(mapAt(content, 'metadata', 'annotations')).filter(
    ([, text]) => !isCopy(text as string),
  );
  return withValueAt(
    content,
    ['metadata', 'annotations'],
    annotations.length > 0 ? Object.fromEntries(annotations) : undefined,
  ) as PlainMap;
}

/** Its key is not in Git, so it gives a guesser nothing to test against. The MAC ties it to this very ciphertext. */
function digestOf({ uid, content }: Mirrored, mac: string, { encryption }: FolderSettings): string {
  return createHmac('sha256', uid + encryption.pepper)
    .update(canonical([content, mac]))
    .digest('base64url');
}

export async function sealNew(
  object: Mirrored,
  document: PlainMap,
  settings: FolderSettings,
  others: readonly string[] = [],
): Promise<string> {
  const safe = withoutCopies(document);
  const sealing = {
    recipients: [...new Set([...others, ...settings.encryption.recipients])],
    encryptedRegex: regexFor([...SECRET_KEYS, ...sensitiveKeys(safe)]),
    notes: (mac: string) => ({
      [DIGEST_KEY]: digestOf(object, mac, settings),
      [OWN_RECIPIENTS_KEY]: settings.encryption.recipients.join(','),
    }),
  };
  const text = await SopsFile.create(safe, sealing, settings.now(), KUBECTL_YAML).catch(() => {
    throw new ObjectRefused('it could not be encrypted');
  });
  const [sealed] = readYaml('', text, KUBECTL_YAML).documents;
  if (mistakesIn(mapAt(sealed)).length === 0 && identityOf(nameOf(mapAt(sealed))) === identityOf(nameOf(safe)))
    return text;
  throw new ObjectRefused(UNREADABLE);
}

/** The file's new text, which is the old one if the object has not changed. */
export async function reseal(text: string, home: Home, change: Upsert, settings: FolderSettings): Promise<string> {
  const documents = readYaml(home.path, text, KUBECTL_YAML).documents.map((document) => mapAt(document));
  const index = documents.findIndex((document) => identityOf(nameOf(document)) === identityOf(home.written));
  const metadata = metadataOf(documents[index]) ?? {};
  const recipients = ageEntries(metadata).map(({ recipient }) => recipient);
  const isReplaceable = documents.length === 1 && hasOnlyAgeKeys(metadata) && settings.isSensitive(change.collection);
  const wanted = settings.encryption.recipients;
  const own = textAt(metadata, OWN_RECIPIENTS_KEY)?.split(',') ?? [];
  const others = recipients.filter((recipient) => !own.includes(recipient));
  const needsNewKey =
    isReplaceable &&
    wanted.length > 0 &&
    (wanted.some((recipient) => !recipients.includes(recipient)) ||
      own.some((recipient) => !wanted.includes(recipient)));

  const file = needsNewKey ? undefined : await open(text, home, settings);
  if (file !== undefined) return editInPlace(file, index, home, change, settings) ?? text;
  if (!isReplaceable || change.patch) throw new ObjectRefused(`${home.path} can be edited only with its age key`);
  if (!needsNewKey && metadata[DIGEST_KEY] === digestOf(change, textAt(metadata, 'mac') ?? '', settings)) return text;

  const { sops, ...old } = documents[0] as PlainMap;
  const document = unmirroredPaths(old)
    .filter(([key]) => key === 'metadata')
    .reduce(
      (rest, path) => withValueAt(rest, path, valueAt(old, path)) as PlainMap,
      withNamespace(change.content, home.written.namespace),
    );
  return sealNew(change, document, settings, others);
}

function editInPlace(
  file: SopsFile,
  index: number,
  home: Home,
  change: Upsert,
  settings: FolderSettings,
): string | undefined {
  const written = file.documents[index] as PlainMap;
  const safe =
    change.content && settings.isSensitive(change.collection)
      ? { ...change, content: withoutCopies(change.content), before: change.before && withoutCopies(change.before) }
      : change;
  const { document, entries } = revise(written, safe, home.route);
  if (entries.length > 0) throw new ObjectRefused(`what has changed is set by ${entries[0]?.file}, in clear`);
  if (equal(document, written)) return undefined;
  const clearKey = settings.isSensitive(change.collection)
    ? sensitiveKeys(document).find((key) => !file.encrypts([key]))
    : undefined;
  if (clearKey !== undefined) throw new ObjectRefused(`${home.path} does not encrypt "${clearKey}"`);
  const edited = file.withDocument(index, document, settings.now());
  if (edited === undefined) throw new ObjectRefused(`there is no way to write the change into ${home.path}`);
  return edited;
}

async function open(text: string, { path }: Home, { encryption }: FolderSettings): Promise<SopsFile | undefined> {
  try {
    return await SopsFile.open(text, encryption.identities, KUBECTL_YAML);
  } catch (error) {
    if (!(error instanceof Undecryptable)) throw error;
    if (error.lacksKey) return undefined;
    throw new ObjectRefused(`cannot decrypt ${path}: ${error.message}`);
  }
}
