import { allPages } from '../../client/aws.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Provider } from '../../provider.ts';
import { words } from '../../schemas/schema.ts';
import { busyUnless, changedOf, dropping, except, hasTag, ifAny, only } from '../shared.ts';

const LUSTRE_SETTINGS = `AutoImportPolicy AutomaticBackupRetentionDays DailyAutomaticBackupStartTime DataCompressionType
  DataReadCacheConfiguration LogConfiguration MetadataConfiguration PerUnitStorageThroughput ThroughputCapacity
  WeeklyMaintenanceStartTime`;

const REMOVED = {
  AutoImportPolicy: 'NONE',
  AutomaticBackupRetentionDays: 0,
  DataCompressionType: 'NONE',
  LogConfiguration: { Level: 'DISABLED' },
};
const inLustre = (names: string): string =>
  words(names)
    .map((name) => `LustreConfiguration.${name}`)
    .join(' ');

export const fileSystem: Provider<{ readonly LustreConfiguration?: Readonly<Record<string, unknown>> }> = {
  handles: `BackupId FileSystemType FileSystemTypeVersion KmsKeyId LustreConfiguration NetworkType SecurityGroupIds
    StorageCapacity StorageType SubnetIds Tags`,
  drops: dropping(
    'WindowsConfiguration OntapConfiguration OpenZFSConfiguration',
    'the native provider is for Lustre only',
  ),
  defaults: { StorageType: 'SSD', NetworkType: 'IPV4' },
  chosen: `FileSystemTypeVersion StorageCapacity ${inLustre('WeeklyMaintenanceStartTime DailyAutomaticBackupStartTime ThroughputCapacity')}`,
  fixed: inLustre(
    'CopyTagsToBackups DeploymentType DriveCacheType EfaEnabled ExportPath ImportedFileChunkSize ImportPath',
  ),
  unread: 'BackupId SecurityGroupIds',
  isMarked: true,
  settles: true,
  async find({ aws, token }) {
    const all = await allPages(async (NextToken) => {
      const page = await aws.fsx('DescribeFileSystems', { NextToken });
      return [page.FileSystems, page.NextToken];
    });
    return all.find(({ Tags }) => hasTag(Tags, TOKEN_TAG, token))?.FileSystemId;
  },
  async create({ aws, props, token: ClientRequestToken }) {
    const made = props.BackupId
      ? await aws.fsx('CreateFileSystemFromBackup', { ...except(props, 'FileSystemType'), ClientRequestToken })
      : await aws.fsx('CreateFileSystem', { ...props, ClientRequestToken });
    return made.FileSystem?.FileSystemId;
  },
  async read({ aws, id }) {
    const [found] = (await aws.fsx('DescribeFileSystems', { FileSystemIds: [id] })).FileSystems ?? [];
    if (found === undefined) return undefined;
    const { Lifecycle, LustreConfiguration: lustre, AdministrativeActions = [] } = found;
    const isUpdating = AdministrativeActions.some(
      ({ AdministrativeActionType, Status }) =>
        AdministrativeActionType === 'FILE_SYSTEM_UPDATE' && (Status === 'PENDING' || Status === 'IN_PROGRESS'),
    );
    return {
      ...found,
      Id: id,
      LustreMountName: lustre?.MountName,
      LustreConfiguration: lustre && { ...lustre, ...lustre.DataRepositoryConfiguration },
      busy: busyUnless(Lifecycle, 'AVAILABLE') ?? (isUpdating && 'UPDATING'),
      failure: Lifecycle === 'FAILED' && (found.FailureDetails?.Message ?? Lifecycle),
    };
  },
  update(on) {
    const touched = on.changes.flatMap(([property, inner]) =>
      property === 'LustreConfiguration' ? [inner ?? words(LUSTRE_SETTINGS)].flat() : [],
    );
    const LustreConfiguration =
      ifAny(touched) && only({ ...REMOVED, ...on.props.LustreConfiguration }, (touched as string[]).join(' '));
    const changes = changedOf(on, 'FileSystemTypeVersion NetworkType StorageCapacity StorageType');
    return on.aws.fsx('UpdateFileSystem', { FileSystemId: on.id, ...changes, LustreConfiguration });
  },
  delete: ({ aws, id }) => aws.fsx('DeleteFileSystem', { FileSystemId: id }),
  replaces: (property, wanted, live) => property === 'StorageCapacity' && Number(wanted) < Number(live.StorageCapacity),
  tags: {
    add: ({ aws, live: { ResourceARN } }, Tags) => aws.fsx('TagResource', { ResourceARN, Tags }),
    remove: ({ aws, live: { ResourceARN } }, TagKeys) => aws.fsx('UntagResource', { ResourceARN, TagKeys }),
  },
};
