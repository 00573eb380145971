import kinds from './kubernetes-kinds.txt?raw';
import { capitalised, type Maker, objectText, type Part } from './text.ts';

const SCALARS = { text: 'Text', number: 'Count', boolean: 'Flag', textOrNumber: 'Text | Count', any: 'Json' };

type Shape = keyof typeof SCALARS | { readonly list: Shape } | { readonly map: Shape } | { readonly structure: string };

interface Structure {
  readonly fields: Readonly<Record<string, Shape>>;
  readonly required?: readonly string[];
  /** Both are set for a kind that can be applied. */
  readonly apiVersion?: string;
  readonly kind?: string;
}

const nameOf = (structure: string): string => `Kubernetes${capitalised(structure)}`;

function typeOf(shape: Shape): string {
  if (typeof shape === 'string') return SCALARS[shape];
  if ('structure' in shape) return `Or<${nameOf(shape.structure)}>`;
  return 'list' in shape ? `List<${typeOf(shape.list)}>` : `Dictionary<${typeOf(shape.map)}>`;
}

export function kubernetesPart(): Part {
  const makers: Maker[] = [];
  const declarations = Array.from(kinds.matchAll(/^(\S+) (\{.*)$/gm), ([, name = '', json = '']) => {
    const { fields, required = [], apiVersion, kind } = JSON.parse(json) as Structure;
    const members = Object.entries(fields).map(([key, shape]) => ({
      name: key,
      type: typeOf(shape),
      isRequired: required.includes(key),
    }));
    if (apiVersion !== undefined && kind !== undefined) {
      const [version = '', group = 'core'] = apiVersion.split('/').toReversed();
      const manifest = `Omit<${nameOf(name)}, 'apiVersion' | 'kind' | 'status'> & { metadata: { name: Text } }`;
      makers.push({
        path: ['kubernetes', group.replace(/\..*/, ''), version, kind],
        type: `Constructor<${manifest}, KubernetesObjectOutputs>`,
        description: `A ${kind} of ${apiVersion}.`,
      });
    }
    return `export type ${nameOf(name)} = ${objectText(members)};`;
  });
  return { declarations, makers };
}
