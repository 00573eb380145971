/** Reads declared types from their syntax. Exports are annotated, so nothing has to be inferred. */
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from '@babel/parser';
import { VISITOR_KEYS } from '@babel/types';
import type { Json as Node } from '../../github/stand-in/description.ts';
import { gives, type Parts, type Shape } from './shape.ts';

interface Module {
  readonly declared: Map<string, Node[]>;
  /** What it imports or passes on, by its own name for it. */
  readonly borrowed: Map<string, { file: string; name: string }>;
  readonly exported: string[];
}

/** Only trueup makes these, as it does the classes. A program hands them back, so a new member asks nothing of it. */
const MADE_BY_TRUEUP = ['Context', 'SourceFiles', 'Toolkit', 'LoadRequest', 'Registry'];

const nameOf = (node: Node): string =>
  node.name ?? node.value ?? `${nameOf(node.left ?? node.object)}.${nameOf(node.right ?? node.property)}`;

function parseModule(file: string, text: string): Module {
  const module: Module = { declared: new Map(), borrowed: new Map(), exported: [] };
  const plugins: Node = [['typescript', { dts: file.endsWith('.d.ts') }]];
  for (const statement of parse(text, { sourceType: 'module', plugins, errorRecovery: true }).program.body as Node[]) {
    const { source, specifiers = [], declaration } = statement;
    for (const { local, imported, exported } of specifiers) {
      if (exported) module.exported.push(exported.name);
      if (source?.value.startsWith('.'))
        module.borrowed.set((exported ?? local).name, {
          file: join(dirname(file), source.value),
          name: (imported ?? local).name,
        });
    }
    for (const node of (declaration ?? statement).declarations ?? [declaration ?? statement]) {
      const name = node.id?.name;
      if (name === undefined) continue;
      module.declared.set(name, [...(module.declared.get(name) ?? []), node]);
      if (declaration) module.exported.push(name);
    }
  }
  return module;
}

export class TypeReader {
  readonly named: Parts = {};
  readonly #modules = new Map<string, Module>();
  readonly #labels = new Map<Node[], string>();
  readonly #read: (file: string) => string;

  constructor(read = (file: string) => readFileSync(file, 'utf8')) {
    this.#read = read;
  }

