/** Renews the shapes of the built-in kinds from a real API server: `test/beds/with-cluster node scripts/kubernetes-kinds.js`. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project.js';

const SCALARS = { string: 'text', integer: 'number', number: 'number', boolean: 'boolean' };

const { definitions, paths, info } = JSON.parse(
  execFileSync('kubectl', ['get', '--raw', '/openapi/v2'], { encoding: 'utf8', maxBuffer: Infinity }),
);
const shortName = (name) => name.split('.').slice(-3).join('.');
const structures = new Map();

function shapeOf({ $ref, type, items, additionalProperties }) {
  if (type === 'array') return { list: shapeOf(items) };
  if (additionalProperties) return { map: shapeOf(additionalProperties) };
  if ($ref === undefined) return SCALARS[type] ?? 'any';
  const name = $ref.split('/').at(-1);
  if (/\.(IntOrString|Quantity)$/.test(name)) return 'textOrNumber';
  return definitions[name].properties ? { structure: structureOf(name) } : shapeOf(definitions[name]);
}

function structureOf(name) {
  if (!structures.has(shortName(name))) {
    const { properties, required } = definitions[name];
    const structure = { required };
    structures.set(shortName(name), structure);
    structure.fields = Object.fromEntries(Object.entries(properties).map(([key, schema]) => [key, shapeOf(schema)]));
  }
  return shortName(name);
}

// What can be listed and patched can be applied.
const applicable = Object.entries(paths).filter(([path, { patch }]) => patch && path.endsWith('/{name}'));
for (const [, { patch }] of applicable) {
  const { group, version, kind } = patch['x-kubernetes-group-version-kind'];
  const name = structureOf(patch.responses[200].schema.$ref.split('/').at(-1));
  Object.assign(structures.get(name), { apiVersion: group ? `${group}/${version}` : version, kind });
}

const lines = Array.from(structures, ([name, structure]) => `${name} ${JSON.stringify(structure)}`).sort();
const heading = `# From the OpenAPI of Kubernetes ${info.version}, by scripts/kubernetes-kinds.js.`;
writeFileSync(join(ROOT, 'src/formats/stack/typed/types/kubernetes-kinds.txt'), `${[heading, ...lines].join('\n')}\n`);
