import { Unreachable } from '../../../model/platform.ts';
import type { Started } from '../../../support/spawner.ts';
import { pause } from '../../../support/time.ts';
import type { Reply } from '../command.ts';
import { factsFrom } from '../facts.ts';
import { type Host, identify, routeAfter } from '../host.ts';
import { isTurnedAway, ROUTE_WORD } from './login.ts';
import { Disconnected, RemoteShell } from './shell.ts';

/** `ssh` limits only the time to the server's greeting. A proxy, an agent or a profile can hang after it. */
const LOGIN_TIMEOUT_SECONDS = 60;
const TRIES_WHEN_TURNED_AWAY = 6;
const FIRST_PAUSE_MS = 250;

/** How to get a shell on a host. */
export interface Way {
  start(): Started | Promise<Started>;
  explain(complaint: string): Unreachable;
}

interface Greeting extends Pick<Host, 'pin' | 'place' | 'facts' | 'uid' | 'route' | 'root'> {
  readonly temporary: string;
}

/** A shell on a host, which can be given up while it is idle. The next use then logs in again. */
export class Session {
  readonly greeting: Greeting;
  readonly #way: Way;
  readonly #signal: AbortSignal;
  #shell: Promise<RemoteShell> | undefined;
  #uses = 0;
  #isClosed = false;

  private constructor(way: Way, signal: AbortSignal, shell: RemoteShell, greeting: Greeting) {
    this.greeting = greeting;
    this.#way = way;
    this.#signal = signal;
    this.#shell = Promise.resolve(shell);
  }

  static async open(way: Way, signal: AbortSignal): Promise<Session> {
    return new Session(way, signal, ...(await logIn(way, signal)));
  }

  /** Uses get the shell in the order in which they ask for it. */
  async use<T>(work: (shell: RemoteShell) => Promise<T>): Promise<T> {
    this.#uses++;
    try {
      return await work(await (this.#shell ??= this.#logInAgain()));
    } finally {
      this.#uses--;
    }
  }

  ask(script: string, input?: Uint8Array): Promise<Reply> {
    return this.use((shell) => shell.ask(script, input));
  }

  tell(script: string): void {
    // The request that comes with it reports a failure.
    this.use(async (shell) => shell.tell(script)).catch(() => undefined);
  }

  async rest(): Promise<void> {
    if (this.#uses > 0) return;
    const shell = this.#shell;
    this.#shell = undefined;
    await (await shell?.catch(() => undefined))?.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (await this.#shell?.catch(() => undefined))?.close();
  }

  async #logInAgain(): Promise<RemoteShell> {
    if (this.#isClosed) throw new Disconnected('it was closed');
    const [shell, { place }] = await logIn(this.#way, this.#signal);
    if (place === this.greeting.place) return shell;
    await shell.close();
    throw new Unreachable('read-failed', 'it has restarted or become another machine since it was read; plan again');
  }
}

async function greeted(way: Way, signal: AbortSignal): Promise<[RemoteShell, string[]]> {
  for (let tried = 1; ; tried++) {
    const shell = new RemoteShell(await way.start());
    try {
      return [shell, await greet(shell, signal)];
    } catch (error) {
      await shell.close();
      if (!(error instanceof Disconnected)) throw error;
      if (!isTurnedAway(error.complaint) || tried === TRIES_WHEN_TURNED_AWAY || signal.aborted)
        throw way.explain(error.complaint);
    }
    await pause(FIRST_PAUSE_MS * 2 ** (tried - 1) * (0.5 + Math.random()), signal);
  }
}

async function logIn(way: Way, signal: AbortSignal): Promise<[RemoteShell, Greeting]> {
  const [shell, fields] = await greeted(way, signal);
  const [machineId = '', bootId = '', rootInode = '', names = '', uid, root = '/', temporary = '/tmp', os = ''] =
    fields;
  const [hostname = '', arch = ''] = names.split(/ (?=\S+$)/);
  const identity = identify({ machineId, bootId, rootInode, hostname });
  const facts = factsFrom(os, arch, hostname);
  return [
    shell,
    { ...identity, facts, uid: Number(uid), route: routeAfter(`${ROUTE_WORD} `, shell.chatter), root, temporary },
  ];
}

async function greet(shell: RemoteShell, signal: AbortSignal): Promise<string[]> {
  const giveUp = (): void => shell.abort(`no shell answered within ${LOGIN_TIMEOUT_SECONDS} s`);
  const interrupt = (): void => shell.abort('the login was interrupted');
  const timer = setTimeout(giveUp, LOGIN_TIMEOUT_SECONDS * 1000);
  // A signal of its own, as the run's would warn of a leak when many hosts listen to it at once.
  const stop = AbortSignal.any([signal]);
  stop.addEventListener('abort', interrupt);
  if (stop.aborted) interrupt();
  try {
    const { status, stdout, stderr } = await shell.ask('describe_machine');
    if (status !== 0) throw new Unreachable('read-failed', `the host cannot be managed: ${stderr.split('\n').at(-1)}`);
    return stdout.toString().split('\0');
  } finally {
    clearTimeout(timer);
    stop.removeEventListener('abort', interrupt);
  }
}
