/** Reads `[name, text]` pairs as JSON, and prints each text's bytecode. V8 accepts that only under the same flags. */
require('./tuning.cjs').tune();
const { readFileSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

function bytecodeOf([filename, text]) {
  // V8 compiles a function when it is first called, unless told otherwise.
  setFlagsFromString('--no-lazy');
  const script = new Script(text, { filename });
  setFlagsFromString('--lazy');
  return script.createCachedData().toString('base64');
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(bytecodeOf)));
