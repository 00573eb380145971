import { didYouMean } from '../../../model/diagnostic.ts';
import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { asMap, isList, type Plain, type PlainMap, type Value } from '../../../model/value.ts';
import { BRANCH, FLAGS, SECRET_STORES } from '../../../platforms/github/repository/spec.ts';
import { asText } from '../../../platforms/github/spec.ts';
import type { Claim } from '../claim.ts';
import type { Collection } from '../collection.ts';
import { defined, type Drafting } from '../drafting.ts';
import { LAID_OVER } from '../schema.ts';
import type { Change } from '../site.ts';
import { wholeValue } from '../values.ts';
import { accessOf, OVERRIDES, regranted } from './access.ts';
import { codeownersOf, reowned } from './codeowners.ts';

const BLOCK = ['providers', 'github'];
const SPEC = [...OVERRIDES, 'spec'];

/** Where a field of the repository is in the claim's block, and where in the custom resource that can overrule it. */
type Places = readonly [inBlock: FieldPath | undefined, inResource: FieldPath | undefined];

const SETTINGS = [
  'description',
  'visibility',
  'topics',
  ...Object.keys(FLAGS),
  'archived',
  'autoInit',
  'archiveOnDestroy',
];

const FIELDS: Readonly<Record<string, Places>> = {
  name: [['name'], undefined],
  ...Object.fromEntries(SETTINGS.map((key) => [key, [[key], ['repo', key]]])),
  defaultBranch: [
    ['branchStrategy', 'defaultBranch'],
    ['repo', 'defaultBranch'],
  ],
  pages: [['pages'], ['pages']],
  oidc: [
    ['actions', 'oidc'],
    ['actions', 'oidc'],
  ],
};

/** Maps of the repository that a claim writes as lists. */
interface Listing {
  readonly places: Places;
  readonly key: string;
  /** The one key of an item that is the entry's value. Left out, all the others are. */
  readonly value?: string;
}

const LISTINGS: Readonly<Record<string, Listing>> = {
  branches: { places: [['additionalBranches'], ['repo', 'additionalBranches']], key: 'name', value: 'orphan' },
  protections: { places: [undefined, ['branchProtections']], key: 'branch' },
  labels: { places: [['labels'], ['repo', 'labels']], key: 'name' },
  variables: { places: [['vars', 'actions'], undefined], key: 'name', value: 'value' },
  ...Object.fromEntries(
    Object.entries(SECRET_STORES).map(([field, store]) => [
      field,
      { places: [['secrets', store], undefined], key: 'name', value: 'value' },
    ]),
  ),
};

const [FIELD_ENTRIES, LISTING_ENTRIES] = [Object.entries(FIELDS), Object.entries(LISTINGS)];

/** One ComponentClaim, laid over its strategy and the organisation's defaults. */
class Component {
  readonly #claim: Claim;
  readonly #block: PlainMap;
  readonly #over: PlainMap;
  readonly #strategy: PlainMap | undefined;
  readonly #collection: Collection;

  constructor(collection: Collection, claim: Claim, block: PlainMap) {
    const strategy = collection.shared.strategies.get(asMap(block.branchStrategy).name as string);
    this.#collection = collection;
    this.#claim = claim;
    this.#block = block;
    this.#over = asMap(asMap(block.overrides).spec);
    this.#strategy =
      strategy &&
      defined<Plain>({
        branchProtections: strategy.branchProtections,
        repo: defined({ defaultBranch: strategy.defaultBranch }),
      });
  }

