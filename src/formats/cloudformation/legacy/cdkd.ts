import * as z from 'zod';
import type { PlainMap } from '../../../model/value.ts';
import type { Aws } from '../../../platforms/aws/client/aws.ts';
import { unlessMissing } from '../../../platforms/aws/client/errors.ts';
import { inBucket } from '../../../platforms/aws/own/storage.ts';
import { parsedDocument } from '../../../platforms/aws/schemas/conform.ts';
import type { Deployed } from './deployed.ts';

const NEWEST_VERSION = 13;

const values = z.record(z.string(), z.custom<PlainMap[string]>()).optional();

const STATE = z.object({
  version: z.number(),
  resources: z.record(
    z.string(),
    z.object({
      physicalId: z.string(),
      resourceType: z.string(),
      properties: values,
      attributes: values,
      provisionedBy: z.enum(['sdk', 'cc-api']).optional(),
    }),
  ),
});

export async function inCdkd(
  aws: Aws,
  bucket: string,
  name: string,
  manager = `cdkd stack ${name}`,
): Promise<Deployed | undefined> {
  const key = `cdkd/${name}/${aws.region}/state.json`;
  const found = await unlessMissing(aws.s3('GetObject', inBucket(aws, bucket, key)));
  if (found === undefined) return undefined;
  const { data: state } = STATE.safeParse(parsedDocument((await found.Body?.transformToString()) ?? ''));
  if (state === undefined || state.version > NEWEST_VERSION)
    throw new Error(
      `s3://${bucket}/${key} is ${state ? `of version ${state.version}, which is newer than trueup reads` : "not in the form of cdkd's state"}`,
    );
  const entries = Object.entries(state.resources).map(
    ([id, { physicalId, resourceType: type, properties = {}, attributes, provisionedBy: route = 'sdk' }]) =>
      [id, { type, id: physicalId, properties, attributes, route }] as const,
  );
  if (entries.length === 0) return undefined;
  return {
    tool: 'cdkd',
    manager,
    resources: new Map(entries),
    nested: (id, scope) =>
      scope.lookUp(`cdkd's state of ${name}~${id}`, (there) => inCdkd(there, bucket, `${name}~${id}`, manager)),
  };
}
