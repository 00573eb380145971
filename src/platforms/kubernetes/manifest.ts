import * as z from 'zod';
import { valueAt, withValueAt } from '../../model/field-path.ts';
import { InvalidSpec } from '../../model/resource-type.ts';
import { contains, isList, isMap, mapValues, Unknown, type Value, type ValueMap } from '../../model/value.ts';
import { LAST_APPLIED } from './managers.ts';
import { groupKind, isBuiltIn, splitApiVersion } from './names.ts';

const name = z
  .string()
  .min(1)
  .regex(/^(?!\.\.?$)[^/%]*$/, 'cannot hold "/" or "%", nor be "." or ".."');

export const manifestSchema: z.ZodType = z.looseObject({
  apiVersion: z
    .string()
    .regex(/^(?:[\w.-]+\/)?\w+$/, 'must read like v1 or apps/v1')
    .describe('The group and version, such as `apps/v1`. It cannot come from an output.'),
  kind: z
    .string()
    .regex(/^[A-Za-z][\w-]*$/, 'must read like ConfigMap')
    .describe('Any kind that the cluster serves, or that a CRD in the stack defines. It cannot come from an output.'),
  metadata: z
    .looseObject({ name, namespace: name.or(z.literal('')).nullish() })
    .describe("With a `name`. The `namespace` is by default the target's. All other fields are as in a manifest."),
});

export function kindOf({ apiVersion, kind }: ValueMap): string | undefined {
  if (typeof apiVersion !== 'string' || typeof kind !== 'string') return undefined;
  return groupKind({ group: splitApiVersion(apiVersion).group, kind });
}

const SERVER_METADATA = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
]);

const CLUSTER_IP = ['spec', 'clusterIP'];

/** Drops what only the server sets, as in a manifest that `kubectl get` printed. */
export function prepareManifest(written: ValueMap): ValueMap {
  const kind = kindOf(written);
  if (kind === undefined) {
    const field = typeof written.kind === 'string' ? 'apiVersion' : 'kind';
    throw new InvalidSpec([field], `"${field}" must be known before anything is applied`, 'Write it out.');
  }
  const { status, ...rest } = written;
  // To a custom resource, a null may mean something.
  const spec =
    contains(rest, (part) => part === null) && isBuiltIn(splitApiVersion(written.apiVersion as string).group)
      ? withoutNulls(rest)
      : rest;
  const metadata = isMap(spec.metadata) ? ownMetadata(spec.metadata) : (spec.metadata as Value);
  const manifest = Object.assign({}, spec, { metadata });
  // An empty address asks the server to choose one, as none does.
  if (kind === 'Service' && valueAt(manifest, CLUSTER_IP) === '')
    return withValueAt(manifest, CLUSTER_IP, undefined) as ValueMap;
  return kind === 'Secret' ? withData(manifest) : manifest;
}

function ownMetadata(metadata: ValueMap): ValueMap {
  const { annotations } = metadata;
  const own = Object.entries(metadata).filter(
    ([key, value]) => !SERVER_METADATA.has(key) && value !== null && !(key === 'namespace' && value === ''),
  );
  if (!isMap(annotations) || !(LAST_APPLIED in annotations)) return Object.fromEntries(own);
  // It repeats the whole object, a Secret's values too.
  const { [LAST_APPLIED]: copy, ...others } = annotations;
  return { ...Object.fromEntries(own), annotations: others };
}

const TEXT_MAPS = new Set(['labels', 'annotations', 'data', 'stringData']);

/** In a map of texts, the server reads a null as empty text. */
function withoutNulls(map: ValueMap, holder = ''): ValueMap {
  const inside = (value: Value, key: string): Value => {
    // A CRD's schema holds values of any kind.
    if (key === 'openAPIV3Schema') return value;
    if (isList(value)) return value.map((item) => inside(item, ''));
    return isMap(value) ? withoutNulls(value, key) : (value ?? (TEXT_MAPS.has(holder) ? '' : null));
  };
  return Object.fromEntries(Object.entries(mapValues(map, inside)).filter(([, value]) => value !== null));
}

/** The server would keep a key that leaves `stringData`, so all goes by `data`. */
export function withData({ stringData, ...secret }: ValueMap): ValueMap {
  if (secret.data instanceof Unknown || stringData instanceof Unknown) return { ...secret, data: new Unknown() };
  const data = {
    ...encoded('data', secret.data, (text) => (isBase64(text) ? Buffer.from(text, 'base64') : undefined)),
    ...encoded('stringData', stringData, (text) => Buffer.from(text)),
  };
  return secret.data === undefined && stringData === undefined ? secret : { ...secret, data };
}

function isBase64(text: string): boolean {
  const digits = text.replace(/[\r\n]/g, '');
  return digits.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(digits);
}

function encoded(field: string, values: Value | undefined, bytesOf: (text: string) => Buffer | undefined): ValueMap {
  if (values === undefined) return {};
  if (!isMap(values)) throw new InvalidSpec([field], `"${field}" must be a map`, 'Give each value a key.');
  return mapValues(values, (value, key) => {
    if (value instanceof Unknown) return value;
    const refuse = (what: string, hint: string): never => {
      throw new InvalidSpec([field, key], `the value of "${key}" in "${field}" must be ${what}`, hint);
    };
    if (typeof value !== 'string') return refuse('text', 'Put it in quotes.');
    return bytesOf(value)?.toString('base64') ?? refuse('base64', 'Encode it, or move it to "stringData".');
  });
}
