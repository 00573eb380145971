/**
 * Rewrites `registry-facts.txt`: what AWS's registry schemas say of each type and the service spec leaves out.
 * The schemas come with cfn-lint, which a build cannot count on, so the result is kept in the repository.
 */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FACTS_FILE } from './aws-schemas.js';
import { condaPrefix, installFromConda } from './conda.js';

const CFN_LINT = ['cfn-lint=1.47.1'];
const SAMPLE_NAME = 'stack-thing-0a1b2c3d';

const dotted = (pointers = []) => pointers.map((pointer) => pointer.split('/').slice(2).join('.'));

function resolved(schema, node) {
  const target = node?.$ref?.startsWith('#/definitions/') && schema.definitions?.[node.$ref.split('/')[2]];
  return target ? { ...resolved(schema, target), ...node } : (node ?? {});
}

/** By the name of the property, wherever in the type it stands. A name that is used both ways counts as ordered. */
function unorderedLists(schema) {
  const orders = new Map();
  for (const { properties = {} } of [schema, ...Object.values(schema.definitions ?? {})]) {
    for (const [name, node] of Object.entries(properties)) {
      const { type, insertionOrder } = resolved(schema, node);
      if (type === 'array') orders.set(name, (orders.get(name) ?? true) && insertionOrder === false);
    }
  }
  return [...orders].filter(([name, isUnordered]) => isUnordered && name !== 'Tags').map(([name]) => name);
}

/** The optional property that is the type's whole identifier, and how long a name it takes. */
function nameRule(schema) {
  const [name, ...others] = dotted(schema.primaryIdentifier);
  const { type, maxLength = 40, pattern = '' } = resolved(schema, schema.properties?.[name]);
  const isChosen = dotted(schema.createOnlyProperties).includes(name) && /(?:Name|Identifier)$/.test(name);
  if (others.length > 0 || type !== 'string' || !isChosen || schema.required?.includes(name)) return [];
  try {
    return new RegExp(pattern, 'u').test(SAMPLE_NAME) ? [name, Math.min(maxLength, 63)] : [];
  } catch {
    return [];
  }
}

function lineOf(schema) {
  const facts = {
    create: dotted(schema.createOnlyProperties),
    write: dotted(schema.writeOnlyProperties),
    read: dotted(schema.readOnlyProperties).filter((path) => path.includes('.')),
    unordered: unorderedLists(schema),
    name: nameRule(schema),
  };
  const parts = Object.entries(facts).flatMap(([key, values]) => (values.length > 0 ? `${key}=${values.join()}` : []));
  return [schema.typeName, ...parts].join(' ');
}

if (!installFromConda(CFN_LINT)) process.exit(1);
const lib = join(condaPrefix(CFN_LINT), 'lib');
const python = readdirSync(lib).findLast((name) => name.startsWith('python3.'));
const data = join(lib, python, 'site-packages/cfnlint/data/schemas');
const listed = readFileSync(join(data, 'providers/us_east_1.py'), 'utf8').matchAll(/"AWS::[\w:]+": "(\w+)"/g);
const lines = Array.from(listed, ([, hash]) =>
  lineOf(JSON.parse(readFileSync(join(data, `resources/${hash}.json`), 'utf8'))),
);
const header = `# From the CloudFormation registry's schemas in ${CFN_LINT[0]} (MIT-0), by scripts/aws-registry-facts.js.`;
writeFileSync(FACTS_FILE, `${[header, ...lines].join('\n')}\n`);
