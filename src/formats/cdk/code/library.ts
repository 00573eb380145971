import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, posix } from 'node:path';
import { cached } from '../../../support/collections.ts';

export const LIBRARY = 'aws-cdk-lib';
export const CORE = 'core';

/** A class, enum or interface of the library. */
export interface Name {
  /** Its folder there, such as `aws-sqs`. */
  readonly part: string;
  readonly name: string;
}

export interface Property {
  readonly key: string;
  /** As it is written, such as `number` or `logs.RetentionDays[]`. */
  readonly type: string;
  /** What the type names, if that is the library's. */
  readonly named: Name | undefined;
}

export interface Member {
  readonly key: string;
  /** Of an enum's. A class does not say what its constants hold. */
  readonly value: string | undefined;
}

interface Declared {
  readonly head: string;
  readonly body: string;
  readonly imports: string;
}

/** From a specifier and the members after it, as `importedName` gives them. */
export function libraryName([specifier, ...members]: readonly string[] = []): (Name & { rest: string[] }) | undefined {
  const [library, folder] = specifier?.split('/') ?? [];
  const names = members[0] === 'default' ? members.slice(1) : members;
  const inRoot =
    folder === undefined && /^[a-z]/.test(names[0] ?? '') ? names.shift()?.replaceAll('_', '-') : undefined;
  const [name = '', ...rest] = names;
  return library === LIBRARY ? { part: folder ?? inRoot ?? CORE, name, rest } : undefined;
}

/** What the app's own version of the library takes, from its declaration files. A compiler has written those, so patterns do. */
export class Library {
  readonly #folder: string | undefined;
  readonly #parts = new Map<string, string[]>();

  constructor(app: string, nodePath: string | undefined) {
    const paths = [app, ...(nodePath?.split(':') ?? []).map(dirname)];
    try {
      this.#folder = dirname(createRequire(join(app, 'cdk.json')).resolve(`${LIBRARY}/package.json`, { paths }));
    } catch {
      // Literals can be edited without it.
    }
  }

  /** Those of an interface and of what it extends. */
  properties(name: Name): Property[] {
    const found = this.#declared(name, 'interface');
    if (found === undefined) return [];
    const named = (type: string): Name | undefined => nameIn(found, name.part, type);
    const own = [...found.body.matchAll(/^ {4}readonly (\w+)\??: (\{[^}]*\}|[^;]+);/gm)].map(
      ([, key = '', written = '']) => {
        const type = written.replace(/\s+/g, ' ');
        return { key, type, named: named(type) };
      },
    );
    const bases = found.head.replace(/^.*?(?: extends |$)/, '').split(', ');
    return [...own, ...bases.flatMap((base) => named(base) ?? []).flatMap((base) => this.properties(base))];
  }

  /** The interface that a construct's constructor takes. */
  propsOf(name: Name): Name | undefined {
    const found = this.#declared(name, 'class');
    const type = found && /^ {4}constructor\(.*\b_?props\??: ([\w.]+)/m.exec(found.body)?.[1];
    return type ? nameIn(found, name.part, type) : undefined;
  }

  /** Of an enum, or of a class that is used as one. */
  members(name: Name): Member[] {
    const body = (this.#declared(name, 'enum') ?? this.#declared(name, 'class'))?.body ?? '';
    const members = body.matchAll(/^ {4}(?:static readonly ([A-Z]\w*)\b|([A-Z]\w*) = "?(.*?)"?,?$)/gm);
    return Array.from(members, ([, constant, key, value]) => ({ key: (constant ?? key) as string, value }));
  }

  #declared({ part, name }: Name, kind: string): Declared | undefined {
    if (!/^\w+$/.test(name)) return undefined;
    const pattern = new RegExp(
      String.raw`^export (?:declare )?(?:abstract )?${kind} (${name}\b.*) \{\n([^]*?)^\}`,
      'm',
    );
    for (const text of this.#textsOf(part)) {
      const [, head, body = ''] = (text.includes(`${kind} ${name}`) && pattern.exec(text)) || [];
      if (head) return { head, body, imports: text.slice(0, text.search(/^export /m)) };
    }
    return undefined;
  }

  #textsOf(part: string): string[] {
    return cached(this.#parts, part, () => {
      const folder = join(this.#folder ?? '', part, 'lib');
      try {
        const files = this.#folder ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
        return files.filter((file) => file.endsWith('.d.ts')).map((file) => readFileSync(join(folder, file), 'utf8'));
      } catch {
        return [];
      }
    });
  }
}

function nameIn({ imports }: Declared, part: string, type: string): Name | undefined {
  const [, space, name] = /^(?:(\w+)\.)?([A-Z]\w*)(?:\[\])?$/.exec(type) ?? [];
  if (name === undefined) return undefined;
  const from = new RegExp(String.raw`^import .*\b${space ?? name}\b.* from ['"](.*)['"]`, 'm').exec(imports)?.[1];
  return { name, part: from ? (posix.join(part, 'lib', from).split('/')[0] as string) : part };
}
