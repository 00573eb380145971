/** Makes a kind's CustomResourceDefinition from its zod schemas. */
import * as z from 'zod';
import { isList, isMap, type Plain, type PlainMap } from '../../model/value.ts';
import { listAt, mapAt } from '../../support/pick.ts';
import type { Kind } from './kind.ts';
import { GROUP, VERSION } from './resource.ts';

const generation = z.int().optional();
const condition = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  observedGeneration: generation,
  lastTransitionTime: z.string().meta({ format: 'date-time' }),
});
const commonStatus = z.object({
  observedGeneration: generation,
  conditions: z
    .array(condition)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
    .optional(),
});

export function definitionOf({ kind, plural, description, spec, status, columns }: Kind): PlainMap {
  const properties = { ...mapAt(schemaOf(commonStatus), 'properties'), ...mapAt(schemaOf(status), 'properties') };
  const schema = {
    description,
    type: 'object',
    required: ['spec'],
    properties: { spec: schemaOf(spec), status: { type: 'object', properties } },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { kind, plural, singular: kind.toLowerCase(), categories: ['trueup'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
            ...columns.map((column) => ({ ...column })),
            { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          ],
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  };
}

function schemaOf(schema: z.ZodType): PlainMap {
  return structural(z.toJSONSchema(schema, { target: 'openapi-3.0', io: 'input', unrepresentable: 'any' }) as PlainMap);
}

const KEPT =
  /^(?:type|description|enum|format|required|nullable|pattern|(?:exclusiveM|m)(?:in|ax)imum|m(?:in|ax)(?:Length|Items|Properties)|x-kubernetes-.*)$/;
/** Go's regular expressions lack these. The operator checks such a field itself. */
const BEYOND_GO = /\(\?<?[=!]|\\[1-9u]/;

/** Kubernetes wants one type for each field. One that may have several is passed through as it is. */
function structural(schema: PlainMap): PlainMap {
  const isKept = ([key, value]: [string, Plain]): boolean =>
    KEPT.test(key) &&
    !(key === 'pattern' && typeof value === 'string' && BEYOND_GO.test(value)) &&
    !(typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER);
  const result: Record<string, Plain> = Object.fromEntries(Object.entries(schema).filter(isKept));
  const { type, properties, items, additionalProperties: others } = schema;
  if (type === undefined) {
    const [only, ...more] = new Set(listAt(schema, 'anyOf').map((branch) => mapAt(branch).type));
    const isScalar = more.length === 0 && typeof only === 'string' && only !== 'object' && only !== 'array';
    return { ...result, ...(isScalar ? { type: only } : { 'x-kubernetes-preserve-unknown-fields': true }) };
  }
  if (type === 'array') result.items = structural(isList(items) ? {} : mapAt(items));
  if (isMap(properties)) {
    result.properties = Object.fromEntries(
      Object.entries(mapAt(properties)).map(([key, field]) => [key, structural(mapAt(field))]),
    );
    if (isMap(others)) result['x-kubernetes-preserve-unknown-fields'] = true;
  } else if (isMap(others)) result.additionalProperties = structural(mapAt(others));
  return result;
}
