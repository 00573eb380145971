import { LOCAL_TARGET } from '../../../model/address.ts';
import { type FieldPath, valueAt, withValueAt } from '../../../model/field-path.ts';
import { isList, type Plain, type PlainMap, UNKNOWN, type Value } from '../../../model/value.ts';
import { cached, groupBy } from '../../../support/collections.ts';
import { type Claim, normalised } from '../claim.ts';
import type { Collection } from '../collection.ts';
import { defined, type Drafting } from '../drafting.ts';
import type { Change } from '../site.ts';
import { withReferences } from '../values.ts';
import { contextOf } from './context.ts';
import { checkValues, joinedModule, namedFile } from './files.ts';

interface Rendered {
  readonly name: string;
  readonly key: string;
  readonly claimRef: Plain | undefined;
}

const renderings = new WeakMap<Collection, Map<string, Rendered[]>>();

/** Firestartr draws a key for a claim that has none, and keeps it only in the resource that it has rendered. */
function renderedKeys(collection: Collection, claim: Claim): string[] {
  const byName = cached(renderings, collection, () => {
    const all = (collection.resources.get('FirestartrTerraformWorkspace') ?? []).flatMap((resource) => {
      const [key, name] = [resource.at(['spec', 'firestartr', 'tfStateKey']), resource.at(['metadata', 'name'])];
      if (typeof key !== 'string' || typeof name !== 'string') return [];
      const noted = (what: string): Plain | undefined =>
        resource.at(['metadata', 'annotations', `firestartr.dev/${what}`]);
      const external = noted('external-name');
      return {
        name: typeof external === 'string' ? external : name.replace(`-${key}`, ''),
        key,
        claimRef: noted('claim-ref'),
      };
    });
    return groupBy(all, ({ name }) => name);
  });
  const name = claim.block?.name as string;
  const namesakes = byName.get(name) ?? byName.get(normalised(name)) ?? [];
  const own = namesakes.filter(
    ({ claimRef }) => claimRef === `${claim.kind}/${(claim.variantOf?.parent ?? claim).name}`,
  );
  return [...new Set((own.length > 0 ? own : namesakes).map(({ key }) => key))].toSorted();
}

const stateKeyOf = (collection: Collection, claim: Claim): string | undefined =>
  renderedKeys(collection, claim)[0] ?? (claim.block?.tfStateKey as string | undefined);

export function checkStateKeys(collection: Collection): void {
  const owners = new Map<string, Claim>();
  for (const claim of collection.ofKind('TFWorkspaceClaim').filter(({ block }) => block)) {
    const [key = claim.name, at] = [stateKeyOf(collection, claim), [...claim.blockPath, 'tfStateKey']];
    const rendered = renderedKeys(collection, claim);
    if (rendered.length > 1)
      claim.report(
        at,
        `it has been rendered with the states ${rendered.join(' and ')}`,
        'Keep only the right resource.',
      );
    const owner = cached(owners, key, () => claim);
    if (owner !== claim) {
      claim.report(at, `it would share the state ${key} with ${owner.label}`, 'Give each a "tfStateKey" of its own.');
      claim.isSound = false;
    }
    if ((claim.at(at) ?? key) !== key)
      claim.warn(at, `its state is ${key}, as Firestartr last rendered it`, 'Write that key here.');
  }
}

/** Firestartr writes a repository and its revision as `https://host/owner/name@ref`. */
function moduleAddress(address: string): string {
  const [, repository, folder, ref] =
    /^(https:\/\/[^/@]+\/[^/]+\/[^/@]+?)(?:\.git)?(?:\/+([^@?]+))?@([^@?]+)$/.exec(address) ?? [];
  return repository ? `git::${repository}.git${folder ? `//${folder}` : ''}?ref=${ref}` : address;
}

/** Lists merge by index, so an override that reaches into one repeats it from its start. */
function overriding(variant: Claim, path: FieldPath, value: Plain | undefined): Change {
  const { blockPath, block, variantOf } = variant;
  const end = path.findIndex((_, depth) => isList(valueAt(block, path.slice(0, depth))));
  const outer = end < 0 ? path : path.slice(0, end);
  const place = [...(variantOf?.path ?? blockPath), 'overrides', ...outer];
  return [place, valueAt(withValueAt(block, path, value), outer) as Plain | undefined];
}

function rewritten(collection: Collection, claim: Claim, path: FieldPath, value: Plain | undefined): Change[][] {
  if (claim.variantOf) return [[overriding(claim, path, value)]];
  const own: Change = [[...claim.blockPath, ...path], value];
  // The variants that took the old value keep it.
  const heirs = collection.claims.filter(
    ({ variantOf }) => variantOf?.parent === claim && claim.at([...variantOf.path, 'overrides', ...path]) === undefined,
  );
  return [[own, ...heirs.map((heir) => overriding(heir, path, valueAt(heir.block, path) as Plain | undefined))]];
}

export async function declareWorkspace(drafting: Drafting, claim: Claim, block: PlainMap): Promise<void> {
  const { collection } = drafting;
  const at = (...inner: FieldPath): FieldPath => [...claim.blockPath, ...inner];
  const isInline = /inline/i.test(block.source as string);
  const module = (block.module as string | undefined) || undefined;
  if (!isInline && module === undefined)
    claim.report(at('source'), 'a Remote workspace needs "module"', 'Add its address.');
  const key = stateKeyOf(collection, claim);
  const { files: brought, ...context } = contextOf(drafting, claim, key ?? claim.name, isInline);
  const files: Record<string, Value> = { ...brought };
  for (const [index, { source, destination }] of claim.maps(at('files')).entries())
    files[destination as string] =
      (await namedFile(drafting, claim, at('files', index, 'source'), source as string)) ?? UNKNOWN;
  if (typeof block.valuesSchema === 'string') await checkValues(drafting, claim, block.valuesSchema);

  const spec = defined<Value>({
    ...(isInline
      ? { inline: module ?? (await joinedModule(drafting, claim)) ?? UNKNOWN }
      : { module: module ? moduleAddress(module) : UNKNOWN }),
    values: withReferences(drafting, claim, at('values'), block.values ?? {}),
    files: Object.keys(files).length > 0 ? files : undefined,
    ...context,
    stateKey: context.backend ? undefined : key,
  });
  drafting.declare(claim, {
    target: LOCAL_TARGET,
    type: 'terraform.workspace',
    spec,
    extent: claim.variantOf?.path ?? [],
    place: ([first, ...rest]) =>
      first === 'values' ? at(first, ...rest) : first === 'module' || first === 'inline' ? at('module') : undefined,
    rewrite: (path, value) =>
      path[0] === 'values' ? rewritten(collection, claim, path, value) : 'only "values" are captured into a workspace',
  });
}
