import { resolve } from 'node:path';
import type { Selectors } from '../engine/selection.ts';
import type { Context } from '../model/context.ts';
import { fail } from '../model/diagnostic.ts';
import type { RunOptions } from '../model/options.ts';
import { showText } from '../report/shown.ts';
import { printable, printableLines } from '../report/text.ts';
import { localStore } from '../state/local-store.ts';
import { createContext } from '../support/context.ts';
import { shellWord } from '../support/shell-words.ts';
import { realPath, refuseHidden } from '../support/source-files.ts';
import type { StackRequest } from '../workflows/locate.ts';
import { createRegistry } from '../workflows/registry.ts';
import type { Listener } from '../workflows/run-hooks.ts';
import type { Opening } from '../workflows/workbench.ts';
import { AWS_FLAGS, type Flags } from './flags.ts';
import { Terminal } from './terminal.ts';
import type { World } from './world.ts';

/** Returns the exit status. */
export type Handler = (invocation: Invocation, ...args: string[]) => Promise<number>;

/** One run of one command. */
export class Invocation {
  readonly flags: Flags;
  readonly context: Context;
  readonly terminal: Terminal;
  readonly #world: World;
  readonly #stop = new AbortController();

  constructor(world: World, flags: Flags) {
    const cwd = realPath(resolve(world.cwd, flags.directory ?? '.'));
    this.flags = flags;
    this.context = createContext({
      cwd,
      env: world.env,
      signal: this.#stop.signal,
      notice: (text) => this.listener.notice(text),
      ...(world.now && { now: world.now }),
    });
    this.terminal = new Terminal(world, cwd, this.context.secrets);
    this.#world = world;
  }

  async checkDirectory(): Promise<void> {
    const { cwd, files } = this.context;
    if ((await files.kind(cwd)) === 'folder') return;
    refuseHidden(cwd);
    fail(`${cwd} is not a folder`, 'Check the path given to -C.');
  }

  get request(): StackRequest {
    const { file, format, env, state, allowStale, param = [], onDrift, onRemove, policy } = this.flags;
    const { registry = createRegistry(), openStore = localStore } = this.#world;
    const defaults = { ...(onDrift && { onDrift }), ...(onRemove && { onRemove }), ...(policy && { policy }) };
    return {
      context: this.context,
      registry,
      openStore,
      state,
      allowStale,
      file,
      format,
      environment: env,
      params: Object.fromEntries(param.map(splitPair('--param'))),
      defaults,
      options: this.#runOptions,
    };
  }

  get #runOptions(): RunOptions {
    const { cdkContext, ...rest } = Object.fromEntries(AWS_FLAGS.map((name) => [name, this.flags[name]])) as Flags;
    return {
      ...rest,
      org: this.flags.org,
      gvc: this.flags.gvc,
      cdkContext: cdkContext && Object.fromEntries(cdkContext.map(splitPair('--cdk-context'))),
    };
  }

  get selectors(): Selectors {
    const { only, exclude, tag, target } = this.flags;
    return { only, exclude, tags: tag, targets: target };
  }

  /** For a command that only reads, or with `writer` one that takes the lock. */
  opening(writer?: string, secrets?: Opening['secrets']): Opening {
    const { offline, target: targets, parallel } = this.flags;
    return { writer, secrets, offline, targets, parallel, warn: (diagnostics) => this.terminal.report(diagnostics) };
  }

  get listener(): Listener {
    const { terminal, context } = this;
    return {
      notice: (text) => terminal.note(printableLines(showText(text, context.secrets))),
      warn: (diagnostics) => terminal.report(diagnostics),
    };
  }

  /** Prints a result as JSON or as text, as was asked. */
  result(document: unknown, text: () => readonly string[]): void {
    if (this.flags.json) this.terminal.printJson(document);
    else this.terminal.print(text());
  }

  /** A command to quote in a message, with the flags that make it be about this same stack and state. */
  suggest(
    command: string,
    { file, environment, state }: Pick<StackRequest, 'file' | 'environment' | 'state'> = this.request,
  ): string {
    const flags = Object.entries({
      '-C': this.flags.directory,
      '-f': file,
      '--format': file && this.flags.format,
      '--env': environment,
      '--state': state,
      '--stack-name': file && this.flags.stackName,
      '--org': file && this.flags.org,
      '--gvc': file && this.flags.gvc,
      '--baseline': /^(?:capture|plan)$/.test(command) ? this.flags.baseline : undefined,
    });
    const words = flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, shellWord(value)]));
    return printable(`\`${['trueup', command, ...words].join(' ')}\``);
  }

  async confirm(question: string): Promise<boolean> {
    return this.flags.yes === true || this.terminal.confirm(question);
  }

  /** While `work` runs, one Ctrl-C asks it to stop rather than ending the process. */
  async gently<T>(work: () => Promise<T>, announce?: () => void): Promise<T> {
    const release = this.#world.onInterrupt(() => {
      if (announce) announce();
      else this.terminal.note(['Stopping: what is under way is finished and recorded. Ctrl-C again stops at once.']);
      this.#stop.abort();
    });
    try {
      return await work();
    } finally {
      release();
    }
  }

  /** Gives the function that ends it. */
  onHangup(listener: () => void): () => void {
    return this.#world.onHangup?.(listener) ?? (() => {});
  }
}

const splitPair =
  (flag: string) =>
  (text: string): [name: string, value: string] => {
    const at = text.indexOf('=');
    if (at < 1) fail(`${flag} needs a name and a value`, `Write it as ${flag} port=8080.`);
    return [text.slice(0, at), text.slice(at + 1)];
  };
