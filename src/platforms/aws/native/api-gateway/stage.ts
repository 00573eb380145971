import type { Call, Facet, Provider } from '../../provider.ts';
import { dropping, except, ifAny } from '../shared.ts';
import { entryPatches, gatewayTags, type Patch, replacements } from './common.ts';

const SETTINGS = 'DeploymentId Description CacheClusterEnabled CacheClusterSize DocumentationVersion TracingEnabled';

interface MethodSetting {
  readonly ResourcePath?: string;
  readonly HttpMethod?: string;
}

interface Stage {
  readonly RestApiId: string;
  readonly Variables?: object;
  readonly AccessLogSetting?: { readonly DestinationArn?: string; readonly Format?: string };
  readonly MethodSettings?: readonly MethodSetting[];
}

const METHOD_PATHS: Readonly<Record<string, string>> = {
  CacheDataEncrypted: 'caching/dataEncrypted',
  CacheTtlInSeconds: 'caching/ttlInSeconds',
  CachingEnabled: 'caching/enabled',
  DataTraceEnabled: 'logging/dataTrace',
  LoggingLevel: 'logging/loglevel',
  MetricsEnabled: 'metrics/enabled',
  ThrottlingBurstLimit: 'throttling/burstLimit',
  ThrottlingRateLimit: 'throttling/rateLimit',
};

const pathOf = ({ ResourcePath = '/*', HttpMethod = '*' }: MethodSetting): string =>
  `${ResourcePath === '/' ? '/~1' : ResourcePath}/${HttpMethod}`;
const bare = (path: string): string => path.replaceAll('~1', '/').replace(/^\/+/, '');
const itself = ({ id, props }: Call<Stage>): object => ({ restApiId: props.RestApiId, stageName: id });

async function patch(on: Call<Stage>, patchOperations: readonly Patch[]): Promise<void> {
  if (patchOperations.length > 0) await on.aws.apiGateway('UpdateStage', { ...itself(on), patchOperations });
}

const methodSettings: Facet<Stage> = {
  properties: 'MethodSettings',
  async write(on) {
    // A setting has no way back to its default but to remove all of its method's.
    await patch(
      on,
      (on.live.MethodSettings ?? []).map((setting) => ({ op: 'remove', path: pathOf(setting) })),
    );
    const patches = (on.props.MethodSettings ?? []).flatMap((setting) =>
      Object.entries(except({ ...setting }, 'ResourcePath HttpMethod')).map(
        ([name, value]): Patch => ({ op: 'replace', path: `${pathOf(setting)}/${METHOD_PATHS[name]}`, value }),
      ),
    );
    await patch(on, patches);
  },
};

const accessLog: Facet<Stage> = {
  properties: 'AccessLogSetting',
  write(on) {
    const { DestinationArn: destinationArn, Format: format } = on.props.AccessLogSetting ?? {};
    const set = entryPatches('/accessLogSettings', {}, { destinationArn, format }).filter(
      ({ value }) => value !== undefined,
    );
    return patch(on, ifAny(set) ?? [{ op: 'remove', path: '/accessLogSettings' }]);
  },
};

export const stage: Provider<Stage> = {
  handles: `RestApiId StageName Variables MethodSettings AccessLogSetting ClientCertificateId Tags ${SETTINGS}`,
  drops: dropping('CanarySetting'),
  name: { property: 'StageName', length: 128 },
  namedBy: 'RestApiId StageName',
  defaults: {
    CacheClusterEnabled: false,
    TracingEnabled: false,
    'MethodSettings.*.CacheTtlInSeconds': 300,
    'MethodSettings.*.LoggingLevel': 'OFF',
  },
  chosen: 'CacheClusterSize MethodSettings.*.ThrottlingBurstLimit MethodSettings.*.ThrottlingRateLimit',
  create: ({ aws, props }) => aws.apiGateway('CreateStage', props),
  async read(on) {
    const { methodSettings: byMethod = {}, ...found } = await on.aws.apiGateway('GetStage', itself(on));
    const MethodSettings = Object.entries(byMethod).map(([key, settings]) => {
      const { ResourcePath = `/${key.slice(0, key.lastIndexOf('/'))}`, HttpMethod = key.split('/').at(-1) } =
        on.props.MethodSettings?.find((own) => bare(pathOf(own)) === bare(key)) ?? {};
      return { ...settings, ResourcePath, HttpMethod };
    });
    return { ...found, RestApiId: on.props.RestApiId, MethodSettings, AccessLogSetting: found.accessLogSettings };
  },
  update: (on) =>
    patch(on, [
      // A size has no blank, and means nothing once the cache is off.
      ...replacements(on, SETTINGS).filter(({ path, value }) => value !== '' || path !== '/cacheClusterSize'),
      ...(on.changed('Variables') ? entryPatches('/variables', on.live.Variables, on.props.Variables) : []),
    ]),
  delete: (on) => on.aws.apiGateway('DeleteStage', itself(on)),
  facets: [
    methodSettings,
    accessLog,
    { properties: 'ClientCertificateId', write: (on) => patch(on, replacements(on, 'ClientCertificateId')) },
  ],
  tags: gatewayTags(({ id, props }) => `/restapis/${props.RestApiId}/stages/${id}`),
};
