import { sha256 } from '../../model/bytes.ts';
import { fail, messageOf, UserError } from '../../model/diagnostic.ts';
import { Unreachable } from '../../model/platform.ts';
import type { Store } from '../../model/store.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import {
  type Api,
  ApiError,
  type ApiRequest,
  type ApiResponse,
  isQuotaBusy,
} from '../../platforms/kubernetes/client/api.ts';
import { listAt, textAt } from '../../support/pick.ts';
import { Lock, type Timing } from './lock.ts';
import { ageOf, Hiccup, patiently, type Shelf } from './shelf.ts';
import { type Home, sharedStore } from './store.ts';

export interface KubernetesStoreOptions extends Timing {
  /** Which of the states under the name, as `Location.stateName` calls it. `default` is that of a trueup.yaml. */
  readonly stateName?: string | undefined;
  /** Each Secret gets these when it is made. */
  readonly labels?: Readonly<Record<string, string>> | undefined;
  readonly ownerReferences?: readonly PlainMap[] | undefined;
}

const TYPE = 'trueup.dev/state';
const MANAGER = 'trueup';
/** A head has the first, and the annotation. A piece has the second. */
const HOME_LABEL = 'trueup.dev/state-home';
const PIECE_LABEL = 'trueup.dev/state-piece-of';
const NAME_ANNOTATION = 'trueup.dev/state-name';

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const RIGHTS = 'The account needs get, list, create, patch and delete on Secrets in that namespace, which must exist.';

/** A state in the Secrets of one namespace. `name` may be any text. */
export function kubernetesStore(
  api: Api,
  namespace: string,
  name: string,
  options: KubernetesStoreOptions = {},
): Store {
  return sharedStore(new SecretShelf(api, namespace, name, options), options);
}

/** Deletes each Secret of a state. It is refused while another holds the lock, and may be repeated if it is cut short. */
export async function removeKubernetesState(
  api: Api,
  namespace: string,
  name: string,
  options: KubernetesStoreOptions = {},
): Promise<void> {
  const shelf = new SecretShelf(api, namespace, name, options);
  if ((await patiently(() => shelf.readHead())) === undefined) return;
  const lock = await Lock.take(shelf, 'its removal', options);
  try {
    const pieces = await patiently(() => shelf.pieceNames());
    await lock.commit({ pieces: [], tail: '' });
    for (const piece of pieces) await patiently(() => shelf.deletePiece(piece));
    await lock.commit({});
    await patiently(() => shelf.deleteHead());
  } finally {
    await lock.release(true);
  }
}

export function kubernetesHome(api: Api, namespace: string, name: string, timing: Timing): Home {
  return {
    open: (stateName) => kubernetesStore(api, namespace, name, { ...timing, stateName }),
    names: () => patiently(() => new SecretShelf(api, namespace, name, {}).stateNames()),
    close: () => api.close(),
  };
}

/** Fit for a label's value and for a name, whatever the text. */
function tagOf(...parts: string[]): string {
  const words =
    parts
      .join('-')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  return `${words.join('-').slice(0, 40)}-${sha256(JSON.stringify(parts)).slice(0, 12)}`.replace(/^-|-(?=-)/g, '');
}

class SecretShelf implements Shelf {
  readonly location: string;
  readonly #api: Api;
  readonly #path: string;
  readonly #options: KubernetesStoreOptions;
  readonly #stateName: string;
  readonly #homeTag: string;
  readonly #tag: string;
  readonly #head: string;

  constructor(api: Api, namespace: string, name: string, options: KubernetesStoreOptions) {
    this.#api = api;
    this.#path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
    this.#options = options;
    this.#stateName = options.stateName ?? 'default';
    this.#homeTag = tagOf(name);
    this.#tag = tagOf(name, this.#stateName);
    this.#head = `trueup-state-${this.#tag}`;
    this.location = `kubernetes://${namespace}/${name}/${this.#stateName}`;
  }

  async readHead(): ReturnType<Shelf['readHead']> {
    const answer = await this.#get(this.#head);
    if (answer === undefined) return undefined;
    const { body, date } = answer;
    const managers = listAt(body, 'metadata', 'managedFields');
    const own = managers.filter((entry) => textAt(entry, 'manager') === MANAGER);
    // One that was restored from a backup has another writer.
    const times = (own.length > 0 ? own : managers).flatMap((entry) => textAt(entry, 'time') ?? []);
    return { data: dataOf(body), version: versionOf(body), ageMs: ageOf(times.toSorted().at(-1), date) };
  }

