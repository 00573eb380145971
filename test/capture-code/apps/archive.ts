import { type App, cdkJson, replacing } from '../case.ts';
import * as live from '../live.ts';

const crlf = (text: string) => text.replaceAll('\n', '\r\n');
const stack = (from: string, to: string) => replacing('lib/archive-stack.ts')(crlf(from), crlf(to));

/** Written on Windows: CRLF, four spaces and no trailing commas. */
export const archive: App = {
  name: 'archive',
  files: {
    'cdk.json': crlf(cdkJson('tsx bin/archive.ts')),
    'bin/archive.ts': crlf(`import * as cdk from 'aws-cdk-lib';
import { ArchiveStack } from '../lib/archive-stack';

const app = new cdk.App();
new ArchiveStack(app, 'Archive');
app.synth();
`),
    'lib/archive-stack.ts': crlf(`// Données archivées 📦 — kept for the auditors.
import { Duration, Stack, Tags } from 'aws-cdk-lib';
import * as dynamodb from 'aws-cdk-lib/aws-dynamodb';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as secretsmanager from 'aws-cdk-lib/aws-secretsmanager';
import * as sqs from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';

export class ArchiveStack extends Stack {
    constructor(scope: Construct, id: string) {
        super(scope, id);

        new kms.Key(this, 'Key', {
            description: 'Encrypts the archive',
            enableKeyRotation: false
        });

        new s3.Bucket(this, 'Scans', {
            blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL
        });

        new s3.Bucket(this, 'Uploads', {
            cors: [
                {
                    allowedMethods: [s3.HttpMethods.PUT],
                    allowedOrigins: ['https://app.example.com']
                }
            ]
        });

        new dynamodb.Table(this, 'Catalogue', {
            partitionKey: { name: 'pk', type: dynamodb.AttributeType.STRING },
            timeToLiveAttribute: 'expiresAt',
            billingMode: dynamodb.BillingMode.PAY_PER_REQUEST
        });

        new dynamodb.Table(this, 'Holds', {
            partitionKey: { name: 'caseId', type: dynamodb.AttributeType.STRING }
        });

        new secretsmanager.Secret(this, 'Token', {
            description: 'Token of the scanning service'
        });

        const assumedBy = new iam.AccountRootPrincipal();
        new iam.Role(this, 'Auditor', { assumedBy, maxSessionDuration: Duration.hours(2) });

        const reader = new iam.Role(this, 'Reader', { assumedBy });
        reader.addToPolicy(new iam.PolicyStatement({
            actions: [
                's3:GetObject',
                's3:ListBucket'
            ],
            resources: ['*']
        }));

        new iam.Role(this, 'Janitor', {
            assumedBy,
            inlinePolicies: {
                tidy: new iam.PolicyDocument({
                    statements: [
                        new iam.PolicyStatement({
                            actions: ['logs:DescribeLogGroups', 'logs:DeleteLogGroup', 'logs:PutRetentionPolicy'],
                            resources: ['*']
                        })
                    ]
                })
            }
        });

        const restores = new sqs.Queue(this, 'Restores');
        Tags.of(restores).add('cost-centre', '4100');

        const purges = new sqs.Queue(this, 'Purges');
        Tags.of(purges).add('owner', 'records');
    }
}
`),
  },
  cases: [
    {
      name: 'a boolean, after text that is not ASCII',
      shape: 'literal',
      service: 'KMS',
      construct: 'Archive/Key',
      live: (aws, KeyId) => aws.kms('EnableKeyRotation', { KeyId }),
      becomes: [stack('enableKeyRotation: false', 'enableKeyRotation: true')],
    },
    {
      name: 'a new prop whose name and value are not those of the template',
      shape: 'added property',
      service: 'S3',
      construct: 'Archive/Scans',
      live: (aws, Bucket) => aws.s3('PutBucketVersioning', { Bucket, VersioningConfiguration: { Status: 'Enabled' } }),
      becomes: [stack('BLOCK_ALL\n', 'BLOCK_ALL,\n            versioned: true\n')],
    },
    {
      name: 'a new origin in a list on one line',
      shape: 'list entry',
      service: 'S3',
      construct: 'Archive/Uploads',
      live: (aws, Bucket) => {
        const AllowedOrigins = ['https://app.example.com', 'https://admin.example.com'];
        const CORSRules = [{ AllowedMethods: ['PUT'], AllowedOrigins }];
        return aws.s3('PutBucketCors', { Bucket, CORSConfiguration: { CORSRules } });
      },
      becomes: [stack("['https://app.example.com']", "['https://app.example.com', 'https://admin.example.com']")],
    },
    {
      name: 'a removed prop takes its CRLF line with it',
      shape: 'removed property',
      service: 'DynamoDB',
      construct: 'Archive/Catalogue',
      live: (aws, TableName) =>
        aws.dynamoDb('UpdateTimeToLive', {
          TableName,
          TimeToLiveSpecification: { Enabled: false, AttributeName: 'expiresAt' },
        }),
      becomes: [
        stack(
          "},\n            timeToLiveAttribute: 'expiresAt',\n            billingMode",
          '},\n            billingMode',
        ),
      ],
    },
    {
      name: 'a new boolean where there is no trailing comma',
      shape: 'added property',
      service: 'DynamoDB',
      construct: 'Archive/Holds',
      live: (aws, TableName) => aws.dynamoDb('UpdateTable', { TableName, DeletionProtectionEnabled: true }),
      becomes: [
        stack(
          "'caseId', type: dynamodb.AttributeType.STRING }\n",
          "'caseId', type: dynamodb.AttributeType.STRING },\n            deletionProtection: true\n",
        ),
      ],
    },
    {
      name: 'a description that is not ASCII',
      shape: 'literal',
      service: 'SecretsManager',
      construct: 'Archive/Token',
      live: (aws, SecretId) => aws.secretsManager('UpdateSecret', { SecretId, Description: 'Jeton du numériseur' }),
      becomes: [stack('Token of the scanning service', 'Jeton du numériseur')],
    },
    {
      name: 'hours become minutes',
      shape: 'Duration',
      service: 'IAM',
      construct: 'Archive/Auditor',
      live: (aws, RoleName) => aws.iam('UpdateRole', { RoleName, MaxSessionDuration: 5400 }),
      becomes: [stack('Duration.hours(2)', 'Duration.minutes(90)')],
    },
    {
      name: 'a new action in addToPolicy',
      shape: 'list entry',
      service: 'IAM',
      construct: 'Archive/Reader/DefaultPolicy',
      live: live.actions('Archive/Reader', ['s3:GetObject', 's3:ListBucket', 's3:GetObjectVersion']),
      becomes: [stack("'s3:ListBucket'\n", "'s3:ListBucket',\n                's3:GetObjectVersion'\n")],
    },
    {
      name: 'an action is taken out of an inline policy',
      shape: 'list entry',
      service: 'IAM',
      construct: 'Archive/Janitor',
      live: live.actions('Archive/Janitor', ['logs:DescribeLogGroups', 'logs:PutRetentionPolicy']),
      becomes: [stack("Groups', 'logs:DeleteLogGroup', 'logs:Put", "Groups', 'logs:Put")],
    },
    {
      name: 'the value in Tags.of().add',
      shape: 'method call',
      service: 'SQS',
      construct: 'Archive/Restores',
      live: live.queueTags({ 'cost-centre': '4250' }),
      becomes: [stack("'4100'", "'4250'")],
    },
    {
      name: 'a new tag is one more Tags.of().add',
      shape: 'method call',
      service: 'SQS',
      construct: 'Archive/Purges',
      live: live.queueTags({ ticket: 'OPS-12' }),
      becomes: [stack("'records');\n", "'records');\n        Tags.of(purges).add('ticket', 'OPS-12');\n")],
    },
  ],
};
