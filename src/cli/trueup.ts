import { runAsProcess } from './process-world.ts';

void runAsProcess(process.argv.slice(2)).then((status) => (process.exitCode = status));