  async swapHead(data: Buffer, version: string | undefined): Promise<string | undefined> {
    const answer = await (version === undefined
      ? this.#create(this.#head, data, { [HOME_LABEL]: this.#homeTag }, false)
      : this.#ask([404, 409], {
          method: 'PATCH',
          path: `${this.#path}/${this.#head}`,
          query: { fieldManager: MANAGER },
          contentType: 'application/merge-patch+json',
          body: { metadata: { resourceVersion: version }, data: { gzip: data.toString('base64') } },
        }));
    return answer && versionOf(answer.body);
  }

  async deleteHead(): Promise<void> {
    await this.#ask([404], { method: 'DELETE', path: `${this.#path}/${this.#head}` });
  }

  async readPiece(name: string): Promise<Buffer | undefined> {
    const answer = await this.#get(`${this.#head}.${name}`);
    return answer && dataOf(answer.body);
  }

  async writePiece(name: string, data: Buffer): Promise<void> {
    await this.#create(`${this.#head}.${name}`, data, { [PIECE_LABEL]: this.#tag }, true);
  }

  async deletePiece(name: string): Promise<void> {
    await this.#ask([404], { method: 'DELETE', path: `${this.#path}/${this.#head}.${name}` });
  }

  async pieceNames(): Promise<string[]> {
    const names = (await this.#list(PIECE_LABEL, this.#tag)).map((item) => textAt(item, 'metadata', 'name') ?? '');
    return names.filter((name) => name.startsWith(`${this.#head}.`)).map((name) => name.slice(this.#head.length + 1));
  }

  /** Of all the states under the same name. */
  async stateNames(): Promise<string[]> {
    const heads = await this.#list(HOME_LABEL, this.#homeTag);
    return heads.flatMap((item) => textAt(item, 'metadata', 'annotations', NAME_ANNOTATION) ?? []);
  }

  #get(name: string): Promise<ApiResponse | undefined> {
    return this.#ask([404], { path: `${this.#path}/${encodeURIComponent(name)}` });
  }

  #create(name: string, data: Buffer, own: PlainMap, immutable: boolean): Promise<ApiResponse | undefined> {
    const { labels, ownerReferences = [] } = this.#options;
    const annotations = { [NAME_ANNOTATION]: this.#stateName };
    const metadata = { name, labels: { ...labels, ...own }, annotations, ownerReferences };
    const body = { apiVersion: 'v1', kind: 'Secret', type: TYPE, metadata, immutable };
    return this.#ask([409], {
      method: 'POST',
      path: this.#path,
      query: { fieldManager: MANAGER },
      body: { ...body, data: { gzip: data.toString('base64') } },
    });
  }

  async #list(label: string, value: string): Promise<readonly Plain[]> {
    const query = { labelSelector: `${label}=${value}` };
    return listAt((await this.#ask([], { path: this.#path, query, accept: METADATA_ONLY }))?.body, 'items');
  }

  /** Undefined if the API server itself, and not a proxy before it, answers with one of the `expected` statuses. */
  async #ask(expected: readonly number[], request: ApiRequest): Promise<ApiResponse | undefined> {
    try {
      return await this.#api.request(request);
    } catch (error) {
      if (error instanceof UserError) throw error;
      const refusal = `cannot use the state in ${this.location}: ${messageOf(error)}`;
      if (error instanceof Unreachable && error.reason !== 'read-failed') fail(refusal);
      if (!(error instanceof ApiError) || error.status >= 500 || error.status === 429 || isQuotaBusy(error))
        throw new Hiccup(this.location, messageOf(error));
      return error.body && expected.includes(error.status) ? undefined : fail(refusal, RIGHTS);
    }
  }
}

function dataOf(secret: PlainMap): Buffer {
  return Buffer.from(textAt(secret, 'data', 'gzip') ?? '', 'base64');
}

function versionOf(secret: PlainMap): string {
  return textAt(secret, 'metadata', 'resourceVersion') as string;
}
