/** The kubeconfig files through which resources reach their clusters, and beside them their signing keys. */
import { hash } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, isError, messageOf } from '../../model/diagnostic.ts';
import type { Access } from '../../platforms/kubernetes/client/access.ts';
import type { Api } from '../../platforms/kubernetes/client/api.ts';
import { type KubeconfigFile, kubeconfigSchema } from '../../platforms/kubernetes/client/kubeconfig-schema.ts';
import { readPem } from '../../platforms/kubernetes/client/pem.ts';
import { isNotFound, objectPath } from '../../platforms/kubernetes/find.ts';
import type { Clock } from '../../support/clock.ts';
import { cached } from '../../support/collections.ts';
import { textAt } from '../../support/pick.ts';
import { readYaml } from '../../support/yaml/read.ts';
import type { Host } from './kind.ts';
import { SERVICE_ACCOUNTS } from './objects.ts';
import type { Resource } from './resource.ts';

export interface KubeconfigSettings extends Pick<Host, 'log'> {
  readonly api: Api;
  /** The operator's own. */
  readonly cluster: Access['cluster'];
  readonly clock: Clock;
  /** Emptied first. */
  readonly folder: string;
}

/** One token serves all resources that act as the account. */
interface Account {
  readonly namespace: string;
  readonly name: string;
  /** Their uids. */
  readonly users: Set<string>;
  token?: { readonly at: number; readonly written: Promise<void> } | undefined;
  cancelRenewal?: () => void;
}

const TOKEN_SECONDS = 3600;
const RENEWAL_MS = 300_000;
/** An account that was deleted and made again does not take its old tokens, so a run starts with a young one. */
const YOUNG_MS = 30_000;
const LEADS_OUTSIDE = ['exec', 'tokenFile', 'client-certificate', 'client-key', 'certificate-authority'];

export class Kubeconfigs {
  readonly #settings: KubeconfigSettings;
  /** By the name of its file. */
  readonly #accounts = new Map<string, Account>();
  /** By uid, the files of the accounts that it has used. */
  readonly #used = new Map<string, Set<string>>();

  constructor(settings: KubeconfigSettings) {
    this.#settings = settings;
    rmSync(settings.folder, { recursive: true, force: true });
    mkdirSync(settings.folder, { recursive: true, mode: 0o700 });
  }

  async ofAccount({ namespace, uid }: Resource, name: string): Promise<string> {
    const file = hash('sha256', `${namespace}/${name}`);
    const account = cached(this.#accounts, file, (): Account => ({ namespace, name, users: new Set() }));
    account.users.add(uid);
    cached(this.#used, uid, () => new Set<string>()).add(file);
    const isYoung = account.token !== undefined && this.#settings.clock.now() - account.token.at < YOUNG_MS;
    await (isYoung ? account.token?.written : this.#renew(file, account));
    return join(this.#settings.folder, file);
  }

  /** What is written is what was checked, and not the text. */
  ofText({ uid }: Resource, text: string, { label, isTrusted }: { label: string; isTrusted: boolean }): string {
    const { documents, diagnostics } = readYaml(label, text, { lastKeyWins: true, looseIndentation: true });
    const config = diagnostics.some(isError) ? undefined : kubeconfigSchema.safeParse(documents[0]).data;
    if (config === undefined) fail(`${label} is not valid`, 'Check it with `kubectl config view`.');
    if (config['current-context'] === undefined) fail(`${label} has no current context`, 'Set one.');
    if (!isTrusted) checkSelfContained(config, label);
    return this.#write(uid, JSON.stringify(config));
  }

  keepKey({ uid }: Resource, text: string): string {
    return this.#write(`${uid}.key`, text);
  }

  release({ uid }: Resource): void {
    const unused = [uid, `${uid}.key`];
    for (const file of this.#used.get(uid) ?? []) {
      const account = this.#accounts.get(file);
      if (!account?.users.delete(uid) || account.users.size > 0) continue;
      account.cancelRenewal?.();
      this.#accounts.delete(file);
      unused.push(file, `${file}.token`);
    }
    this.#used.delete(uid);
    for (const file of unused) rmSync(join(this.#settings.folder, file), { force: true });
  }

  #renew(file: string, account: Account): Promise<void> {
    const { clock, log } = this.#settings;
    const written = this.#writeAccount(file, account);
    account.token = { at: clock.now(), written };
    written.catch(() => (account.token = undefined));
    account.cancelRenewal?.();
    account.cancelRenewal = clock.at(clock.now() + RENEWAL_MS, () => {
      this.#renew(file, account).catch((error: unknown) => log('warning', `cannot renew a token: ${messageOf(error)}`));
    });
    return written;
  }

  async #writeAccount(file: string, { namespace, name, users }: Account): Promise<void> {
    const { api, cluster: own } = this.#settings;
    const spot = { resource: SERVICE_ACCOUNTS, namespace, name };
    const { body } = await api
      .request({
        method: 'POST',
        path: `${objectPath(spot)}/token`,
        body: { spec: { expirationSeconds: TOKEN_SECONDS } },
      })
      .catch((error: unknown) => {
        if (!isNotFound(error, spot)) throw error;
        return fail(`there is no ServiceAccount ${namespace}/${name}`, 'Create it, or correct "serviceAccountName".');
      });
    if (users.size === 0) return;
    const authority = readPem(own, 'certificate-authority');
    const cluster = {
      ...own.entry,
      'certificate-authority': undefined,
      'certificate-authority-data': authority && Buffer.from(authority).toString('base64'),
    };
    const user = { tokenFile: this.#write(`${file}.token`, textAt(body, 'status', 'token') ?? '') };
    const config: KubeconfigFile = {
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      clusters: [{ name, cluster }],
      users: [{ name, user }],
    };
    this.#write(file, JSON.stringify(config));
  }

  /** A run may be reading it. */
  #write(file: string, text: string): string {
    const path = join(this.#settings.folder, file);
    writeFileSync(`${path}.new`, text, { mode: 0o600 });
    renameSync(`${path}.new`, path);
    return path;
  }
}

function checkSelfContained({ clusters = [], users = [] }: KubeconfigFile, label: string): void {
  const entries = [...clusters.map(({ cluster }) => cluster), ...users.map(({ user }) => user)];
  const given = entries.flatMap((entry) => Object.entries(entry ?? {})).filter(([, value]) => value !== undefined);
  const key = given.find(([name]) => LEADS_OUTSIDE.includes(name))?.[0];
  if (key !== undefined) {
    const hint = 'Put the credentials themselves in it, as a token or with the keys that end in -data.';
    fail(`${label} has "${key}", which leads to the operator's own files or programs`, hint);
  }
  // Such a server takes no credentials, so it would lend those of a proxy beside the operator.
  if (clusters.some(({ cluster }) => !cluster?.server?.startsWith('https://'))) {
    fail(`${label} has a server that does not start with https://`, "Give the API server's own address.");
  }
}
