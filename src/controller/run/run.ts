import { once } from 'node:events';
import { relative } from 'node:path';
import type { Context } from '../../model/context.ts';
import { type Diagnostic, messageOf, problem, UserError } from '../../model/diagnostic.ts';
import type { Registry } from '../../model/format.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { shownDiagnostics } from '../../report/diagnostics.ts';
import { showText } from '../../report/shown.ts';
import type { Ledger } from '../../state/ledger.ts';
import type { Clock } from '../../support/clock.ts';
import { signalProgram } from '../../support/process.ts';
import { closeSpawner } from '../../support/spawner.ts';
import { locate, type StackRequest } from '../../workflows/locate.ts';
import type { Listener } from '../../workflows/run-hooks.ts';
import { type Opening, Workbench, withLedger } from '../../workflows/workbench.ts';
import type { DataPaths } from '../data-folder.ts';
import type { StackDefinition } from '../definition.ts';
import type { Feed, Files, Revision } from '../source/sources.ts';
import { requestOf } from './stack-request.ts';
import type { ControllerEvent } from '../status.ts';

/** What all runs of a controller share. */
export interface Surroundings {
  /** The controller's own, for Git. */
  readonly context: Context;
  readonly clock: Clock;
  readonly data: DataPaths;
  readonly graceMs: number;
  createRegistry(): Registry;
  emit(event: ControllerEvent): void;
}

const MOST_PROBLEMS = 20;

/** One use of a stack's source, state and targets, which can be stopped. Whatever leaves it is masked. */
export class Run implements Listener {
  readonly definition: StackDefinition;
  readonly feed: Feed;
  readonly around: Surroundings;
  readonly startedAt: number;
  /** Settles if the run has been told to stop, and has outlasted its grace. */
  readonly overdue: Promise<void>;
  readonly warnings: Diagnostic[] = [];
  files: Files | undefined;
  /** It got past its source and its state. */
  hasOpened = false;
  hasTimedOut = false;
  readonly #stop = new AbortController();
  readonly #kills = new Set<() => void>();
  readonly #timers: (() => void)[] = [];
  #secrets = new KnownSecrets();

  constructor(definition: StackDefinition, feed: Feed, around: Surroundings) {
    const { clock, graceMs } = around;
    this.definition = definition;
    this.feed = feed;
    this.around = around;
    this.startedAt = clock.now();
    this.#timers.push(
      clock.at(this.startedAt + definition.timeoutMs, () => {
        this.hasTimedOut = !this.signal.aborted;
        this.stop(`the run took longer than its timeout of ${definition.timeoutMs / 1000} s`);
      }),
    );
    this.overdue = new Promise((settle) => {
      const kill = (): void => {
        for (const each of this.#kills) each();
        settle();
      };
      this.signal.addEventListener('abort', () => this.#timers.push(clock.at(clock.now() + graceMs, kill)));
    });
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  stop(reason: string): void {
    this.#stop.abort(new UserError([problem(reason)]));
  }

  end(): void {
    for (const callOff of this.#timers) callOff();
  }

  withFiles<T>(revision: Revision, work: () => Promise<T>): Promise<T> {
    return this.feed.withFiles(this.definition.source, revision, (files) => {
      this.files = files;
      return work();
    });
  }

  /** Inside `withFiles`, as is `openState`. */
  open<T>(
    opening: Pick<Opening, 'writer' | 'secrets' | 'offline'>,
    work: (bench: Workbench) => Promise<T>,
  ): Promise<T> {
    this.warnings.length = 0;
    return this.#withRequest((request) =>
      Workbench.with(request, { ...opening, warn: (found) => this.warn(found) }, (bench) => {
        this.hasOpened = true;
        return work(bench);
      }),
    );
  }

  openState<T>(writer: string | undefined, work: (ledger: Ledger, context: Context) => Promise<T>): Promise<T> {
    return this.#withRequest(async (request) => {
      const opening = { writer, warn: (found: readonly Diagnostic[]) => this.warn(found) };
      return withLedger(request, await locate(request), opening, (ledger) => work(ledger, request.context));
    });
  }

  /** Reads that a stop has cut short tell nothing about the targets. */
  async whole<T>(reading: Promise<T>): Promise<T> {
    const read = await reading;
    this.signal.throwIfAborted();
    return read;
  }

  /** For what others wait for too, and so goes on without this run. */
  untilStopped<T>(shared: Promise<T>): Promise<T> {
    const stopped = this.signal.aborted ? Promise.resolve() : once(this.signal, 'abort');
    return this.whole(Promise.race([shared, stopped.then(() => Promise.reject(this.signal.reason))]));
  }

  notice(text: string): void {
    this.around.emit({ type: 'notice', stack: this.definition.name, level: 'info', text: this.shown(text) });
  }

  warn(diagnostics: readonly Diagnostic[]): void {
    this.warnings.push(...this.#shownProblems(diagnostics).slice(0, MOST_PROBLEMS - this.warnings.length));
  }

  shown(text: string): string {
    const root = this.definition.source.kind === 'git' ? this.files?.root : undefined;
    const masked = showText(this.around.context.secrets.scrub(text), this.#secrets);
    return root === undefined ? masked : masked.replaceAll(`${root}/`, '').replaceAll(root, 'the repository');
  }

  /** With each file as it is named in the repository. */
  pathOf(file: string): string {
    return relative(this.files?.root ?? '/', file);
  }

  problemsOf(error: unknown): Diagnostic[] {
    const found = error instanceof UserError ? error.diagnostics : [problem(`a fault in trueup: ${messageOf(error)}`)];
    return this.#shownProblems(found).slice(0, MOST_PROBLEMS);
  }

  #shownProblems(diagnostics: readonly Diagnostic[]): Diagnostic[] {
    return shownDiagnostics(diagnostics, this.#secrets).map(({ severity, message, hint, origin }) => ({
      severity,
      message: this.shown(message),
      hint: hint && this.shown(hint),
      origin: origin && { ...origin, file: this.pathOf(origin.file) },
    }));
  }

  async #withRequest<T>(work: (request: StackRequest) => Promise<T>): Promise<T> {
    const { clock, data } = this.around;
    this.signal.throwIfAborted();
    const request = await requestOf(this.definition, this.files as Files, {
      data,
      registry: this.around.createRegistry(),
      signal: this.signal,
      now: () => new Date(clock.now()),
      notice: (text) => this.notice(text),
      started: (child, leadsGroup) => {
        const kill = (): void => signalProgram(child, leadsGroup, 'SIGKILL');
        this.#kills.add(kill);
        child.once('exit', () => this.#kills.delete(kill));
      },
    });
    this.#secrets = request.context.secrets;
    return work(request).finally(() => closeSpawner(request.context));
  }
}
