import type { ZodType } from 'zod';
import { member } from '../../model/value.ts';
import { schemaProblems } from '../../support/schema-problems.ts';
import type { Claim } from './claim.ts';
import { CLAIMS } from './schema.ts';
import { unknownKeys } from './unknown-keys.ts';

const PROVIDERS = ['github', 'terraform', 'external_secrets', 'argocd'];
const IN_THE_BLOCK = ['policy', 'sync', 'tfStateKey', 'variants'];

/** Firestartr lets many unknown keys pass. One that is misplaced or misspelt would take away what it was to say. */
export function checkClaim(claim: Claim): void {
  const schema = member(CLAIMS, claim.kind) as ZodType;
  for (const { path, message, hint } of schemaProblems(schema, claim.data, 'it')) {
    claim.report(path, message, hint);
    claim.isSound = false;
  }
  for (const { path, key, suggestion } of unknownKeys(schema, claim.data)) {
    const home =
      path.length === 1 && PROVIDERS.includes(key)
        ? 'providers'
        : path.length <= 2 && IN_THE_BLOCK.includes(key) && claim.blockPath.join('.');
    if (home) claim.report(path, `"${key}" belongs under "${home}"`, 'Move it there.');
    else if (suggestion) claim.obstruct(path, `it has no key "${key}"`, suggestion);
    else claim.warn(path, `its "${key}" means nothing, and is not applied`, 'Remove it, or make it an annotation.');
  }
}
