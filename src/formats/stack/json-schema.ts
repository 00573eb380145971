import * as z from 'zod';
import type { Platform } from '../../model/platform.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import { mapValues } from '../../model/value.ts';
import { RESOURCE, type Shape, stackSchema, TARGET } from './schema.ts';

type Schema = z.core.JSONSchema.JSONSchema;
type Subschema = Schema | boolean;

const EXPRESSION: Schema = { $ref: '#/definitions/expression' };
const NULL: Schema = { type: 'null' };

/** A JSON Schema of the stack file, for editors. It knows each platform's targets and each type's fields. */
export function stackFileSchema(platforms: readonly Platform[]): Schema {
  const refined = new Map<Shape<unknown>, Schema>([
    [RESOURCE, resourceSchema(platforms)],
    [TARGET, targetSchema(platforms)],
  ]);
  const entry = (shape: Shape<unknown>): z.ZodType =>
    z.unknown().meta({ ...(refined.get(shape) ?? withExpressions(convert(shape.schema))) });
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'trueup stack file',
    ...convert(stackSchema(entry)),
    patternProperties: { '^x-': { description: 'Free for anchors.' } },
    definitions: { expression: { type: 'string', pattern: String.raw`\$\{\{` } },
  };
}

function convert(schema: z.ZodType): Schema {
  const { $schema, ...converted } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
  });
  return converted;
}

/** Lets an expression stand for any value inside. */
function withExpressions(schema: Schema): Schema {
  const { properties, additionalProperties, items, anyOf } = schema;
  return {
    ...schema,
    ...(properties && { properties: mapValues(properties, orExpression) }),
    ...(additionalProperties && { additionalProperties: orExpression(additionalProperties) }),
    ...(items && !Array.isArray(items) && { items: orExpression(items) }),
    ...(anyOf && { anyOf: anyOf.map(withExpressions) }),
  };
}

function orExpression(schema: Subschema): Subschema {
  if (typeof schema === 'boolean') return schema;
  const { description, ...rest } = withExpressions(schema);
  return { ...(description && { description }), anyOf: [rest, EXPRESSION] };
}

/** What holds for an entry whose `type` is `name`. */
function whereTypeIs(name: string, consequence: Schema): Schema {
  // oxlint-disable-next-line unicorn/no-thenable -- JSON Schema's own keyword
  return { if: { properties: { type: { const: name } }, required: ['type'] }, then: consequence };
}

function typeKey(description: string, names: readonly string[], patterns: readonly string[] = []): Subschema {
  const others = patterns.map((pattern): Schema => ({ type: 'string', pattern }));
  return { description, anyOf: [{ enum: [...names] }, EXPRESSION, ...others] };
}

function resourceSchema(platforms: readonly Platform[]): Schema {
  const types = platforms.flatMap((platform) => platform.types);
  const patterns = platforms.flatMap(({ moreTypes }) => moreTypes?.pattern.source ?? []);
  const entry = withExpressions(convert(RESOURCE.schema));
  const names = types.map(({ name }) => name);
  return {
    ...entry,
    properties: { ...entry.properties, type: typeKey('What it is.', names, patterns) },
    allOf: types.map((type) => whereTypeIs(type.name, specKeys(type))),
  };
}

/** No field is required: an override may give it. */
function specKeys({ schema, contentField }: ResourceType): Schema {
  const { required, properties = {}, ...rest } = convert(schema);
  const files: Record<string, Schema> = {
    contentFile: { type: 'string', description: `A file whose bytes are "${contentField}", as they are.` },
    templateFile: {
      type: 'string',
      description: `A file that is "${contentField}" once its expressions are evaluated.`,
    },
  };
  const fields = contentField === undefined ? properties : { ...properties, ...files };
  const specOf = (keys: Record<string, Subschema>): Schema => ({
    anyOf: [withExpressions({ ...rest, properties: keys }), EXPRESSION, NULL],
  });
  const override = specOf(mapValues(fields, orNull));
  return { properties: { spec: specOf(fields), overrides: { additionalProperties: override } } };
}

function orNull(schema: Subschema): Subschema {
  if (typeof schema === 'boolean') return schema;
  return { ...(schema.description && { description: schema.description }), anyOf: [schema, NULL] };
}

/** No setting is required: an environment may give it. */
function targetSchema(platforms: readonly Platform[]): Schema {
  const settingsOf = (platform: Platform): Schema => {
    const { required, properties, ...rest } = withExpressions(convert(platform.targetSchema));
    return { ...rest, properties: { type: true, ...properties } };
  };
  const names = platforms.map(({ name }) => name);
  return {
    type: ['object', 'null'],
    properties: { type: typeKey('The platform.', names) },
    allOf: platforms.map((platform) => whereTypeIs(platform.name, settingsOf(platform))),
  };
}
