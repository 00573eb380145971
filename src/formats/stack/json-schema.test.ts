import { describe, expect, it } from 'vitest';
import { type FieldPath, parsePath, valueAt } from '../../model/field-path.ts';
import type { Plain, PlainMap } from '../../model/value.ts';
import { hostPlatform } from '../../platforms/host/platform.ts';
import { stackFileSchema } from './json-schema.ts';

const schema = JSON.parse(JSON.stringify(stackFileSchema([hostPlatform]))) as Plain;
const at = (path: string) => valueAt(schema, parsePath(path) as FieldPath) as PlainMap;

const RESOURCE = 'properties.resources.anyOf[0].additionalProperties';
const EXPRESSION = { $ref: '#/definitions/expression' };

function specOf(name: string) {
  const index = hostPlatform.types.findIndex((type) => type.name === name);
  expect(at(`${RESOURCE}.allOf[${index}].if.properties.type`)).toEqual({ const: name });
  return at(`${RESOURCE}.allOf[${index}].then.properties.spec.anyOf[0]`);
}

describe('the schema for editors', () => {
  it('needs a version, and takes no unknown key but those that start with x-', () => {
    expect(schema).toMatchObject({ required: ['version'], additionalProperties: false });
    expect(Object.keys(at('patternProperties'))).toEqual(['^x-']);
  });

  it('lets an expression stand for a value', () => {
    expect(at(`${RESOURCE}.properties.when`).anyOf).toEqual([{ type: 'boolean' }, EXPRESSION]);
    expect('a ${{ b }}').toMatch(new RegExp(at('definitions.expression').pattern as string));
  });

  it('describes a sync', () => {
    const keys = Object.keys(at(`${RESOURCE}.properties.sync.anyOf[0].properties`));
    expect(keys).toEqual(['period', 'schedule', 'timezone', 'policy', 'enabled']);
  });

  it("describes each type's fields, with the content files where it has content", () => {
    expect(Object.keys(specOf('host.file').properties as PlainMap)).toEqual(
      expect.arrayContaining(['path', 'mode', 'content', 'contentFile', 'templateFile']),
    );
    expect(specOf('host.directory').properties).not.toHaveProperty('contentFile');
  });

  it('requires no field, since an override may give it', () => {
    expect(specOf('host.file')).not.toHaveProperty('required');
  });

  it("describes each platform's settings", () => {
    expect(at('properties.targets.anyOf[0].additionalProperties.allOf[0].then.properties')).toHaveProperty('address');
  });
});
