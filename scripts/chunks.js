/** Turns the bundler's ES modules into what `launcher.cjs` loads. */
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/**
 * @param {Map<string, string>} modules Each module's text, by its file name.
 * @returns {Promise<Map<string, string | Buffer>>} For each, a function's text and its bytecode.
 */
export async function launchableChunks(modules) {
  const { transform } = await import('esbuild');
  const files = new Map();
  for (const [name, text] of modules) {
    const options = { format: 'cjs', platform: 'node', minify: true, supported: { 'dynamic-import': false } };
    const chunk = `(function(module,require){"use strict";${(await transform(text, options)).code}})`;
    files.set(`${name}.${process.version}-${process.platform}-${process.arch}.v8`, bytecodeOf(chunk)).set(name, chunk);
  }
  return files;
}

/** V8 compiles a function when it is first called unless told otherwise, and accepts a cache only under the same flags. */
function bytecodeOf(text) {
  setFlagsFromString('--no-lazy');
  const script = new Script(text);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
