import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { MOTO_SERVER, sharedMoto } from '../../scripts/aws-bed.js';
import { offlineAws } from '../../scripts/project.js';
import { clientsFor, connectAws } from '../../src/platforms/aws/client/aws.ts';
import type { Timing } from '../../src/state/shared/lock.ts';
import { s3Home } from '../../src/state/shared/s3.ts';
import { createContext } from '../../src/support/context.ts';
import { Limiter } from '../../src/support/limiter.ts';
import { Bed } from '../aws/bed.ts';
import { type Hook, startProxy } from '../aws/proxy.js';
import { lacksFile } from '../needs.ts';

/** A suite that has moto to itself while it runs. Each test has its own bucket, which is far quicker than a reset. */
export function describeOnS3(name: string, suite: (bed: Bed) => void) {
  describe.skipIf(lacksFile(MOTO_SERVER, 'moto'))(name, () => {
    const bed = new Bed();
    beforeAll(async () => {
      bed.moto = await sharedMoto();
      bed.proxy = await startProxy(bed.moto.url);
      bed.aws = await connectAws({ settings: {} }, createContext({ cwd: '/', env: offlineAws(bed.moto.url) }));
    });
    beforeEach(() => {
      // S3 checks a condition and writes in one step. moto's threads do so only if they take turns.
      const turns = new Limiter(1);
      Object.assign(bed.proxy, { calls: [], hooks: [(_, next) => turns.run(next)] satisfies Hook[] });
    });
    afterAll(() => bed.proxy?.stop());
    suite(bed);
  });
}

/** A new bucket of moto's, reached through the proxy. */
export async function newBucket(bed: Bed) {
  const bucket = `state-${randomBytes(5).toString('hex')}`;
  await bed.aws.s3('CreateBucket', {
    Bucket: bucket,
    CreateBucketConfiguration: { LocationConstraint: bed.aws.region },
  });
  const clients = await clientsFor({}, createContext({ cwd: '/', env: bed.env }));
  const keys = async () =>
    (await bed.aws.s3('ListObjectsV2', { Bucket: bucket })).Contents?.map(({ Key = '' }) => Key) ?? [];
  return {
    bucket,
    keys,
    open: (timing: Timing) => s3Home(clients, bucket, 'a team/shop', timing).open('default@prod'),
    objects: async () => (await keys()).length,
  };
}
