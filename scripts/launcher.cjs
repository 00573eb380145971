#!/usr/bin/env node
// Becomes dist/trueup.js. Compiling is a third of a short run and Node 20 keeps no compiled code, so each chunk comes
// with the bytecode that the build made for it. Any other Node or machine compiles the text instead.
const { existsSync, readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const USUAL_BUDGET = 67_584;
const PATIENT_BUDGET = 1_000_000;

/**
 * Node 20 has no middle tier, and optimises so early that this costs a short run more than it saves.
 * Bytecode, Node's own too, is accepted only under the usual flags, so those hold while it is loaded.
 */
function loading(work) {
  if (!process.versions.node.startsWith('20.') || chunks.size === 0) return work();
  const { setFlagsFromString } = require('node:v8');
  setFlagsFromString(`--interrupt-budget=${USUAL_BUDGET}`);
  try {
    return work();
  } finally {
    setFlagsFromString(`--interrupt-budget=${PATIENT_BUDGET}`);
  }
}

function evaluate(filename) {
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}.v8`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = loading(() => new Script(readFileSync(filename, 'utf8'), { filename, cachedData }));
  const chunk = { exports: {} };
  script.runInThisContext()(chunk, load);
  // A copy, as calling through the bundler's getters is slow.
  return { __esModule: true, ...chunk.exports };
}

const chunks = new Map();

function load(name) {
  if (!chunks.has(name)) {
    chunks.set(name, name.startsWith('./') ? evaluate(`${__dirname}/${name}`) : loading(() => require(name)));
  }
  return chunks.get(name);
}

load('./main.js');
