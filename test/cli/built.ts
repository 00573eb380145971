import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from '../../scripts/build.js';

/** The program's file, for all suites of this process. It goes with the run's configuration folder. */
export const BINARY = await bundle('src/cli/trueup.ts', mkdtempSync(join(process.env.XDG_CONFIG_HOME!, 'build-')));