  /** trueup gives its functions and values. Which way a type flows shows only where they use it. */
  exportsOf(file: string): Parts {
    const shapeOf = (name: string) => {
      const isType = /^TS(?:Interface|TypeAlias)/.test(this.#find(file, name)?.nodes[0].type);
      return isType ? this.reference(file, name) : gives(this.reference(file, name));
    };
    return Object.fromEntries(this.#module(file).exported.map((name) => [name, shapeOf(name)]));
  }

  /** A type parameter, or a type of the language or of a library, goes by its name. */
  reference(file: string, name: string): string {
    const found = this.#find(file, name);
    if (found === undefined) return name;
    const { nodes } = found;
    if (!this.#labels.has(nodes)) {
      let label = name;
      while (label in this.named) label += '_';
      this.#labels.set(nodes, label);
      this.named[label] = [];
      // A function that has overloads is called by those alone.
      const overloads = nodes.filter(({ type }) => type === 'TSDeclareFunction');
      const shapes = (overloads.length > 0 ? overloads : nodes).map((node) => this.#shape(found.file, node));
      const shape = shapes.length === 1 ? shapes[0]! : shapes;
      this.named[label] = MADE_BY_TRUEUP.includes(name) || nodes[0].type === 'ClassDeclaration' ? gives(shape) : shape;
    }
    return `=${this.#labels.get(nodes)}`;
  }

  #module(file: string): Module {
    if (!this.#modules.has(file)) this.#modules.set(file, parseModule(file, this.#read(file)));
    return this.#modules.get(file)!;
  }

  #find(file: string, name: string): { file: string; nodes: Node[] } | undefined {
    const { declared, borrowed } = this.#module(file);
    const [nodes, from] = [declared.get(name), borrowed.get(name)];
    return nodes ? { file, nodes } : from && this.#find(from.file, from.name);
  }

  #shape(file: string, node: Node): Shape {
    const of = (inner: Node) => this.#shape(file, inner);
    if (!node) return 'unknown';
    if (node.type.endsWith('Keyword')) return node.type.slice(2, -'Keyword'.length).toLowerCase();
    if (/^(?:String|Numeric|Boolean)Literal$/.test(node.type)) return JSON.stringify(node.value);
    if (node.params ?? node.parameters) return this.#call(file, node);
    switch (node.type) {
      case 'TSTypeAnnotation':
      case 'TSTypeAliasDeclaration':
      case 'TSParenthesizedType':
        return of(node.typeAnnotation);
      case 'TSTypeOperator':
        return node.operator === 'readonly'
          ? of(node.typeAnnotation)
          : { [`<${node.operator}>`]: of(node.typeAnnotation) };
      case 'VariableDeclarator':
        return of(node.id.typeAnnotation ?? node.init);
      case 'TSAsExpression':
        return of(node.typeAnnotation.typeName?.name === 'const' ? node.expression : node.typeAnnotation);
      case 'TSLiteralType':
        return of(node.literal);
      case 'TSUnionType':
        return node.types.map(of);
      case 'TSArrayType':
        return { '[]': of(node.elementType) };
      case 'ArrayExpression':
        return { '[]': node.elements.map(of) };
      case 'TSNamedTupleMember':
        return of(node.elementType);
      case 'TSTypeLiteral':
        return this.#members(file, node.members);
      case 'TSInterfaceDeclaration':
      case 'ClassDeclaration':
        return { ...this.#inherited(file, node), ...this.#members(file, node.body.body) };
      case 'TSTypeQuery':
        return this.reference(file, nameOf(node.exprName));
      case 'TSTypeReference':
      case 'TSExpressionWithTypeArguments':
        return this.#use(file, node);
      case 'Identifier':
        return node.name;
      default:
        return this.#itemOfConstant(file, node) ?? this.#asWritten(file, node);
    }
  }

  #use(file: string, { typeName, expression, typeParameters }: Node): Shape {
    const target = this.reference(file, nameOf(typeName ?? expression));
    if (!typeParameters) return target;
    const given = Object.fromEntries(
      typeParameters.params.map((each: Node, index: number) => [`<${index}>`, this.#shape(file, each)]),
    );
    return { '(of)': target, ...(target.startsWith('=') ? { '(either)': given } : given) };
  }

  /** `(typeof LIST)[number]` is the same promise as a union of the list's words. */
  #itemOfConstant(file: string, { objectType, indexType }: Node): Shape | undefined {
    const list = indexType?.type === 'TSNumberKeyword' && this.#shape(file, objectType);
    return typeof list === 'string' ? (this.named[list.slice(1)] as Parts | undefined)?.['[]'] : undefined;
  }

  /** Tuples, intersections, and mapped and conditional types have to keep their form. */
  #asWritten(file: string, node: Node): Parts {
    const children = VISITOR_KEYS[node.type]!.flatMap((key) => node[key] ?? []);
    return Object.fromEntries(children.map((child, index) => [`<${index}>`, this.#shape(file, child)]));
  }

  #inherited(file: string, node: Node): Parts {
    const bases: Node[] = node.superClass ? [{ expression: node.superClass }] : (node.extends ?? []);
    const parts = bases.map((base, index) => {
      const found = this.#find(file, nameOf(base.expression));
      const shape = found && this.#shape(found.file, found.nodes[0]);
      return typeof shape === 'object' && !Array.isArray(shape)
        ? shape
        : { [`<base ${index}>`]: this.#use(file, base) };
    });
    return Object.assign({}, ...parts);
  }

  #members(file: string, members: Node[]): Parts {
    const parts: Parts = {};
    for (const member of members) {
      const { type, key, kind, optional, accessibility, typeAnnotation, returnType, value } = member;
      if (type.includes('Private') || type === 'StaticBlock' || accessibility === 'private') continue;
      if (type === 'TSIndexSignature') {
        parts['*'] = this.#shape(file, typeAnnotation);
        continue;
      }
      const isMethod = (member.params ?? member.parameters) && kind !== 'get';
      const shape = this.#shape(file, isMethod ? member : (typeAnnotation ?? returnType ?? value));
      const name = `${key ? nameOf(key) : `<${type}>`}${optional ? '?' : ''}`;
      const own = optional ? withoutUndefined(shape) : shape;
      parts[name] = Object.hasOwn(parts, name) ? [parts[name]!, own] : own;
    }
    return parts;
  }

  #call(file: string, { params, parameters, returnType, typeAnnotation }: Node): Parts {
    const given = (params ?? parameters)
      .filter(({ name }: Node) => name !== 'this')
      .map((each: Node, index: number) => {
        const isOptional = each.optional || each.type === 'AssignmentPattern' || each.type === 'RestElement';
        const shape = this.#shape(file, (each.left ?? each).typeAnnotation);
        return isOptional ? [`argument ${index + 1}?`, withoutUndefined(shape)] : [`argument ${index + 1}`, shape];
      });
    return { '(with)': Object.fromEntries(given), '<result>': this.#shape(file, returnType ?? typeAnnotation) };
  }
}

function withoutUndefined(shape: Shape): Shape {
  const choices = [shape].flat().filter((each) => each !== 'undefined');
  return choices.length === 1 ? choices[0]! : choices;
}
