/** Every native type at work. `more` gives the second form of a template: with properties added and changed. */
import { allow, att, lambda, parameter, policy, ref, resource, role, sub, table, tags, trust } from './templates.ts';

type Family = (more: (added: object, plain?: object) => object) => Record<string, ReturnType<typeof resource>>;

const Tags = tags({ team: 'shop' });
const MORE_TAGS = { Tags: tags({ stage: 'prod', team: 'ops' }) };
const READ_ONLY = 'arn:aws:iam::aws:policy/ReadOnlyAccess';
const toSns = (Resource: unknown, Sid: string) =>
  policy(allow('sqs:SendMessage', Resource, { Sid, Principal: { Service: 'sns.amazonaws.com' } }));

const messaging: Family = (more) => ({
  Dead: resource('SQS::Queue'),
  Fifo: resource('SQS::Queue', { FifoQueue: 'true', ...more({ ContentBasedDeduplication: true }) }),
  Queue: resource('SQS::Queue', {
    Tags,
    ...more({
      ...MORE_TAGS,
      VisibilityTimeout: '60',
      DelaySeconds: 5,
      RedrivePolicy: { deadLetterTargetArn: att('Dead'), maxReceiveCount: 3 },
    }),
  }),
  QueuePolicy: resource(
    'SQS::QueuePolicy',
    more(
      { Queues: [ref('Queue'), ref('Dead')], PolicyDocument: toSns('*', 'b') },
      { Queues: [ref('Queue')], PolicyDocument: toSns(att('Queue'), 'a') },
    ),
  ),
  Topic: resource('SNS::Topic', {
    Tags,
    ...more({ ...MORE_TAGS, DisplayName: 'Orders', Subscription: [{ Protocol: 'sqs', Endpoint: att('Dead') }] }),
  }),
  TopicPolicy: resource('SNS::TopicPolicy', {
    Topics: [ref('Topic')],
    PolicyDocument: policy(allow('sns:Publish', ref('Topic'), { Principal: '*', ...more({ Sid: 'b' }) })),
  }),
  Subscription: resource('SNS::Subscription', {
    TopicArn: ref('Topic'),
    Protocol: 'sqs',
    Endpoint: att('Queue'),
    ...more({ RawMessageDelivery: true, FilterPolicy: { kind: ['order'] } }),
  }),
  Alarm: resource('CloudWatch::Alarm', {
    Namespace: 'AWS/SQS',
    MetricName: 'NumberOfMessagesSent',
    Dimensions: [{ Name: 'QueueName', Value: att('Queue', 'QueueName') }],
    Statistic: 'Sum',
    Period: 60,
    EvaluationPeriods: 1,
    ComparisonOperator: 'GreaterThanThreshold',
    Tags,
    ...more(
      {
        ...MORE_TAGS,
        Threshold: 5.5,
        AlarmActions: [ref('Topic')],
        ActionsEnabled: false,
        TreatMissingData: 'breaching',
      },
      { Threshold: 1 },
    ),
  }),
});

