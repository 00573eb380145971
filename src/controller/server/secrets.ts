/** The server's own secrets: its tokens, and those of the webhook and of notifications. */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../model/context.ts';
import { type Diagnostic, fail, problem, UserError } from '../../model/diagnostic.ts';
import type { Clock } from '../../support/clock.ts';
import { systemReason } from '../../support/source-files.ts';
import type { Log } from './log.ts';

export interface Session {
  readonly access: 'read' | 'act';
  readonly name: string;
}

export interface SecretSources {
  readonly env: Environment;
  /** Such as a mounted Secret. What it holds goes before the environment. */
  readonly folder: string | undefined;
  /** Where a token is made, if none is given. */
  readonly tokenFile: string;
}

const PREFIX = 'TRUEUP_SERVE_';
const TOKEN_VARIABLE = /^TRUEUP_SERVE_(READ_)?TOKEN(?:_(\w+))?$/;
const TOKEN_FILE = /^(\w[\w.@-]*)\.(act|read)$/;
const OTHERS = ['webhook-secret', 'notify-url', 'notify-secret'] as const;
const USUAL_NAMES = { act: 'admin', read: 'reader' };
const FRESH_MS = 1000;

type Other = (typeof OTHERS)[number];

interface Held {
  readonly tokens: (Session & { readonly text: string })[];
  readonly others: Partial<Record<Other, string>>;
  readonly problems: Diagnostic[];
}

/** The environment for runs and for `git`. */
export function withoutServerSecrets(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith(PREFIX)));
}

/** For the libraries that start programs with the process's own environment. */
export function clearServerSecrets(): void {
  for (const name of Object.keys(process.env)) if (name.startsWith(PREFIX)) delete process.env[name];
}

/** In a time that tells nothing of either text. */
export function isSameSecret(one: string, other: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(one), digest(other));
}

/** Its files are read again as they are used, so each can be rotated while it runs. */
export class Secrets {
  /** Undefined where tokens were given. */
  readonly tokenFile: string | undefined;
  readonly #env: Environment;
  readonly #folder: string | undefined;
  readonly #clock: Clock;
  readonly #log: Log;
  #held: Held;
  #readAt: number;

  constructor({ env, folder, tokenFile }: SecretSources, clock: Clock, log: Log) {
    this.#env = { ...env };
    this.#folder = folder;
    this.#clock = clock;
    this.#log = log;
    this.#readAt = clock.now();
    this.#held = this.#read();
    if (this.#held.tokens.length === 0 && this.#held.problems.length === 0) {
      this.tokenFile = makeToken(tokenFile);
      this.#held = this.#read();
    }
    if (this.#held.problems.length > 0) throw new UserError(this.#held.problems);
  }

  /** Never one that was given: whoever gave it has it. */
  get madeToken(): string | undefined {
    return this.tokenFile && this.#current.tokens.at(-1)?.text;
  }

  sessionOf(token: string | undefined): Session | undefined {
    const [found] = this.#current.tokens.filter(({ text }) => isSameSecret(text, token ?? ''));
    return found && { access: found.access, name: found.name };
  }

  get(name: Other): string | undefined {
    return this.#current.others[name];
  }

  get #current(): Held {
    const now = this.#clock.now();
    if (Math.abs(now - this.#readAt) < FRESH_MS) return this.#held;
    const known = new Set(this.#held.problems.map(({ message }) => message));
    [this.#held, this.#readAt] = [this.#read(), now];
    this.#log.report(this.#held.problems.filter(({ message }) => !known.has(message)));
    return this.#held;
  }

  /** What cannot be read or is not valid counts for nothing. */
  #read(): Held {
    const held: Held = { tokens: [], others: {}, problems: [] };
    for (const [variable, value] of Object.entries(this.#env)) {
      if (!variable.startsWith(PREFIX) || !value) continue;
      const [isToken, reads, name] = TOKEN_VARIABLE.exec(variable) ?? [];
      const access = reads ? 'read' : 'act';
      const other = OTHERS.find((each) => variable === PREFIX + each.toUpperCase().replace('-', '_'));
      if (isToken) addToken(held, variable, value, { access, name: name?.toLowerCase() ?? USUAL_NAMES[access] });
      else if (other) addOther(held, variable, value, other);
    }
    const attempt = (path: string, work: () => void): void => {
      try {
        work();
      } catch (error) {
        held.problems.push(problem(`cannot read ${path}: ${systemReason(error)}`, 'Check the path and its mode.'));
      }
    };
    const take = (path: string, add: (text: string) => void): void =>
      attempt(path, () => add(readFileSync(path, 'utf8')));
    const [folder, made] = [this.#folder, this.tokenFile];
    if (folder !== undefined) {
      attempt(folder, () => {
        for (const file of readdirSync(folder)) {
          const path = join(folder, file);
          const [, name, access] = TOKEN_FILE.exec(file) ?? [];
          const other = OTHERS.find((each) => each === file);
          if (name) take(path, (text) => addToken(held, path, text, { access: access as Session['access'], name }));
          else if (other) take(path, (text) => addOther(held, path, text, other));
        }
      });
    }
    if (made) take(made, (text) => addToken(held, made, text, { access: 'act', name: USUAL_NAMES.act }));
    return held;
  }
}

function addToken({ tokens, problems }: Held, place: string, written: string, session: Session): void {
  const text = written.trim();
  const hint = 'Make one with `openssl rand -hex 32`.';
  const twin = tokens.find((token) => token.text === text);
  if (!/^[!-~]{16,}$/.test(text))
    problems.push(problem(`the token in ${place} must be 16 or more ASCII characters, with no space`, hint));
  else if (twin) problems.push(problem(`the token in ${place} is also that of "${twin.name}"`, hint));
  else tokens.push({ ...session, text });
}

function addOther({ others, problems }: Held, place: string, written: string, name: Other): void {
  const text = written.trim();
  const url = URL.parse(text);
  if (name === 'notify-url' && !(url && /^https?:$/.test(url.protocol) && url.username + url.password === '')) {
    problems.push(problem(`${place} holds no usable URL`, 'Give one that starts with https://, with no user in it.'));
  } else if (text === '') problems.push(problem(`${place} is empty`, 'Fill it in, or remove it.'));
  else others[name] = text;
}

function makeToken(path: string): string {
  try {
    if (!existsSync(path)) writeFileSync(path, `${randomBytes(24).toString('hex')}\n`, { mode: 0o600, flag: 'wx' });
    return path;
  } catch (error) {
    return fail(`cannot keep a token in ${path}: ${systemReason(error)}`, 'Give one in TRUEUP_SERVE_TOKEN.');
  }
}
