import { member, type ValueMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { unlessMissing } from '../client/errors.ts';
import type { Kept } from './kept.ts';
import { split } from './kind.ts';
import type { Visit } from './visit.ts';

/** Starts one, and gives its name and a way to ask for its state. */
type Snapshotter = (
  aws: Aws,
  id: string,
  name: string,
) => Promise<[name: string, state: () => Promise<string | undefined>]>;

const ofCluster: Snapshotter = async (aws, id, name) => {
  const snapshot = { DBClusterSnapshotIdentifier: name };
  await aws.rds('CreateDBClusterSnapshot', { ...snapshot, DBClusterIdentifier: id });
  return [name, async () => (await aws.rds('DescribeDBClusterSnapshots', snapshot)).DBClusterSnapshots?.[0]?.Status];
};

const SNAPSHOTTERS: Readonly<Record<string, Snapshotter>> = {
  'AWS::RDS::DBInstance': async (aws, id, name) => {
    const snapshot = { DBSnapshotIdentifier: name };
    await aws.rds('CreateDBSnapshot', { ...snapshot, DBInstanceIdentifier: id });
    return [name, async () => (await aws.rds('DescribeDBSnapshots', snapshot)).DBSnapshots?.[0]?.Status];
  },
  'AWS::RDS::DBCluster': ofCluster,
  'AWS::Neptune::DBCluster': ofCluster,
  'AWS::EC2::Volume': async (aws, id, name) => {
    const { SnapshotId = '' } = await aws.ec2('CreateSnapshot', { VolumeId: id, Description: name });
    return [
      SnapshotId,
      async () => (await aws.ec2('DescribeSnapshots', { SnapshotIds: [SnapshotId] })).Snapshots?.[0]?.State,
    ];
  },
};

export function canSnapshot(type: string): boolean {
  return Object.hasOwn(SNAPSHOTTERS, type);
}

/** `destroy` honours a snapshot that the source has come to ask for. One that it no longer asks for may be a forgotten parameter. */
export function withPoliciesOf(lastSpec: ValueMap | undefined, kept: Kept): Kept {
  const { deletionPolicy } = split(lastSpec ?? {}).directives;
  return deletionPolicy === 'Snapshot' ? { ...kept, directives: { ...kept.directives, deletionPolicy } } : kept;
}

/** A database with storage of its own gets one unless it says otherwise. */
export function wantsSnapshot(type: string, { directives = {}, applied = {} }: Kept, isReplaced: boolean): boolean {
  const policy = isReplaced ? directives.updateReplacePolicy : directives.deletionPolicy;
  const isStandalone = applied.DBClusterIdentifier === undefined && applied.SourceDBInstanceIdentifier === undefined;
  const isDatabase = type === 'AWS::RDS::DBCluster' || (type === 'AWS::RDS::DBInstance' && isStandalone);
  return policy === undefined ? isDatabase : policy === 'Snapshot';
}

/** Resolves only once the snapshot is finished, `--no-wait` or not. */
export async function takeSnapshot(visit: Visit): Promise<void> {
  const { aws, id, kind } = visit;
  const start = member(SNAPSHOTTERS, kind.type);
  if (start === undefined) throw new Error(`trueup cannot take a snapshot of a ${kind.type}`);
  const [name, stateOf] = await start(aws, id, `${id}-final-${aws.context.now().getTime()}`);
  await visit.until('to be saved in a snapshot', async () => {
    // A new one may not show at once.
    const state = await unlessMissing(stateOf());
    if (state === 'error' || state === 'failed') throw new Error(`snapshot ${name} has failed, so ${id} stays`);
    return state === 'available' || state === 'completed' ? true : undefined;
  });
  visit.notice(`kept as snapshot ${name}`);
}
