import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/reports-stack.ts');
const legacy = replacing('lib/legacy.js');

const NEW_QUEUE = "new StandardQueue(this, 'Requests');\n";
const overriddenAs = (type: string) => [
  stack(
    NEW_QUEUE,
    `${NEW_QUEUE}    (requests.node.defaultChild as ${type}).addPropertyOverride('VisibilityTimeout', 900);\n`,
  ),
];

/** Its constructs come from a package and take no props, so only an override will do. */
export const overrides: App = {
  name: 'overrides',
  captureFlags: ['--allow-override'],
  files: {
    'cdk.json': cdkJson('tsx bin/reports.ts'),
    'bin/reports.ts': `import * as cdk from 'aws-cdk-lib';
import { addLegacyLog } from '../lib/legacy';
import { ReportsStack } from '../lib/reports-stack';

addLegacyLog(new ReportsStack(new cdk.App(), 'Reports'));
`,
    'node_modules/@example/standards/package.json': '{ "name": "@example/standards", "version": "2.0.0" }\n',
    'node_modules/@example/standards/index.js': `const { aws_logs: logs, aws_sqs: sqs, Duration } = require('aws-cdk-lib');

exports.StandardQueue = class StandardQueue extends sqs.Queue {
  constructor(scope, id) {
    super(scope, id, { visibilityTimeout: Duration.minutes(1) });
  }
};

exports.StandardLog = class StandardLog extends logs.LogGroup {
  constructor(scope, id) {
    super(scope, id, { retention: logs.RetentionDays.ONE_MONTH });
  }
};
`,
    'lib/reports-stack.ts': `import { StandardQueue } from '@example/standards';
import * as cdk from 'aws-cdk-lib';
import { Construct } from 'constructs';

export class ReportsStack extends cdk.Stack {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    const requests = new StandardQueue(this, 'Requests');

    new cdk.CfnOutput(this, 'RequestsUrl', { value: requests.queueUrl });
  }
}
`,
    'lib/legacy.js': `const { StandardLog } = require("@example/standards");

exports.addLegacyLog = (stack) => {
  const log = new StandardLog(stack, "Legacy");
  return log;
};
`,
  },
  cases: [
    {
      name: 'an override in TypeScript',
      shape: 'override',
      service: 'SQS',
      construct: 'Reports/Requests',
      live: live.queue({ VisibilityTimeout: '900' }),
      becomes: overriddenAs('cdk.CfnResource'),
      or: [overriddenAs('cdk.aws_sqs.CfnQueue')],
    },
    {
      name: 'an override in JavaScript',
      shape: 'override',
      service: 'Logs',
      construct: 'Reports/Legacy',
      live: live.retention(60),
      becomes: [
        legacy('"Legacy");\n', '"Legacy");\n  log.node.defaultChild.addPropertyOverride("RetentionInDays", 60);\n'),
      ],
    },
  ],
};
