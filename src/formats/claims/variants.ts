import { asMap, isList, isMap, mapValues, member, type Plain } from '../../model/value.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import type { Claim } from './claim.ts';
import { WORKSPACE } from './schema.ts';

const FORBIDDEN = ['source', 'module', 'name'];

/** Leaf by leaf, and lists by index. */
function laidOver(base: Plain | undefined, over: Plain): Plain {
  if (isList(base) && isList(over))
    return [...over.map((item, index) => laidOver(base[index], item)), ...base.slice(over.length)];
  if (!isMap(base) || !isMap(over)) return over;
  return { ...base, ...mapValues(over, (part, key) => laidOver(member(base, key), part)) };
}

/** Even those of a faulty claim are given, so that their conflicts are told with the rest. */
export function variantsOf(parent: Claim): Claim[] {
  if (parent.kind !== 'TFWorkspaceClaim') return [];
  // Two workspaces never share a state.
  const { variants, tfStateKey, ...inherited } = asMap(parent.at(parent.blockPath));
  return (isList(variants) ? variants : []).flatMap((entry, index) => {
    const { name: suffix, overrides: written } = asMap(entry);
    if (typeof suffix !== 'string' || typeof inherited.name !== 'string') return [];
    const [overrides, name] = [asMap(written), `${inherited.name}-${suffix}`];
    const path = [...parent.blockPath, 'variants', index];
    const terraform = {
      ...asMap(laidOver(inherited, overrides)),
      ...(overrides.sync && { sync: overrides.sync }),
      name,
    };
    const variant = parent.variant({ ...parent.data, name, providers: { terraform } }, path);

    const forbidden = FORBIDDEN.filter((key) => key in overrides);
    for (const key of forbidden)
      variant.report(
        [...parent.blockPath, key],
        `it cannot override "${key}"`,
        'Remove that, or write a claim of its own.',
      );
    const problems = parent.isSound ? schemaProblems(WORKSPACE, terraform, 'it') : [];
    for (const { path: inner, message, hint } of problems)
      variant.report([...parent.blockPath, ...inner], message, hint);
    variant.isSound = parent.isSound && forbidden.length + problems.length === 0;
    return variant;
  });
}
