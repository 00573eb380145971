/** The promises that can be read off the code: the command line, the keys of files and resources, and the types. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT, readManifest } from '../../scripts/project.js';
import { buildProgram } from '../../src/cli/program.ts';
import type { World } from '../../src/cli/world.ts';
import { definitionOf } from '../../src/controller/operator/definitions.ts';
import { KINDS } from '../../src/controller/operator/kinds.ts';
import { SERVE_SCHEMA } from '../../src/controller/serve/schema.ts';
import { CLAIMS } from '../../src/formats/claims/schema.ts';
import { stackSchema } from '../../src/formats/stack/schema.ts';
import { stackDeclarations } from '../../src/formats/stack/typed/types/declarations.ts';
import { MIRROR_SCHEMA } from '../../src/mirror/config/schema.ts';
import { mapValues } from '../../src/model/value.ts';
import { createRegistry, FORMATS, PLATFORMS } from '../../src/workflows/registry.ts';
import type { Json } from '../github/stand-in/description.ts';
import { expectKept, promised } from './promise.ts';
import { shapeOfCommands } from './shapes/of-commands.ts';
import { shapeOfInput, shapeOfSchema } from './shapes/of-schemas.ts';
import { TypeReader } from './shapes/of-types.ts';
import { breaksBetween, gives, type Parts, takes } from './shapes/shape.ts';

const inSource = (path: string) => join(ROOT, 'src', path);

it('keeps its commands, operands, flags and choices', () => {
  const commands = shapeOfCommands(buildProgram({} as World, async () => {}));
  expectKept('commands', { roots: { ...commands, '--format': takes(FORMATS.map(({ name }) => `"${name}"`)) } });
});

it('keeps the keys of its files', async () => {
  const roots: Parts = {
    'trueup.yaml': shapeOfInput(stackSchema(({ schema }) => schema)),
    'the config of serve': shapeOfInput(SERVE_SCHEMA),
    'the config of a mirror': shapeOfInput(MIRROR_SCHEMA),
    ...mapValues(CLAIMS, shapeOfInput),
  };
  for (const { name, targetSchema, types } of await Promise.all(PLATFORMS.map(({ load }) => load()))) {
    roots[`a target of type ${name}`] = shapeOfInput(targetSchema);
    for (const type of types) {
      roots[type.name] = shapeOfInput(type.schema);
      roots[`the outputs of ${type.name}`] = gives(mapValues(type.outputs, () => 'unknown'));
    }
  }
  expectKept('files', { roots });
});

it('keeps the keys of its custom resources', () => {
  const roots: Parts = {};
  for (const { spec } of KINDS.map((kind): Json => definitionOf(kind))) {
    for (const { name, schema } of spec.versions) {
      const { properties } = schema.openAPIV3Schema;
      const label = `${spec.names.kind} at ${spec.group}/${name}/${spec.names.plural}`;
      roots[`${label}, spec`] = takes(shapeOfSchema(properties.spec));
      roots[`${label}, status`] = gives(shapeOfSchema(properties.status));
    }
  }
  expectKept('custom-resources', { roots });
});

function library(read?: (file: string) => string) {
  const reader = new TypeReader(read);
  const roots = {
    exports: Object.keys(readManifest(ROOT).exports).map((path) => `"${path}"`),
    trueup: reader.exportsOf(inSource('api/index.ts')),
    'trueup/conformance': reader.exportsOf(inSource('conformance/index.ts')),
    'trueup/plugin': reader.exportsOf(inSource('api/plugin.ts')),
    'a plug-in': takes(reader.reference(inSource('api/plugin.ts'), 'Plugin')),
  };
  return { roots, named: reader.named };
}

it('keeps the types of trueup, trueup/plugin and trueup/conformance', () => {
  expectKept('library', library());
});

it.each([
  ['a field of a document', 'PlanDocument', 'readonly added: string;', false],
  ['an option', 'PlanOptions', 'readonly added?: string;', false],
  ['a member of the context', 'Context', 'added(): void;', false],
  ['an option that must be given', 'PlanOptions', 'readonly added: string;', true],
  ['a method that every format must have', 'Format', 'added(): void;', true],
])('tells whether adding %s breaks a program', (_, name, member, isBreaking) => {
  const opening = new RegExp(`export interface ${name}\\b.*\\{\n`);
  const later = library((file) => readFileSync(file, 'utf8').replace(opening, `$&${member}\n`));
  expect(JSON.stringify(later)).toContain('"added');
  expect(breaksBetween(promised('library'), later).length > 0).toBe(isBreaking);
});

it('keeps the types of trueup/stack', async () => {
  const ambient = await stackDeclarations(createRegistry());
  const reader = new TypeReader(() => ambient.slice(ambient.indexOf('{\n') + 2, ambient.lastIndexOf('}')));
  expectKept('typed-stacks', { roots: reader.exportsOf('stack.d.ts'), named: reader.named });
});

/** A type has the optional fields and the choices that no one answer shows. */
it('keeps the types of what its servers send and of what it stores', () => {
  const reader = new TypeReader();
  const each = (path: string, ...names: string[]) =>
    Object.fromEntries(names.map((name) => [name, reader.reference(inSource(path), name)]));
  const sent = {
    ...each('controller/status.ts', 'StackStatus', 'ResourceStatus', 'ControllerEvent', 'Diagnostics'),
    ...each('controller/server/news.ts', 'News'),
    ...each('mirror/status.ts', 'MirrorStatus'),
    ...each('mirror/server/requests.ts', 'RequestAnswer'),
  };
  const roots = {
    sent: gives(sent),
    ...each('state/entries.ts', 'Entry'),
    ...each('controller/steward/memory.ts', 'Memory'),
  };
  expectKept('documents', { roots, named: reader.named });
});