  valueAt([inBlock, inResource]: Places): Plain | undefined {
    const inside = (resource: PlainMap | undefined): Value | undefined => inResource && valueAt(resource, inResource);
    return (inside(this.#over) ??
      (inBlock && valueAt(this.#block, inBlock)) ??
      inside(this.#strategy) ??
      inside(this.#collection.shared.repository)) as Plain | undefined;
  }

  /** Where it is written, or is to be. */
  placeOf([inBlock, inResource]: Places): FieldPath {
    const isOverruled = inResource && valueAt(this.#over, inResource) !== undefined;
    return inBlock && !isOverruled ? [...BLOCK, ...inBlock] : [...SPEC, ...(inResource ?? [])];
  }

  itemsOf({ places }: Listing): readonly PlainMap[] {
    const items = this.valueAt(places);
    return isList(items) ? items.map(asMap) : [];
  }

  place([field, name, ...rest]: FieldPath): FieldPath | undefined {
    const [places, listing] = [FIELDS[field as string], LISTINGS[field as string]];
    if (places) return [...this.placeOf(places), ...(name === undefined ? [] : [name]), ...rest];
    if (listing === undefined) return undefined;
    return [
      ...this.placeOf(listing.places),
      ...(name === undefined ? [] : [{ [listing.key]: name as string }, ...(listing.value ? [listing.value] : rest)]),
    ];
  }

  rewrite(path: FieldPath, value: Plain | undefined): Change[][] | string | undefined {
    const [field, name, ...rest] = path as readonly string[];
    if ((field === 'teams' || field === 'collaborators') && name)
      return regranted(this.#collection, this.#claim, { field, name }, value as string | undefined);
    if (field === 'codeowners') return reowned(this.#collection, this.#claim, value as string | undefined);
    const [places, listing] = [FIELDS[field as string], LISTINGS[field as string]];
    // What comes from the defaults comes over whole.
    if (places)
      return [[[this.placeOf(places), withValueAt(this.valueAt(places), path.slice(1), value) as Plain | undefined]]];
    if (listing === undefined || name === undefined) return undefined;
    const item = { [listing.key]: name };
    const inner =
      value === undefined && rest.length === 0 ? [item] : [item, ...(listing.value ? [listing.value] : rest)];
    return [[[this.placeOf(listing.places), withValueAt(this.itemsOf(listing), inner, value) as Plain]]];
  }

  check(): void {
    const claim = this.#claim;
    for (const [index, { name }] of claim.maps([...BLOCK, 'features']).entries())
      claim.obstruct(
        [...BLOCK, 'features', index],
        `trueup does not install features, and it has "${name as string}"`,
        'Commit the files of the feature, and take it out of the claim.',
      );
    for (const key of Object.keys(this.#over).filter(
      (each) => !(each in LAID_OVER) && !['firestartr', 'context'].includes(each),
    ))
      claim.obstruct(
        [...SPEC, key],
        `trueup cannot honour "overrides.spec.${key}"`,
        `It knows: ${Object.keys(LAID_OVER).join(', ')}.`,
      );
    if (claim.maps([...BLOCK, 'additionalRules']).length > 0)
      claim.warn(
        [...BLOCK, 'additionalRules'],
        '"additionalRules" has no effect, as in Firestartr',
        'Use "overrides.additionalCodeownersRules".',
      );

    const name = asMap(this.#block.branchStrategy).name as string;
    if (!this.#strategy && !['none', 'custom'].includes(name) && !this.#over.branchProtections) {
      const hint =
        didYouMean(name, this.#collection.shared.strategies.keys()) ??
        'Define it in branch_strategies.yaml, or use "none".';
      claim.obstruct(
        [...BLOCK, 'branchStrategy', 'name'],
        `nothing says what the branch strategy "${name}" protects`,
        hint,
      );
    }
  }
}

function entriesOf(
  drafting: Drafting,
  claim: Claim,
  component: Component,
  field: string,
  listing: Listing,
): Value | undefined {
  const items = component.itemsOf(listing);
  if (items.length === 0) return undefined;
  const seen = new Set<string>();
  const entries = items.flatMap(({ [listing.key]: key, ...rest }, index): [string, Value][] => {
    const [name, place] = [key as string, [...component.placeOf(listing.places), index]];
    if (seen.has(name)) claim.report(place, `"${name}" is listed twice`, 'Keep one.');
    seen.add(name);
    if (field === 'protections' && !BRANCH.safeParse(name).success) {
      claim.obstruct(place, `trueup protects branches by name, and "${name}" is a pattern`, 'List each branch.');
      return [];
    }
    if (field === 'branches') return [[name, rest.orphan ? 'orphan' : 'default']];
    if (field === 'labels') return [[name, { ...rest, color: asText(rest.color ?? '') }]];
    return [
      [
        name,
        listing.value ? wholeValue(drafting, claim, [...place, listing.value], rest[listing.value] as Plain) : rest,
      ],
    ];
  });
  return Object.fromEntries(entries);
}

export function declareComponent(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const component = new Component(drafting.collection, claim, block);
  component.check();
  const spec: Record<string, Value | undefined> = {};
  for (const [field, places] of FIELD_ENTRIES) spec[field] = component.valueAt(places);
  for (const [field, listing] of LISTING_ENTRIES) spec[field] = entriesOf(drafting, claim, component, field, listing);
  // Deletion has to be asked for by name, and not for all at once.
  const deletion = spec.archiveOnDestroy === false && component.place(['archiveOnDestroy']);
  spec.archiveOnDestroy = deletion && claim.document.at(deletion) === false ? false : undefined;
  Object.assign(spec, accessOf(drafting, claim), { codeowners: codeownersOf(drafting, claim) });
  drafting.declare(claim, {
    target: drafting.org(block.org as string, claim),
    type: 'github.repository',
    spec: defined(spec),
    extent: [],
    place: (path) => component.place(path),
    rewrite: (path, value) => component.rewrite(path, value),
  });
}
