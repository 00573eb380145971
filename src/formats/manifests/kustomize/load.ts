import type { Context } from '../../../model/context.ts';
import { isError, UserError } from '../../../model/diagnostic.ts';
import type { PlainMap } from '../../../model/value.ts';
import { type Manifests, readManifests } from '../documents.ts';
import { build } from './build.ts';
import { gatherInputs, type Inputs } from './inputs.ts';
import { siteOf } from './site.ts';
import { type Traced, trace } from './trace.ts';

/** The objects as `kustomize build` gives them, each with a site that leads back to the source. */
export async function loadKustomization(folder: string, context: Context): Promise<Manifests> {
  try {
    const inputs = await gatherInputs(folder, context.files);
    const manifests = manifestsIn(await build(inputs, context), inputs);
    let traced: readonly Traced[] | undefined;
    const objects = manifests.map((manifest, index) => {
      const site = siteOf(() => {
        traced ??= trace(manifests, inputs);
        return { ...(traced[index] as Traced), inputs, all: traced };
      });
      return { manifest, site };
    });
    return { objects, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { objects: [], diagnostics: error.diagnostics };
  }
}

function manifestsIn(output: string, { overlay: { file } }: Inputs): PlainMap[] {
  const { objects, diagnostics } = readManifests('an object', output, () => 'Take it out of the kustomization.');
  const errors = diagnostics.filter(isError).map((error) => ({
    ...error,
    message: `in line ${error.origin?.line ?? 1} of what kustomize builds, ${error.message}`,
    origin: { file, line: 1, column: 1 },
  }));
  if (errors.length > 0) throw new UserError(errors);
  return objects.map(({ manifest }) => manifest);
}
