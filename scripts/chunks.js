/** Turns the bundler's ES modules into what `loader.cjs` loads. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/**
 * @param {Map<string, string>} modules Each module's text, by its file name.
 * @returns {Promise<Map<string, string | Buffer>>} For each, a function's text and its bytecode.
 */
export async function launchableChunks(modules) {
  const { init, parse } = await import('es-module-lexer');
  await init;
  const chunks = [...modules].map(([name, text]) => [name, asFunction(text, parse(text, name)[0])]);

  const printed = execFileSync(process.execPath, [join(import.meta.dirname, 'bytecode.cjs')], {
    input: JSON.stringify(chunks),
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const files = new Map();
  for (const [index, bytecode] of JSON.parse(printed).entries()) {
    const [name, text] = chunks[index];
    files.set(`${name}.${process.version}-${process.platform}-${process.arch}.v8`, Buffer.from(bytecode, 'base64'));
    files.set(name, text);
  }
  return files;
}

const EXPORTS = /\bexport\s*(?:\{(?<names>[^{}]*)\}|default (?<only>[\w$]+\(\)));\s*$/;
const DYNAMIC = 'import('.length;

/**
 * A function of `module` and `require` that does what the ES module does. Each import becomes a variable: the bundler's own
 * CommonJS looks it up at each use, which costs a short run, whose code is never optimised, a twentieth of its time.
 */
function asFunction(text, imports) {
  const [bindings, body] = [[], []];
  let position = 0;
  for (const { ss: start, se: end, s: specifier, n: name, d: kind } of imports) {
    body.push(text.slice(position, start));
    position = kind >= 0 ? start + DYNAMIC : end;
    if (kind >= 0) body.push('require.later(');
    else if (kind === -2) body.push('module');
    else bindings.push(...bindingsOf(text.slice(start, specifier - 1), `require(${JSON.stringify(name)})`));
  }
  const rest = text.slice(position).replace(EXPORTS, (...match) => {
    const { names = '', only } = match.at(-1);
    return `module.exports={${only ? `default:${only}` : names.replaceAll(/([\w$]+) as ([\w$]+)/g, '$2:$1')}}`;
  });
  return `(function(module,require){"use strict";${bindings.join('')}${body.join('')}${rest}})`;
}

/** The statements for all that stands before an import's specifier. A default import is always of CommonJS. */
function bindingsOf(head, source) {
  const clause = head.replace(/^import|from\s*$/g, '');
  const patterns = clause.match(/\{[^}]*\}|[\w$]+(?=\s*(?:,|$))/g) ?? [];
  if (patterns.length === 0) return [`${source};`];
  return patterns.map((pattern) => `var ${pattern.replaceAll(' as ', ':')}=${source};`);
}
