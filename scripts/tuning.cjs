/** Becomes dist/tuning.js: V8's settings for a run that is short, and in which no pause matters. */
const FLAGS = [
  // Node 20 has no middle tier, and optimises so early that this costs a short run more than it saves.
  '--interrupt-budget=1000000',
  '--semi-space-growth-factor=8',
  '--no-incremental-marking',
  // Otherwise the heap may grow to four times what is in use.
  '--heap-growing-percent=50',
];

/** These answer requests and renew locks, so pauses do matter. They do without the build's bytecode, which is for all the flags. */
const LONG_LIVED = ['serve', 'operator'];

/** Node's own bytecode is accepted only under the usual flags, so what every command needs is loaded first. */
const ALWAYS_NEEDED = ['child_process', 'crypto', 'fs/promises', 'os', 'timers/promises', 'tty', 'zlib'];

/** A command that is given a path most likely talks to an API server. */
const NEEDED_FOR_PATHS = ['http', 'tls'];

exports.tune = (args = []) => {
  // The flags are no stable interface, so they are set only for the V8 that they were measured on.
  if (!process.versions.node.startsWith('20.')) return;
  const hasPath = args.includes('-f') || args.includes('--file');
  for (const name of ALWAYS_NEEDED.concat(hasPath ? NEEDED_FOR_PATHS : [])) process.getBuiltinModule(name);
  const mayPause = !LONG_LIVED.some((command) => args.includes(command));
  const flags = FLAGS.filter((flag) => mayPause || flag !== '--no-incremental-marking');
  require('node:v8').setFlagsFromString(flags.join(' '));
};
