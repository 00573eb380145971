import { member } from '../../../model/value.ts';

/** What the services call a property, where more than its case differs. */
const SERVICE_NAMES: Readonly<Record<string, readonly string[]>> = {
  AccelerationStatus: ['Status'],
  ClusterSettings: ['settings'],
  DestinationBucketName: ['TargetBucket'],
  Event: ['Events'],
  ExposedHeaders: ['ExposeHeaders'],
  Function: ['LambdaFunctionArn'],
  LambdaConfigurations: ['LambdaFunctionConfigurations'],
  LogFilePrefix: ['TargetPrefix'],
  MaxAge: ['MaxAgeSeconds'],
  PlacementStrategies: ['placementStrategy'],
  ProxyConfigurationProperties: ['properties'],
  Queue: ['QueueArn'],
  RedirectRule: ['Redirect'],
  RoutingRuleCondition: ['Condition'],
  Rules: ['FilterRules'],
  S3Key: ['Key'],
  ServerSideEncryptionByDefault: ['ApplyServerSideEncryptionByDefault'],
  ServerSideEncryptionConfiguration: ['Rules'],
  SSEEnabled: ['Enabled'],
  TagFilter: ['Tag'],
  TagFilters: ['Tags'],
  TagList: ['Tags'],
  Topic: ['TopicArn'],
  TransitionDate: ['Date'],
  TransitionInDays: ['Days', 'NoncurrentDays'],
};

/** Which of a service's `names` is the one for a template's property. */
export function serviceName(property: string, names: readonly string[]): string | undefined {
  if (names.includes(property)) return property;
  const spellings = [property, ...(member(SERVICE_NAMES, property) ?? [])].map((name) => name.toLowerCase());
  return spellings.flatMap((spelling) => names.filter((name) => name.toLowerCase() === spelling))[0];
}
