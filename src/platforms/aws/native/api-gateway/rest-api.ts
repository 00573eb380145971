import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Call, Facet, Provider } from '../../provider.ts';
import { dropping, lacking } from '../shared.ts';
import { allItems, escaped, gatewayTags, type Patch, replacements } from './common.ts';

const SETTINGS =
  'Name Description DisableExecuteApiEndpoint MinimumCompressionSize Policy SecurityPolicy EndpointAccessMode';

interface RestApi {
  readonly BinaryMediaTypes?: readonly string[];
  readonly EndpointConfiguration?: {
    readonly Types?: readonly string[];
    readonly VpcEndpointIds?: readonly string[];
    readonly IpAddressType?: string;
  };
}

const unescaped = (type: string): string => type.replaceAll('~1', '/');

function endpointPatches({
  props: { EndpointConfiguration: wanted = {} },
  live: { EndpointConfiguration: now = {} },
}: Call<RestApi>): Patch[] {
  const [[from = 'EDGE'], [to = 'EDGE']] = [now.Types ?? [], wanted.Types ?? []];
  const { IpAddressType = to === 'PRIVATE' ? 'dualstack' : 'ipv4' } = wanted;
  const ids = (op: Patch['op'], values: readonly string[]): Patch[] =>
    values.map((value) => ({ op, path: '/endpointConfiguration/vpcEndpointIds', value }));
  return [
    ...(from === to ? [] : [{ op: 'replace', path: `/endpointConfiguration/types/${from}`, value: to } as const]),
    ...(IpAddressType === (now.IpAddressType ?? 'ipv4')
      ? []
      : [{ op: 'replace', path: '/endpointConfiguration/ipAddressType', value: IpAddressType } as const]),
    ...ids('add', lacking(wanted.VpcEndpointIds, now.VpcEndpointIds)),
    ...ids('remove', lacking(now.VpcEndpointIds, wanted.VpcEndpointIds)),
  ];
}

function mediaPatches({ props, live }: Call<RestApi>): Patch[] {
  const patches = (op: Patch['op'], some?: readonly string[], others?: readonly string[]): Patch[] =>
    lacking(some, others, unescaped).map((type) => ({ op, path: `/binaryMediaTypes/${escaped(unescaped(type))}` }));
  return [
    ...patches('add', props.BinaryMediaTypes, live.BinaryMediaTypes),
    ...patches('remove', live.BinaryMediaTypes, props.BinaryMediaTypes),
  ];
}

async function patchSettings(on: Call<RestApi>): Promise<void> {
  const patchOperations = [
    // A security policy has no blank, and stays as it is.
    ...replacements(on, SETTINGS).filter(({ path, value }) => value !== '' || path !== '/securityPolicy'),
    ...(on.changed('ApiKeySourceType')
      ? [{ op: 'replace', path: '/apiKeySource', value: on.props.ApiKeySourceType }]
      : []),
    ...(on.changed('EndpointConfiguration') ? endpointPatches(on) : []),
    ...(on.changed('BinaryMediaTypes') ? mediaPatches(on) : []),
  ];
  if (patchOperations.length > 0) await on.aws.apiGateway('UpdateRestApi', { restApiId: on.id, patchOperations });
}

const definition: Facet<RestApi> = {
  properties: 'Body Mode Parameters FailOnWarnings',
  async write(on) {
    const { aws, id, props, written } = on;
    const { Body, Mode = 'overwrite', Parameters, FailOnWarnings } = props;
    if (Body === undefined) return;
    const body = Buffer.from(typeof Body === 'string' ? Body : JSON.stringify(Body));
    const now = await aws.apiGateway('PutRestApi', { restApiId: id, body, Mode, Parameters, FailOnWarnings });
    // That sets the API's settings too, its policy among them, and those that the template declares have to win.
    const {
      types: Types = [],
      vpcEndpointIds: VpcEndpointIds = [],
      ipAddressType: IpAddressType = 'ipv4',
    } = now.endpointConfiguration ?? {};
    const live = {
      BinaryMediaTypes: now.binaryMediaTypes ?? [],
      EndpointConfiguration: { Types, VpcEndpointIds, IpAddressType },
    };
    await patchSettings({ ...on, live, changed: (name) => written[name] !== undefined });
  },
};

export const restApi: Provider<RestApi> = {
  handles: `ApiKeySourceType BinaryMediaTypes EndpointConfiguration CloneFrom Version Tags ${definition.properties}
    ${SETTINGS}`,
  drops: dropping('BodyS3Location'),
  name: { property: 'Name', length: 128 },
  // Any number of APIs may share a name.
  namedBy: '',
  defaults: {
    ApiKeySourceType: 'HEADER',
    DisableExecuteApiEndpoint: false,
    EndpointConfiguration: { Types: ['EDGE'], IpAddressType: 'ipv4' },
  },
  chosen: 'Name Version',
  varying: 'SecurityPolicy EndpointAccessMode',
  fixed: 'CloneFrom',
  unread: 'Version',
  isMarked: true,
  find: async ({ aws, token }) =>
    (await allItems((page) => aws.apiGateway('GetRestApis', page))).find(({ tags }) => tags?.[TOKEN_TAG] === token)?.id,
  async create({ aws, props: { ApiKeySourceType: apiKeySource, BinaryMediaTypes, ...rest } }) {
    return (
      await aws.apiGateway('CreateRestApi', {
        ...rest,
        apiKeySource,
        BinaryMediaTypes: BinaryMediaTypes?.map(unescaped),
      })
    ).id;
  },
  async read({ aws, id, props }) {
    const { policy, binaryMediaTypes, ...found } = await aws.apiGateway('GetRestApi', { restApiId: id });
    const resources = found.rootResourceId
      ? []
      : await allItems((page) => aws.apiGateway('GetResources', { restApiId: id, ...page }));
    return {
      ...found,
      RestApiId: id,
      RootResourceId: found.rootResourceId ?? resources.find(({ path }) => path === '/')?.id,
      ApiKeySourceType: found.apiKeySource,
      BinaryMediaTypes: binaryMediaTypes?.map(
        (type) => props.BinaryMediaTypes?.find((own) => unescaped(own) === type) ?? type,
      ),
      // It comes escaped once more than JSON needs.
      Policy: policy?.startsWith('{\\"') ? (JSON.parse(`"${policy}"`) as string) : policy,
    };
  },
  update: patchSettings,
  delete: ({ aws, id }) => aws.apiGateway('DeleteRestApi', { restApiId: id }),
  facets: [definition],
  tags: gatewayTags(({ id }) => `/restapis/${id}`),
};
