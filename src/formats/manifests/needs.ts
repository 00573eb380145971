import { join } from 'node:path';
import type { Context } from '../../model/context.ts';
import type { Declaration } from '../../model/format.ts';
import type { Need } from '../../model/need.ts';
import { hasSecret } from '../../model/value.ts';
import { programNeed } from '../../support/programs.ts';
import { isKustomizationFile } from './folder.ts';
import { BUILDERS } from './kustomize/build.ts';

/** `folder` is left out for a single file. */
export async function manifestNeeds(
  folder: string | undefined,
  declarations: readonly Declaration[],
  context: Context,
): Promise<Need[]> {
  const needs: Need[] = [];
  const name = folder && (await context.files.list(folder)).find(isKustomizationFile);
  if (folder && name) {
    const programs = BUILDERS.map(([program]) => program);
    const need = await programNeed(programs, 'A kustomization is built with it. Install one of them.', context);
    needs.push({ ...need, origin: { file: join(folder, name), line: 1, column: 1 } });
  }
  const key = { kind: 'secret', name: 'age key' } as const;
  const { obstacle, site } = declarations.find((each) => each.obstacle?.reason === 'no-credentials') ?? {};
  if (obstacle && site) {
    const hint = 'Put the key in SOPS_AGE_KEY, or its path in SOPS_AGE_KEY_FILE.';
    needs.push({ ...key, status: 'missing', detail: obstacle.detail, hint, origin: site.locate([]) });
  } else if (declarations.some((each) => each.site.encrypts && hasSecret(each.spec)))
    needs.push({ ...key, status: 'ok', detail: 'it opens the encrypted manifests' });
  return needs;
}
