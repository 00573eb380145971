import * as z from 'zod';
import type { Platform } from '../../src/model/platform.ts';
import type { ResourceType } from '../../src/model/resource-type.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const INTRODUCTION = `<!-- Generated from the types' own definitions. To bring it up to date: npx vitest run test/cli/docs.test.ts -u -->

# Types

What goes under a resource's \`spec\`, by its \`type\`. Any value may be an expression. The keys beside \`spec\` are in
[the stack file](stack-file.md). \`AWS::\` types have [their own page](aws.md).
An output is read as \`\${{ resources.ID.outputs.NAME }}\`.`;

const WORDS: Readonly<Record<string, string>> = { string: 'text', integer: 'number', object: 'map', array: 'list' };

const TARGETS: Readonly<Record<string, string>> = {
  kubernetes: 'type: kubernetes',
  github: 'type: github, org: acme',
  cpln: 'type: cpln, org: acme',
};

/** The text of `docs/types.md`. */
export function typesPage(platforms: readonly Platform[]): string {
  const types = platforms.flatMap((platform) => platform.types);
  const contents = types.map(({ name, description }) => [
    `[\`${name}\`](#${name.replace(/\W/g, '').toLowerCase()})`,
    firstClause(description),
  ]);
  const sections = [
    INTRODUCTION,
    table(['Type', 'What it is'], contents),
    ...types.flatMap(typeSection),
    ...platforms.filter(({ isLocal }) => !isLocal).flatMap(targetSection),
  ];
  return `${sections.join('\n\n')}\n`;
}

/** A resource's entry around the type's example. */
export function exampleOf({ name, example = '' }: ResourceType): string {
  const settings = TARGETS[name.split('.')[0]!];
  const [targets, target] = settings ? [`targets:\n  prod: { ${settings} }\n`, '    target: prod\n'] : ['', ''];
  return `${targets}resources:\n  example:\n    type: ${name}\n${target}    spec:\n${example.replace(/^(?=.)/gm, '      ')}`;
}

function typeSection(type: ResourceType): string[] {
  const { name, description, schema, contentField, outputs } = type;
  const outputRows = Object.entries(outputs).map(([output, traits]) => [
    `\`${output}\``,
    traits.description + (traits.secret ? ' Secret.' : ''),
  ]);
  return [
    `## \`${name}\``,
    description,
    `\`\`\`yaml\n${exampleOf(type)}\n\`\`\``,
    fieldTable('Field', schema),
    ...(contentField === undefined
      ? []
      : [
          `In place of \`${contentField}\`, \`contentFile\` names a file whose bytes are taken as they are, and \`templateFile\` one\nwhose expressions are evaluated.`,
        ]),
    ...(outputRows.length > 0 ? [table(['Output', 'Meaning'], outputRows)] : []),
  ];
}

function targetSection({ name, targetSchema }: Platform): string[] {
  return [`## Targets of \`type: ${name}\``, fieldTable('Setting', targetSchema)];
}

function fieldTable(heading: string, schema: z.ZodType): string {
  const { properties = {}, required = [] } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  const written = Object.entries(properties as Record<string, Schema>).filter(([, { readOnly }]) => !readOnly);
  const rows = written.map(([name, field]) => {
    if (field.description === undefined) throw new Error(`"${name}" has no description`);
    return [`\`${name}\``, kindOf(field), (required.includes(name) ? '**Required.** ' : '') + field.description];
  });
  return table([heading, 'Takes', 'Meaning'], rows);
}

function kindOf({ type, anyOf, items, enum: choices }: Schema): string {
  if (choices) return choices.map((choice) => `\`${String(choice)}\``).join(', ');
  if (anyOf) return anyOf.map(kindOf).filter(Boolean).join(', ');
  if (type === 'array' && items) return `list of ${kindOf(items as Schema)}`;
  return [type ?? []]
    .flat()
    .map((name) => WORDS[name] ?? name)
    .join(', ');
}

function firstClause(description: string): string {
  return description.split(/[.:]\s/, 1).join();
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}
