import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Cdk from 'aws-cdk-lib';
import { ROOT } from '../../scripts/project.js';
import type { AwsProject, Bed } from './bed.ts';

export const cdk: typeof Cdk = createRequire(import.meta.url)('aws-cdk-lib');

/** Has the real library write `cdk.out`, with the context that its command line would give. */
export function synthesize(project: AwsProject, build: (app: Cdk.App) => unknown) {
  const context = { 'aws:cdk:enable-path-metadata': true, 'aws:cdk:enable-asset-metadata': true };
  const app = new cdk.App({ outdir: project.path('cdk.out'), context });
  build(app);
  app.synth();
  return project;
}

/** A project whose commands are about an assembly. */
export function assembly(bed: Bed, build: (app: Cdk.App) => unknown, files: Record<string, string> = {}) {
  return synthesize(bed.project(files, '-f', 'cdk.out'), build);
}

/** A CDK project as people have it. `code` sees `cdk`, `app` and `env`. */
export function cdkApp(bed: Bed, code: string, config: object = {}, files: Record<string, string> = {}) {
  const project = bed.project(
    {
      'cdk.json': JSON.stringify({ app: 'node app.cjs', ...config }),
      'app.cjs': `const cdk = require('aws-cdk-lib');
        const app = new cdk.App();
        const env = { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION };
        ${code}`,
      ...files,
    },
    '-f',
    '.',
  );
  project.env.NODE_PATH = join(ROOT, 'node_modules');
  return project;
}
