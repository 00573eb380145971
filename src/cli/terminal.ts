import { type Diagnostic, fail } from '../model/diagnostic.ts';
import { FORMAT_VERSION } from '../model/documents.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { diagnosticsText, shownDiagnostics } from '../report/diagnostics.ts';
import { colours, type Paint, plain, printableText } from '../report/text.ts';
import { stringifyJson } from '../support/json.ts';
import type { Output, World } from './world.ts';

const CLEAR_LINE = '\r\x1b[K';

/** Results go to stdout; progress, questions and diagnostics to stderr. */
export class Terminal {
  readonly paint: Paint;
  readonly paintNote: Paint;
  readonly #world: World;
  readonly #cwd: string;
  readonly #secrets: KnownSecrets;
  #status = '';
  #hasPrinted = false;

  constructor(world: World, cwd: string, secrets: KnownSecrets) {
    const { env, stdout, stderr } = world;
    const paintFor = ({ isTTY }: Output): Paint => {
      const isForced = env['FORCE_COLOR'] !== undefined && env['FORCE_COLOR'] !== '0';
      return !env['NO_COLOR'] && (isForced || (isTTY && env['TERM'] !== 'dumb')) ? colours : plain;
    };
    this.paint = paintFor(stdout);
    this.paintNote = paintFor(stderr);
    this.#world = world;
    this.#cwd = cwd;
    this.#secrets = secrets;
  }

  /** Whether a status line can be redrawn in place. */
  get isLive(): boolean {
    return this.#world.stderr.isTTY === true && this.#world.env['TERM'] !== 'dumb';
  }

  /** What is printed must have been masked already. */
  print(lines: readonly string[]): void {
    this.#hasPrinted ||= lines.length > 0;
    this.#write(this.#world.stdout, lines);
  }

  printJson(document: unknown): void {
    this.print([printableText(stringifyJson(document, 2))]);
  }

  /** In place of a result, as stdout never holds two documents. */
  printErrors(diagnostics: readonly Diagnostic[]): void {
    if (this.#hasPrinted) return;
    this.printJson({ formatVersion: FORMAT_VERSION, errors: shownDiagnostics(diagnostics, this.#secrets) });
  }

  /** A script gets the text as it is. A terminal gets nothing that it would obey. */
  printBare(text: string): void {
    this.print([this.#world.stdout.isTTY ? printableText(text) : text]);
  }

  note(lines: readonly string[]): void {
    this.#write(this.#world.stderr, lines);
  }

  report(diagnostics: readonly Diagnostic[]): void {
    this.note(diagnosticsText(diagnostics, this.paintNote, this.#cwd, this.#secrets));
  }

  /** Shows a line below all others until it is replaced. An empty one takes it away. */
  status(text: string): void {
    const line = text.slice(0, (this.#world.stderr.columns || 80) - 1);
    if (line !== this.#status) this.#world.stderr.write(CLEAR_LINE + this.paintNote('dim', line));
    this.#status = line;
  }

  async confirm(question: string): Promise<boolean> {
    const { ask } = this.#world;
    if (ask === undefined)
      fail('there is no terminal to ask on', 'Nothing was changed. Give --yes to go ahead without being asked.');
    return /^y(?:es)?$/i.test((await ask(`\n${question} [y/N] `)).trim());
  }

  #write(output: Output, lines: readonly string[]): void {
    if (lines.length === 0) return;
    const status = this.#status;
    this.status('');
    output.write(`${lines.join('\n')}\n`);
    this.status(status);
  }
}
