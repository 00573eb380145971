/** Holds requests and answers against GitHub's own description of its API. */
import { readFileSync } from 'node:fs';
import { Ajv, type ValidateFunction } from 'ajv';
import { GITHUB_API } from '../../../scripts/git-bed.js';

// oxlint-disable-next-line typescript/no-explicit-any -- the description and the bodies are JSON of any shape
export type Json = any;

let description: Json;

function resolved(part: Json): Json {
  return part?.$ref
    ? resolved(
        part.$ref
          .split('/')
          .slice(1)
          .reduce((inner: Json, key: string) => inner[key], description),
      )
    : part;
}

/** What GitHub takes though this description lacks it. */
const AMENDMENTS: Record<string, (schema: Json) => void> = {
  'POST /orgs/{org}/repos': ({ properties }) => properties.visibility.enum.push('internal'),
  'PATCH /repos/{owner}/{repo}': ({ properties }) => {
    properties.visibility.enum.push('internal');
    properties.has_discussions = { type: 'boolean' };
  },
  // It takes either `contexts` or `checks`.
  'PUT /repos/{owner}/{repo}/branches/{branch}/protection': ({ properties }) => {
    properties.required_status_checks.anyOf[1].required = ['strict'];
  },
};

/** As JSON Schema. `isClosed` refuses the keys that it does not describe. */
function plain(given: Json, isClosed: boolean): Json {
  const { nullable, example, examples, discriminator, format, properties, items, oneOf, anyOf, allOf, ...rest } =
    resolved(given);
  const inner = (part: Json) => plain(part, isClosed);
  const schema = {
    ...rest,
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, part]) => [key, inner(part)])),
    }),
    ...(properties && isClosed && { additionalProperties: false }),
    ...(items && { items: inner(items) }),
    ...((oneOf ?? anyOf) && { anyOf: (oneOf ?? anyOf).map(inner) }),
    ...(allOf && { allOf: allOf.map(inner) }),
  };
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

/** `value`, with an empty value for each required key that it lacks. */
function completed(given: Json, value: Json): Json {
  const schema = resolved(given);
  const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (choices)
    return completed(
      choices.find((each: Json) => (resolved(each).type === 'array') === Array.isArray(value)) ?? choices[0],
      value,
    );
  if (schema.type === 'array') return (value ?? []).map((item: Json) => completed(schema.items, item));
  if (!schema.properties)
    return value ?? schema.enum?.[0] ?? { string: '', boolean: false, object: {} }[schema.type as string] ?? 0;
  const keys = new Set([
    ...(schema.required ?? []),
    ...Object.keys(value ?? {}).filter((key) => value[key] !== undefined),
  ]);
  return Object.fromEntries(
    Array.from(keys, (key) => [
      key,
      schema.properties[key] ? completed(schema.properties[key], value?.[key]) : value?.[key],
    ]),
  );
}

const ajv = new Ajv({ strict: false, validateSchema: false });
const validators = new Map<string, ValidateFunction>();

function faultsIn(value: Json, what: string, schema: () => Json) {
  const validate = validators.get(what) ?? ajv.compile(schema());
  validators.set(what, validate);
  return validate(value) ? [] : [`${what}: ${ajv.errorsText(validate.errors)}`];
}

/** One operation, such as `GET /orgs/{org}`. */
export function operation(route: string) {
  description ??= JSON.parse(readFileSync(GITHUB_API, 'utf8'));
  const [method = '', path = ''] = route.split(' ');
  const described = description.paths[path]?.[method.toLowerCase()];
  if (described === undefined) throw new Error(`GitHub describes no ${route}`);
  const schemaOf = (part: Json) => resolved(part)?.content?.['application/json']?.schema;
  return {
    faultsInRequest(query: URLSearchParams, body: Json) {
      const parameters = (described.parameters ?? []).map(resolved);
      const strays = [...query].filter(([key, text]) => {
        const schema = resolved(parameters.find((each: Json) => each.in === 'query' && each.name === key)?.schema);
        return !schema || schema.enum?.includes(text) === false;
      });
      const schema = () => {
        const found = plain(schemaOf(described.requestBody) ?? { not: {} }, true);
        AMENDMENTS[route]?.(found);
        return found;
      };
      const isChecked = body !== undefined || described.requestBody?.required;
      return [
        ...strays.map(([key]) => `${route} takes no such ${key}`),
        ...(isChecked ? faultsIn(body, `${route} request`, schema) : []),
      ];
    },
    /** For a success. Many refusals are not described. */
    answer(status: number, value: Json): { body: Json; faults: string[] } {
      const schema = schemaOf(described.responses[status]);
      if (described.responses[status] === undefined)
        return { body: value, faults: [`${route} never answers ${status}`] };
      const body = schema && completed(schema, value);
      return { body, faults: schema ? faultsIn(body, `${route} ${status}`, () => plain(schema, false)) : [] };
    },
  };
}
