/** Holds objects against the vendor's definitions, which are in the corpus. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv, type ValidateFunction } from 'ajv';
import { load } from 'js-yaml';
import type { Json } from '../../github/stand-in/description.ts';

export const SCHEMAS = join(process.env.TRUEUP_CORPUS ?? '/nowhere', 'controlplane/schemas');

/** A misspelt key then fails. */
function closed(schema: Json): Json {
  if (schema.items) closed(schema.items);
  for (const part of Object.values(schema.properties ?? {})) closed(part);
  return schema.properties ? Object.assign(schema, { additionalProperties: false }) : schema;
}

const validators = new Map<string, ValidateFunction | undefined>();

function validatorOf(kind: string) {
  if (!validators.has(kind)) {
    const file = existsSync(SCHEMAS) && readdirSync(SCHEMAS).find((name) => name.toLowerCase() === `${kind}.yaml`);
    const definition: Json = file && load(readFileSync(join(SCHEMAS, file), 'utf8'));
    const ajv = new Ajv({ strict: false, validateFormats: false });
    validators.set(
      kind,
      definition ? ajv.compile(closed(definition.spec.versions[0].schema.openAPIV3Schema)) : undefined,
    );
  }
  return validators.get(kind);
}

/** The definitions call a secret's `data` and each tag a string, which they need not be. */
export function faultIn({ data, tags, ...object }: Json, gvc: string | undefined): string | undefined {
  const validate = validatorOf(object.kind);
  if (validate === undefined || validate({ ...object, org: 'acme', ...(gvc && { gvc }) })) return undefined;
  const [{ instancePath, message, params }] = validate.errors as Json;
  return `${object.kind} ${object.name}: ${instancePath} ${message} ${params.additionalProperty ?? ''}`;
}
