#!/usr/bin/env node
// Becomes dist/trueup.js.
if (['--version', '-V'].includes(process.argv.slice(2).join(' '))) {
  console.log(require('./package.json').version);
} else {
  const { load } = require('./loader.js');
  require('./tuning.js').tune(process.argv);
  load('./main.js');
}
