import { randomBytes } from 'node:crypto';
import { messageOf } from '../../../model/diagnostic.ts';
import { sendSignal } from '../../../support/process.ts';
import type { Started } from '../../../support/spawner.ts';
import type { Reply } from '../command.ts';
import { eventSplitter } from './events.ts';
import files from './files.sh?raw';
import session from './session.sh?raw';

const KEPT_COMPLAINT_CHARACTERS = 4096;
const CLOSE_GRACE_MS = 3000;
const LAST_WORDS_MS = 250;

export interface JobListener {
  event(name: string, value: string): void;
  lost(error: Error): void;
}

/** The connection is over, and what was in flight may or may not have happened. */
export class Disconnected extends Error {
  /** What `ssh` and the host printed last. */
  readonly complaint: string;

  constructor(complaint: string) {
    super(`the connection was lost: ${complaint.split('\n').at(-1)}`);
    this.complaint = complaint;
  }
}

interface Waiting {
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

/** One long-lived `sh` behind an `ssh` process. Requests go out without waiting for replies, which come in order. */
export class RemoteShell {
  readonly jobs: Map<string, JobListener> = new Map();
  /** What the login printed before the shell began, such as a banner. */
  chatter = '';

  readonly #ssh: Started;
  readonly #ended: Promise<void>;
  readonly #waiting: Waiting[] = [];
  /** Settles when the next script may be sent. */
  #turn: Promise<unknown> = Promise.resolve();
  #input: Uint8Array | undefined;
  #output: Buffer[] = [];
  #stdout: Buffer = Buffer.alloc(0);
  #complaint = '';
  #lost: Disconnected | undefined;

  constructor(ssh: Started) {
    this.#ssh = ssh;
    const token = randomBytes(16).toString('hex');
    const output = (data: Buffer): void => void this.#output.push(data);
    ssh.stdout?.on('data', eventSplitter(token, { output, event: (words) => this.#handle(words) }));
    ssh.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#complaint = (this.#complaint + text).slice(-KEPT_COMPLAINT_CHARACTERS);
    });
    // A write fails only when ssh has ended, which says more about why.
    ssh.stdin?.on('error', () => undefined);
    this.#ended = endOf(ssh).then((how) => this.#lose(this.#complaint.replaceAll('\r', '').trim() || how));
    ssh.stdin?.write(`token=${token}\n${files}\n${session}\n`);
  }

  /**
   * Runs shell code in a subshell, in the C locale, with the functions of `files.sh`.
   * `input` costs two round trips, in which nothing else is sent: the shell reads ahead, and must not get any of it.
   */
  ask(script: string, input?: Uint8Array): Promise<Reply> {
    const answer = input === undefined ? 'answer' : `answer_with_input ${input.length}`;
    const turn = this.#turn;
    const reply = new Promise<Reply>((resolve, reject) => {
      this.#turn = turn.then(() => {
        if (this.#lost !== undefined) return reject(this.#lost);
        this.#waiting.push({ resolve, reject });
        this.#input = input;
        this.#send(`request() {\n${script}\n}\n${answer}`);
      });
    });
    if (input !== undefined) this.#turn = reply.catch(() => undefined);
    return reply;
  }

  /** Runs shell code in the shell itself. It must print nothing but events. */
  tell(script: string): void {
    this.#turn = this.#turn.then(() => this.#send(script));
  }

  assertConnected(): void {
    if (this.#lost !== undefined) throw this.#lost;
  }

  /** The shell ends when its input does, and takes the running jobs along. */
  async close(): Promise<void> {
    this.#ssh.stdin?.end();
    const timer = setTimeout(() => this.abort('it was closed'), CLOSE_GRACE_MS);
    await this.#ended;
    clearTimeout(timer);
  }

  abort(reason: string): void {
    const { pid, exitCode, signalCode } = this.#ssh;
    this.#lose(reason);
    // The whole group, for a ProxyCommand's sake. What `sudo` started is out of reach, and ends with its input.
    if (pid !== undefined && exitCode === null && signalCode === null) sendSignal(-pid, 'SIGKILL');
  }

  /** The braces keep a script that arrives in part from being run in part. */
  #send(script: string): void {
    this.#ssh.stdin?.write(`{ ${script}\n}\n`);
  }

  #handle([name, ...rest]: readonly string[]): void {
    const [first = '', event = '', value = ''] = rest;
    if (name === 'begun') this.chatter = this.#takeOutput().toString();
    else if (name === 'ready') this.#ssh.stdin?.write(this.#input ?? '');
    else if (name === 'stderr') this.#stdout = this.#takeOutput();
    else if (name === 'job') this.jobs.get(first)?.event(event, value);
    else if (name === 'replied') {
      const stderr = this.#takeOutput().toString();
      this.#waiting.shift()?.resolve({ status: Number(first), stdout: this.#stdout, stderr });
    }
  }

  #takeOutput(): Buffer {
    return Buffer.concat(this.#output.splice(0));
  }

  #lose(complaint: string): void {
    this.#lost ??= new Disconnected(complaint);
    for (const waiting of this.#waiting.splice(0)) waiting.reject(this.#lost);
    for (const job of this.jobs.values()) job.lost(this.#lost);
    for (const stream of [this.#ssh.stdin, this.#ssh.stdout, this.#ssh.stderr]) stream?.destroy();
  }
}

/** Says how ssh ended, once its output has been read. A program that it started may hold its pipes open for ever. */
function endOf(ssh: Started): Promise<string> {
  return new Promise((resolve) => {
    ssh.on('error', (error: Error) => resolve(`cannot start ${ssh.spawnfile}: ${messageOf(error)}`));
    ssh.once('exit', (status: number | null, signal: string | null) => {
      const how = `${ssh.spawnfile} ${signal === null ? `exited with status ${status}` : `was ended by ${signal}`}`;
      const timer = setTimeout(resolve, LAST_WORDS_MS, how);
      ssh.once('close', () => {
        clearTimeout(timer);
        resolve(how);
      });
    });
  });
}
