/**
 * Starting a program forks the process, at a cost that grows with its memory. A run that starts one for each of a
 * thousand hosts would take quadratic time, so it hands the forking to a process that stays small.
 */
import type { ChildProcess } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import type { Context } from '../model/context.ts';
import source from './spawner-process.cjs?raw';

/** A process that leads a group of its own. It emits `error`, `exit` and `close` as a child process does. */
export type Started = EventEmitter &
  Pick<ChildProcess, 'stdin' | 'stdout' | 'stderr' | 'pid' | 'exitCode' | 'signalCode' | 'spawnfile'>;

interface News {
  readonly id: number;
  readonly pid?: number;
  readonly ending?: {
    readonly status?: number | null;
    readonly signal?: NodeJS.Signals | null;
    readonly message?: string;
  };
}

/** Up to here, another Node would cost more than it saves. */
export const DIRECT_STARTS = 64;

export async function startDetached(context: Context, command: string, args: readonly string[]): Promise<Started> {
  const run = await context.once('starts', async () => ({ count: 0 }));
  const spawner =
    ++run.count > DIRECT_STARTS && (await context.once('spawner', () => Spawner.open(context).catch(() => undefined)));
  return spawner && spawner.isAlive
    ? spawner.start(command, args)
    : context.spawn(command, args, { detached: true, stdio: 'pipe' });
}

/** For a process that outlives its run. */
export async function closeSpawner(context: Context): Promise<void> {
  (await context.once<Spawner | undefined>('spawner', async () => undefined))?.close();
}

class Spawner {
  readonly #process: ChildProcess;
  readonly #news = new Map<number, (news: News) => void>();
  /** Its connections come in the order of the requests. */
  readonly #awaited: ((socket: Socket | undefined) => void)[] = [];
  #nextId = 0;
  #isClosing = false;

  private constructor(child: ChildProcess) {
    this.#process = child;
    child.on('message', (news: News) => this.#news.get(news.id)?.(news));
    child.on('error', () => {});
    child.on('disconnect', () => {
      for (const accept of this.#awaited.splice(0)) accept(undefined);
      for (const [id, tell] of this.#news) tell({ id, ending: { message: 'the process that started it has ended' } });
    });
    child.unref();
  }

  static async open(context: Context): Promise<Spawner> {
    const folder = mkdtempSync(join(context.env.TMPDIR || tmpdir(), 'trueup-'));
    const server = createServer({ allowHalfOpen: true });
    await once(server.listen({ path: join(folder, 'socket'), backlog: 4096 }).unref(), 'listening');
    const stdio = ['ignore', 'ignore', 'ignore', 'ipc'] as const;
    const spawner = new Spawner(
      context.spawn(process.execPath, ['-e', source, folder], { detached: true, stdio: [...stdio] }),
    );
    server.on('connection', (socket) => spawner.#awaited.shift()?.(socket.on('error', () => {})));
    spawner.#process.once('disconnect', () => server.close());
    return spawner;
  }

  get isAlive(): boolean {
    return this.#process.connected;
  }

  /** It ends once all that it has started has. */
  close(): void {
    this.#isClosing = true;
    if (this.isAlive && this.#news.size === 0) this.#process.disconnect();
  }

  async start(command: string, args: readonly string[]): Promise<Started> {
    const id = this.#nextId++;
    const streams = Promise.all(
      [0, 1, 2].map(() => new Promise<Socket | undefined>((accept) => this.#awaited.push(accept))),
    );
    const ending = new EventEmitter();
    const ended = once(ending, 'ended') as Promise<[NonNullable<News['ending']>]>;
    const pid = new Promise<number | undefined>((resolve) => {
      this.#news.set(id, (news) => {
        resolve(news.pid);
        if (news.ending === undefined) return;
        this.#news.delete(id);
        if (this.#news.size === 0) this.#process.channel?.unref();
        ending.emit('ended', news.ending);
        if (this.#isClosing) this.close();
      });
    });
    this.#process.channel?.ref();
    this.#process.send({ id, command, args });

    const [stdin = null, stdout = null, stderr = null] = await streams;
    const codes = { exitCode: null as number | null, signalCode: null as NodeJS.Signals | null };
    const started = Object.assign(
      new EventEmitter(),
      { stdin, stdout, stderr, pid: await pid, spawnfile: command },
      codes,
    );
    void ended.then(async ([{ status = null, signal = null, message }]) => {
      // Its caller first has to listen.
      await new Promise(setImmediate);
      [started.exitCode, started.signalCode] = [status, signal];
      if (message === undefined) started.emit('exit', status, signal);
      else started.emit('error', new Error(message));
      await Promise.allSettled(
        [stdout, stderr].flatMap((stream) => (stream ? finished(stream, { writable: false }) : [])),
      );
      started.emit('close');
    });
    return started;
  }
}
