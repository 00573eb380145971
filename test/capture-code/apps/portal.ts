import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const stack = replacing('lib/portal-stack.js');

/** Plain JavaScript with `require` and no semicolons, much of it L1 constructs. */
export const portal: App = {
  name: 'portal',
  files: {
    'cdk.json': cdkJson('node bin/portal.js'),
    'bin/portal.js': `'use strict'
const { App } = require('aws-cdk-lib')
const { PortalStack } = require('../lib/portal-stack')

new PortalStack(new App(), 'Portal')
`,
    'settings.js': `module.exports = {
  web: { image: 'portal:1', replicas: 2 },
  banner: 'Welcome'
}
`,
    'lib/portal-stack.js': `'use strict'
const cdk = require('aws-cdk-lib')
const apigateway = require('aws-cdk-lib/aws-apigateway')
const ec2 = require('aws-cdk-lib/aws-ec2')
const ecs = require('aws-cdk-lib/aws-ecs')
const { Rule } = require('aws-cdk-lib/aws-events')
const { CfnLogGroup } = require('aws-cdk-lib/aws-logs')
const { CfnQueue, Queue } = require('aws-cdk-lib/aws-sqs')
const sfn = require('aws-cdk-lib/aws-stepfunctions')
const settings = require('../settings')

const SESSION_DAYS = 14

class PortalStack extends cdk.Stack {
  constructor (scope, id, props) {
    super(scope, id, props)

    const vpc = new ec2.CfnVPC(this, 'Vpc', { cidrBlock: '10.0.0.0/16' })
    new ec2.CfnSecurityGroup(this, 'Admin', {
      groupDescription: 'From the office',
      vpcId: vpc.ref,
      securityGroupIngress: [
        { ipProtocol: 'tcp', fromPort: 443, toPort: 443, cidrIp: '192.0.2.0/24' }
      ]
    })

    const cluster = new ecs.CfnCluster(this, 'Cluster')
    const task = new ecs.CfnTaskDefinition(this, 'Task', {
      containerDefinitions: [{ name: 'web', image: settings.web.image, memory: 256 }]
    })
    new ecs.CfnService(this, 'Web', {
      cluster: cluster.ref,
      taskDefinition: task.ref,
      desiredCount: settings.web.replicas
    })

    const api = new apigateway.CfnRestApi(this, 'Api', { name: 'portal', description: 'The portal' })
    api.applyRemovalPolicy(cdk.RemovalPolicy.DESTROY)

    new CfnLogGroup(this, 'Access', {
      logGroupName: '/portal/access',
      retentionInDays: 7
    })
    new CfnLogGroup(this, 'Logins', { logGroupName: '/portal/logins', retentionInDays: SESSION_DAYS })
    new CfnLogGroup(this, 'Logouts', { logGroupName: '/portal/logouts', retentionInDays: SESSION_DAYS })

    new CfnQueue(this, 'Signups', {
      tags: [
        { key: 'team', value: 'portal' }
      ]
    })
    new CfnQueue(this, 'Resets', { delaySeconds: 5 })

    const invites = new Queue(this, 'Invites')
    invites.node.defaultChild.addPropertyOverride('VisibilityTimeout', 75)

    new Rule(this, 'Accounts', {
      eventPattern: { source: ['portal'], detailType: ['Created'] }
    })

    const wait = new sfn.Wait(this, 'Cool off', { time: sfn.WaitTime.duration(cdk.Duration.hours(1)) })
    new sfn.StateMachine(this, 'Closing', { definitionBody: sfn.DefinitionBody.fromChainable(wait) })
  }
}

module.exports = { PortalStack }
`,
  },
  cases: [
    {
      name: "a new rule in a group's list",
      shape: 'list entry',
      service: 'EC2',
      construct: 'Portal/Admin',
      live: (aws, GroupId) =>
        aws.ec2('AuthorizeSecurityGroupIngress', {
          GroupId,
          IpPermissions: [{ IpProtocol: 'tcp', FromPort: 22, ToPort: 22, IpRanges: [{ CidrIp: '198.51.100.0/24' }] }],
        }),
      becomes: [
        stack(
          "'192.0.2.0/24' }\n",
          "'192.0.2.0/24' },\n        { ipProtocol: 'tcp', fromPort: 22, toPort: 22, cidrIp: '198.51.100.0/24' }\n",
        ),
      ],
    },
    {
      name: 'a member of module.exports',
      shape: 'config module',
      service: 'ECS',
      construct: 'Portal/Web',
      live: (aws, service, idOf) =>
        aws.ecs('UpdateService', { cluster: idOf('Portal/Cluster'), service, desiredCount: 5 }),
      becomes: [replacing('settings.js')('replicas: 2', 'replicas: 5')],
    },
    {
      name: 'a text in an L1 construct',
      shape: 'literal',
      service: 'ApiGateway',
      construct: 'Portal/Api',
      live: (aws, restApiId) =>
        aws.apiGateway('UpdateRestApi', {
          restApiId,
          patchOperations: [{ op: 'replace', path: '/description', value: 'The customer portal' }],
        }),
      becomes: [stack("'The portal'", "'The customer portal'")],
    },
    {
      name: 'the last prop is removed, and the comma before it',
      shape: 'removed property',
      service: 'Logs',
      construct: 'Portal/Access',
      live: (aws, logGroupName) => aws.logs('DeleteRetentionPolicy', { logGroupName }),
      becomes: [stack("'/portal/access',\n      retentionInDays: 7\n", "'/portal/access'\n")],
    },
    {
      name: 'a shared number gives way at the call site',
      shape: 'shared constant',
      service: 'Logs',
      construct: 'Portal/Logins',
      live: live.retention(90),
      becomes: [stack("logins', retentionInDays: SESSION_DAYS", "logins', retentionInDays: 90")],
    },
    {
      name: 'a new tag in the list of an L1 construct',
      shape: 'list entry',
      service: 'SQS',
      construct: 'Portal/Signups',
      live: live.queueTags({ pii: 'yes' }),
      becomes: [stack("value: 'portal' }\n", "value: 'portal' },\n        { key: 'pii', value: 'yes' }\n")],
    },
    {
      name: 'a new prop in a literal on one line',
      shape: 'added property',
      service: 'SQS',
      construct: 'Portal/Resets',
      live: live.queue({ MessageRetentionPeriod: '3600' }),
      becomes: [stack('{ delaySeconds: 5 }', '{ delaySeconds: 5, messageRetentionPeriod: 3600 }')],
    },
    {
      name: "the value of the author's own override",
      shape: 'method call',
      service: 'SQS',
      construct: 'Portal/Invites',
      live: live.queue({ VisibilityTimeout: '150' }),
      becomes: [stack("'VisibilityTimeout', 75", "'VisibilityTimeout', 150")],
    },
    {
      name: 'a new entry in an event pattern',
      shape: 'list entry',
      service: 'Events',
      construct: 'Portal/Accounts',
      live: live.rule({ EventPattern: JSON.stringify({ source: ['portal'], 'detail-type': ['Created', 'Closed'] }) }),
      becomes: [stack("['Created']", "['Created', 'Closed']")],
    },
    {
      name: "a Duration inside a state machine's definition",
      shape: 'Duration',
      service: 'StepFunctions',
      construct: 'Portal/Closing',
      live: async (aws, stateMachineArn) => {
        const { definition } = await aws.stepFunctions('DescribeStateMachine', { stateMachineArn });
        await aws.stepFunctions('UpdateStateMachine', {
          stateMachineArn,
          definition: definition!.replace('3600', '10800'),
        });
      },
      becomes: [stack('Duration.hours(1)', 'Duration.hours(3)')],
    },
  ],
};
