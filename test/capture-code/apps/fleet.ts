import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/fleet-stack.ts');
const monitoring = replacing('lib/monitoring-stack.ts');

/** Two stacks, made of the team's own constructs, helpers and loops. */
export const fleet: App = {
  name: 'fleet',
  files: {
    'cdk.json': cdkJson('tsx bin/fleet.ts'),
    'bin/fleet.ts': `import * as cdk from 'aws-cdk-lib';
import { FleetStack } from '../lib/fleet-stack';
import { MonitoringStack } from '../lib/monitoring-stack';

const app = new cdk.App();
new FleetStack(app, 'Fleet');
new MonitoringStack(app, 'Monitoring');
`,
    'lib/constructs/index.ts': "export * from './work-queue';\n",
    'lib/constructs/work-queue.ts': `import { Duration } from 'aws-cdk-lib';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';

export interface WorkQueueProps {
  readonly timeout: Duration;
  /** @default 3 */
  readonly attempts?: number;
}

/** A queue with a place for what fails. */
export class WorkQueue extends Construct {
  constructor(scope: Construct, id: string, { timeout, attempts = 3 }: WorkQueueProps) {
    super(scope, id);
    const failed = new Queue(this, 'Failed');
    new Queue(this, 'Queue', {
      visibilityTimeout: timeout,
      deadLetterQueue: { queue: failed, maxReceiveCount: attempts },
    });
  }
}
`,
    'lib/fleet-stack.ts': `import * as cdk from 'aws-cdk-lib';
import * as events from 'aws-cdk-lib/aws-events';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import * as ssm from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { WorkQueue } from './constructs';

const DEPOTS = [
  { name: 'North', delay: 10 },
  { name: 'South', delay: 10 },
  { name: 'West', delay: 20 },
];

const FLAGS: Record<string, string> = {
  'live-map': 'off',
  'eco-routes': 'off',
};

export class FleetStack extends cdk.Stack {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    new WorkQueue(this, 'Routes', { timeout: cdk.Duration.minutes(2), attempts: 4 });
    new WorkQueue(this, 'Fuel', { timeout: cdk.Duration.minutes(2), attempts: 6 });
    new WorkQueue(this, 'Repairs', {
      timeout: cdk.Duration.minutes(15),
    });
    new WorkQueue(this, 'Permits', { timeout: cdk.Duration.minutes(1) });

    for (const depot of DEPOTS) {
      new sqs.Queue(this, \`\${depot.name}Arrivals\`, { deliveryDelay: cdk.Duration.seconds(depot.delay) });
    }

    Object.entries(FLAGS).forEach(([flag, stringValue]) => {
      new ssm.StringParameter(this, flag, { parameterName: \`/fleet/flags/\${flag}\`, stringValue });
    });

    new events.Rule(this, 'Poll', { schedule: events.Schedule.rate(cdk.Duration.minutes(5)) });
    new events.Rule(this, 'Nightly', { schedule: events.Schedule.cron({ minute: '0', hour: '2' }) });
  }
}
`,
    'lib/monitoring-stack.ts': `import { Stack } from 'aws-cdk-lib';
import { Alarm, ComparisonOperator, Metric } from 'aws-cdk-lib/aws-cloudwatch';
import { Construct } from 'constructs';

const metric = (metricName: string) => new Metric({ namespace: 'Fleet', metricName });

// Warning, then critical.
const LATENESS = [15, 45];

export class MonitoringStack extends Stack {
  constructor(scope: Construct, id: string) {
    super(scope, id);

    this.alarmOn('Breakdowns', 2);
    this.alarmOn('Idling', 2);

    new Alarm(this, 'Late', { metric: metric('MinutesLate'), threshold: LATENESS[0], evaluationPeriods: 3 });
    new Alarm(this, 'VeryLate', { metric: metric('MinutesLate'), threshold: LATENESS[1], evaluationPeriods: 3 });

    metric('Reporting').createAlarm(this, 'Silent', {
      threshold: 1,
      evaluationPeriods: 2,
      comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
    });
  }

  private alarmOn(name: string, threshold: number): Alarm {
    return new Alarm(this, name, { metric: metric(name), threshold, evaluationPeriods: 1 });
  }
}
`,
  },
  cases: [
    {
      name: 'a Duration that is passed down',
      shape: 'own construct',
      service: 'SQS',
      construct: 'Fleet/Routes/Queue',
      live: live.queue({ VisibilityTimeout: '360' }),
      becomes: [stack("'Routes', { timeout: cdk.Duration.minutes(2)", "'Routes', { timeout: cdk.Duration.minutes(6)")],
    },
    {
      name: 'a number that is passed down under another name',
      shape: 'own construct',
      service: 'SQS',
      construct: 'Fleet/Fuel/Queue',
      live: live.maxReceives(9),
      becomes: [stack('attempts: 6', 'attempts: 9')],
    },
    {
      name: 'a default that two instances take is given by one',
      shape: 'own construct',
      service: 'SQS',
      construct: 'Fleet/Repairs/Queue',
      live: live.maxReceives(7),
      becomes: [stack('minutes(15),\n', 'minutes(15),\n      attempts: 7,\n')],
    },
    {
      name: 'one row of a for-of, whose neighbour has the same value',
      shape: 'loop data',
      service: 'SQS',
      construct: 'Fleet/SouthArrivals',
      live: live.queue({ DelaySeconds: '25' }),
      becomes: [stack("'South', delay: 10", "'South', delay: 25")],
    },
    {
      name: 'one entry of Object.entries',
      shape: 'loop data',
      service: 'SSM',
      construct: 'Fleet/eco-routes',
      live: live.parameter('on'),
      becomes: [stack("'eco-routes': 'off'", "'eco-routes': 'on'")],
    },
    {
      name: 'the Duration of a rate',
      shape: 'Duration',
      service: 'Events',
      construct: 'Fleet/Poll',
      live: live.rule({ ScheduleExpression: 'rate(20 minutes)' }),
      becomes: [stack('rate(cdk.Duration.minutes(5))', 'rate(cdk.Duration.minutes(20))')],
    },
    {
      name: 'one field of a cron',
      shape: 'expression',
      service: 'Events',
      construct: 'Fleet/Nightly',
      live: live.rule({ ScheduleExpression: 'cron(0 4 * * ? *)' }),
      becomes: [stack("hour: '2'", "hour: '4'")],
    },
    {
      name: "a helper's argument becomes a fraction",
      shape: 'own construct',
      service: 'CloudWatch',
      construct: 'Monitoring/Idling',
      live: live.alarm({ Threshold: 7.5 }),
      becomes: [monitoring("'Idling', 2", "'Idling', 7.5")],
    },
    {
      name: 'an element of an array',
      shape: 'member',
      service: 'CloudWatch',
      construct: 'Monitoring/VeryLate',
      live: live.alarm({ Threshold: 60 }),
      becomes: [monitoring('[15, 45]', '[15, 60]')],
    },
    {
      name: 'an enum member in createAlarm',
      shape: 'enum',
      service: 'CloudWatch',
      construct: 'Monitoring/Silent',
      live: live.alarm({ ComparisonOperator: 'LessThanOrEqualToThreshold' }),
      becomes: [monitoring('LESS_THAN_THRESHOLD', 'LESS_THAN_OR_EQUAL_TO_THRESHOLD')],
    },
  ],
};
