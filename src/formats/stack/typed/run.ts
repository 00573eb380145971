import { once } from 'node:events';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import type { Context } from '../../../model/context.ts';
import { fail, type Origin, problem, UserError } from '../../../model/diagnostic.ts';
import { beforeDeadline, deadlineOf, endWithOffspring } from '../../../support/code/deadline.ts';
import { isMap, type Plain } from '../../../model/value.ts';
import type { Copy } from '../../../support/code/edited-copy.ts';
import { originIn } from '../../../support/origin.ts';
import { realPath } from '../../../support/source-files.ts';
/* oxlint-disable import/default -- these are read as text */
import hooks from './child/hooks.ts?raw';
import library from './child/library.ts?raw';
import main from './child/main.ts?raw';
/* oxlint-enable import/default */
import type { Declarations, Failure, Outcome } from './child/messages.ts';
import { Modules, withoutTypes } from './modules.ts';
import { syntaxErrorIn } from './syntax.ts';

const DEADLINE_SECONDS = 60;
const MOST_PRINTED = 8000;
const IN_PLACE: Copy = { pathOf: realPath, restore: (path) => path };

export interface Run extends Declarations {
  readonly modules: Modules;
  /** The end of what it wrote to either stream. */
  readonly printed: string;
}

/** The name keeps the URL, which is the whole text, out of stack traces. */
const asUrl = (source: string, name: string): string =>
  `data:text/javascript;base64,${Buffer.from(`${withoutTypes(source)}\n//# sourceURL=trueup:${name}`).toString('base64')}`;

/** Runs a program in a child process. Throws a `UserError` unless it ends well and in time. */
export async function runStack(path: string, context: Context, copy: Copy = IN_PLACE): Promise<Run> {
  const start = { file: path, line: 1, column: 1 };
  const seconds = deadlineOf(context, DEADLINE_SECONDS);
  const entry = pathToFileURL(copy.pathOf(path)).href;
  const modules = new Modules(context.files, (file) => copy.restore(file));
  const script = `import(${JSON.stringify(asUrl(main, 'main'))}).then(({ run }) => run(...process.argv.splice(1)))`;
  const child = context.spawn(process.execPath, ['--no-warnings', '-e', script, asUrl(hooks, 'hooks'), entry], {
    cwd: copy.pathOf(dirname(path)),
    stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'pipe'],
  });
  const [questions, outcomes] = [child.stdio[3] as Duplex, child.stdio[4] as Readable];

  let printed = '';
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (more: string) => (printed = (printed + more).slice(-MOST_PRINTED)));

  let giveUp: (error: unknown) => void;
  const givenUp = new Promise<never>((_, reject) => (giveUp = reject));
  const interrupt = (): void =>
    giveUp(new UserError([problem('the program was interrupted', 'Run the command again.', start)]));
  context.signal.addEventListener('abort', interrupt);

  const answer = async (url: string): Promise<void> => {
    const served = url === 'trueup:stack' ? { source: withoutTypes(library) } : await modules.serve(url);
    questions.write(`${JSON.stringify(served)}\n`);
  };
  createInterface(questions.on('error', () => {}))
    .on('error', () => {})
    .on('line', (url) => void answer(url).catch(giveUp));
  // The first module is prepared while Node starts.
  modules.serve(entry).catch((error: unknown) => giveUp(error));

  try {
    const ended = Promise.all([text(outcomes), once(child, 'exit')]);
    const [said] = await beforeDeadline(Promise.race([ended, givenUp]), seconds, start);
    const lines = said.split('\n');
    const last = lines.pop();
    for (const line of lines) {
      const source = JSON.parse(line) as Plain;
      if (isMap(source) && typeof source.env === 'string') context.secrets.add(context.env[source.env] ?? null);
    }
    const outcome = last?.endsWith('}') ? (JSON.parse(copy.restore(last)) as Outcome) : undefined;
    if (outcome !== undefined && 'failure' in outcome) {
      const { failure } = outcome;
      fail(failure.message, 'Correct the program.', placeOf(failure, modules) ?? start);
    }
    if (outcome === undefined || child.exitCode !== 0) {
      const how = child.exitCode === null ? `was ended by ${child.signalCode}` : `exited with ${child.exitCode}`;
      fail(
        `the program ${how} before its stack was complete`,
        copy.restore(printed.trim()) || 'Let it run to its end.',
        start,
      );
    }
    return { ...outcome, modules, printed };
  } finally {
    context.signal.removeEventListener('abort', interrupt);
    if (child.exitCode === null && child.signalCode === null) await endWithOffspring(child, context);
    // A process that the program has left behind may hold them open.
    for (const stream of child.stdio) stream?.destroy();
  }
}

function placeOf({ frames: [frame], unresolved, isSyntax }: Failure, modules: Modules): Origin | undefined {
  const importer = unresolved && modules.pathOf(unresolved.importer);
  const source = modules.texts.get(importer ?? '');
  if (unresolved && importer && source !== undefined) {
    const offsets = ["'", '"'].map((quote) => source.indexOf(quote + unresolved.specifier + quote));
    return originIn(importer, source, Math.max(0, ...offsets));
  }
  if (frame !== undefined) return modules.originOf(frame);
  // Node does not say where a module fails to parse.
  const suspects = isSyntax ? [...modules.texts].filter(([file]) => !file.endsWith('.json')) : [];
  return suspects.map(([file, code]) => syntaxErrorIn(file, code)).find((origin) => origin !== undefined);
}
