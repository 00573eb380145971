/** Capture of ten edits into a CDK app in TypeScript, beside one synthesis of it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { startMoto } from '../scripts/aws-bed.js';
import { linkPackages } from '../scripts/linked-packages.js';
import { offlineAws, TRUEUP, temporaryFolder } from '../scripts/project.js';
import { check, mediansOf, timedAside } from './measure.js';
import { APPLY } from './trueup.js';

const EDITED = 10;
const INDICES = [...Array.from({ length: 3 * EDITED }).keys()];

/** Every other value is a constant of its own. */
function program(seconds) {
  const valueOf = (index) => (index < EDITED ? seconds : 30) + index;
  const queue = (index) => `    new sqs.Queue(this, 'Jobs${index}', {
      queueName: 'jobs-${index}',
      visibilityTimeout: cdk.Duration.seconds(${index % 2 === 0 ? `SECONDS_${index}` : valueOf(index)}),
    });`;
  return `import * as cdk from 'aws-cdk-lib';
import * as sqs from 'aws-cdk-lib/aws-sqs';

${INDICES.flatMap((index) => (index % 2 === 0 ? `const SECONDS_${index} = ${valueOf(index)};` : [])).join('\n')}

class Jobs extends cdk.Stack {
  constructor(app: cdk.App) {
    super(app, 'Jobs');
${INDICES.map(queue).join('\n')}
  }
}

new Jobs(new cdk.App());
`;
}

function project() {
  const cwd = temporaryFolder('bench');
  const compilerOptions = { strict: true, module: 'nodenext', skipLibCheck: true, types: [] };
  writeFileSync(join(cwd, 'app.ts'), program(30));
  writeFileSync(join(cwd, 'cdk.json'), JSON.stringify({ app: 'tsx app.ts' }));
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: ['app.ts'] }));
  linkPackages(cwd, ['aws-cdk-lib', 'constructs', '.bin/tsx', '.bin/tsc']);
  return cwd;
}

export async function tenEdits(runs) {
  const moto = await startMoto();
  const env = { ...process.env, ...offlineAws(moto.url), AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' };
  const credentials = { accessKeyId: env.AWS_ACCESS_KEY_ID, secretAccessKey: env.AWS_SECRET_ACCESS_KEY };
  const sqs = new SQSClient({ endpoint: moto.url, region: env.AWS_REGION, credentials });
  const cwd = project();
  try {
    await timedAside([...APPLY, '-f', '.'], { cwd, env });
    const rounds = [];
    for (let seconds = 100; rounds.length < runs; seconds += 100) {
      for (const index of INDICES.slice(0, EDITED)) {
        const QueueUrl = `${moto.url}/123456789012/jobs-${index}`;
        await sqs.send(
          new SetQueueAttributesCommand({ QueueUrl, Attributes: { VisibilityTimeout: `${seconds + index}` } }),
        );
      }
      const own = await timedAside([process.execPath, TRUEUP, 'capture', '--yes', '-f', '.'], { cwd, env });
      check(
        readFileSync(join(cwd, 'app.ts'), 'utf8') === program(seconds),
        'the app does not have exactly the ten edits',
      );
      const synthesis = [join(cwd, 'node_modules/.bin/tsx'), 'app.ts'];
      rounds.push([own, await timedAside(synthesis, { cwd, env: { ...env, CDK_OUTDIR: 'cdk.out' } })]);
    }
    return mediansOf(rounds);
  } finally {
    sqs.destroy();
    moto.stop();
  }
}
