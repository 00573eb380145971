import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/media-stack.ts');
const webhooks = replacing('lib/webhooks.ts');

/** Functions, with named imports and double quotes. Sizes are of memory, as moto cannot change ephemeral storage. */
export const media: App = {
  name: 'media',
  files: {
    'cdk.json': cdkJson('tsx bin/media.ts'),
    'bin/media.ts': `import { App } from "aws-cdk-lib";
import { MediaStack } from "../lib/media-stack";

new MediaStack(new App(), "Media");
`,
    'lib/media-stack.ts': `import { Duration, Size, Stack, type StackProps } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Code, Function as LambdaFunction, Runtime } from "aws-cdk-lib/aws-lambda";
import type { Construct } from "constructs";
import { Webhooks } from "./webhooks";

export class MediaStack extends Stack {
  constructor(scope: Construct, id: string, props?: StackProps) {
    super(scope, id, props);

    const role = new Role(this, "Worker", { assumedBy: new ServicePrincipal("lambda.amazonaws.com") });
    const defaults = {
      role,
      runtime: Runtime.NODEJS_22_X,
      handler: "index.handler",
      code: Code.fromInline("exports.handler = async () => {};"),
      memorySize: 256,
    };

    new LambdaFunction(this, "Resize", {
      ...defaults,
      memorySize: 1024, // the image library needs it
    });

    new LambdaFunction(this, "Probe", {
      ...defaults,
      description: "Reads the size and the codec",
    });

    new LambdaFunction(this, "Transcode", {
      ...defaults,
      timeout: Duration.minutes(10),
      memorySize: Size.gibibytes(2).toMebibytes(),
    });

    new LambdaFunction(this, "Stitch", { ...defaults, memorySize: Size.gibibytes(1).toMebibytes() });

    new LambdaFunction(this, "Captions", {
      role,
      runtime: Runtime.PYTHON_3_12,
      handler: "index.main",
      code: Code.fromInline("def main(event, context): pass"),
    });

    new LambdaFunction(this, "Upload", {
      ...defaults,
      environment: {
        LOG_LEVEL: "info",
        MAX_FILES: "20",
      },
    });

    new LambdaFunction(this, "Publish", {
      ...defaults,
      environment: {
        CDN_HOST: "cdn.example.com",
        PURGE: "true",
      },
    });

    new LambdaFunction(this, "Moderate", {
      ...defaults,
      environment: {
        MODEL: "strict",
        DRY_RUN: "1",
        REVIEWERS: "2",
      },
    });

    const notify = new LambdaFunction(this, "Notify", defaults);
    notify.addEnvironment("CHANNEL", "#media");

    new LambdaFunction(this, "Watermark", {
      ...defaults,
      environment: { CAPTION: "Preview" },
    });

    const batchSize = 25;
    new LambdaFunction(this, "Index", {
      ...defaults,
      environment: { BATCH_SIZE: String(batchSize) },
    });

    new Webhooks(this, "Webhooks");
  }
}
`,
    'lib/webhooks.ts': `import { RemovalPolicy } from "aws-cdk-lib";
import { Queue } from "aws-cdk-lib/aws-sqs";
import { Construct } from "constructs";

export class Webhooks extends Construct {
  readonly outbox: Queue;

  constructor(scope: Construct, id: string) {
    super(scope, id);
    this.outbox = new Queue(this, "Outbox", {
      removalPolicy: RemovalPolicy.DESTROY,
    });
  }
}
`,
  },
  cases: [
    {
      name: 'a number that overrides a spread',
      shape: 'literal',
      service: 'Lambda',
      construct: 'Media/Resize',
      live: live.lambda({ MemorySize: 2048 }),
      becomes: [stack('memorySize: 1024', 'memorySize: 2048')],
    },
    {
      name: 'a value from a shared spread is overridden after it',
      shape: 'shared constant',
      service: 'Lambda',
      construct: 'Media/Probe',
      live: live.lambda({ MemorySize: 512 }),
      becomes: [stack('the codec",\n', 'the codec",\n      memorySize: 512,\n')],
    },
    {
      name: 'gibibytes stay gibibytes',
      shape: 'Size',
      service: 'Lambda',
      construct: 'Media/Transcode',
      live: live.lambda({ MemorySize: 4096 }),
      becomes: [stack('Size.gibibytes(2)', 'Size.gibibytes(4)')],
    },
    {
      name: 'gibibytes become mebibytes',
      shape: 'Size',
      service: 'Lambda',
      construct: 'Media/Stitch',
      live: live.lambda({ MemorySize: 1536 }),
      becomes: [stack('Size.gibibytes(1)', 'Size.mebibytes(1536)')],
      or: [[stack('Size.gibibytes(1).toMebibytes()', '1536')]],
    },
    {
      name: 'another static member of Runtime',
      shape: 'enum',
      service: 'Lambda',
      construct: 'Media/Captions',
      live: live.lambda({ Runtime: 'python3.13' }),
      becomes: [stack('PYTHON_3_12', 'PYTHON_3_13')],
    },
    {
      name: 'a changed variable',
      shape: 'map entry',
      service: 'Lambda',
      construct: 'Media/Upload',
      live: live.variables({ LOG_LEVEL: 'debug' }),
      becomes: [stack('LOG_LEVEL: "info"', 'LOG_LEVEL: "debug"')],
    },
    {
      name: 'a new variable',
      shape: 'map entry',
      service: 'Lambda',
      construct: 'Media/Publish',
      live: live.variables({ CACHE_SECONDS: '300' }),
      becomes: [stack('PURGE: "true",\n', 'PURGE: "true",\n        CACHE_SECONDS: "300",\n')],
    },
    {
      name: 'a removed variable',
      shape: 'map entry',
      service: 'Lambda',
      construct: 'Media/Moderate',
      live: live.variables({ DRY_RUN: undefined }),
      becomes: [stack('"strict",\n        DRY_RUN: "1",\n        REVIEWERS', '"strict",\n        REVIEWERS')],
    },
    {
      name: 'the argument of addEnvironment',
      shape: 'method call',
      service: 'Lambda',
      construct: 'Media/Notify',
      live: live.variables({ CHANNEL: '#media-alerts' }),
      becomes: [stack('"#media"', '"#media-alerts"')],
    },
    {
      name: 'a text that looks like code',
      shape: 'escaping',
      service: 'Lambda',
      construct: 'Media/Watermark',
      live: live.variables({ CAPTION: '" }); it\'s C:\\new `${draft}` $& */\nsecond line' }),
      becomes: [stack('"Preview"', '"\\" }); it\'s C:\\\\new `${draft}` $& */\\nsecond line"')],
    },
    {
      name: 'a number that String() turns into a variable',
      shape: 'expression',
      service: 'Lambda',
      construct: 'Media/Index',
      live: live.variables({ BATCH_SIZE: '100' }),
      becomes: [stack('batchSize = 25', 'batchSize = 100')],
    },
    {
      name: 'a new Duration in a file that has not imported the class',
      shape: 'added property',
      service: 'SQS',
      construct: 'Media/Webhooks/Outbox',
      live: live.queue({ VisibilityTimeout: '90' }),
      becomes: [
        webhooks('{ RemovalPolicy }', '{ RemovalPolicy, Duration }'),
        webhooks('DESTROY,\n', 'DESTROY,\n      visibilityTimeout: Duration.seconds(90),\n'),
      ],
    },
  ],
};
