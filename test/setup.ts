/** Runs once, and keeps every test and its child processes away from the user's own state keys, clusters and accounts. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { QUICK_SYNTHESIS } from '../scripts/aws-bed.js';
import { distilAwsSchemas } from '../scripts/aws-schemas.js';
import { isolateEnvironment } from '../scripts/project.js';

export function setup(): () => void {
  const config = mkdtempSync(join(tmpdir(), 'trueup-config-'));
  isolateEnvironment(config);
  Object.assign(process.env, QUICK_SYNTHESIS);
  distilAwsSchemas();
  return () => rmSync(config, { recursive: true, force: true });
}
