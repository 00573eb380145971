import type { Platform } from '../../model/platform.ts';
import type { ObjectType } from '../../model/resource-type.ts';
import { UNKNOWN, type ValueMap } from '../../model/value.ts';
import { SETTINGS } from './client/settings.ts';
import { KINDS, type Kind, typeOf } from './kinds.ts';
import { identityOf, relativeLink } from './links.ts';
import { connectOrg, type Org } from './org.ts';
import { orgEdges } from './peers.ts';
import { readObjects } from './read.ts';
import { concealSecrets, nameOf, prepare, schemaOf, secretValuesIn, traitsOf } from './spec.ts';
import { findStrays } from './strays.ts';
import { createObject, deleteObject, review, updateObject } from './write.ts';

const OUTPUTS: ObjectType['outputs'] = {
  name: { description: 'Its name.' },
  link: { description: 'Its relative link.', stable: true, onDemand: true },
  id: { description: 'Its id.', stable: true, onDemand: true },
  status: { description: 'Its `status`.', onDemand: true },
};

const OWN_OUTPUTS: Readonly<Record<string, ObjectType['outputs']>> = {
  workload: { endpoint: { description: 'Its public address.', onDemand: true } },
  agent: {
    bootstrap: { description: 'What the agent starts with, which only its create tells.', secret: true },
  },
};

function predict(kind: Kind, spec: ValueMap): ValueMap {
  const name = nameOf(kind, spec);
  if (typeof spec.name !== 'string') return { name: UNKNOWN };
  return kind.isInGvc && !name.gvc ? { name: spec.name } : { name: spec.name, link: relativeLink(name) };
}

function objectType(kind: Kind): ObjectType<Org> {
  return {
    name: typeOf(kind),
    kind: 'object',
    description: kind.description,
    example: kind.example,
    schema: schemaOf(kind),
    outputs: { ...OUTPUTS, ...OWN_OUTPUTS[kind.name] },
    document: true,
    identity: { fields: [['name'], ['gvc']], of: (spec) => identityOf(nameOf(kind, spec)) },
    ...((kind.madeBy ?? kind.staysAs) && { onRemove: 'keep' }),
    ...(kind.name === 'secret' && { secretsIn: secretValuesIn }),
    traits: (path) => traitsOf(kind, path),
    prepare: (spec, setting) => prepare(kind, spec, setting),
    predict: (spec) => predict(kind, spec),
    review: (action, live, spec) => review(kind, action, live, spec),
    read: (...args) => readObjects(kind, ...args),
    create: (...args) => createObject(kind, ...args),
    update: (...args) => updateObject(kind, ...args),
    delete: (...args) => deleteObject(kind, ...args),
  };
}

export const cplnPlatform: Platform<Org> = {
  name: 'cpln',
  targetSchema: SETTINGS,
  secretSettings: ['token'],
  types: KINDS.map(objectType),
  connect: connectOrg,
  strays: findStrays,
  conceal: concealSecrets,
  edges: orgEdges,
  discover: async (...args) => (await import('./discover.ts')).discoverObjects(...args),
  needs: async (inquiry) => (await import('./needs.ts')).cplnNeeds(inquiry),
  rules: async () => (await import('./rules/rules.ts')).RULES,
};
