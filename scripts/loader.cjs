// Becomes dist/loader.js. Compiling is a third of a short run and Node 20 keeps no compiled code, so each chunk comes
// with the bytecode that the build made for it. Any other Node or machine compiles the text instead.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const chunks = new Map();

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!chunks.has(name)) chunks.set(name, evaluate(`${__dirname}/${name}`));
  return chunks.get(name);
}

function evaluate(filename) {
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}.v8`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const chunk = {
    exports: {},
    get url() {
      return require('node:url').pathToFileURL(filename).href;
    },
  };
  new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(chunk, load);
  return chunk.exports;
}

/** In place of `import()`. */
load.later = async (name) => {
  // What asks for a chunk may itself still be loading.
  await Promise.resolve();
  const loaded = load(name);
  return name.startsWith('./') ? loaded : { __proto__: loaded, default: loaded };
};

exports.load = load;
