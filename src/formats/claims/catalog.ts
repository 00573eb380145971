import type { CatalogEntry } from '../../model/format.ts';
import { asMap, contains, isList, mapValues, type Plain, type PlainMap } from '../../model/value.ts';
import type { Claim } from './claim.ts';
import type { Collection } from './collection.ts';
import { defined } from './drafting.ts';
import { orgOf, parentsIn, referredTo } from './references.ts';
import { OUTPUT } from './values.ts';

type Spec = Readonly<Record<string, Plain | undefined>>;

function apisOf({ data: { providesApis } }: Claim): PlainMap[] {
  return isList(providesApis)
    ? providesApis.map(asMap)
    : Object.entries(asMap(providesApis)).map(([name, api]) => ({ name, ...asMap(api) }));
}

function workspacesUsedBy({ block }: Claim): string[] {
  const names = new Set<string>();
  contains(block?.values, (part) => {
    if (typeof part === 'string')
      for (const [, name] of part.matchAll(new RegExp(OUTPUT, 'g'))) names.add(`resource:${name}`);
    return false;
  });
  return [...names];
}

/** Backstage's kind, and the spec that it asks for. */
function describe(collection: Collection, claim: Claim): [kind: string, spec: Spec] | undefined {
  const {
    type,
    lifecycle = 'production',
    owner,
    system,
    domain,
    profile,
    subComponentOf,
    consumesApis,
    resourceType,
  } = claim.data;
  const own = (groups: readonly Claim[]): string[] => groups.map(({ name }) => `group:${name}`);
  const resource = (kind: Plain, more: Spec = {}): [string, Spec] => [
    'Resource',
    { type: kind, owner: owner ?? 'group:nobody', system, ...more },
  ];
  switch (claim.kind) {
    case 'ComponentClaim':
      return [
        'Component',
        {
          type: type ?? 'service',
          lifecycle,
          owner,
          system,
          subcomponentOf: subComponentOf,
          providesApis: apisOf(claim).map(({ name }) => name as string),
          consumesApis,
        },
      ];
    case 'GroupClaim': {
      const parents = parentsIn(collection);
      const children = [...parents].flatMap(([child, parent]) =>
        referredTo(collection, parent) === claim ? child : [],
      );
      return [
        'Group',
        {
          type: type ?? 'team',
          profile,
          parent: parents.get(claim),
          children: own(children),
          members: claim.texts(['members']),
        },
      ];
    }
    case 'UserClaim':
      return [
        'User',
        {
          profile,
          memberOf: own(
            collection
              .ofKind('GroupClaim')
              .filter((group) => group.texts(['members']).some((text) => referredTo(collection, text) === claim)),
          ),
        },
      ];
    case 'SystemClaim':
      return ['System', { owner: owner ?? 'group:nobody', domain }];
    case 'DomainClaim':
      return ['Domain', { owner }];
    case 'TFWorkspaceClaim':
      return resource(resourceType ?? 'tfresource', { dependsOn: workspacesUsedBy(claim) });
    case 'OrgWebhookClaim':
      return resource('github-webhook');
    case 'SecretsClaim':
      return resource('secrets');
    case 'ArgoDeployClaim':
      return resource('argocd-application');
    default:
      return undefined;
  }
}

function entryOf(claim: Claim, kind: string, name: string, spec: Spec): CatalogEntry {
  const { data, block, variantOf } = claim;
  const annotations = defined<Plain>({
    ...mapValues(asMap(data.annotations), (value) => String(value as string | number | boolean)),
    'firestartr.dev/claim-ref': `${claim.kind}/${(variantOf?.parent ?? claim).name}`,
    'firestartr.dev/variant-of': variantOf?.parent.block?.name,
    'github.com/project-slug': kind === 'Component' && block ? `${orgOf(claim)}/${block.name as string}` : undefined,
  });
  const metadata = defined<Plain>({ name, description: data.description ?? block?.description, annotations });
  const said = Object.entries(spec).filter(([, value]) => value !== undefined && value !== null);
  return {
    file: claim.document.path,
    entity: { apiVersion: 'backstage.io/v1alpha1', kind, metadata, spec: Object.fromEntries(said) as PlainMap },
  };
}

export function catalogOf(collection: Collection): CatalogEntry[] {
  return collection.claims.flatMap((claim) => {
    const [kind, spec = {}] = describe(collection, claim) ?? [];
    if (kind === undefined) return [];
    const { lifecycle, owner, system } = spec;
    const home = claim.block && `https://github.com/${orgOf(claim)}/${claim.block.name as string}/blob/HEAD/`;
    const apis = apisOf(claim).map(({ name, type, definitionfile }) => {
      const file = definitionfile as string;
      return entryOf(claim, 'API', name as string, {
        type,
        lifecycle,
        owner,
        system,
        definition: { $text: home && !URL.canParse(file) ? home + file.replace(/^\.?\//, '') : file },
      });
    });
    return [entryOf(claim, kind, claim.name, spec), ...apis];
  });
}
