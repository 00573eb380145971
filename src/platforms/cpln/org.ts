import type { Context } from '../../model/context.ts';
import { type Connection, type Target, Unreachable } from '../../model/platform.ts';
import type { StackFacts } from '../../model/resource-type.ts';
import type { PlainMap } from '../../model/value.ts';
import { cached } from '../../support/collections.ts';
import { Limiter } from '../../support/limiter.ts';
import { textAt } from '../../support/pick.ts';
import { Api, hrefOf, Refusal, unlessMissing } from './client/api.ts';
import { addressOf, PLAIN_NAME, type Settings, tokenFor, USUAL_ENDPOINT } from './client/settings.ts';
import { type Kind, kindNamed } from './kinds.ts';
import { identityOf, type Name, parseLink } from './links.ts';

/** All objects of one kind. */
export interface Listing {
  readonly byIdentity: ReadonlyMap<string, PlainMap>;
  /** The names of those that do not say which GVC they are in. */
  readonly adrift: ReadonlySet<string>;
}

export async function connectOrg(target: Target, context: Context): Promise<Org> {
  const [settings, { env }] = [target.settings as Settings, context];
  const url = addressOf(settings.endpoint ?? (env.CPLN_ENDPOINT || USUAL_ENDPOINT));
  const [name, gvc] = [settings.org ?? env.CPLN_ORG, settings.gvc ?? (env.CPLN_GVC || undefined)];
  if (!name)
    throw new Unreachable(
      'no-credentials',
      `no org is set for ${url}; set CPLN_ORG, or give --org or the target's "org"`,
    );
  if (![name, gvc ?? name].every((each) => PLAIN_NAME.test(each)))
    throw new Unreachable('no-binding', 'CPLN_ORG and CPLN_GVC must be plain names');
  const token = await tokenFor(settings, context);
  if (token === undefined)
    throw new Unreachable(
      'no-credentials',
      `there is no token for ${url}/org/${name}; set CPLN_TOKEN, or log in with cpln`,
    );
  const repository = target.repository && ((await target.repository(context)) ?? null);
  return new Org(new Api(url, token, context), { name, gvc, repository }, target, context);
}

export class Org implements Connection {
  readonly api: Api;
  readonly name: string;
  /** For what names none. */
  readonly gvc: string | undefined;
  readonly stack: string;
  readonly environment: string | undefined;
  /** Set if the stack's name comes from a path. Null if its repository cannot be told. */
  readonly repository: string | null | undefined;
  readonly pin: string;
  readonly context: Context;
  /** For the requests that a plan makes about single objects. */
  readonly lookUps: Limiter = new Limiter(8);
  readonly #listings = new WeakMap<object, Map<Kind, Promise<Listing>>>();

  constructor(
    api: Api,
    { name, gvc, repository }: Pick<Org, 'name' | 'gvc' | 'repository'>,
    { stack, environment }: Target,
    context: Context,
  ) {
    this.api = api;
    this.name = name;
    this.gvc = gvc;
    this.stack = stack;
    this.environment = environment;
    this.repository = repository;
    this.pin = `org ${name}${api.url === USUAL_ENDPOINT ? '' : ` at ${new URL(api.url).hostname}`}`;
    this.context = context;
  }

  /** With the default GVC filled in, or else the one that it was last in. */
  whole(name: Name, last?: string): Name {
    if (name.gvc !== undefined || !kindNamed(name.kind)?.isInGvc) return name;
    const gvc = this.gvc ?? last;
    if (gvc === undefined)
      throw new Unreachable('no-binding', 'it names no GVC; write "gvc", give --gvc, or set CPLN_GVC');
    return { ...name, gvc };
  }

  /** The identity by which the stack knows the object, if it does. */
  knownAs(name: Name, { names }: StackFacts): string | undefined {
    const spellings = name.gvc !== undefined && name.gvc === this.gvc ? [name, { ...name, gvc: undefined }] : [name];
    return spellings.map(identityOf).find((identity) => names(identity));
  }

  /** Without a GVC, that of a kind which lives in one is the rollup over all of them. */
  collectionOf({ kind, gvc }: Omit<Name, 'name'>): string {
    return kind === 'org' ? '/org' : `/org/${this.name}${gvc ? `/gvc/${encodeURIComponent(gvc)}` : ''}/${kind}`;
  }

  pathOf(name: Name): string {
    return `${this.collectionOf(name)}/${encodeURIComponent(name.name).replaceAll('%3A', ':')}`;
  }

  /** Undefined only if the server says that it is missing. */
  find(name: Name): Promise<PlainMap | undefined> {
    return this.api.get(this.pathOf(name)).catch(unlessMissing);
  }

  /** Asked for once on each occasion. */
  listing(kind: Kind, { occasion = {} }: StackFacts): Promise<Listing> {
    return cached(
      cached(this.#listings, occasion, () => new Map<Kind, Promise<Listing>>()),
      kind,
      () => this.#list(kind),
    );
  }

  async #list(kind: Kind): Promise<Listing> {
    const asking =
      kind.name === 'org'
        ? this.api.get(`/org/${this.name}`).then((org) => [org])
        : this.api.list(this.collectionOf({ kind: kind.name }));
    const objects = await asking.catch((error: unknown) => {
      if (!(error instanceof Refusal) || error.status !== 404) throw error;
      throw new Refusal(error.status, `${error.message}; check that the org is called ${this.name}`);
    });
    const [byIdentity, adrift] = [new Map<string, PlainMap>(), new Set<string>()];
    for (const object of objects) {
      const [name = '', gvc] = [textAt(object, 'name'), kind.isInGvc ? gvcOf(object) : undefined];
      if (kind.isInGvc && gvc === undefined) adrift.add(name);
      else byIdentity.set(identityOf({ kind: kind.name, gvc, name }), object);
    }
    return { byIdentity, adrift };
  }

  async close(): Promise<void> {}
}

function gvcOf(object: PlainMap): string | undefined {
  const written = hrefOf(object, 'gvc') ?? textAt(object, 'gvc') ?? textAt(object, 'gvc', 'name');
  return written ? (parseLink(written)?.name ?? written) : parseLink(hrefOf(object, 'self') ?? '')?.gvc;
}
