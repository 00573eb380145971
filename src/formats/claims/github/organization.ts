import type { FieldPath } from '../../../model/field-path.ts';
import { asMap, mapValues, type Plain, type PlainMap, type Value } from '../../../model/value.ts';
import { fold } from '../../../platforms/github/names.ts';
import { ORGANIZATION_SETTINGS } from '../../../platforms/github/organization.ts';
import type { Claim } from '../claim.ts';
import { defined, type Drafting } from '../drafting.ts';
import { orgOf, referredTo } from '../references.ts';
import { placing } from '../site.ts';
import { wholeValue } from '../values.ts';
import { indexKey, referencesIn } from './accounts.ts';

/** The block's `name` is the claim's own, and not the one that the organisation shows. */
const { name: _, ...SETTINGS } = ORGANIZATION_SETTINGS;

const placesUnder = (path: FieldPath, keys: readonly string[]): Record<string, FieldPath> =>
  Object.fromEntries(keys.map((key) => [key, [...path, key]]));

export function declareSettings(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const { collection } = drafting;
  const org = block.org as string;
  const target = drafting.org(org, claim);
  const spec = defined(mapValues(SETTINGS, (_schema, key) => block[key]));
  drafting.declare(claim, {
    target,
    type: 'github.organization',
    spec,
    place: placing(() => placesUnder(claim.blockPath, Object.keys(SETTINGS))),
  });

  for (const [index, { name, value, visibility }] of claim.maps([...claim.blockPath, 'actions_variables']).entries()) {
    const extent = [...claim.blockPath, 'actions_variables', index];
    const selected = [...extent, 'selected_repositories'];
    for (const [position, text] of claim.texts(selected).entries()) {
      const other = orgOf(referredTo(collection, text) ?? claim) ?? org;
      if (fold(other) !== fold(org))
        claim.obstruct([...selected, position], `${text} is a repository of ${other}, and not of ${org}`, 'Remove it.');
    }
    const repositories = claim
      .texts(selected)
      .flatMap((text) => (referredTo(collection, text)?.block?.name as string | undefined) ?? []);
    drafting.declare(claim, {
      id: 'OrgVariable',
      key: name as string,
      target,
      type: 'github.variable',
      spec: defined<Value>({
        name,
        value: wholeValue(drafting, claim, [...extent, 'value'], value as Plain),
        visibility,
        repositories,
      }),
      extent,
      place: placing(() => ({ ...placesUnder(extent, ['name', 'value', 'visibility']), repositories: selected })),
      rewrite([field], names) {
        if (field !== 'repositories') return undefined;
        const references = (names as string[]).map((each) =>
          referencesIn(collection).get(indexKey('ComponentClaim', org, each)),
        );
        return references.every((each) => each !== undefined)
          ? [[[selected, references]]]
          : 'one of its repositories has no ComponentClaim; import that first';
      },
    });
  }
}

export function declareWebhook(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const path = [...claim.blockPath, 'webhook'];
  const { secretRef, ...settings } = asMap(block.webhook);
  drafting.declare(claim, {
    target: drafting.org(block.orgName as string, claim),
    type: 'github.webhook',
    spec: { ...settings, secret: wholeValue(drafting, claim, [...path, 'secretRef'], secretRef as Plain) },
    extent: [],
    place: placing(() => ({
      ...placesUnder(path, ['url', 'contentType', 'events', 'active']),
      secret: [...path, 'secretRef'],
    })),
  });
}
