import * as z from 'zod';
import type { Environment } from '../../../model/context.ts';

export interface AwsSettings {
  readonly region?: string | undefined;
  readonly account?: string | number | undefined;
  readonly profile?: string | undefined;
  readonly roleArn?: string | undefined;
  readonly externalId?: string | undefined;
  readonly endpoint?: string | undefined;
}

const text = z.string().min(1).optional();

export const awsSettingsSchema: z.ZodType<AwsSettings> = z.strictObject({
  region: text.describe("By default `AWS_REGION`, or else the profile's."),
  account: z
    .union([z.string().regex(/^\d{12}$/), z.int()])
    .optional()
    .describe('Credentials of any other account are refused.'),
  profile: text.describe('A profile of the shared configuration. By default `AWS_PROFILE`.'),
  roleArn: text.describe('A role to assume with those credentials.'),
  externalId: text.describe('With `roleArn`: the external id that the role asks for.'),
  endpoint: z.url().optional().describe('Where all services are reached. By default `AWS_ENDPOINT_URL`.'),
});

/** As far as it can be told without reading a profile. */
export function statedRegion({ region }: AwsSettings, env: Environment): string | undefined {
  return region || env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined;
}

const PARTITIONS = [
  ['cn-', 'aws-cn', 'amazonaws.com.cn'],
  ['us-gov-', 'aws-us-gov', 'amazonaws.com'],
  ['us-iso-', 'aws-iso', 'c2s.ic.gov'],
  ['us-isob-', 'aws-iso-b', 'sc2s.sgov.gov'],
  ['us-isof-', 'aws-iso-f', 'csp.hci.ic.gov'],
  ['eu-isoe-', 'aws-iso-e', 'cloud.adc-e.uk'],
  ['eusc-', 'aws-eusc', 'amazonaws.eu'],
] as const;

export function partitionOf(region: string): { readonly partition: string; readonly urlSuffix: string } {
  const [, partition = 'aws', urlSuffix = 'amazonaws.com'] =
    PARTITIONS.find(([start]) => region.startsWith(start)) ?? [];
  return { partition, urlSuffix };
}
