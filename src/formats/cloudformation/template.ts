import { fail, isError, type Origin, problem, UserError } from '../../model/diagnostic.ts';
import { type FieldPath, valueAt } from '../../model/field-path.ts';
import type { Edit } from '../../model/format.ts';
import { isMap, type Plain, type PlainMap, type Scalar } from '../../model/value.ts';
import { words } from '../../platforms/aws/schemas/schema.ts';
import { type EditOptions, YamlFile } from '../../support/yaml/document.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { losslessScalar } from '../../support/yaml/scalars.ts';

/** Capture edits inside these, so for it their tags only decorate what they stand before. */
const EDITABLE = words('Base64 FindInMap If Join Select Split Sub ToJsonString');
const FUNCTIONS = [
  ...EDITABLE,
  ...words(`And Cidr Contains EachMemberEquals EachMemberIn Equals GetAtt GetAZs GetStackOutput ImportValue Length Not Or
    RefAll Transform ValueOf ValueOfAll`),
];

const KEYS = new Map([
  ['!Ref', 'Ref'],
  ['!Condition', 'Condition'],
  ...FUNCTIONS.map((name) => [`!${name}`, `Fn::${name}`] as const),
]);

/** CloudFormation reads YAML 1.1, where `yes` and `off` are booleans. A date stays text. */
function scalarRule(text: string): Scalar {
  if (/^(?:yes|Yes|YES|on|On|ON)$/.test(text)) return true;
  return /^(?:no|No|NO|off|Off|OFF)$/.test(text) ? false : losslessScalar(text);
}

const inLongForm = (tag: string, value: Plain): Plain | undefined =>
  KEYS.has(tag) ? { [KEYS.get(tag) as string]: value } : undefined;

const READING: EditOptions = { scalarRule, looseIndentation: true, localTag: inLongForm };
const EDITING: EditOptions = {
  ...READING,
  localTag: (tag, value) => (EDITABLE.includes(tag.slice(1)) ? value : inLongForm(tag, value)),
  itemKeys: ['Key', 'Name', 'Id', 'Sid', 'PolicyName', 'IndexName'],
};

/** A template as it is written, with each short tag in its long form. */
export class Template {
  readonly file: string;
  readonly data: PlainMap;
  readonly #text: string;
  #yaml: YamlFile | undefined;
  #editable: Plain | undefined;

  /** Throws a `UserError` if it cannot be read. */
  constructor(file: string, text: string) {
    this.file = file;
    this.#text = text;
    const start = { file, line: 1, column: 1 };
    const { documents, diagnostics } = readYaml(file, text, READING);
    if (diagnostics.some(isError)) throw new UserError(diagnostics);
    if (documents.length > 1)
      throw new UserError([problem('a template is one document', 'Put the others in files of their own.', start)]);
    this.data = isMap(documents[0])
      ? documents[0]
      : fail('a template is a map with "Resources" in it', 'Check the file.', start);
  }

  at(path: FieldPath): Plain | undefined {
    return valueAt(this.data, path) as Plain | undefined;
  }

  locate(path: FieldPath): Origin {
    // A short tag has no key of its own.
    const written = path.reduce<FieldPath>(
      (kept, segment) =>
        typeof segment === 'string' && segment.startsWith('Fn::') && !this.#has([...kept, segment])
          ? kept
          : [...kept, segment],
      [],
    );
    return this.#positions().locate(written);
  }

  /** The value in the form that `write` takes: with the argument alone where a function has a short tag. */
  editableAt(path: FieldPath): Plain | undefined {
    this.#editable ??= readYaml(this.file, this.#text, EDITING).documents[0];
    return valueAt(this.#editable, path) as Plain | undefined;
  }

  /** Candidates, best first. Undefined removes what is there. */
  write(path: FieldPath, value: Plain | undefined): Edit[][] {
    const candidates = value === undefined ? this.#positions().remove(path) : this.#positions().set(path, value);
    const edits = candidates.map((splices) => splices.map((splice) => ({ file: this.file, ...splice })));
    return edits.flatMap((splices) => {
      const short = splices.map((splice) => ({ ...splice, text: this.#withShortTags(splice.text) }));
      return short.some(({ text }, index) => text !== splices[index]?.text) ? [short, splices] : [splices];
    });
  }

  /** A function that has moved into a list is written anew, in the long form. */
  #withShortTags(text: string): string {
    return text.replace(/^( *- )(?:Fn::)?(\w+): (?=[^\s!])/gm, (whole, dash: string, name: string) =>
      KEYS.has(`!${name}`) && this.#text.includes(`!${name} `) ? `${dash}!${name} ` : whole,
    );
  }

  #has(path: FieldPath): boolean {
    return this.editableAt(path) !== undefined;
  }

  #positions(): YamlFile {
    this.#yaml ??= new YamlFile(this.file, this.#text, EDITING);
    return this.#yaml;
  }
}

/** The name and argument of an intrinsic function. */
export function callIn(node: Plain | undefined): readonly [name: string, argument: Plain] | undefined {
  if (!isMap(node)) return undefined;
  const [name, ...others] = Object.keys(node);
  const isCall = name !== undefined && others.length === 0 && (name === 'Ref' || name.startsWith('Fn::'));
  return isCall ? [name, node[name] as Plain] : undefined;
}
