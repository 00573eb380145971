import { dirname } from 'node:path';
import type { Context, SourceFiles } from '../../../model/context.ts';
import { fail, type Origin } from '../../../model/diagnostic.ts';
import { type FieldPath, formatPath, indexIn, valueAt } from '../../../model/field-path.ts';
import { equal, isList, isMap, member, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import { cached } from '../../../support/collections.ts';
import { realPath } from '../../../support/source-files.ts';
import { Calls } from './calls.ts';
import { type Run, runStack } from './run.ts';

/** The call that declared some part of the stack. */
export interface Call {
  /** Innermost first, in the files as they are written. */
  readonly frames: readonly Origin[];
  /** The place of that part inside the object that the call was given. */
  readonly inner: FieldPath;
}

const programs = new WeakMap<SourceFiles, Map<string, Promise<Program>>>();

/** A `trueup.ts` that has run. Paths are those of the stack file that says the same. */
export class Program {
  readonly path: string;
  readonly folder: string;
  readonly context: Context;
  readonly data: PlainMap;
  readonly #run: Run;
  readonly #calls = new Map<string, Calls>();

  private constructor(path: string, context: Context, run: Run) {
    this.path = path;
    this.folder = dirname(path);
    this.context = context;
    this.data = run.data;
    this.#run = run;
  }

  /** It knows nothing of params and environments, so one run serves them all. */
  static read(path: string, context: Context): Promise<Program> {
    const known = cached(programs, context.files, () => new Map<string, Promise<Program>>());
    return cached(known, path, async () => {
      const isOnDisk = !context.files.edits && !context.files.differences;
      const run = await (isOnDisk ? runStack(path, context) : (await import('./trial.ts')).runEdited(path, context));
      if (isOnDisk && run.printed.trim() !== '') context.notice?.(run.printed.trimEnd());
      const program = new Program(path, context, run);
      if (isOnDisk && run.hasLostTokens) await program.#refuseAlteredTokens();
      return program;
    });
  }

  /** The text of a reference differs from run to run, and so does whatever is made of it. */
  async #refuseAlteredTokens(): Promise<void> {
    const place = firstDifference(this.data, (await runStack(this.path, this.context)).data);
    if (place === undefined) return;
    fail(
      `${formatPath(place)} is made by changing the text of a reference, which has no value while the program runs`,
      'Encode, cut or hash it in expression().',
      this.locate(place),
    );
  }

  locate(path: FieldPath): Origin {
    const { frames, inner } = this.callOf(path);
    const [call = { file: this.path, line: 1, column: 1 }] = frames;
    const text = frames.length === 0 ? undefined : this.#run.modules.texts.get(call.file);
    const found = text === undefined ? call : cached(this.#calls, call.file, () => new Calls(text)).locate(call, inner);
    return found.file === realPath(this.path) ? { ...found, file: this.path } : found;
  }

  async edit(path: FieldPath, value: Plain | undefined): Promise<Candidates> {
    return (await import('./edit.ts')).editProgram(this, path, value);
  }

  callOf(place: FieldPath): Call {
    const { calls, modules } = this.#run;
    const path = place.map((segment, depth) => {
      const list = typeof segment === 'object' && valueAt(this.data, place.slice(0, depth));
      return list && isList(list) && indexIn(list, segment) >= 0 ? indexIn(list, segment) : segment;
    });
    const [section = '', name = '', key] = path.map((segment) => (typeof segment === 'string' ? segment : ''));
    const frames = (member(calls, `${section} ${name}`) ?? member(calls, section) ?? []).map((each) =>
      modules.originOf(each),
    );
    if (Object.hasOwn(calls, section)) return { frames, inner: path };
    if (section === 'resources') return { frames, inner: path.slice(key === 'spec' ? 3 : 2) };
    return { frames, inner: path.slice(section === 'include' ? 2 : 1) };
  }
}

function firstDifference(a: Plain | undefined, b: Plain | undefined): FieldPath | undefined {
  if (equal(a, b)) return undefined;
  if (!isMap(a) || !isMap(b)) return [];
  const key = Object.keys({ ...a, ...b }).find((each) => !equal(member(a, each), member(b, each))) as string;
  return [key, ...(firstDifference(member(a, key), member(b, key)) ?? [])];
}
