import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { type Bed, describeOnAws } from '../aws/bed.ts';
import { misread, survivorsOfDestroy } from '../aws/records.ts';

const FOLDER = join(process.env.TRUEUP_CORPUS ?? '', 'cloudformation');

const PARAMETERS: Record<string, string[]> = {
  'sqs-fifo.yaml': ['QueueName=orders', 'UsedeadletterQueue=true'],
  's3-compliant-bucket.yaml': ['AppName=demo'],
  's3-lambda-trigger.json': ['NotificationBucket=demo-notify'],
  'rds-replica.json': ['DBUser=admin1'],
};

/** Its AuthorizeSecurityGroupIngress forgets the description of a rule about a group, and its CreateService this block. */
const IGNORED_BY_MOTO: Record<string, RegExp> = {
  'fargate-cluster.json': /^EcsSecurityGroupIngress\w+ Description /,
  'fargate-service.json': /^Service DeploymentConfiguration\./,
};

function projectOf(bed: Bed, file: string, ...flags: string[]) {
  const params = (PARAMETERS[file] ?? []).flatMap((param) => ['--param', param]);
  return bed.project({ [file]: readFileSync(join(FOLDER, file), 'utf8') }, '-f', file, ...params, ...flags);
}

/** Where moto refuses what AWS takes, the request is respelt with the same meaning. */
function makeUpForMoto(bed: Bed) {
  // It refuses a policy with no Version.
  bed.on(/^iam PutRolePolicy/, ({ text }, next) => {
    const form = new URLSearchParams(text);
    form.set('PolicyDocument', JSON.stringify({ Version: '2012-10-17', ...JSON.parse(form.get('PolicyDocument')!) }));
    return next(form.toString());
  });
  // Its PutBucketLogging wants leave from the log bucket's policy, already, and with a Resource that is no list.
  bed.on(/^s3 PUT .*policy/, ({ text }, next) => next(text.replace(/"Resource":\[("[^"]*")\]/g, '"Resource":$1')));
  bed.on(/^s3 PUT .*logging/, async (_, next) => {
    await expect
      .poll(async () => (await bed.aws.s3('GetBucketPolicy', { Bucket: 'demo-logs-us-west-2-123456789012' })).Policy)
      .toBeDefined();
    return next();
  });
  // It writes an access log for each call at once, so the log bucket would never be empty.
  bed.on(/^s3 DELETE \/demo-logs[\w-]+\/$/, async ({ url }, next) => {
    const bucket = { Bucket: url.replaceAll('/', '') };
    const { Versions = [] } = await bed.aws.s3('ListObjectVersions', bucket);
    for (const { Key, VersionId } of Versions)
      await bed.aws.s3('DeleteObject', { ...bucket, Key, VersionId, BypassGovernanceRetention: true });
    return next();
  });
  bed.backDatabases();
}

describeOnAws('public templates', (bed) => {
  it.each(readdirSync(FOLDER).filter((name) => /\.(?:json|yaml)$/.test(name)))(
    '%s deploys, plans empty and is destroyed',
    async (file) => {
      makeUpForMoto(bed);
      const cluster =
        file === 'fargate-service.json'
          ? projectOf(bed, 'fargate-cluster.json', '--stack-name', 'production')
          : undefined;
      await cluster?.apply();
      const project = projectOf(bed, file);
      await project.apply();
      expect.soft((await misread(project)).filter((field) => !IGNORED_BY_MOTO[file]?.test(field))).toEqual([]);
      expect(await project.plan()).toEqual([]);
      expect(await project.drift()).toEqual([]);

      const { Resources = {} } = file.endsWith('.json') ? JSON.parse(project.read(file)) : {};
      const retained = Object.keys(Resources).filter((id) => Resources[id].DeletionPolicy === 'Retain');
      expect(await survivorsOfDestroy(project)).toEqual(retained.toSorted());
      await cluster?.destroy();
    },
  );
});
