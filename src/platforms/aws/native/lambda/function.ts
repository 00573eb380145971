import type { Provider } from '../../provider.ts';
import { changedOf, dropping, only } from '../shared.ts';
import { inlineArchive } from './inline-code.ts';

const CONFIGURATION = `DeadLetterConfig Description Environment EphemeralStorage FileSystemConfigs Handler ImageConfig KmsKeyArn
  Layers LoggingConfig MemorySize Role Runtime SnapStart Timeout TracingConfig VpcConfig`;

interface Lambda {
  readonly Code: { readonly ZipFile?: string };
  readonly Runtime?: string;
  readonly VpcConfig?: object;
  readonly LoggingConfig?: { readonly LogFormat?: string; readonly LogGroup?: string };
}

const NO_VPC = { SubnetIds: [], SecurityGroupIds: [] };

function codeOf({ Code, Runtime = '' }: Lambda): object {
  return { ...Code, ZipFile: Code.ZipFile === undefined ? undefined : inlineArchive(Code.ZipFile, Runtime) };
}

/** Text takes no levels, not even the default ones. */
function loggingOf({ LoggingConfig = {} }: Lambda): object {
  return LoggingConfig.LogFormat === 'JSON' ? LoggingConfig : { LogFormat: 'Text', LogGroup: LoggingConfig.LogGroup };
}

export const lambdaFunction: Provider<Lambda> = {
  handles: `FunctionName PackageType Code Architectures ReservedConcurrentExecutions Tags ${CONFIGURATION}`,
  drops: dropping(`AcceleratorConfig CapacityProviderConfig CodeSigningConfigArn DurableConfig FunctionScalingConfig
    PublishToLatestPublished RecursiveLoop RuntimeConfig RuntimeManagementConfig TenancyConfig`),
  name: { property: 'FunctionName', length: 64 },
  defaults: {
    Architectures: ['x86_64'],
    DeadLetterConfig: { TargetArn: '' },
    Description: '',
    Environment: { Variables: {} },
    EphemeralStorage: { Size: 512 },
    FileSystemConfigs: [],
    ImageConfig: {},
    KmsKeyArn: '',
    Layers: [],
    LoggingConfig: { LogFormat: 'Text' },
    MemorySize: 128,
    PackageType: 'Zip',
    SnapStart: { ApplyOn: 'None' },
    Timeout: 3,
    TracingConfig: { Mode: 'PassThrough' },
    VpcConfig: NO_VPC,
    'LoggingConfig.ApplicationLogLevel': 'INFO',
    'LoggingConfig.SystemLogLevel': 'INFO',
  },
  chosen: 'LoggingConfig.LogGroup',
  unread: 'Code',
  readable: 'SnapStart SnapStart.ApplyOn',
  witness: 'CodeSha256',
  settles: true,
  create: async ({ aws, props }) =>
    (await aws.lambda('CreateFunction', { ...props, Code: codeOf(props) })).FunctionName,
  async read({ aws, id }) {
    const { Configuration = {}, Tags, TagsError, Concurrency } = await aws.lambda('GetFunction', { FunctionName: id });
    const { State, LastUpdateStatus, Environment, ImageConfigResponse, Layers, SnapStart } = Configuration;
    const hidden = TagsError ?? Environment?.Error ?? ImageConfigResponse?.Error;
    if (hidden) throw new Error(`part of it cannot be read: ${hidden.Message}`);
    return {
      ...Configuration,
      ...Concurrency,
      Tags,
      Arn: Configuration.FunctionArn,
      ImageConfig: ImageConfigResponse?.ImageConfig,
      Layers: Layers?.map(({ Arn }) => Arn),
      SnapStartResponse: SnapStart,
      busy: (State === 'Pending' && State) || (LastUpdateStatus === 'InProgress' && LastUpdateStatus),
      failure:
        (State === 'Failed' && Configuration.StateReason) ||
        (LastUpdateStatus === 'Failed' && Configuration.LastUpdateStatusReason),
    };
  },
  update(on) {
    const VpcConfig = on.changed('VpcConfig') ? { ...NO_VPC, ...on.props.VpcConfig } : undefined;
    return on.aws.lambda('UpdateFunctionConfiguration', {
      FunctionName: on.id,
      ...changedOf(on, CONFIGURATION),
      VpcConfig,
      LoggingConfig: on.changed('LoggingConfig') ? loggingOf(on.props) : undefined,
    });
  },
  delete: ({ aws, id }) => aws.lambda('DeleteFunction', { FunctionName: id }),
  facets: [
    {
      properties: 'Code Architectures CodeSha256',
      isCreated: true,
      write: ({ aws, id, props }) =>
        aws.lambda('UpdateFunctionCode', { FunctionName: id, ...codeOf(props), ...only(props, 'Architectures') }),
    },
    {
      properties: 'ReservedConcurrentExecutions',
      write: ({ aws, id: FunctionName, props: { ReservedConcurrentExecutions } }) =>
        ReservedConcurrentExecutions === undefined
          ? aws.lambda('DeleteFunctionConcurrency', { FunctionName })
          : aws.lambda('PutFunctionConcurrency', { FunctionName, ReservedConcurrentExecutions }),
    },
  ],
  tags: {
    add: ({ aws, live }, Tags) => aws.lambda('TagResource', { Resource: live.Arn, Tags }),
    remove: ({ aws, live }, TagKeys) => aws.lambda('UntagResource', { Resource: live.Arn, TagKeys }),
  },
};
