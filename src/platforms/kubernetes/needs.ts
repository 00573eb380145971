import { messageOf } from '../../model/diagnostic.ts';
import type { Need } from '../../model/need.ts';
import { type Inquiry, type Peer, Unreachable } from '../../model/platform.ts';
import { groupBy } from '../../support/collections.ts';
import { afterTrying, signInNeeds } from '../../support/needs.ts';
import { mapAt, textAt } from '../../support/pick.ts';
import { programNeed } from '../../support/programs.ts';
import { findAccess } from './client/access.ts';
import { type Api, ApiError } from './client/api.ts';
import type { Cluster } from './cluster.ts';
import { CRD, definedKind } from './kinds.ts';
import { kindOf } from './manifest.ts';
import { parseGroupKind, SECRET_KEY_TYPE, splitApiVersion } from './names.ts';
import { servingResource } from './read.ts';

/** One kind in one namespace. */
interface Use {
  readonly kind: string;
  readonly version: string;
  readonly namespace: string | undefined;
  /** If the stack has only one there, as a role may be limited to it. */
  readonly name: string | undefined;
  readonly verbs: readonly string[];
}

export async function clusterNeeds(given: Inquiry<Cluster>): Promise<Need[]> {
  const { target, context, resources } = given;
  const isKnown = given.link ?? given.failure;
  const { user } = (isKnown && (await findAccess(target, context).catch(() => undefined))) ?? {};
  const inquiry = await afterTrying(given, ({ api }) => requireAccount(api));
  const needs = signInNeeds(inquiry, {
    name: 'Kubernetes account',
    source: user?.label ?? '',
    hints: {
      credential: 'Log in to the cluster again, or choose another context.',
      target: 'Check KUBECONFIG and the context, and the network to the cluster.',
    },
  });
  const { command, installHint } = user?.entry.exec ?? {};
  if (user && command) {
    const hint = installHint?.trim() || 'The kubeconfig logs in with it. Install it.';
    needs.push(await programNeed([command], hint, { env: context.env, cwd: user.folder }));
  }
  const { link } = inquiry;
  if (link === undefined) return needs;
  const found = await Promise.all([ageOf(link.api), ...usesIn(resources).map((use) => lackFor(use, link))]);
  return [...needs, ...found.flat()];
}

/** Since then, every server publishes its schemas and checks a manifest's fields strictly. */
const LEAST_MINOR = 27;

async function ageOf(api: Api): Promise<Need[]> {
  const answer = await api.request({ path: '/version' }).catch(() => undefined);
  // Some providers write `27+`.
  const minor = Number.parseInt(textAt(answer?.body, 'minor') ?? '', 10);
  if (textAt(answer?.body, 'major') !== '1' || !(minor < LEAST_MINOR)) return [];
  const detail = `the cluster has 1.${minor}, so defaults may show as drift and a misspelt field may be dropped`;
  return [
    { kind: 'target', name: `Kubernetes 1.${LEAST_MINOR}`, status: 'warning', detail, hint: 'Upgrade the cluster.' },
  ];
}

/** A cluster may let in somebody who has no credential at all. Only an account may ask what it is allowed. */
async function requireAccount(api: Api): Promise<void> {
  await mayDo(api, { verb: 'get', resource: 'namespaces' }).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    if (error.message.includes('"system:anonymous"'))
      throw new Unreachable('no-credentials', `${api.server} takes it for nobody`);
  });
}

async function mayDo(api: Api, resourceAttributes: Readonly<Record<string, string>>): Promise<boolean> {
  const { body } = await api.request({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    body: { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec: { resourceAttributes } },
  });
  return mapAt(body, 'status').allowed === true;
}

/** A kind that the stack's own CRD brings cannot be asked about yet. */
function usesIn(resources: readonly Peer[]): Use[] {
  const own = new Set(resources.filter(({ spec }) => kindOf(spec) === CRD).map(({ spec }) => definedKind(spec)));
  const uses = resources.flatMap(({ type, spec }): Use | [] => {
    const isRead = type === SECRET_KEY_TYPE;
    const [kind, names] = isRead ? ['Secret', spec] : [kindOf(spec), mapAt(spec, 'metadata')];
    if (kind === undefined || own.has(kind) || (names.namespace && typeof names.namespace === 'object')) return [];
    return {
      kind,
      version: splitApiVersion(textAt(spec, 'apiVersion') ?? 'v1').version,
      namespace: textAt(names, 'namespace') || undefined,
      name: textAt(names, 'name'),
      verbs: isRead ? ['get'] : ['get', 'create', 'patch', 'delete'],
    };
  });
  const alike = groupBy(uses, ({ name, ...rest }) => JSON.stringify(rest));
  return Array.from(alike.values(), ([first, second]) => (second ? { ...first, name: undefined } : first));
}

async function lackFor({ kind, version, verbs, name = '', ...use }: Use, cluster: Cluster): Promise<Need[]> {
  const { api } = cluster;
  try {
    const served = await servingResource(
      cluster,
      { ...parseGroupKind(kind), namespace: undefined, name },
      version,
      true,
    );
    if (served === undefined) return [];
    const namespace = served.isNamespaced ? (use.namespace ?? api.namespace) : '';
    const about = { group: served.group, resource: served.plural, namespace, name };
    const allowed = await Promise.all(verbs.map((verb) => mayDo(api, { ...about, verb })));
    const denied = verbs.filter((_, index) => !allowed[index]);
    if (denied.length === 0) return [];
    const canPlan = !denied.includes('get');
    return [
      {
        kind: 'credential',
        name: `rights to ${served.plural}${namespace && ` in ${namespace}`}`,
        status: canPlan ? 'warning' : 'missing',
        detail: `the account may not ${denied.join(', ')}`,
        hint: `${canPlan ? 'A plan and a capture work. For an apply, bind' : 'Bind'} it to a role that allows that.`,
      },
    ];
  } catch (error) {
    const found = { kind: 'target', name: kind, detail: messageOf(error) } as const;
    return error instanceof Unreachable && error.reason === 'unsupported-kind'
      ? [{ ...found, status: 'missing', hint: 'Install what serves it, or correct "apiVersion" and "kind".' }]
      : [{ ...found, status: 'unchecked' }];
  }
}
