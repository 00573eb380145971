/** Turns the bundler's ES modules into what `loader.cjs` loads. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/**
 * @param {Map<string, string>} modules Each module's text, by its file name.
 * @returns {Promise<Map<string, string | Buffer>>} For each, a function's text and its bytecode.
 */
export async function launchableChunks(modules) {
  const { transform } = await import('esbuild');
  const options = {
    format: 'cjs',
    platform: 'node',
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'module.url' },
  };
  const chunks = [];
  for (const [name, text] of modules)
    chunks.push([name, `(function(module,require){"use strict";${(await transform(text, options)).code}})`]);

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
