import * as z from 'zod';
import type { ResourceType } from '../../../../model/resource-type.ts';
import { capitalised, type Member, objectText, type Part } from './text.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const SCALARS: Readonly<Record<string, string>> = {
  string: 'Text',
  number: 'Count',
  integer: 'Count',
  boolean: 'Flag',
  null: 'null',
};

const CONTENT_FILES: readonly Member[] = [
  { name: 'contentFile', type: 'Text', description: 'A file whose bytes are the content, as they are.' },
  { name: 'templateFile', type: 'Text', description: 'A file that is the content once its expressions are evaluated.' },
];

const convert = (schema: z.ZodType): Schema => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });

function typeOf(schema: Schema | boolean | undefined): string {
  if (typeof schema !== 'object') return 'Json';
  const { type, items, properties, additionalProperties } = schema;
  const options =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) ? type.map((each) => ({ ...schema, type: each })) : []);
  if (options.length > 0) return [...new Set(options.map(typeOf))].join(' | ');
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return [...values.map((value) => JSON.stringify(value)), `Ref<${typeof values[0]}>`].join(' | ');
  if (type === 'array') return `List<${typeOf(Array.isArray(items) ? undefined : items)}>`;
  if (type !== 'object') return SCALARS[String(type)] ?? 'Json';
  if (Object.keys(properties ?? {}).length === 0) return `Dictionary<${typeOf(additionalProperties)}>`;
  return `Or<${objectText(membersIn(schema), restOf(schema))}>`;
}

const restOf = ({ additionalProperties }: Schema): string | undefined => (additionalProperties ? 'unknown' : undefined);

function membersIn({ properties = {}, required = [] }: Schema): Member[] {
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    type: typeOf(schema),
    isRequired: required.includes(name),
    description: typeof schema === 'object' ? schema.description : undefined,
  }));
}

export const membersOf = (schema: z.ZodType): Member[] => membersIn(convert(schema));

export function outputsText(outputs: ResourceType['outputs'], typeNamed: (name: string) => string): string {
  const named = Object.entries(outputs).filter(([name]) => name !== '*');
  const members = named.map(([name, { description }]) => ({
    name,
    type: typeNamed(name),
    description,
    isRequired: true,
  }));
  return members.length === 0 && !('*' in outputs) ? '{}' : objectText(members, '*' in outputs ? 'Ref' : undefined);
}

export function typePart({ name, description, schema, contentField, outputs }: ResourceType): Part {
  const converted = convert(schema);
  const own = membersIn(converted).map((each) => (each.name === contentField ? { ...each, isRequired: false } : each));
  const spec = objectText(contentField === undefined ? own : [...own, ...CONTENT_FILES], restOf(converted));
  const stem = capitalised(name);
  return {
    declarations: [
      `export type ${stem}Spec = ${converted.properties ? spec : typeOf(converted)};`,
      `export type ${stem}Outputs = ${outputsText(outputs, () => 'Ref')};`,
    ],
    makers: [{ path: name.split('.'), type: `Constructor<${stem}Spec, ${stem}Outputs>`, description }],
  };
}
