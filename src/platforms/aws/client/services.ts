interface Modules {
  apiGateway: typeof import('@aws-sdk/client-api-gateway');
  cloudControl: typeof import('@aws-sdk/client-cloudcontrol');
  cloudFormation: typeof import('@aws-sdk/client-cloudformation');
  cloudTrail: typeof import('@aws-sdk/client-cloudtrail');
  cloudWatch: typeof import('@aws-sdk/client-cloudwatch');
  dlm: typeof import('@aws-sdk/client-dlm');
  dynamoDb: typeof import('@aws-sdk/client-dynamodb');
  ec2: typeof import('@aws-sdk/client-ec2');
  ecr: typeof import('@aws-sdk/client-ecr');
  ecs: typeof import('@aws-sdk/client-ecs');
  elb: typeof import('@aws-sdk/client-elastic-load-balancing-v2');
  events: typeof import('@aws-sdk/client-eventbridge');
  fsx: typeof import('@aws-sdk/client-fsx');
  iam: typeof import('@aws-sdk/client-iam');
  kms: typeof import('@aws-sdk/client-kms');
  lambda: typeof import('@aws-sdk/client-lambda');
  logs: typeof import('@aws-sdk/client-cloudwatch-logs');
  rds: typeof import('@aws-sdk/client-rds');
  route53: typeof import('@aws-sdk/client-route-53');
  s3: typeof import('@aws-sdk/client-s3');
  secretsManager: typeof import('@aws-sdk/client-secrets-manager');
  sns: typeof import('@aws-sdk/client-sns');
  sqs: typeof import('@aws-sdk/client-sqs');
  ssm: typeof import('@aws-sdk/client-ssm');
  stepFunctions: typeof import('@aws-sdk/client-sfn');
  sts: typeof import('@aws-sdk/client-sts');
}

export type ServiceName = keyof Modules;

/** The build keeps only the operations whose names the source spells out in quotes. */
export const SERVICES: Readonly<Record<ServiceName, () => Promise<object>>> = {
  apiGateway: () => import('@aws-sdk/client-api-gateway'),
  cloudControl: () => import('@aws-sdk/client-cloudcontrol'),
  cloudFormation: () => import('@aws-sdk/client-cloudformation'),
  cloudTrail: () => import('@aws-sdk/client-cloudtrail'),
  cloudWatch: () => import('@aws-sdk/client-cloudwatch'),
  dlm: () => import('@aws-sdk/client-dlm'),
  dynamoDb: () => import('@aws-sdk/client-dynamodb'),
  ec2: () => import('@aws-sdk/client-ec2'),
  ecr: () => import('@aws-sdk/client-ecr'),
  ecs: () => import('@aws-sdk/client-ecs'),
  elb: () => import('@aws-sdk/client-elastic-load-balancing-v2'),
  events: () => import('@aws-sdk/client-eventbridge'),
  fsx: () => import('@aws-sdk/client-fsx'),
  iam: () => import('@aws-sdk/client-iam'),
  kms: () => import('@aws-sdk/client-kms'),
  lambda: () => import('@aws-sdk/client-lambda'),
  logs: () => import('@aws-sdk/client-cloudwatch-logs'),
  rds: () => import('@aws-sdk/client-rds'),
  route53: () => import('@aws-sdk/client-route-53'),
  s3: () => import('@aws-sdk/client-s3'),
  secretsManager: () => import('@aws-sdk/client-secrets-manager'),
  sns: () => import('@aws-sdk/client-sns'),
  sqs: () => import('@aws-sdk/client-sqs'),
  ssm: () => import('@aws-sdk/client-ssm'),
  stepFunctions: () => import('@aws-sdk/client-sfn'),
  sts: () => import('@aws-sdk/client-sts'),
};

type OperationOf<Key> = Key extends `${infer Name}Command` ? Name : never;

type OutputOf<Command> = Command extends {
  prototype: { resolveMiddleware(...args: never[]): (...args: never[]) => Promise<{ output: infer Output }> };
}
  ? Output
  : never;

/** The input may be spelt as a template spells it: `request.ts` fits it to the operation. */
type Caller<Module> = <Operation extends OperationOf<keyof Module>>(
  operation: Operation,
  input?: object,
) => Promise<OutputOf<Module[`${Operation}Command` & keyof Module]>>;

export type Services = { readonly [Name in ServiceName]: Caller<Modules[Name]> };
