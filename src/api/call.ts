import { resolve } from 'node:path';
import type { Progress } from '../engine/outcome.ts';
import type { Selectors } from '../engine/selection.ts';
import type { Context } from '../model/context.ts';
import { type Diagnostic, fail, messageOf, UserError } from '../model/diagnostic.ts';
import type { Finding } from '../model/documents.ts';
import { stops } from '../model/rule.ts';
import { mapValues } from '../model/value.ts';
import { shownDiagnostics } from '../report/diagnostics.ts';
import { shownFindings } from '../report/findings.ts';
import { showText } from '../report/shown.ts';
import { localStore } from '../state/local-store.ts';
import { createContext } from '../support/context.ts';
import { parseJson, stringifyJson } from '../support/json.ts';
import { realPath } from '../support/source-files.ts';
import { closeSpawner } from '../support/spawner.ts';
import type { StackRequest } from '../workflows/locate.ts';
import { createRegistry } from '../workflows/registry.ts';
import type { Listener } from '../workflows/run-hooks.ts';
import { type Opening, Workbench } from '../workflows/workbench.ts';
import { TrueupError } from './error.ts';
import { type CallName, checkOptions, runOptionsIn } from './options.ts';
import type { Approval, RunEvent, StackOptions } from './types.ts';

/** One call of the library: what `Invocation` is to a command. Whatever leaves it is masked, and a copy. */
export class Call implements Listener {
  readonly context: Context;
  readonly request: StackRequest;
  readonly selectors: Selectors;
  readonly #options: StackOptions;
  readonly #stop = new AbortController();
  #broken: readonly Finding[] = [];
  /** What one of the caller's own functions threw. */
  #thrown: { readonly error: unknown } | undefined;

  private constructor(options: StackOptions & Pick<StackRequest, 'allowStale'>) {
    const { directory = '.', file, format, environment, params = {}, onDrift, onRemove, policy } = options;
    const { only, exclude, tags, targets } = options;
    this.#options = options;
    this.selectors = { only, exclude, tags, targets };
    this.context = createContext({
      cwd: realPath(resolve(directory)),
      env: { ...(options.variables ?? process.env) },
      signal: this.#stop.signal,
      notice: (text) => this.notice(text),
      isUnattended: true,
    });
    this.request = {
      context: this.context,
      registry: createRegistry(),
      openStore: localStore,
      state: options.state,
      allowStale: options.allowStale,
      file,
      format,
      environment,
      params: mapValues(params, (value) => String(value)),
      defaults: { ...(onDrift && { onDrift }), ...(onRemove && { onRemove }), ...(policy && { policy }) },
      options: runOptionsIn(options),
    };
  }

  static async run<T>(name: CallName, options: StackOptions, work: (call: Call) => Promise<T>): Promise<T> {
    checkOptions(name, options);
    const { signal } = options;
    signal?.throwIfAborted();
    const call = new Call(options);
    const { cwd, files } = call.context;
    const stop = (): void => call.#stop.abort(signal?.reason);
    signal?.addEventListener('abort', stop);
    try {
      if ((await files.kind(cwd)) !== 'folder') fail(`${cwd} is not a folder`, 'Check "directory".');
      const result = await work(call);
      if (call.#thrown) throw call.#thrown.error;
      return asJson(result);
    } catch (error) {
      throw call.#rejection(error);
    } finally {
      signal?.removeEventListener('abort', stop);
      await closeSpawner(call.context);
    }
  }

  #rejection(error: unknown): unknown {
    const { signal, secrets } = this.context;
    if (this.#thrown) return this.#thrown.error;
    if (signal.aborted) return signal.reason;
    if (error instanceof UserError)
      return new TrueupError(asJson(shownDiagnostics(error.diagnostics, secrets)), asJson(this.#broken));
    // The error itself stays behind, as any of its fields may hold a secret.
    const fault = new Error(showText(messageOf(error), secrets));
    if (error instanceof Error && error.stack) fault.stack = showText(error.stack, secrets);
    return fault;
  }

  open<T>(how: Pick<Opening, 'writer' | 'secrets' | 'offline'>, work: (bench: Workbench) => Promise<T>): Promise<T> {
    const { targets, parallel } = this.#options;
    return Workbench.with(this.request, { ...how, targets, parallel, warn: (found) => this.warn(found) }, work);
  }

  /** Reads that a stop has cut short tell nothing about the targets. */
  async whole<T>(reading: Promise<T>): Promise<T> {
    const read = await reading;
    this.context.signal.throwIfAborted();
    return read;
  }

  /** A stop ends the wait for an answer, and is a no. */
  async consents<Document>(approve: Approval<Document>, document: () => Document): Promise<boolean> {
    const { signal } = this.context;
    if (signal.aborted || typeof approve === 'boolean') return approve === true && !signal.aborted;
    const stopped = new Promise((settle) => signal.addEventListener('abort', settle, { once: true }));
    const shown = asJson(document());
    const answer = (async () => approve(shown))().catch((error: unknown) => this.#giveUp(error));
    return (await Promise.race([answer, stopped])) === true && !signal.aborted;
  }

  notice(text: string, address?: string): void {
    this.#emit({ type: 'notice', address, text: showText(text, this.context.secrets) });
  }

  warn(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of shownDiagnostics(diagnostics, this.context.secrets))
      this.#emit({ type: 'diagnostic', diagnostic });
  }

  report(findings: readonly Finding[]): void {
    const shown = shownFindings(findings, this.context.secrets);
    this.#broken = shown.filter(stops);
    for (const finding of shown) this.#emit({ type: 'finding', finding });
  }

  get progress(): Progress {
    return {
      started: ({ address, action }) => this.#emit({ type: 'started', address, action }),
      notice: ({ address }, text) => this.notice(text, address),
      ended: ({ address }, { change: { action }, result, detail }) =>
        this.#emit({
          type: 'ended',
          address,
          action,
          result,
          detail: detail && showText(detail, this.context.secrets),
        }),
    };
  }

  /** An error must not pass through the engine, which would take it for a failed write. */
  #emit(event: RunEvent): void {
    if (this.#thrown) return;
    try {
      const returned: unknown = this.#options.onEvent?.(asJson(event));
      if (returned instanceof Promise) returned.catch((error: unknown) => this.#giveUp(error));
    } catch (error) {
      this.#giveUp(error);
    }
  }

  #giveUp(error: unknown): void {
    this.#thrown ??= { error };
    this.#stop.abort();
  }
}

function asJson<T>(document: T): T {
  return parseJson(stringifyJson(document)) as T;
}