const functions: Family = (more) => ({
  Role: role('lambda', {
    Tags,
    ...more({
      ...MORE_TAGS,
      AssumeRolePolicyDocument: policy(
        ...trust('lambda.amazonaws.com').Statement,
        ...trust('states.amazonaws.com').Statement,
      ),
      Description: 'Runs it',
      MaxSessionDuration: 7200,
      PermissionsBoundary: READ_ONLY,
      ManagedPolicyArns: [READ_ONLY],
      Policies: [{ PolicyName: 'own', PolicyDocument: policy(allow('s3:GetObject')) }],
    }),
  }),
  Other: role('events'),
  Policy: resource('IAM::Policy', {
    PolicyDocument: policy(allow(['sqs:*'])),
    ...more(
      { PolicyName: 'renamed', Roles: [ref('Role'), ref('Other')] },
      { PolicyName: 'attached', Roles: [ref('Role')] },
    ),
  }),
  RolePolicy: resource('IAM::RolePolicy', {
    RoleName: ref('Role'),
    PolicyName: 'single',
    PolicyDocument: policy(allow('logs:*', '*', more({ Sid: 'b' }))),
  }),
  Queue: resource('SQS::Queue'),
  Function: lambda({
    Tags,
    ...more({
      ...MORE_TAGS,
      MemorySize: 256,
      Timeout: 10,
      Description: 'd',
      Environment: { Variables: { A: '1' } },
      ReservedConcurrentExecutions: 2,
      Code: { ZipFile: 'exports.handler = 2' },
    }),
  }),
  Permission: resource('Lambda::Permission', {
    FunctionName: ref('Function'),
    Action: 'lambda:InvokeFunction',
    Principal: 'sqs.amazonaws.com',
    SourceArn: att('Queue'),
    ...more({ Principal: 'sns.amazonaws.com' }),
  }),
  Mapping: resource('Lambda::EventSourceMapping', {
    FunctionName: ref('Function'),
    EventSourceArn: att('Queue'),
    ...more({ BatchSize: 5, Enabled: false }),
  }),
  Logs: resource('Logs::LogGroup', {
    LogGroupName: sub('/aws/lambda/${Function}'),
    Tags,
    ...more({ ...MORE_TAGS, RetentionInDays: 7 }),
  }),
});

const workflows: Family = (more) => ({
  Role: role('states'),
  Queue: resource('SQS::Queue'),
  Bus: resource('Events::EventBus', { Name: 'orders', Tags, ...more(MORE_TAGS) }),
  Rule: resource('Events::Rule', {
    EventBusName: ref('Bus'),
    EventPattern: { source: ['shop'] },
    Tags,
    ...more(
      {
        ...MORE_TAGS,
        State: 'DISABLED',
        Description: 'd',
        Targets: [{ Id: 'b', Arn: att('Queue'), InputPath: '$.detail' }],
      },
      { Targets: [{ Id: 'a', Arn: att('Queue') }] },
    ),
  }),
  Timer: resource('Events::Rule', { ScheduleExpression: 'rate(5 minutes)' }),
  Machine: resource('StepFunctions::StateMachine', {
    RoleArn: att('Role'),
    Tags,
    ...more(
      {
        ...MORE_TAGS,
        TracingConfiguration: { Enabled: true },
        DefinitionString: '{"StartAt":"B","States":{"B":{"Type":"Succeed"}}}',
      },
      { DefinitionString: '{"StartAt":"A","States":{"A":{"Type":"Succeed"}}}' },
    ),
  }),
  Substituted: resource('StepFunctions::StateMachine', {
    RoleArn: att('Role'),
    Definition: { StartAt: 'A', States: { A: { Type: 'Pass', Result: '${queue}', End: true } } },
    DefinitionSubstitutions: { queue: ref('Queue') },
  }),
});

const index = {
  IndexName: 'byKind',
  KeySchema: [{ AttributeName: 'kind', KeyType: 'HASH' }],
  Projection: { ProjectionType: 'ALL' },
};

