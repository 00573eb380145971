import manifest from '../../package.json' with { type: 'json' };

const args = process.argv.slice(2);
// Answered before anything else is loaded.
if (args.length === 1 && (args[0] === '--version' || args[0] === '-V')) console.log(manifest.version);
else void import('./process-world.ts').then(async ({ runAsProcess }) => (process.exitCode = await runAsProcess(args)));
