import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { linkPackages } from '../../scripts/linked-packages.js';
import { type Bed, describeOnAws } from '../aws/bed.ts';

const app = (stack: string, before: string) => `import * as cdk from 'aws-cdk-lib';
${before}
const stack = new cdk.Stack(new cdk.App(), '${stack}');
new cdk.aws_sqs.Queue(stack, 'Jobs', { queueName: '${stack}', visibilityTimeout: cdk.Duration.seconds(seconds) });
`;

/** A deployed app whose queue has had its timeout changed from 30 to 90. */
async function drifted(bed: Bed, stack: string, files: Record<string, string>, command = 'node app.mjs') {
  const project = bed.project({ 'cdk.json': JSON.stringify({ app: command }), ...files }, '-f', '.');
  linkPackages(project.folder, ['aws-cdk-lib', 'constructs', 'esbuild', '.bin/esbuild', '.bin/tsx', '.bin/tsc']);
  await project.apply();
  const { QueueUrl } = await bed.aws.sqs('GetQueueUrl', { QueueName: stack });
  await bed.aws.sqs('SetQueueAttributes', { QueueUrl, Attributes: { VisibilityTimeout: '90' } });
  const timeout = async () =>
    (await bed.aws.sqs('GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] })).Attributes!.VisibilityTimeout;
  return { project, timeout };
}

const SLOW = 240_000;

describeOnAws('capture into a CDK app', (bed) => {
  it(
    'refuses a program that throws, hangs or differs between runs, and edits nothing',
    async () => {
      const { project } = await drifted(bed, 'Fickle', { 'app.mjs': app('Fickle', 'const seconds = 30;') });
      async function expectRefusal(code: string, reason: string) {
        project.write('app.mjs', code);
        const { status, output } = await project.run('capture', '--yes');
        expect(output).toContain(reason);
        expect([status, project.read('app.mjs')]).toEqual([1, code]);
        return output;
      }
      const guard =
        "if (stack.node.findChild('Jobs').node.defaultChild.visibilityTimeout > 60) throw new Error('too long');";
      expect(await expectRefusal(app('Fickle', 'const seconds = 30;') + guard, 'Error: too long')).toContain(
        'In the construct Fickle/Jobs/Resource (app.mjs:4), set VisibilityTimeout to 90.',
      );
      await expectRefusal(
        `${app('Fickle', 'const seconds = 30;')}new cdk.CfnOutput(stack, 'Built', { value: String(Math.random()) });`,
        'the app gives different output on two runs',
      );
      project.env.TRUEUP_PROGRAM_TIMEOUT = '1';
      await expectRefusal('setInterval(() => {}, 1000);', 'the program did not end within 1 s');
    },
    SLOW,
  );

  it(
    'takes the next candidate where the first would not type-check, and sync then applies the edited code',
    async () => {
      const code = app('Typed', "import { seconds } from './limits';");
      const limits = 'export const seconds: 30 | 60 = 30;\n';
      const config = JSON.stringify({ files: ['limits.ts'], compilerOptions: { strict: true, types: [] } });
      const files = { 'app.ts': code, 'limits.ts': limits, 'tsconfig.json': config };
      const { project, timeout } = await drifted(bed, 'Typed', files, 'tsx app.ts');
      const { status, output } = await project.run('sync', '--yes', '--on-drift', 'capture');
      expect(status, output).toBe(0);
      expect([project.read('app.ts'), project.read('limits.ts')]).toEqual([code.replace('(seconds)', '(90)'), limits]);
      expect(await timeout()).toBe('90');
      expect(existsSync(project.path('limits.js'))).toBe(false);
    },
    SLOW,
  );

  it(
    'commits an edit, beside a function whose bundle names a package by its path',
    async () => {
      const code = `${app('Bundled', 'const seconds = 30;')}new cdk.aws_lambda_nodejs.NodejsFunction(stack, 'Fn', { entry: 'fn.js' });\n`;
      const files = {
        'app.mjs': code,
        'fn.js': "exports.handler = async () => require('dep');",
        'node_modules/dep/index.js': 'module.exports = 1;',
        'package.json': '{}',
        'package-lock.json': '{}',
        '.gitignore': 'node_modules\n',
      };
      const { project } = await drifted(bed, 'Bundled', files);
      const git = (...args: string[]) => execFileSync('git', args, { cwd: project.folder, encoding: 'utf8' });
      git('init', '--quiet');
      git('config', 'user.name', 'Test');
      git('config', 'user.email', 'test@example.com');
      git('add', ...Object.keys(files).filter((file) => !file.includes('/')), 'cdk.json');
      git('commit', '--quiet', '--message', 'Start');
      const { status, output } = await project.run('capture', '--yes', '--commit');
      expect(status, output).toBe(0);
      expect(git('show', 'HEAD:app.mjs')).toBe(code.replace('= 30', '= 90'));
    },
    SLOW,
  );

  it(
    'tells the author of an app in another language what to set',
    async () => {
      const template = {
        Resources: {
          Jobs: {
            Type: 'AWS::SQS::Queue',
            Metadata: { 'aws:cdk:path': 'Snake/Jobs/Resource' },
            Properties: { QueueName: 'Snake', VisibilityTimeout: 30 },
          },
        },
      };
      const manifest = {
        artifacts: { Snake: { type: 'aws:cloudformation:stack', properties: { templateFile: 't.json' } } },
      };
      // A stand-in for the library's Python binding.
      const code = `import os\nos.makedirs('cdk.out', exist_ok=True)
open('cdk.out/t.json', 'w').write('${JSON.stringify(template)}')
open('cdk.out/manifest.json', 'w').write('${JSON.stringify(manifest)}')\n`;
      const { project } = await drifted(bed, 'Snake', { 'app.py': code }, 'python3 app.py');
      const { status, output } = await project.run('capture', '--yes');
      expect(output).toContain('trueup edits CDK apps in TypeScript and JavaScript only');
      expect(output).toContain('In the construct Snake/Jobs/Resource, set VisibilityTimeout to 90.');
      expect([status, project.read('app.py')]).toEqual([1, code]);
    },
    SLOW,
  );
});