const data: Family = (more) => ({
  Key: resource('KMS::Key', {
    Tags,
    PendingWindowInDays: 7,
    ...more({ ...MORE_TAGS, Description: 'd', EnableKeyRotation: true, Enabled: false }),
  }),
  Secret: resource('SecretsManager::Secret', {
    Tags,
    GenerateSecretString: { SecretStringTemplate: '{"user":"app"}', GenerateStringKey: 'password' },
    ...more({ ...MORE_TAGS, ReplicaRegions: [{ Region: 'eu-west-1' }] }),
  }),
  Parameter: parameter('a', {
    Tags: { team: 'shop' },
    ...more({ Value: 'b', Description: 'd', Tags: { stage: 'prod' } }),
  }),
  Table: table({
    Tags,
    ...more({
      ...MORE_TAGS,
      AttributeDefinitions: ['id', 'kind'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      GlobalSecondaryIndexes: [index],
      StreamSpecification: { StreamViewType: 'NEW_IMAGE' },
      TimeToLiveSpecification: { Enabled: true, AttributeName: 'until' },
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
      DeletionProtectionEnabled: true,
    }),
  }),
  Provisioned: table({
    BillingMode: 'PROVISIONED',
    SSESpecification: { SSEEnabled: true },
    ProvisionedThroughput: { WriteCapacityUnits: 1, ...more({ ReadCapacityUnits: 2 }, { ReadCapacityUnits: 1 }) },
  }),
});

const buckets: Family = (more) => ({
  Role: role('s3'),
  Queue: resource('SQS::Queue'),
  Logs: resource('S3::Bucket', {
    Tags: tags({ 'aws-cdk:auto-delete-objects': 'true' }),
    AccessControl: 'LogDeliveryWrite',
    OwnershipControls: { Rules: [{ ObjectOwnership: 'ObjectWriter' }] },
    VersioningConfiguration: { Status: 'Enabled' },
  }),
  Locked: resource('S3::Bucket', {
    ObjectLockEnabled: true,
    ObjectLockConfiguration: {
      ObjectLockEnabled: 'Enabled',
      Rule: { DefaultRetention: { Mode: 'GOVERNANCE', ...more({ Days: 2 }, { Days: 1 }) } },
    },
  }),
  Bucket: resource('S3::Bucket', {
    Tags,
    PublicAccessBlockConfiguration: { BlockPublicAcls: true, ...more({ BlockPublicPolicy: true }) },
    ...more({
      ...MORE_TAGS,
      VersioningConfiguration: { Status: 'Enabled' },
      BucketEncryption: {
        ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'aws:kms' } }],
      },
      CorsConfiguration: {
        CorsRules: [{ AllowedMethods: ['GET'], AllowedOrigins: ['*'], ExposedHeaders: ['ETag'], MaxAge: 60 }],
      },
      LifecycleConfiguration: {
        Rules: [
          {
            Id: 'old',
            Status: 'Enabled',
            Prefix: 'logs/',
            ExpirationInDays: 90,
            Transitions: [{ StorageClass: 'GLACIER', TransitionInDays: 30 }],
          },
          {
            Id: 'tagged',
            Status: 'Enabled',
            Prefix: 'a',
            TagFilters: Tags,
            NoncurrentVersionExpiration: { NoncurrentDays: 3 },
          },
        ],
      },
      LoggingConfiguration: { DestinationBucketName: ref('Logs'), LogFilePrefix: 'access/' },
      NotificationConfiguration: {
        QueueConfigurations: [
          {
            Event: 's3:ObjectCreated:*',
            Queue: att('Queue'),
            Filter: { S3Key: { Rules: [{ Name: 'prefix', Value: 'in/' }] } },
          },
        ],
      },
      ReplicationConfiguration: {
        Role: att('Role'),
        Rules: [{ Id: 'all', Status: 'Enabled', Destination: { Bucket: att('Logs') } }],
      },
      WebsiteConfiguration: { IndexDocument: 'index.html', ErrorDocument: '404.html' },
    }),
  }),
  Policy: resource('S3::BucketPolicy', {
    Bucket: ref('Locked'),
    PolicyDocument: policy(allow('s3:*', sub('${Locked.Arn}/*'), { Principal: '*', ...more({ Sid: 'b' }) })),
  }),
});

const web = { IpProtocol: 'tcp', FromPort: 443, ToPort: 443, CidrIp: '10.0.0.0/8' };

