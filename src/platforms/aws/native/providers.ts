import type { Provider } from '../provider.ts';
import { account } from './api-gateway/account.ts';
import { deployment } from './api-gateway/deployment.ts';
import { method } from './api-gateway/method.ts';
import { resource } from './api-gateway/resource.ts';
import { restApi } from './api-gateway/rest-api.ts';
import { stage } from './api-gateway/stage.ts';
import { usagePlan } from './api-gateway/usage-plan.ts';
import { alarm } from './cloudwatch/alarm.ts';
import { lifecyclePolicy } from './dlm/lifecycle-policy.ts';
import { table } from './dynamodb/table.ts';
import { elasticIp } from './ec2/elastic-ip.ts';
import { flowLog } from './ec2/flow-log.ts';
import { gatewayAttachment } from './ec2/gateway-attachment.ts';
import { internetGateway } from './ec2/internet-gateway.ts';
import { natGateway } from './ec2/nat-gateway.ts';
import { networkAcl } from './ec2/network-acl.ts';
import { networkAclAssociation } from './ec2/network-acl-association.ts';
import { networkAclEntry } from './ec2/network-acl-entry.ts';
import { restrictDefaultGroup } from './ec2/restrict-default-group.ts';
import { route } from './ec2/route.ts';
import { routeTable } from './ec2/route-table.ts';
import { routeTableAssociation } from './ec2/route-table-association.ts';
import { securityGroup } from './ec2/security-group.ts';
import { egressRule, ingressRule } from './ec2/security-group-rule.ts';
import { subnet } from './ec2/subnet.ts';
import { vpc } from './ec2/vpc.ts';
import { vpcEndpoint } from './ec2/vpc-endpoint.ts';
import { cluster } from './ecs/cluster.ts';
import { service } from './ecs/service.ts';
import { taskDefinition } from './ecs/task-definition.ts';
import { eventBus } from './events/event-bus.ts';
import { rule } from './events/rule.ts';
import { fileSystem } from './fsx/file-system.ts';
import { policy } from './iam/policy.ts';
import { role } from './iam/role.ts';
import { rolePolicy } from './iam/role-policy.ts';
import { key } from './kms/key.ts';
import { eventSourceMapping } from './lambda/event-source-mapping.ts';
import { lambdaFunction } from './lambda/function.ts';
import { permission } from './lambda/permission.ts';
import { logGroup } from './logs/log-group.ts';
import { autoDeleteObjects } from './s3/auto-delete-objects.ts';
import { bucket } from './s3/bucket.ts';
import { bucketPolicy } from './s3/bucket-policy.ts';
import { secret } from './secrets-manager/secret.ts';
import { subscription } from './sns/subscription.ts';
import { topic } from './sns/topic.ts';
import { topicPolicy } from './sns/topic-policy.ts';
import { queue } from './sqs/queue.ts';
import { queuePolicy } from './sqs/queue-policy.ts';
import { parameter } from './ssm/parameter.ts';
import { stateMachine } from './step-functions/state-machine.ts';

export const NATIVE_PROVIDERS: Readonly<Record<string, Provider>> = {
  'AWS::ApiGateway::Account': account,
  'AWS::ApiGateway::Deployment': deployment,
  'AWS::ApiGateway::Method': method,
  'AWS::ApiGateway::Resource': resource,
  'AWS::ApiGateway::RestApi': restApi,
  'AWS::ApiGateway::Stage': stage,
  'AWS::ApiGateway::UsagePlan': usagePlan,
  'AWS::CloudWatch::Alarm': alarm,
  'AWS::DLM::LifecyclePolicy': lifecyclePolicy,
  'AWS::DynamoDB::Table': table,
  'AWS::EC2::EIP': elasticIp,
  'AWS::EC2::FlowLog': flowLog,
  'AWS::EC2::InternetGateway': internetGateway,
  'AWS::EC2::NatGateway': natGateway,
  'AWS::EC2::NetworkAcl': networkAcl,
  'AWS::EC2::NetworkAclEntry': networkAclEntry,
  'AWS::EC2::Route': route,
  'AWS::EC2::RouteTable': routeTable,
  'AWS::EC2::SecurityGroup': securityGroup,
  'AWS::EC2::SecurityGroupEgress': egressRule,
  'AWS::EC2::SecurityGroupIngress': ingressRule,
  'AWS::EC2::Subnet': subnet,
  'AWS::EC2::SubnetNetworkAclAssociation': networkAclAssociation,
  'AWS::EC2::SubnetRouteTableAssociation': routeTableAssociation,
  'AWS::EC2::VPC': vpc,
  'AWS::EC2::VPCEndpoint': vpcEndpoint,
  'AWS::EC2::VPCGatewayAttachment': gatewayAttachment,
  'AWS::ECS::Cluster': cluster,
  'AWS::ECS::Service': service,
  'AWS::ECS::TaskDefinition': taskDefinition,
  'AWS::Events::EventBus': eventBus,
  'AWS::Events::Rule': rule,
  'AWS::FSx::FileSystem': fileSystem,
  'AWS::IAM::Policy': policy,
  'AWS::IAM::Role': role,
  'AWS::IAM::RolePolicy': rolePolicy,
  'AWS::KMS::Key': key,
  'AWS::Lambda::EventSourceMapping': eventSourceMapping,
  'AWS::Lambda::Function': lambdaFunction,
  'AWS::Lambda::Permission': permission,
  'AWS::Logs::LogGroup': logGroup,
  'AWS::S3::Bucket': bucket,
  'AWS::S3::BucketPolicy': bucketPolicy,
  'AWS::SecretsManager::Secret': secret,
  'AWS::SNS::Subscription': subscription,
  'AWS::SNS::Topic': topic,
  'AWS::SNS::TopicPolicy': topicPolicy,
  'AWS::SQS::Queue': queue,
  'AWS::SQS::QueuePolicy': queuePolicy,
  'AWS::SSM::Parameter': parameter,
  'AWS::StepFunctions::StateMachine': stateMachine,
  'Custom::S3AutoDeleteObjects': autoDeleteObjects,
  'Custom::VpcRestrictDefaultSG': restrictDefaultGroup,
};
