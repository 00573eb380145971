import { readFileSync } from 'node:fs';
import { dirname, posix, resolve } from 'node:path';
import { checkBranchName } from '../../git/repository.ts';
import { parseRepositoryUrl, type RepositoryUrl } from '../../git/url.ts';
import { type Diagnostic, didYouMean, type Origin, problem, UserError } from '../../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../../model/field-path.ts';
import type { Plain } from '../../model/value.ts';
import { checkShape, readConfigFile } from '../../support/config-file.ts';
import { diagnosticsOf } from '../../support/problems.ts';
import { systemReason } from '../../support/source-files.ts';
import { ambiguityOf, placementProblem } from '../folder/placement.ts';
import { TEMPLATE_NAMES } from '../messages/messages.ts';
import { typeName } from '../model.ts';
import { namespacesOf, rulesOf } from '../watch/selection.ts';
import { type ClusterKeys, MIRROR_SCHEMA, type MirrorKeys, type RepositoryKeys, type TargetKeys } from './schema.ts';

/** A config that has been checked. */
export interface MirrorConfig extends Pick<MirrorKeys, 'server' | 'audit'> {
  /** Where its paths start. */
  readonly folder: string;
  readonly clusters: Readonly<Record<string, ClusterKeys>>;
  readonly repositories: Readonly<Record<string, RepositoryKeys>>;
  readonly targets: readonly TargetConfig[];
}

export interface TargetConfig extends TargetKeys {
  readonly name: string;
  readonly cluster: string;
  readonly repository: string;
  readonly url: RepositoryUrl;
  readonly soleNamespace: string | undefined;
  readonly recipients: readonly string[];
  readonly identities: readonly string[];
  readonly ownSecrets?: readonly string[];
}

const NAME = /^[a-z\d][\w.-]*$/i;
const TYPE = /^(?:([a-z\d.-]+)\/)?v\w+\/([a-z\d-]+)$/;

/** Whether a type is written only encrypted. */
export function isSensitiveType({ sensitive = [] }: TargetKeys, group: string, resource: string): boolean {
  return ['secrets', ...sensitive].includes(typeName(group, resource));
}

/** From the repository's root, which is itself the empty text. */
export function folderPath(written: string): string {
  return posix.normalize(written).replace(/^\.\/?$|\/$/, '');
}

export async function readConfig(path: string): Promise<MirrorConfig> {
  const { written, locate } = await readConfigFile(path);
  return checkConfig(written, dirname(path), locate);
}

/** Throws a `UserError` with every problem. */
export async function checkConfig(
  written: Plain,
  folder: string,
  locate: (path: FieldPath) => Origin | undefined,
): Promise<MirrorConfig> {
  checkShape(MIRROR_SCHEMA, written, locate);
  const checker = new Checker(written as unknown as MirrorKeys, folder, locate);
  const config = await checker.config();
  if (checker.problems.length > 0) throw new UserError(checker.problems);
  return config;
}

class Checker {
  readonly problems: Diagnostic[] = [];
  readonly #keys: MirrorKeys;
  readonly #folder: string;
  readonly #locate: (path: FieldPath) => Origin | undefined;

  constructor(keys: MirrorKeys, folder: string, locate: (path: FieldPath) => Origin | undefined) {
    this.#keys = keys;
    this.#folder = folder;
    this.#locate = locate;
  }

  async config(): Promise<MirrorConfig> {
    const { server, audit, clusters = { default: {} }, repositories, targets } = this.#keys;
    for (const [section, entries] of Object.entries({ clusters, repositories, targets })) {
      if (Object.keys(entries).length === 0) this.#report([section], 'is empty', 'Add an entry.');
      for (const name of Object.keys(entries).filter((each) => !NAME.test(each)))
        this.#report([section, name], 'cannot be a name', 'Use letters, digits, ".", "_" and "-".');
    }
    if ((server?.certificate === undefined) !== (server?.key === undefined))
      this.#report(['server'], 'needs both "certificate" and "key"', 'Add the other.');
    const audited = Object.entries(clusters).filter(([, { auditTokenFile }]) => auditTokenFile !== undefined);
    if (audit && audited.length === 0)
      this.#report(['audit'], 'serves no cluster', 'Give a cluster an "auditTokenFile".');
    for (const [name] of audit ? [] : audited)
      this.#report(
        ['clusters', name, 'auditTokenFile'],
        'needs "audit"',
        'Add it, with "listen", "certificate" and "key".',
      );

