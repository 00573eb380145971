import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Ledger } from '../../src/state/ledger.ts';
import { createContext } from '../../src/support/context.ts';
import { connectHome } from '../../src/workflows/stores/homes.ts';
import { describeOnS3 } from '../state/s3-bed.ts';
import { newSampleFolder, openSample } from './sample.ts';

vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => 'example' }));

const SAMPLES = join(import.meta.dirname, 'shared-samples');
const [Bucket, ADDRESS] = ['sample', 's3://sample/shop'];
const LARGE = Buffer.alloc(2000, 'large');

describeOnS3('a shared state', (bed) => {
  const keys = async () => (await bed.aws.s3('ListObjectsV2', { Bucket })).Contents?.map(({ Key }) => Key!) ?? [];

  /** The first local sample, and an empty bucket. */
  async function start() {
    await bed.aws.s3('CreateBucket', { Bucket, CreateBucketConfiguration: { LocationConstraint: bed.aws.region } });
    onTestFinished(async () => {
      for (const Key of await keys()) await bed.aws.s3('DeleteObject', { Bucket, Key });
      await bed.aws.s3('DeleteBucket', { Bucket });
    });
    const project = openSample(join(import.meta.dirname, 'samples/v1'));
    Object.assign(project.env, bed.env);
    const home = await connectHome(ADDRESS, '/', createContext({ cwd: '/', env: project.env }));
    return { project, ledger: (holder?: string) => Ledger.open(home.open('default'), project.env, holder) };
  }

  /** A stored sample is never made again. For a new version, `NEW_SHARED_SAMPLE=v2` stores one more. */
  it('makes a sample that has pieces', async () => {
    const { project, ledger } = await start();
    await project.must('state', 'migrate', 'local', ADDRESS);
    const writer = await ledger('the sample');
    await writer.record([{ op: 'hold', address: 'long', hold: { until: '', by: '', reason: 'long '.repeat(8000) } }]);
    await writer.recordRevision({ commit: '1'.repeat(40), folder: '' });
    await writer.writeBlob('large', LARGE);
    await writer.close();
    await project.must('plan', '--out', 'saved.plan', '--state', ADDRESS);

    const folder = newSampleFolder(SAMPLES, process.env.NEW_SHARED_SAMPLE);
    for (const Key of await keys()) {
      const { Body } = await bed.aws.s3('GetObject', { Bucket, Key });
      mkdirSync(dirname(join(folder, 'bucket', Key)), { recursive: true });
      writeFileSync(join(folder, 'bucket', Key), await Body!.transformToByteArray());
    }
    cpSync(project.path('saved.plan'), join(folder, 'saved.plan'));
    cpSync(project.path('.trueup/default/journal.jsonl'), join(folder, 'signpost.jsonl'));
    expect(readdirSync(join(folder, 'bucket/shop/default/pieces')).length).toBeGreaterThan(1);
  });

  it.each(readdirSync(SAMPLES))(
    'that was stored as %s opens, with its signpost and its saved plan',
    async (version) => {
      const { project, ledger } = await start();
      const read = (path: string) => readFileSync(join(SAMPLES, version, path));
      const pieces = readdirSync(join(SAMPLES, version, 'bucket/shop/default/pieces')).map((name) => `pieces/${name}`);
      for (const Key of ['head.gz', ...pieces].map((name) => `shop/default/${name}`))
        await bed.aws.s3('PutObject', { Bucket, Key, Body: read(`bucket/${Key}`) });
      project.remove('.trueup');
      project.write('.trueup/default/journal.jsonl', read('signpost.jsonl'));
      project.write('saved.plan', read('saved.plan'));

      expect((await project.run('plan')).stderr).toContain(`but in ${ADDRESS}`);
      const reader = await ledger();
      expect([reader.state.intents.size, await reader.readBlob('large')]).toEqual([1, LARGE]);
      expect((await project.must('history', '2', '--state', ADDRESS)).stdout).toContain('a hotfix');
      expect((await project.run('apply', 'saved.plan', '--yes')).stderr).toContain('from commit 111111111111');
      await project.apply('saved.plan', '--allow-stale');
      expect([project.read('protected.txt'), await project.plan('--state', ADDRESS)]).toEqual(['changed', []]);
    },
  );
});