const network: Family = (more) => ({
  Vpc: resource('EC2::VPC', { CidrBlock: '10.0.0.0/16', Tags, ...more({ ...MORE_TAGS, EnableDnsHostnames: true }) }),
  Subnet: resource('EC2::Subnet', {
    VpcId: ref('Vpc'),
    CidrBlock: '10.0.0.0/24',
    Tags,
    ...more({ MapPublicIpOnLaunch: true }),
  }),
  Gateway: resource('EC2::InternetGateway', more(MORE_TAGS)),
  Attachment: resource('EC2::VPCGatewayAttachment', { VpcId: ref('Vpc'), InternetGatewayId: ref('Gateway') }),
  Address: resource('EC2::EIP', { Domain: 'vpc', ...more(MORE_TAGS) }),
  Nat: resource('EC2::NatGateway', {
    SubnetId: ref('Subnet'),
    AllocationId: att('Address', 'AllocationId'),
    ...more(MORE_TAGS),
  }),
  Table: resource('EC2::RouteTable', { VpcId: ref('Vpc'), ...more(MORE_TAGS) }),
  Spare: resource('EC2::RouteTable', { VpcId: ref('Vpc') }),
  Association: resource('EC2::SubnetRouteTableAssociation', {
    SubnetId: ref('Subnet'),
    ...more({ RouteTableId: ref('Spare') }, { RouteTableId: ref('Table') }),
  }),
  Route: resource('EC2::Route', {
    RouteTableId: ref('Table'),
    DestinationCidrBlock: '0.0.0.0/0',
    ...more({ NatGatewayId: ref('Nat') }, { GatewayId: ref('Gateway') }),
  }),
  Acl: resource('EC2::NetworkAcl', { VpcId: ref('Vpc'), ...more(MORE_TAGS) }),
  Entry: resource('EC2::NetworkAclEntry', {
    NetworkAclId: ref('Acl'),
    RuleNumber: 100,
    Protocol: 6,
    CidrBlock: '0.0.0.0/0',
    PortRange: { From: 80, To: 80 },
    ...more({ RuleAction: 'deny' }, { RuleAction: 'allow' }),
  }),
  Guard: resource('EC2::SubnetNetworkAclAssociation', { SubnetId: ref('Subnet'), NetworkAclId: ref('Acl') }),
  Peer: resource('EC2::SecurityGroup', { GroupDescription: 'peer', VpcId: ref('Vpc') }),
  Group: resource('EC2::SecurityGroup', {
    GroupDescription: 'web',
    VpcId: ref('Vpc'),
    SecurityGroupIngress: [web],
    ...more({
      ...MORE_TAGS,
      SecurityGroupIngress: [{ IpProtocol: '6', FromPort: 22, ToPort: 22, SourceSecurityGroupId: ref('Peer') }, web],
      SecurityGroupEgress: [web],
    }),
  }),
  Ingress: resource('EC2::SecurityGroupIngress', {
    GroupId: att('Group', 'GroupId'),
    ...web,
    ...more({ FromPort: 81, ToPort: 81 }, { FromPort: 80, ToPort: 80 }),
  }),
  Egress: resource('EC2::SecurityGroupEgress', { GroupId: ref('Peer'), ...web }),
  Bucket: resource('S3::Bucket'),
  Flow: resource('EC2::FlowLog', {
    ResourceId: ref('Vpc'),
    ResourceType: 'VPC',
    TrafficType: 'ALL',
    LogDestinationType: 's3',
    LogDestination: att('Bucket'),
    ...more(MORE_TAGS),
  }),
  Endpoint: resource('EC2::VPCEndpoint', {
    VpcId: ref('Vpc'),
    ServiceName: sub('com.amazonaws.${AWS::Region}.s3'),
    RouteTableIds: [ref('Table')],
    ...more(MORE_TAGS),
  }),
  Restrict: resource('Custom::VpcRestrictDefaultSG', {
    ServiceToken: 'unused',
    Account: ref('AWS::AccountId'),
    DefaultSecurityGroupId: att('Vpc', 'DefaultSecurityGroup'),
  }),
});

const containers: Family = (more) => ({
  Cluster: resource('ECS::Cluster', {
    Tags,
    ...more({ ...MORE_TAGS, ClusterSettings: [{ Name: 'containerInsights', Value: 'enabled' }] }),
  }),
  Task: resource('ECS::TaskDefinition', {
    Family: 'app',
    ContainerDefinitions: [
      {
        Name: 'app',
        Memory: 128,
        PortMappings: [{ ContainerPort: 80 }],
        Environment: [{ Name: 'A', Value: '1' }],
        ...more({ Image: 'app:2' }, { Image: 'app:1' }),
      },
    ],
  }),
  Service: resource('ECS::Service', {
    Cluster: ref('Cluster'),
    TaskDefinition: ref('Task'),
    Tags,
    ...more({ ...MORE_TAGS, DesiredCount: 2 }, { DesiredCount: 1 }),
  }),
});

