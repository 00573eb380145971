import { type Diagnostic, problem } from '../../model/diagnostic.ts';
import type { LoadRequest, Source } from '../../model/format.ts';
import type { PlainMap } from '../../model/value.ts';
import { plainSource } from '../manifests/plain-source.ts';
import { catalogOf } from './catalog.ts';
import type { Claim } from './claim.ts';
import { Collection } from './collection.ts';
import { Drafting } from './drafting.ts';
import { declareComponent } from './github/component.ts';
import { declareSettings, declareWebhook } from './github/organization.ts';
import { declareGroup, declareUser } from './github/people.ts';
import { ARGO_NAMESPACE, declareApplication, declareSecrets } from './kubernetes.ts';
import { lifecycleOf } from './policy.ts';
import { checkFamilies, checkReferences } from './references.ts';
import { checkStateKeys, declareWorkspace } from './workspace/workspace.ts';

/** The other kinds are only in the catalog. */
const DECLARERS: Readonly<Record<string, (drafting: Drafting, claim: Claim, block: PlainMap) => void | Promise<void>>> =
  {
    ComponentClaim: declareComponent,
    GroupClaim: declareGroup,
    UserClaim: declareUser,
    OrgSettingsClaim: declareSettings,
    OrgWebhookClaim: declareWebhook,
    TFWorkspaceClaim: declareWorkspace,
    SecretsClaim: declareSecrets,
    ArgoDeployClaim: declareApplication,
  };

export async function load(request: LoadRequest): Promise<Source> {
  const { path, context, parent, defaults, options } = request;
  const collection = await Collection.read(path, context.files, context.confinement?.root);
  const inherited = await Promise.all((parent?.targets ?? []).flatMap((name) => parent?.target?.(name) ?? []));
  const drafting = new Drafting(request, collection, inherited);
  if (options?.org !== undefined) drafting.org(options.org);
  checkFamilies(collection);
  checkStateKeys(collection);
  for (const claim of collection.claims) {
    checkReferences(collection, claim);
    const [block, declare] = [claim.block, DECLARERS[claim.kind]];
    if (block === undefined || declare === undefined) continue;
    drafting.lifecycles.set(claim, await lifecycleOf(claim, defaults));
    await declare(drafting, claim, block);
  }

  const { problems, strays, folder, doubt } = collection;
  problems.add([...refusedOptions(request), ...[...strays.values()].flat()]);
  return plainSource(request, path, folder, {
    declarations: [...drafting.declarations.values()],
    targets: [...drafting.targets.values()],
    catalog: () => catalogOf(collection),
    diagnostics: problems.all,
    doubt,
  });
}

function refusedOptions({ params, environment, parent }: LoadRequest): Diagnostic[] {
  const refused = Object.keys(params)
    .filter((name) => name !== ARGO_NAMESPACE)
    .map((name) => problem(`claims have no param "${name}"`, `Their only one is ${ARGO_NAMESPACE}.`));
  if (environment === undefined || parent !== undefined) return refused;
  return [
    ...refused,
    problem(`claims have no environments, so "${environment}" cannot be chosen`, 'Leave --env out, or use variants.'),
  ];
}
