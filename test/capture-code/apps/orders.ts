import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/orders-stack.ts');

/** As `cdk init` starts it: namespace imports and single quotes. */
export const orders: App = {
  name: 'orders',
  files: {
    'cdk.json': cdkJson('tsx bin/orders.ts'),
    'bin/orders.ts': `#!/usr/bin/env node
import * as cdk from 'aws-cdk-lib';
import { OrdersStack } from '../lib/orders-stack';

const app = new cdk.App();
new OrdersStack(app, 'Orders', {
  env: { account: process.env.CDK_DEFAULT_ACCOUNT, region: process.env.CDK_DEFAULT_REGION },
});
`,
    'lib/orders-stack.ts': `import * as cdk from 'aws-cdk-lib';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as sns from 'aws-cdk-lib/aws-sns';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';

/** Deliveries of a payment before it is parked. */
const PAYMENT_ATTEMPTS = 3;
const WORKER_TIMEOUT = cdk.Duration.seconds(45);

export class OrdersStack extends cdk.Stack {
  constructor(scope: Construct, id: string, props?: cdk.StackProps) {
    super(scope, id, props);

    const parked = new sqs.Queue(this, 'Parked', {
      retentionPeriod: cdk.Duration.days(4), // long enough for a weekend
    });

    // Same timeout as Refunds, by chance: 60 seconds.
    new sqs.Queue(this, 'Incoming', {
      visibilityTimeout: cdk.Duration.seconds(60),
      deadLetterQueue: { queue: parked, maxReceiveCount: 3 },
    });

    new sqs.Queue(this, 'Refunds', {
      visibilityTimeout: cdk.Duration.seconds(60),
      deadLetterQueue: { queue: parked, maxReceiveCount: 5 },
    });

    new sqs.Queue(this, 'Payments', {
      deadLetterQueue: {
        queue: parked,
        maxReceiveCount: PAYMENT_ATTEMPTS,
      },
    });

    new sqs.Queue(this, 'Invoices', { visibilityTimeout: cdk.Duration.minutes(5) });

    new sqs.Queue(this, 'Picking', { visibilityTimeout: WORKER_TIMEOUT });
    new sqs.Queue(this, 'Packing', { visibilityTimeout: WORKER_TIMEOUT });

    new sqs.Queue(this, 'Emails', {
      queueName: 'order-emails',
      retentionPeriod: cdk.Duration.hours(12),
    });

    new sqs.Queue(this, 'Audit');

    new sns.Topic(this, 'Shipped', {
      topicName: 'order-shipped',
      displayName: 'Order shipped',
    });

    new logs.LogGroup(this, 'Events', {
      logGroupName: '/shop/orders/events',
      retention: logs.RetentionDays.ONE_WEEK,
      removalPolicy: cdk.RemovalPolicy.DESTROY,
    });

    new logs.LogGroup(this, 'Ledger', {
      logGroupName: '/shop/orders/ledger',
      retention: logs.RetentionDays.ONE_YEAR,
    });
  }
}
`,
  },
  cases: [
    {
      name: 'days stay days, before a comment',
      shape: 'Duration',
      service: 'SQS',
      construct: 'Orders/Parked',
      live: live.queue({ MessageRetentionPeriod: '1209600' }),
      becomes: [stack('Duration.days(4)', 'Duration.days(14)')],
    },
    {
      name: 'seconds stay seconds, beside a twin and a comment with the same number',
      shape: 'Duration',
      service: 'SQS',
      construct: 'Orders/Incoming',
      live: live.queue({ VisibilityTimeout: '120' }),
      becomes: [
        stack(
          "'Incoming', {\n      visibilityTimeout: cdk.Duration.seconds(60)",
          "'Incoming', {\n      visibilityTimeout: cdk.Duration.seconds(120)",
        ),
      ],
    },
    {
      name: 'a number in nested props',
      shape: 'literal',
      service: 'SQS',
      construct: 'Orders/Refunds',
      live: live.maxReceives(8),
      becomes: [stack('maxReceiveCount: 5', 'maxReceiveCount: 8')],
    },
    {
      name: 'a constant with one use',
      shape: 'constant',
      service: 'SQS',
      construct: 'Orders/Payments',
      live: live.maxReceives(10),
      becomes: [stack('PAYMENT_ATTEMPTS = 3', 'PAYMENT_ATTEMPTS = 10')],
    },
    {
      name: 'minutes become seconds',
      shape: 'Duration',
      service: 'SQS',
      construct: 'Orders/Invoices',
      live: live.queue({ VisibilityTimeout: '330' }),
      becomes: [stack('Duration.minutes(5)', 'Duration.seconds(330)')],
    },
    {
      name: 'a shared Duration gives way at the call site',
      shape: 'shared constant',
      service: 'SQS',
      construct: 'Orders/Packing',
      live: live.queue({ VisibilityTimeout: '100' }),
      becomes: [
        stack(
          "'Packing', { visibilityTimeout: WORKER_TIMEOUT }",
          "'Packing', { visibilityTimeout: cdk.Duration.seconds(100) }",
        ),
      ],
    },
    {
      name: 'a new Duration goes last',
      shape: 'added property',
      service: 'SQS',
      construct: 'Orders/Emails',
      live: live.queue({ DelaySeconds: '15' }),
      becomes: [stack('hours(12),\n', 'hours(12),\n      deliveryDelay: cdk.Duration.seconds(15),\n')],
    },
    {
      name: 'a construct with no props gets some',
      shape: 'added property',
      service: 'SQS',
      construct: 'Orders/Audit',
      live: live.queue({ ReceiveMessageWaitTimeSeconds: '20' }),
      becomes: [stack("'Audit');", "'Audit', { receiveMessageWaitTime: cdk.Duration.seconds(20) });")],
      or: [[stack("'Audit');", "'Audit', {\n      receiveMessageWaitTime: cdk.Duration.seconds(20),\n    });")]],
    },
    {
      name: 'a text with an apostrophe',
      shape: 'escaping',
      service: 'SNS',
      construct: 'Orders/Shipped',
      live: live.displayName("It's on its way"),
      becomes: [stack("'Order shipped'", String.raw`'It\'s on its way'`)],
      or: [[stack("'Order shipped'", `"It's on its way"`)]],
    },
    {
      name: 'another member of RetentionDays',
      shape: 'enum',
      service: 'Logs',
      construct: 'Orders/Events',
      live: live.retention(30),
      becomes: [stack('RetentionDays.ONE_WEEK', 'RetentionDays.ONE_MONTH')],
    },
    {
      name: 'a retention that is gone is INFINITE, as the default is two years',
      shape: 'enum',
      service: 'Logs',
      construct: 'Orders/Ledger',
      live: (aws, logGroupName) => aws.logs('DeleteRetentionPolicy', { logGroupName }),
      becomes: [stack('RetentionDays.ONE_YEAR', 'RetentionDays.INFINITE')],
    },
  ],
};
