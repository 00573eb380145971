import { basename } from 'node:path';
import type { Context } from '../../../model/context.ts';
import { fail, isError, UserError } from '../../../model/diagnostic.ts';
import { type Decryption, decryptionOf, holdsCiphertext } from '../decryption.ts';
import { type ManifestObject, type Manifests, readManifests } from '../documents.ts';
import { build } from './build.ts';
import { gatherInputs, type Inputs } from './inputs.ts';
import { siteOf } from './site.ts';
import { type Traced, trace } from './trace.ts';

/** The objects as `kustomize build` gives them, each with a site that leads back to the source. */
export async function loadKustomization(folder: string, context: Context): Promise<Manifests> {
  try {
    const inputs = await gatherInputs(folder, context.files);
    refuseEncryptedGenerators(inputs);
    // Kustomize is given the ciphertext, so that nothing is ever on the disk in clear.
    const decryption = await decryptionOf(inputs.texts.values(), context);
    const built = objectsIn(await build(inputs, context), inputs, decryption);
    let traced: readonly Traced[] | undefined;
    const objects = built.map((object, index) => {
      const site = siteOf(() => {
        traced ??= trace(
          built.map(({ manifest }) => manifest),
          inputs,
          decryption,
        );
        return { ...(traced[index] as Traced), inputs, all: traced };
      });
      return { ...object, site };
    });
    return { objects, diagnostics: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { objects: [], diagnostics: error.diagnostics };
  }
}

/** The Secret would hold the ciphertext. */
function refuseEncryptedGenerators({ secretFiles, texts }: Inputs): void {
  const file = [...secretFiles].find((path) => holdsCiphertext(texts.get(path) ?? ''));
  if (file === undefined) return;
  const hint = "trueup decrypts only manifests. Write the Secret's manifest, encrypt that, and list it as a resource.";
  fail(`${basename(file)} is encrypted with SOPS, and a secretGenerator reads it`, hint, { file, line: 1, column: 1 });
}

function objectsIn(output: string, { overlay }: Inputs, decryption?: Decryption): readonly ManifestObject[] {
  const leaveOut = (): string => 'Take it out of the kustomization.';
  const { objects, diagnostics } = readManifests('an object', output, leaveOut, decryption);
  const errors = diagnostics.filter(isError).map((error) => ({
    ...error,
    message: `in line ${error.origin?.line ?? 1} of what kustomize builds, ${error.message}`,
    origin: { file: overlay.file, line: 1, column: 1 },
  }));
  if (errors.length > 0) throw new UserError(errors);
  return objects;
}
