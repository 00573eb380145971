import { OPEN_SCHEMA, type Schema, type Structure } from '../schemas/schema.ts';

/** The resources that trueup adds to a stack, for what CloudFormation and the CDK do beside it. */
export const OWN_TYPES = {
  file: 'Trueup::Asset::File',
  image: 'Trueup::Asset::Image',
  exports: 'Trueup::Stack::Exports',
  imports: 'Trueup::Stack::Imports',
} as const;

/** The output of a custom resource that says whether its others are secret. */
export const NO_ECHO = 'trueup:NoEcho';

export function ownSchema(properties: Structure): Schema {
  return { ...OPEN_SCHEMA, structures: [properties], required: Object.keys(properties) };
}
