import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/billing-stack.ts');
const config = replacing('lib/config.ts');
const limits = replacing('config/limits.json');
const context = replacing('cdk.json');

/** Its values are kept apart from its constructs, for two stages of which one is deployed. */
export const billing: App = {
  name: 'billing',
  files: {
    'cdk.json': cdkJson('tsx bin/billing.ts', {
      stage: 'prod',
      supportEmail: 'billing@example.com',
      dunning: { dev: { delaySeconds: 30 }, prod: { delaySeconds: 30 } },
      '@aws-cdk/core:checkSecretUsage': true,
    }),
    'config/limits.json': `{
    "invoices": { "read": 5, "write": 5 },
    "currencies": ["EUR", "USD"]
}
`,
    'bin/billing.ts': `import { App } from 'aws-cdk-lib';
import { BillingStack } from '../lib/billing-stack';
import { stages, type StageName } from '../lib/config';

const app = new App();
const stage: StageName = app.node.getContext('stage');

new BillingStack(app, 'Billing', { stage, config: stages[stage], statementDays: 90 });
`,
    'lib/config.ts': `import { aws_logs as logs } from 'aws-cdk-lib';

export type StageName = 'dev' | 'prod';

export interface StageConfig {
  readonly logRetention: logs.RetentionDays;
  readonly ledger: { readonly read: number; readonly write: number };
}

export const stages: Record<StageName, StageConfig> = {
  dev: {
    logRetention: logs.RetentionDays.TWO_WEEKS,
    ledger: { read: 10, write: 2 },
  },
  prod: {
    logRetention: logs.RetentionDays.THREE_MONTHS,
    ledger: { read: 10, write: 10 },
  },
};

export const GATEWAY_URL = 'https://pay.example.com/v1' as const;
`,
    'lib/billing-stack.ts': `import {
  aws_dynamodb as dynamodb,
  aws_logs as logs,
  aws_s3 as s3,
  aws_sns as sns,
  aws_sqs as sqs,
  aws_ssm as ssm,
  Duration,
  Stack,
  StackProps,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import limits from '../config/limits.json';
import { GATEWAY_URL, StageConfig, StageName } from './config';

interface BillingProps extends StackProps {
  stage: StageName;
  config: StageConfig;
  statementDays: number;
}

export class BillingStack extends Stack {
  constructor(scope: Construct, id: string, props: BillingProps) {
    super(scope, id, props);
    const { stage, config } = props;
    const isProd = stage === 'prod';
    const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };

    new dynamodb.Table(this, 'Ledger', {
      partitionKey,
      readCapacity: config.ledger.read,
      writeCapacity: config.ledger.write,
    });
    new dynamodb.Table(this, 'Invoices', {
      partitionKey,
      readCapacity: limits.invoices.read,
      writeCapacity: limits.invoices.write,
    });

    new logs.LogGroup(this, 'Logs', { retention: config.logRetention });

    new s3.Bucket(this, 'Statements', {
      lifecycleRules: [{ id: 'expire', expiration: Duration.days(props.statementDays) }],
    });

    new ssm.StringParameter(this, 'Gateway', { stringValue: GATEWAY_URL });
    new ssm.StringParameter(this, 'Support', { stringValue: this.node.tryGetContext('supportEmail') });
    new ssm.StringListParameter(this, 'Currencies', { stringListValue: limits.currencies });

    const dunning = this.node.tryGetContext('dunning')[stage];
    new sqs.Queue(this, 'Dunning', { deliveryDelay: Duration.seconds(dunning.delaySeconds) });
    new sqs.Queue(this, 'Charges', { retentionPeriod: Duration.days(isProd ? 7 : 1) });
    new sqs.Queue(this, 'Exports', { maxMessageSizeBytes: 64 * 1024 });

    new sns.Topic(this, 'Alerts', { displayName: \`Billing alerts (\${stage})\` });
  }
}
`,
  },
  cases: [
    {
      name: "the deployed stage's member, though the other has the same value",
      shape: 'config module',
      service: 'DynamoDB',
      construct: 'Billing/Ledger',
      live: live.capacity(40, 10),
      becomes: [config('{ read: 10, write: 10 }', '{ read: 40, write: 10 }')],
    },
    {
      name: 'two numbers of an imported JSON file',
      shape: 'JSON file',
      service: 'DynamoDB',
      construct: 'Billing/Invoices',
      live: live.capacity(25, 15),
      becomes: [limits('"read": 5, "write": 5', '"read": 25, "write": 15')],
    },
    {
      name: 'an enum member in a config module',
      shape: 'config module',
      service: 'Logs',
      construct: 'Billing/Logs',
      live: live.retention(180),
      becomes: [config('THREE_MONTHS', 'SIX_MONTHS')],
    },
    {
      name: "a stack's prop that bin/ gives",
      shape: 'own construct',
      service: 'S3',
      construct: 'Billing/Statements',
      live: live.expiry(400),
      becomes: [replacing('bin/billing.ts')('statementDays: 90', 'statementDays: 400')],
    },
    {
      name: 'an imported constant with `as const`',
      shape: 'config module',
      service: 'SSM',
      construct: 'Billing/Gateway',
      live: live.parameter('https://pay.example.com/v2'),
      becomes: [config('example.com/v1', 'example.com/v2')],
    },
    {
      name: 'a text in the context',
      shape: 'context',
      service: 'SSM',
      construct: 'Billing/Support',
      live: live.parameter('"Accounts" <accounts@example.com>'),
      becomes: [context('"billing@example.com"', String.raw`"\"Accounts\" <accounts@example.com>"`)],
    },
    {
      name: 'a list in a JSON file, which the CDK joins',
      shape: 'JSON file',
      service: 'SSM',
      construct: 'Billing/Currencies',
      live: live.parameter('EUR,USD,GBP', 'StringList'),
      becomes: [limits('["EUR", "USD"]', '["EUR", "USD", "GBP"]')],
    },
    {
      name: "the deployed stage's number in the context",
      shape: 'context',
      service: 'SQS',
      construct: 'Billing/Dunning',
      live: live.queue({ DelaySeconds: '600' }),
      becomes: [context('"prod": {\n        "delaySeconds": 30', '"prod": {\n        "delaySeconds": 600')],
    },
    {
      name: 'the branch of a ternary that is taken',
      shape: 'expression',
      service: 'SQS',
      construct: 'Billing/Charges',
      live: live.queue({ MessageRetentionPeriod: '864000' }),
      becomes: [stack('isProd ? 7 : 1', 'isProd ? 10 : 1')],
    },
    {
      name: 'a factor of a product',
      shape: 'expression',
      service: 'SQS',
      construct: 'Billing/Exports',
      live: live.queue({ MaximumMessageSize: '131072' }),
      becomes: [stack('64 * 1024', '128 * 1024')],
    },
    {
      name: 'the fixed part of a template literal',
      shape: 'expression',
      service: 'SNS',
      construct: 'Billing/Alerts',
      live: live.displayName('Payment alerts (prod)'),
      becomes: [stack('`Billing alerts (', '`Payment alerts (')],
    },
  ],
};