const apis: Family = (more) => ({
  Role: role('apigateway'),
  Account: resource('ApiGateway::Account', { CloudWatchRoleArn: att('Role') }),
  Api: resource('ApiGateway::RestApi', {
    Name: 'shop',
    EndpointConfiguration: { Types: ['REGIONAL'] },
    Tags,
    ...more({ Description: 'd', ApiKeySourceType: 'AUTHORIZER' }),
  }),
  Items: resource('ApiGateway::Resource', {
    RestApiId: ref('Api'),
    ParentId: att('Api', 'RootResourceId'),
    PathPart: 'items',
  }),
  Get: resource('ApiGateway::Method', {
    RestApiId: ref('Api'),
    ResourceId: ref('Items'),
    HttpMethod: 'GET',
    AuthorizationType: 'NONE',
    Integration: {
      Type: 'MOCK',
      ...more({ IntegrationResponses: [{ StatusCode: '200' }], RequestTemplates: { 'application/json': '{}' } }),
    },
    ...more({ ApiKeyRequired: true, MethodResponses: [{ StatusCode: '200' }] }),
  }),
  Deployment: resource('ApiGateway::Deployment', { RestApiId: ref('Api'), Description: 'first' }),
  Stage: resource('ApiGateway::Stage', {
    RestApiId: ref('Api'),
    DeploymentId: ref('Deployment'),
    StageName: 'prod',
    Tags,
    MethodSettings: [{ ResourcePath: '/*', HttpMethod: '*', LoggingLevel: 'INFO' }],
    ...more({
      ...MORE_TAGS,
      Description: 'd',
      TracingEnabled: true,
      Variables: { a: '1' },
      AccessLogSetting: {
        DestinationArn: 'arn:aws:logs:us-west-2:123456789012:log-group:a',
        Format: '$context.requestId',
      },
    }),
  }),
  Plan: resource('ApiGateway::UsagePlan', {
    ApiStages: [{ ApiId: ref('Api'), Stage: ref('Stage') }],
    Quota: { Period: 'DAY', ...more({ Limit: 20 }, { Limit: 10 }) },
    ...more({ Description: 'd' }),
  }),
});

const disks: Family = (more) => ({
  Vpc: resource('EC2::VPC', { CidrBlock: '10.0.0.0/16' }),
  Subnet: resource('EC2::Subnet', { VpcId: ref('Vpc'), CidrBlock: '10.0.0.0/24' }),
  Files: resource('FSx::FileSystem', {
    FileSystemType: 'LUSTRE',
    StorageCapacity: 1200,
    SubnetIds: [ref('Subnet')],
    LustreConfiguration: { DeploymentType: 'SCRATCH_2' },
    Tags,
    ...more(MORE_TAGS),
  }),
  Role: role('dlm'),
  Snapshots: resource('DLM::LifecyclePolicy', {
    ExecutionRoleArn: att('Role'),
    Description: 'daily',
    Tags,
    PolicyDetails: {
      ResourceTypes: ['VOLUME'],
      TargetTags: Tags,
      Schedules: [
        {
          Name: 'daily',
          CreateRule: { Interval: 24, IntervalUnit: 'HOURS' },
          RetainRule: more({ Count: 7 }, { Count: 3 }),
        },
      ],
    },
    ...more({ ...MORE_TAGS, State: 'DISABLED' }, { State: 'ENABLED' }),
  }),
});

export const FAMILIES = { messaging, functions, workflows, data, buckets, network, containers, apis, disks };

export const plain = (family: Family) => family((_, own = {}) => own);
export const richer = (family: Family) => family((added) => added);