    const checked: TargetConfig[] = [];
    const urls = new Map(
      Object.entries(repositories).map(([name, { url }]) => [
        name,
        this.#attempt(['repositories', name, 'url'], () => parseRepositoryUrl(url, this.#folder)),
      ]),
    );
    for (const [name, keys] of Object.entries(targets)) {
      const at = ['targets', name];
      const cluster = this.#choose([...at, 'cluster'], keys.cluster, Object.keys(clusters));
      const repository = this.#choose([...at, 'repository'], keys.repository, Object.keys(repositories));
      checked.push({
        ...keys,
        name,
        cluster,
        repository,
        url: urls.get(repository) as RepositoryUrl,
        ...(await this.#target(at, keys)),
      });
    }
    return { ...this.#keys, folder: this.#folder, clusters, targets: checked };
  }

  async #target(
    at: FieldPath,
    keys: TargetKeys,
  ): Promise<Pick<TargetConfig, 'path' | 'soleNamespace' | 'recipients' | 'identities'>> {
    for (const key of ['branch', 'parentBranch'] as const)
      this.#attempt([...at, key], () => checkBranchName(keys[key] ?? 'main'));
    const path = folderPath(keys.path);
    if (/^\/|(?:^|\/)\.(?:\.|git)(?:\/|$)|[\\\p{Cc}]/iu.test(keys.path))
      this.#report(
        [...at, 'path'],
        'must be a folder inside the repository',
        'Write it like clusters/prod, or "." for the root.',
      );
    const [soleNamespace, ...others] = namespacesOf(rulesOf(keys)) ?? [undefined];
    const sole = others.length === 0 ? soleNamespace : undefined;
    if (keys.serializeNamespace === false && sole === undefined) {
      this.#report(
        [...at, 'serializeNamespace'],
        'can be false only for a target that reads one namespace',
        'Remove it, or make a target for each.',
      );
    }
    for (const name of TEMPLATE_NAMES) {
      const text = keys.messages?.[name];
      const found = text && (await import('../messages/check.ts')).templateProblem(name, text);
      if (found) this.#report([...at, 'messages', name], found.message, found.hint);
    }
    this.#placement(at, keys, sole !== undefined);
    return { path, soleNamespace: sole, ...(await this.#encryption([...at, 'encryption'], keys)) };
  }

  #placement(at: FieldPath, keys: TargetKeys, hasOneNamespace: boolean): void {
    const { byType = {}, default: fallback } = keys.placement ?? {};
    const check = (place: FieldPath, template: string, sensitive: 'one type' | 'some types' | false): void => {
      const fault = placementProblem(template);
      const lacking = sensitive
        ? ambiguityOf(template, { type: sensitive === 'one type', namespace: hasOneNamespace })
        : [];
      if (fault !== undefined)
        this.#report([...at, 'placement', ...place], fault, 'Write it like {namespace}/{resource}/{name}.yaml.');
      else if (lacking.length > 0) {
        this.#report(
          [...at, 'placement', ...place],
          'could put an encrypted object in a file with another',
          `Add ${lacking.join(' and ')}, or give such types a template under "byType".`,
        );
      }
    };
    const placed = new Set<string>();
    for (const [type, template] of Object.entries(byType)) {
      const [, group = '', resource] = TYPE.exec(type) ?? [];
      if (resource === undefined)
        this.#report(
          [...at, 'placement', 'byType', type],
          'names no type',
          'Write it like apps/v1/deployments or v1/secrets.',
        );
      else check(['byType', type], template, isSensitiveType(keys, group, resource) && 'one type');
      placed.add(typeName(group, resource));
    }
    const unplaced = keys.encryption ? ['secrets', ...(keys.sensitive ?? [])].filter((type) => !placed.has(type)) : [];
    if (fallback !== undefined)
      check(['default'], fallback, unplaced.length > 0 && (unplaced.length > 1 ? 'some types' : 'one type'));
  }

  async #encryption(
    at: FieldPath,
    { encryption }: TargetKeys,
  ): Promise<Pick<TargetConfig, 'recipients' | 'identities'>> {
    if (encryption === undefined) return { recipients: [], identities: [] };
    const { identitiesIn, isRecipient, recipientOf } = await import('../../support/sops/age.ts');
    const { recipients = [], identityFile } = encryption;
    for (const [index, recipient] of recipients.entries())
      if (!isRecipient(recipient))
        this.#report([...at, 'recipients', index], 'is not a public age key', 'Give one that starts with age1.');
    try {
      const identities =
        identityFile === undefined ? [] : identitiesIn(readFileSync(resolve(this.#folder, identityFile), 'utf8'));
      if (identities.length === 0 && (identityFile !== undefined || recipients.length === 0))
        this.#report(at, 'has no age key', 'Give "recipients", or an "identityFile" from age-keygen.');
      return {
        identities,
        recipients: [...new Set([...recipients, ...(await Promise.all(identities.map(recipientOf)))])],
      };
    } catch (error) {
      this.#report([...at, 'identityFile'], `cannot be read: ${systemReason(error)}`, 'Give a file from age-keygen.');
      return { recipients, identities: [] };
    }
  }

  #choose(at: FieldPath, given: string | undefined, names: readonly string[]): string {
    const name = given ?? (names.length === 1 ? names[0] : undefined) ?? '';
    if (names.includes(name) || names.length === 0) return name;
    this.#report(
      at,
      given === undefined ? 'is needed, as there are several' : 'names none that is declared',
      didYouMean(name, names) ?? `Use one of: ${names.join(', ')}.`,
    );
    return name;
  }

  #attempt<T>(at: FieldPath, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.problems.push(...diagnosticsOf(error).map((found) => ({ ...found, origin: this.#locate(at) })));
      return undefined;
    }
  }

  #report(at: FieldPath, message: string, hint: string): void {
    this.problems.push(problem(`"${formatPath(at)}" ${message}`, hint, this.#locate(at)));
  }
}
