/** Becomes dist/tuning.js: V8's settings for a run that is short, and in which no pause matters. */
const FLAGS = [
  // Node 20 has no middle tier, and optimises so early that this costs a short run more than it saves.
  '--interrupt-budget=1000000',
  '--semi-space-growth-factor=8',
  '--no-incremental-marking',
  // Otherwise the heap may grow to four times what is in use.
  '--heap-growing-percent=50',
];

/** Node's own bytecode is accepted only under the usual flags, so what every command needs is loaded first. */
const ALWAYS_NEEDED = ['child_process', 'crypto', 'fs/promises', 'os', 'timers/promises', 'tty', 'zlib'];

exports.tune = () => {
  // The flags are no stable interface, so they are set only for the V8 that they were measured on.
  if (!process.versions.node.startsWith('20.')) return;
  for (const name of ALWAYS_NEEDED) process.getBuiltinModule(name);
  require('node:v8').setFlagsFromString(FLAGS.join(' '));
};
