import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const file = 'lib/tenants-stack.ts';

/** Mostly what no edit can capture. */
export const tenants: App = {
  name: 'tenants',
  env: { IMPORT_TIMEOUT: '240', RELEASE: '1.4.0' },
  files: {
    'cdk.json': cdkJson('tsx bin/tenants.ts'),
    'bin/tenants.ts': `import * as cdk from 'aws-cdk-lib';
import { TenantsStack } from '../lib/tenants-stack';

new TenantsStack(new cdk.App(), 'Tenants');
`,
    'node_modules/@example/standards/package.json': '{ "name": "@example/standards", "version": "2.0.0" }\n',
    'node_modules/@example/standards/index.js': `const { aws_logs: logs } = require('aws-cdk-lib');
const { Construct } = require('constructs');

exports.AuditTrail = class AuditTrail extends Construct {
  constructor(scope, id) {
    super(scope, id);
    new logs.LogGroup(this, 'Log', { retention: logs.RetentionDays.ONE_YEAR });
  }
};
`,
    '../shared/inbox.ts': `import { aws_sqs as sqs, Duration } from 'aws-cdk-lib';
import { Construct } from 'constructs';

export class Inbox extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new sqs.Queue(this, 'Queue', { visibilityTimeout: Duration.seconds(35) });
  }
}
`,
    'lib/mailer.ts': `import * as cdk from 'aws-cdk-lib';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';

export class Mailer extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    new sqs.Queue(this, 'Outbox', { deliveryDelay: cdk.Duration.seconds(12) });
  }
}
`,
    [file]: `import { AuditTrail } from '@example/standards';
import * as cdk from 'aws-cdk-lib';
import * as cloudwatch from 'aws-cdk-lib/aws-cloudwatch';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as ssm from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { Inbox } from '../../shared/inbox';
import { Mailer } from './mailer';

const JOB_TIMEOUT = 50;

export class TenantsStack extends cdk.Stack {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    for (const tier of ['Free', 'Paid']) {
      new sqs.Queue(this, \`\${tier}Jobs\`, { visibilityTimeout: cdk.Duration.seconds(JOB_TIMEOUT) });
    }

    // Each topic is named after its plan.
    for (const plan of ['Starter', 'Team']) {
      new sns.Topic(this, plan, { displayName: plan });
    }

    ['Errors', 'Throttles'].forEach((metricName, index) => {
      new cloudwatch.Alarm(this, metricName, {
        metric: new cloudwatch.Metric({ namespace: 'Tenants', metricName }),
        threshold: (index + 1) * 10,
        evaluationPeriods: 1,
      });
    });

    new Mailer(this, 'Welcome');
    new Mailer(this, 'Farewell');
    new AuditTrail(this, 'Audit');
    new Inbox(this, 'Support');

    new sqs.Queue(this, 'Imports', {
      visibilityTimeout: cdk.Duration.seconds(Number(process.env.IMPORT_TIMEOUT)),
    });
    new ssm.StringParameter(this, 'Release', { stringValue: process.env.RELEASE ?? 'unreleased' });

    const usage = new sqs.Queue(this, 'Usage', { retentionPeriod: cdk.Duration.days(2) });
    new ssm.StringParameter(this, 'UsageUrl', { stringValue: usage.queueUrl });

    const meter = new iam.Role(this, 'Meter', { assumedBy: new iam.AccountRootPrincipal() });
    usage.grantSendMessages(meter);
  }
}
`,
  },
  cases: [
    {
      name: 'a constant in the body of a loop',
      shape: 'shared constant',
      service: 'SQS',
      construct: 'Tenants/PaidJobs',
      live: live.queue({ VisibilityTimeout: '555' }),
      refused: { value: '555', file, call: 'new sqs.Queue(this, `${tier}Jobs`' },
    },
    {
      name: "a loop's element that is also the construct's id",
      shape: 'logical id',
      service: 'SNS',
      construct: 'Tenants/Team',
      live: live.displayName('Business'),
      refused: { value: 'Business', file, call: 'new sns.Topic(this, plan' },
    },
    {
      name: "a value computed from a loop's index",
      shape: 'shared constant',
      service: 'CloudWatch',
      construct: 'Tenants/Throttles',
      live: live.alarm({ Threshold: 777 }),
      refused: { value: '777', file, call: 'new cloudwatch.Alarm(' },
    },
    {
      name: 'a literal inside a construct that is used twice',
      shape: 'shared constant',
      service: 'SQS',
      construct: 'Tenants/Welcome/Outbox',
      live: live.queue({ DelaySeconds: '444' }),
      refused: { value: '444', file: 'lib/mailer.ts', call: "new sqs.Queue(this, 'Outbox'" },
    },
    {
      name: 'a value inside node_modules',
      shape: 'not editable',
      service: 'Logs',
      construct: 'Tenants/Audit/Log',
      live: live.retention(1827),
      refused: { value: '1827', file, call: 'new AuditTrail(' },
    },
    {
      name: "a value outside the app's folder",
      shape: 'not editable',
      service: 'SQS',
      construct: 'Tenants/Support/Queue',
      live: live.queue({ VisibilityTimeout: '666' }),
      refused: { value: '666', file, call: 'new Inbox(' },
    },
    {
      name: 'a number from the environment',
      shape: 'not editable',
      service: 'SQS',
      construct: 'Tenants/Imports',
      live: live.queue({ VisibilityTimeout: '888' }),
      refused: { value: '888', file, call: "new sqs.Queue(this, 'Imports'" },
    },
    {
      name: 'a text from the environment, whose fallback is not in use',
      shape: 'not editable',
      service: 'SSM',
      construct: 'Tenants/Release',
      live: live.parameter('1.4.1-hotfix'),
      refused: { value: '1.4.1-hotfix', file, call: "new ssm.StringParameter(this, 'Release'" },
    },
    {
      name: "another resource's attribute",
      shape: 'not editable',
      service: 'SSM',
      construct: 'Tenants/UsageUrl',
      live: live.parameter('https://queue.example.com/usage'),
      refused: { value: 'https://queue.example.com/usage', file, call: "new ssm.StringParameter(this, 'UsageUrl'" },
    },
    {
      name: 'an action that a grant has given is swapped',
      shape: 'not editable',
      service: 'IAM',
      construct: 'Tenants/Meter/DefaultPolicy',
      live: live.actions('Tenants/Meter', ['sqs:SendMessage', 'sqs:GetQueueAttributes', 'sqs:ListQueueTags']),
      refused: { value: 'sqs:ListQueueTags', file, call: "new iam.Role(this, 'Meter'" },
    },
    {
      name: 'days become hours, among refusals',
      shape: 'Duration',
      service: 'SQS',
      construct: 'Tenants/Usage',
      live: live.queue({ MessageRetentionPeriod: '129600' }),
      becomes: [replacing(file)('Duration.days(2)', 'Duration.hours(36)')],
    },
  ],
};
