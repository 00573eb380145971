import type { Context, SourceFiles } from '../../model/context.ts';
import { fail, isError, type Origin, UserError } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { isMap, type Plain } from '../../model/value.ts';
import type { Candidates } from '../../support/candidates.ts';
import { refuseIfConfined } from '../../support/confinement.ts';
import { readYaml } from '../../support/yaml/read.ts';
import { WrittenFile } from '../../support/yaml/written-file.ts';
import { TYPESCRIPT } from './detect.ts';
import { STACK_VERSION } from './schema.ts';
import type { Program } from './typed/program.ts';

/** A stack file as it is written. */
export class StackFile extends WrittenFile {
  readonly isProgram: boolean = TYPESCRIPT.test(this.path);

  /** Throws a `UserError` if there is nothing in it to load. */
  static async read(path: string, files: SourceFiles): Promise<StackFile> {
    const text = await files.text(path);
    const { documents, diagnostics } = readYaml(path, text);
    const [data] = documents;
    if (documents.length !== 1 && diagnostics.some(isError)) throw new UserError(diagnostics);

    const start = { file: path, line: 1, column: 1 };
    const beginning = `Begin it with "version: ${STACK_VERSION}".`;
    if (data === undefined) fail('the stack file is empty', beginning, start);
    if (documents.length > 1) {
      fail('the stack file holds several documents', 'Join them, or move the others to files under "include".', start);
    }
    if (!isMap(data)) fail('the stack file must be a map', beginning, start);

    const file = new StackFile(path, text, data, diagnostics);
    if (typeof data.version === 'number' && data.version > STACK_VERSION) {
      const message = `version ${data.version} of the stack file is newer than this trueup can read`;
      fail(message, `Upgrade trueup. This one reads version ${STACK_VERSION}.`, file.locate(['version']));
    }
    return file;
  }

  /** Candidates, best first, that put `value` at `path`, or remove what is there. */
  async edit(path: FieldPath, value: Plain | undefined): Promise<Candidates> {
    return this.write(path, value);
  }
}

/** A program, seen as the stack file that says the same. */
class TypedFile extends StackFile {
  readonly #program: Program;

  constructor(program: Program) {
    super(program.path, '', program.data, []);
    this.#program = program;
  }

  override locate(path: FieldPath): Origin {
    return this.#program.locate(path);
  }

  override edit(path: FieldPath, value: Plain | undefined): Promise<Candidates> {
    return this.#program.edit(path, value);
  }
}

const previewed = new WeakMap<SourceFiles, StackFile>();

/** For a look before the stack is loaded, which then need not parse it again. */
export async function previewStackFile(path: string, context: Context): Promise<StackFile> {
  const file = await openStackFile(path, context);
  if (!file.isProgram) previewed.set(context.files, file);
  return file;
}

export async function openStackFile(path: string, context: Context): Promise<StackFile> {
  const kept = previewed.get(context.files);
  if (kept?.path === path && previewed.delete(context.files)) return kept;
  if (!TYPESCRIPT.test(path)) return StackFile.read(path, context.files);
  refuseIfConfined(context, 'run a stack that is written in TypeScript', () => ({ file: path, line: 1, column: 1 }));
  const { Program } = await import('./typed/program.ts');
  return new TypedFile(await Program.read(path, context));
}
