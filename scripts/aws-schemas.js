/** Distils AWS's service spec into one line for each type, so that a run parses only the types that it uses. */
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { ROOT } from './project.js';

const FOLDER = join(ROOT, 'src/platforms/aws/schemas');
export const FACTS_FILE = join(FOLDER, 'registry-facts.txt');
const DISTILLED = join(FOLDER, 'distilled.txt');
const SPEC = join(ROOT, 'node_modules/@aws-cdk/aws-service-spec/db.json.gz');

const SCALARS = { string: 'text', 'date-time': 'text', integer: 'number', number: 'number', boolean: 'boolean' };
const TAG = { properties: { Key: { type: { type: 'string' } }, Value: { type: { type: 'string' } } } };

/** Where the sources are silent, or differ from what CloudFormation and Cloud Control do. */
const CORRECTIONS = {
  'AWS::ApiGateway::Model': { identifier: ['RestApiId', 'Name'] },
  'AWS::ApiGateway::RequestValidator': { identifier: ['RestApiId', 'RequestValidatorId'] },
  'AWS::AppConfig::Deployment': { ref: ['DeploymentNumber'] },
  'AWS::ApplicationAutoScaling::ScalingPolicy': { ref: ['Arn'] },
  'AWS::AutoScaling::LifecycleHook': { ref: ['LifecycleHookName'] },
  'AWS::AutoScaling::ScheduledAction': { ref: ['ScheduledActionName'] },
  'AWS::Backup::BackupSelection': { ref: ['SelectionId'] },
  'AWS::EC2::VPCCidrBlock': {
    ref: ['Id'],
    attributes: { Id: 'text', Ipv6AddressAttribute: 'text', IpSource: 'text', Ipv6CidrBlock: 'text' },
  },
  'AWS::Glue::Connection': { ref: ['Name'] },
  'AWS::Glue::Table': { ref: ['Name'] },
  'AWS::Logs::MetricFilter': { ref: ['FilterName'] },
  'AWS::S3Tables::Namespace': { ref: ['Namespace'] },
  'AWS::S3Tables::Table': { ref: ['TableName'] },
  // Their names have rules that their schemas do not state, so the handler makes one up.
  'AWS::ECS::CapacityProvider': { naming: undefined },
  'AWS::Glue::Database': { naming: undefined },
  'AWS::OpenSearchService::Domain': { naming: undefined },
  'AWS::S3Express::DirectoryBucket': { naming: undefined },
};

export function distilAwsSchemas() {
  const changed = (file) => statSync(file).ctimeMs;
  const inputs = [SPEC, FACTS_FILE, import.meta.filename];
  if (existsSync(DISTILLED) && inputs.every((input) => changed(input) < changed(DISTILLED))) return;

  const { resource, typeDefinition } = JSON.parse(gunzipSync(readFileSync(SPEC)).toString()).schema;
  const definitions = new Map(typeDefinition.entities.map((definition) => [definition.$id, definition]));
  const facts = readFacts();
  const lines = resource.entities.map((entity) => {
    const name = entity.cloudFormationType;
    return `${name} ${JSON.stringify({ ...distil(entity, definitions, facts.get(name)), ...CORRECTIONS[name] })}`;
  });
  const draft = `${DISTILLED}.${process.pid}`;
  writeFileSync(draft, `\n${lines.join('\n')}\n`);
  renameSync(draft, DISTILLED);
}

function readFacts() {
  const lines = readFileSync(FACTS_FILE, 'utf8').trim().split(/\r?\n/).slice(1);
  return new Map(
    lines.map((line) => {
      const [name, ...parts] = line.split(' ');
      const pairs = parts.map((part) => part.split('=')).map(([key, values]) => [key, values.split(',')]);
      return [name, Object.fromEntries(pairs)];
    }),
  );
}

/** The result is a `Distilled` of `schemas/schema.ts`. */
function distil(entity, definitions, facts) {
  const structures = [];
  const numbers = new Map();
  const numberOf = (definition) => {
    if (!numbers.has(definition)) {
      const number = structures.push(undefined) - 1;
      numbers.set(definition, number);
      structures[number] = shapesOf(definition.properties);
    }
    return numbers.get(definition);
  };
  const shapesOf = (members) =>
    Object.fromEntries(Object.entries(members).map(([name, { type }]) => [name, shapeOf(type)]));
  const shapeOf = ({ type, element, reference, types }) => {
    if (type === 'ref') return numberOf(definitions.get(reference.$ref));
    if (type === 'tag') return numberOf(TAG);
    if (type === 'array') return { list: shapeOf(element) };
    if (type === 'map') return { map: shapeOf(element) };
    return SCALARS[type] ?? (type === 'json' || types?.some((each) => each.type === 'json') ? 'json' : 'any');
  };
  numberOf(entity);
  const named = (test) => Object.keys(entity.properties).filter((name) => test(entity.properties[name]));
  const { tagPropertyName, variant } = entity.tagInformation ?? {};
  return {
    attributes: shapesOf(entity.attributes),
    structures,
    required: named(({ required }) => required),
    identifier: entity.primaryIdentifier ?? [],
    ref: entity.cfnRefIdentifier,
    tags: variant && { property: tagPropertyName, variant },
    isStateful: entity.isStateful,
    createOnly: facts ? (facts.create ?? []) : replacingPaths(entity, definitions, new Set()),
    writeOnly: facts?.write ?? [],
    readOnly: facts?.read ?? [],
    unordered: facts?.unordered ?? [],
    naming: facts?.name && { property: facts.name[0], length: Number(facts.name[1]) },
  };
}

/** For a type that is newer than the registry's schemas at hand. */
function replacingPaths(holder, definitions, around) {
  if (around.has(holder)) return [];
  return Object.entries(holder.properties).flatMap(([name, { type, causesReplacement }]) => {
    if (causesReplacement === 'yes') return [name];
    if (type.type !== 'ref') return [];
    const inner = replacingPaths(definitions.get(type.reference.$ref), definitions, new Set([...around, holder]));
    return inner.map((path) => `${name}.${path}`);
  });
}
