/** Kustomize reads and fetches for itself, so a confined stack's build is checked before it starts. */
import { isAbsolute, join, relative, sep } from 'node:path';
import { fail } from '../../../model/diagnostic.ts';
import { CONFINED_HINT, notAllowed } from '../../../support/confinement.ts';
import { stringifyJson } from '../../../support/json.ts';
import { YamlFile } from '../../../support/yaml/document.ts';
import { KUBECTL_YAML } from '../dialect.ts';
import { type Inputs, type Layer, REMOTE } from './inputs.ts';
import { type Reference, referencesOfKustomization } from './references.ts';
import { isInline } from './settings.ts';

/** Each kustomization is handed over as the JSON that was checked, so that no YAML can mean more to kustomize. */
export function confinedInputs(inputs: Inputs, root: string): Inputs {
  const contents = new Map(inputs.contents);
  for (const layer of inputs.layers) {
    const { file, settings } = layer;
    for (const reference of referencesOfKustomization(settings)) {
      const deed = forbiddenDeed(reference, layer, root);
      if (deed === undefined) continue;
      const origin = new YamlFile(file, inputs.texts.get(file) ?? '', KUBECTL_YAML).locate(reference.at);
      fail(notAllowed(deed), CONFINED_HINT, origin);
    }
    contents.set(file, stringifyJson(settings));
  }
  return { ...inputs, contents };
}

function forbiddenDeed({ role, text }: Reference, { folder }: Layer, root: string): string | undefined {
  if (role === 'plugin') return "use kustomize's plug-ins, as under generators, transformers or validators";
  const mayBeFolder = role === 'resource' || role === 'component';
  if (REMOTE.test(text) || (mayBeFolder && /^[^/]*@/.test(text))) return 'use a remote base or file';
  if (isInline(text)) return mayBeFolder ? 'have a line break or a brace in the path of a resource' : undefined;
  const leaves = isAbsolute(text) || join(relative(root, folder), text).split(sep)[0] === '..';
  return leaves ? 'use a path that is absolute, or leads out of its checkout' : undefined;
}
