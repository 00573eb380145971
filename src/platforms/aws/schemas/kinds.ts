import { type Schema, words } from './schema.ts';

function typesOf(byService: Readonly<Record<string, string>>): ReadonlySet<string> {
  return new Set(
    Object.entries(byService).flatMap(([service, names]) => words(names).map((name) => `AWS::${service}::${name}`)),
  );
}

/** No type of these has Cloud Control handlers. */
const UNHANDLED_SERVICES = new Set(
  words(`AppMesh AutoScalingPlans Cloud9 CodeStar DAX Elasticsearch Greengrass IoTThingsGraph KinesisAnalytics
    MediaConvert MediaStore OpsWorks PinpointEmail SDB WAF WAFRegional`),
);

/** What `aws cloudformation list-types --provisioning-type NON_PROVISIONABLE` lists of the other services. */
const UNHANDLED_TYPES = typesOf({
  AmazonMQ: 'ConfigurationAssociation',
  ApiGatewayV2: 'ApiGatewayManagedOverrides',
  AppStream: 'Fleet',
  AppSync: 'ApiCache GraphQLSchema',
  Bedrock: 'ModelInvocationJob',
  BedrockAgentCore: 'Browser CodeInterpreter TokenVault',
  CloudFormation: 'Macro WaitCondition WaitConditionHandle',
  CloudFront: 'StreamingDistribution',
  CloudWatch: 'AnomalyDetector',
  CodeBuild: 'ReportGroup SourceCredential',
  Config: 'ConfigurationRecorder DeliveryChannel OrganizationConfigRule',
  DirectoryService: 'MicrosoftAD',
  DLM: 'LifecyclePolicy',
  DMS: 'Endpoint EventSubscription ReplicationInstance ReplicationSubnetGroup ReplicationTask',
  DocDB: 'DBCluster DBClusterParameterGroup EventSubscription',
  EC2: `ClientVpnAuthorizationRule ClientVpnEndpoint ClientVpnRoute ClientVpnTargetNetworkAssociation NetworkAclEntry
    NetworkInterfacePermission VPNGatewayRoutePropagation`,
  ElastiCache: 'SecurityGroup SecurityGroupIngress',
  ElasticLoadBalancingV2: 'ListenerCertificate',
  FSx: 'FileSystem Snapshot StorageVirtualMachine Volume',
  Glue: 'Classifier CustomEntityType DataQualityRuleset DevEndpoint MLTransform Partition TableOptimizer',
  IAM: 'AccessKey Policy UserToGroupAddition',
  IoT: 'PolicyPrincipalAttachment ThingPrincipalAttachment',
  KinesisAnalyticsV2: 'ApplicationCloudWatchLoggingOption ApplicationOutput ApplicationReferenceDataSource',
  LakeFormation: 'DataLakeSettings Permissions Resource',
  ManagedBlockchain: 'Member Node',
  MediaLive: 'Channel Input InputSecurityGroup',
  Pinpoint: `ADMChannel APNSChannel APNSSandboxChannel APNSVoipChannel APNSVoipSandboxChannel App ApplicationSettings
    BaiduChannel Campaign EmailChannel EmailTemplate EventStream GCMChannel PushTemplate Segment SMSChannel SmsTemplate
    VoiceChannel`,
  QLDB: 'Ledger',
  RDS: 'DBSecurityGroup DBSecurityGroupIngress',
  Redshift: 'ClusterSecurityGroup ClusterSecurityGroupIngress',
  Route53: 'RecordSetGroup',
  SageMaker: `CodeRepository EndpointConfig ModelCardExportJob MonitoringScheduleAlert NotebookInstance
    NotebookInstanceLifecycleConfig TransformJob Workteam`,
  ServiceDiscovery: 'Instance',
  SES: 'ReceiptFilter ReceiptRule ReceiptRuleSet',
  SNS: 'TopicPolicy',
  SQS: 'QueuePolicy',
});

/** Whether Cloud Control can make it. That says nothing of whether it has a native provider. */
export function hasHandlers(type: string): boolean {
  const [vendor, service = ''] = type.split('::');
  return vendor === 'AWS' && !UNHANDLED_SERVICES.has(service) && !UNHANDLED_TYPES.has(type);
}

/** Besides those that the schemas mark. */
const HOLD_DATA = typesOf({
  CloudFront: 'Distribution',
  ECR: 'Repository',
  Glue: 'Database Table',
  SSM: 'Parameter',
});

export function holdsData(type: string, { isStateful }: Schema): boolean {
  return isStateful === true || HOLD_DATA.has(type);
}

/** Making or changing these may take longer than the usual deadline. */
const SLOW = typesOf({
  CloudFront: 'Distribution',
  EKS: 'Cluster Nodegroup',
  ElastiCache: 'CacheCluster ReplicationGroup',
  FSx: 'FileSystem',
  MSK: 'Cluster',
  OpenSearchService: 'Domain',
  RDS: 'DBCluster DBInstance',
  Redshift: 'Cluster',
});

export function isSlow(type: string): boolean {
  return SLOW.has(type) || isCustom(type);
}

export function isCustom(type: string): boolean {
  return type.startsWith('Custom::') || type === 'AWS::CloudFormation::CustomResource';
}
