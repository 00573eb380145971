import type { FieldPath } from '../../../model/field-path.ts';
import type { PlainMap } from '../../../model/value.ts';
import { groupKind, nameOf, type ObjectName } from '../../../platforms/kubernetes/names.ts';
import { cached, groupBy } from '../../../support/collections.ts';
import type { Decryption } from '../decryption.ts';
import { type ManifestObject, readManifests } from '../documents.ts';
import type { Inputs, Layer } from './inputs.ts';
import { listAt } from '../../../support/pick.ts';
import { textAt } from './settings.ts';

export const GENERATORS: ReadonlyMap<string, string> = new Map([
  ['ConfigMap', 'configMapGenerator'],
  ['Secret', 'secretGenerator'],
]);

/** Kustomize spells its hashes without the characters that could form words. */
const HASH_SUFFIX = /-[245-9bcdfghkmt]{10}$/;
const NEVER_RENAMED = new Set(['CustomResourceDefinition', 'APIService', 'Namespace']);

/** Where an object enters the build: at an entry of `resources`, or of a generator. */
export interface Home {
  readonly layer: Layer;
  readonly at: FieldPath;
  readonly document?: Document | undefined;
}

interface Document extends ManifestObject {
  readonly file: string;
  /** Its file holds no other object. */
  readonly isAlone: boolean;
}

/** A built object, and its way through the build. */
export interface Traced {
  readonly manifest: PlainMap;
  /** Undefined if it comes from a remote base or a plugin. */
  readonly home: Home | undefined;
  /** Those that work on it, in the order in which they do. The overlay is the last. */
  readonly layers: readonly Layer[];
  /** As it is written, and then after each layer. A patch may call it by any of them. */
  readonly names: readonly [ObjectName, ...ObjectName[]];
  readonly isHashed: boolean;
}

type Route = Pick<Traced, 'layers' | 'names'> & { readonly home: Home };

/**
 * Follows every written object through the renamings, and pairs it with the built one of that name. Asking kustomize
 * for origins would mean an annotation, which patches and replacements can see, so the build would not be the plain one.
 */
export function trace(manifests: readonly PlainMap[], inputs: Inputs, decryption?: Decryption): Traced[] {
  const documents = new Map<string, Document[]>();
  const read = (file: string): Document[] =>
    cached(documents, file, () => {
      const { objects } = readManifests(file, inputs.texts.get(file) ?? '', undefined, decryption);
      return objects.map((object) => ({ ...object, file, isAlone: objects.length === 1 }));
    });
  const routes = routesThrough(inputs.overlay, read);
  const byName = groupBy(routes, (route) => keyOf(finalName(route)));
  const exact = manifests.map((manifest) => {
    const built = nameOf(manifest);
    const alike = byName.get(keyOf(built)) ?? byName.get(keyOf(unhashed(built))) ?? [];
    const inNamespace = alike.find((route) => finalName(route).namespace === built.namespace);
    // A kustomization's namespace passes over kinds that have none.
    return inNamespace ?? (built.namespace === undefined ? alike[0] : undefined);
  });

  const taken = new Set(exact);
  const spare = routes.filter((route) => !taken.has(route));
  return manifests.map((manifest, index) => {
    const built = nameOf(manifest);
    const route = exact[index] ?? likeliest(built, spare, inputs.hasRemote);
    const isGenerated = route?.home.document === undefined && (route ? finalName(route).name !== built.name : true);
    const isHashed = isGenerated && unhashed(built).name !== built.name;
    return { manifest, isHashed, ...(route ?? untraced(isHashed ? unhashed(built) : built, inputs.overlay)) };
  });
}

function routesThrough(layer: Layer, read: (file: string) => Document[], given: Route[] = []): Route[] {
  const written = layer.resourceFiles.flatMap(({ file, at }) =>
    read(file).map(
      (document): Route => ({ home: { layer, at, document }, layers: [], names: [nameOf(document.manifest)] }),
    ),
  );
  const own = [...given, ...layer.bases.flatMap((base) => routesThrough(base, read)), ...written, ...generated(layer)];
  return layer.components
    .reduce((routes, component) => routesThrough(component, read, routes), own)
    .map((route) => ({
      home: route.home,
      layers: [...route.layers, layer],
      names: [...route.names, renamed(finalName(route), layer)],
    }));
}

function generated(layer: Layer): Route[] {
  return [...GENERATORS].flatMap(([kind, key]) =>
    listAt(layer.settings, key).flatMap((entry, index): Route[] => {
      if (['merge', 'replace'].includes(textAt(entry, 'behavior') ?? '')) return [];
      const name = { group: '', kind, name: textAt(entry, 'name') ?? '', namespace: textAt(entry, 'namespace') };
      return [{ home: { layer, at: [key, index] }, layers: [], names: [name] }];
    }),
  );
}

function renamed(object: ObjectName, { settings }: Layer): ObjectName {
  const namespace = textAt(settings, 'namespace');
  if (object.kind === 'Namespace') return { ...object, name: namespace ?? object.name };
  if (NEVER_RENAMED.has(object.kind)) return object;
  const name = `${textAt(settings, 'namePrefix') ?? ''}${object.name}${textAt(settings, 'nameSuffix') ?? ''}`;
  return { ...object, name, namespace: namespace ?? object.namespace };
}

/** For an object that a patch or a transformer has renamed. */
function likeliest(built: ObjectName, spare: readonly Route[], hasRemote: boolean): Route | undefined {
  const ofKind = spare.filter(({ names }) => groupKind(names[0]) === groupKind(built));
  const [longest] = ofKind
    .filter(({ names }) => built.name.includes(names[0].name))
    .toSorted((a, b) => b.names[0].name.length - a.names[0].name.length);
  return longest ?? (ofKind.length === 1 && !hasRemote ? ofKind[0] : undefined);
}

function untraced(built: ObjectName, overlay: Layer): Pick<Traced, 'home' | 'layers' | 'names'> {
  const [prefix = '', suffix = ''] = ['namePrefix', 'nameSuffix'].map((key) => textAt(overlay.settings, key));
  const isAffixed = built.name.startsWith(prefix) && built.name.endsWith(suffix);
  const name = isAffixed ? built.name.slice(prefix.length, built.name.length - suffix.length) : built.name;
  return { home: undefined, layers: [...overlay.components, overlay], names: [{ ...built, name }, built] };
}

function finalName({ names }: Pick<Route, 'names'>): ObjectName {
  return names.at(-1) ?? names[0];
}

function unhashed(object: ObjectName): ObjectName {
  return GENERATORS.has(groupKind(object)) ? { ...object, name: object.name.replace(HASH_SUFFIX, '') } : object;
}

function keyOf(object: ObjectName): string {
  return `${groupKind(object)}/${object.name}`;
}
