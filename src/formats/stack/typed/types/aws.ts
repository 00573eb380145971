import type { ResourceType } from '../../../../model/resource-type.ts';
import { NATIVE_PROVIDERS } from '../../../../platforms/aws/native/providers.ts';
import { awsPlatform } from '../../../../platforms/aws/platform.ts';
import { type Schema, schemaOf, type Shape } from '../../../../platforms/aws/schemas/schema.ts';
import { membersOf, outputsText } from './from-zod.ts';
import { objectText, type Part } from './text.ts';

/** AWS takes a number or a flag for text, and CloudFormation's schemas have many a number as text. */
const WRITTEN = { text: 'Text | Count', number: 'Count', boolean: 'Flag', json: 'Json', any: 'Json' };
const READ = { text: 'string', number: 'number', boolean: 'boolean', json: 'any', any: 'any' };

function readType(shape: Shape | undefined = 'text'): string {
  if (typeof shape === 'string') return READ[shape];
  return typeof shape === 'object' && 'list' in shape ? `${readType(shape.list)}[]` : 'any';
}

function partOf(type: ResourceType, { structures, attributes, required }: Schema): Part {
  const [, service = '', name = ''] = type.name.split('::');
  const stem = `Aws${service}${name}`;
  const typeOf = (shape: Shape): string => {
    if (typeof shape === 'string') return WRITTEN[shape];
    if (typeof shape === 'number') return `Or<${stem}Spec${shape || ''}>`;
    return 'list' in shape ? `List<${typeOf(shape.list)}>` : `Dictionary<${typeOf(shape.map)}>`;
  };
  const specs = structures.map((structure, index) => {
    const members = Object.entries(structure).map(([key, shape]) => ({
      name: key,
      type: typeOf(shape),
      isRequired: index === 0 && required.includes(key),
    }));
    return index === 0
      ? `export type ${stem}Spec = ${objectText([...members, ...membersOf(type.schema)])};`
      : `type ${stem}Spec${index} = ${objectText(members)};`;
  });
  const outputs = outputsText(type.outputs, (output) => `Ref<${readType(attributes[output])}>`);
  return {
    declarations: [...specs, `export type ${stem}Outputs = ${outputs};`],
    makers: [
      { path: ['aws', service, name], type: `Constructor<${stem}Spec, ${stem}Outputs>`, description: type.name },
    ],
  };
}

export async function awsParts(): Promise<Part[]> {
  const parts: Part[] = [];
  for (const name of Object.keys(NATIVE_PROVIDERS)) {
    const [schema, type] = [schemaOf(name), await awsPlatform.moreTypes?.load(name, {})];
    if (schema && type) parts.push(partOf(type, schema));
  }
  return parts;
}
