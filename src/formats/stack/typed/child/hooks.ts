/** How the child finds and loads modules. It runs on Node's thread for hooks, and asks trueup for their text. */
import { readSync, writeSync } from 'node:fs';
import type { LoadHook, ResolveHook } from 'node:module';
import type { Served } from './messages.ts';

const QUESTIONS = 3;
const NEWLINE = 10;
const ENDINGS = ['.ts', '.js', '.json', '/index.ts', '/index.js'];

function ask(url: string): Served {
  writeSync(QUESTIONS, `${url}\n`);
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const chunk = Buffer.allocUnsafe(65_536);
    const size = readSync(QUESTIONS, chunk);
    if (size === 0) throw new Error('trueup has ended');
    chunks.push(chunk.subarray(0, size));
  }
  return JSON.parse(Buffer.concat(chunks).toString()) as Served;
}

/** As TypeScript reads a relative import. */
function spellingsOf(specifier: string): string[] {
  if (!/^\.\.?(?:\/|$)/.test(specifier)) return [specifier];
  return [specifier.replace(/\.(m?)js$/, '.$1ts'), specifier, ...ENDINGS.map((ending) => specifier + ending)];
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier === 'trueup/stack') return { url: 'trueup:stack', shortCircuit: true };
  let reason = '';
  for (const spelling of new Set(spellingsOf(specifier))) {
    try {
      return await next(spelling, context);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== 'ERR_MODULE_NOT_FOUND') reason ||= `: ${message}`;
    }
  }
  const unresolved = { specifier, importer: context.parentURL };
  throw Object.assign(new Error(`cannot find "${specifier}"${reason}`), { code: 'ERR_MODULE_NOT_FOUND', unresolved });
};

export const load: LoadHook = (url, context, next) => {
  const isServed = /^trueup:|^file:.*\.m?ts$/.test(url) || (url.startsWith('file:') && !url.includes('/node_modules/'));
  const { source } = isServed ? ask(url) : {};
  return source === undefined ? next(url, context) : { format: 'module', source, shortCircuit: true };
};
