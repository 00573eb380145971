import { expect, it } from 'vitest';
import { Refusal } from './errors.ts';
import { withRetries } from './retry.ts';

it.concurrent.each([
  [
    'CreateStateMachine',
    'AccessDeniedException',
    'Neither the global service principal, nor the regional one is authorized to assume the provided role',
    2,
  ],
  [
    'CreateEventSourceMapping',
    'InvalidParameterValueException',
    'Received Exception while reading from provided stream',
    2,
  ],
  ['AddPermission', 'InvalidParameterValueException', 'The provided principal was invalid', 2],
  ['UpdateAccount', 'BadRequestException', 'API Gateway could not successfully write to CloudWatch Logs', 2],
  ['PutBucketReplication', 'InvalidRequest', "Versioning must be 'Enabled' on the bucket", 2],
  ['EnableKeyRotation', 'NotFoundException', 'Key does not exist', 2],
  ['CreateSecret', 'InvalidRequestException', 'a secret with this name is already scheduled for deletion', 2],
  ['PutObject', 'RequestTimeout', 'Your socket connection to the server was not read from or written to', 2],
  ['GetObject', 'BandwidthLimitExceeded', 'too much', 2],
  ['CreateRoute', 'InvalidRouteTableID.NotFound', 'does not exist', 2],
  ['DescribeRouteTables', 'InvalidRouteTableID.NotFound', 'does not exist', 1],
  ['CreateQueue', 'AccessDenied', 'not authorized to perform: sqs:CreateQueue', 1],
])('%s that fails once with %s (%s) is sent %i times', async (operation, code, message, times) => {
  let sent = 0;
  const send = async () => {
    if (++sent === 1) throw new Refusal(operation, code, 400, message);
  };
  await withRetries(operation, send, new AbortController().signal).catch(() => {});
  expect(sent).toBe(times);
});
