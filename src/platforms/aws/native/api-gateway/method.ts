import { unlessMissing } from '../../client/errors.ts';
import type { Call, Provider } from '../../provider.ts';
import { words } from '../../schemas/schema.ts';
import { only } from '../shared.ts';

const PLACE = 'RestApiId ResourceId HttpMethod';

interface Method {
  readonly MethodResponses?: readonly object[];
  readonly Integration?: { readonly IntegrationResponses?: readonly object[] };
}

/** Callers see only deployments, so a method can be taken down and put up again with no harm. */
async function put({ aws, props }: Call<Method>): Promise<void> {
  const place = only(props, PLACE);
  const { MethodResponses = [], Integration, ...own } = props;
  const { IntegrationResponses = [], ...integration } = Integration ?? {};
  await unlessMissing(aws.apiGateway('DeleteMethod', place));
  await aws.apiGateway('PutMethod', { AuthorizationType: 'NONE', ...own });
  if (Integration) await aws.apiGateway('PutIntegration', { ...place, ...integration });
  for (const response of MethodResponses) await aws.apiGateway('PutMethodResponse', { ...place, ...response });
  for (const response of IntegrationResponses)
    await aws.apiGateway('PutIntegrationResponse', { ...place, ...response });
}

export const method: Provider<Method> = {
  handles: `${PLACE} ApiKeyRequired AuthorizationScopes AuthorizationType AuthorizerId Integration MethodResponses OperationName
    RequestModels RequestParameters RequestValidatorId`,
  namedBy: PLACE,
  defaults: {
    AuthorizationType: 'NONE',
    'Integration.ConnectionType': 'INTERNET',
    'Integration.PassthroughBehavior': 'WHEN_NO_MATCH',
    'Integration.ResponseTransferMode': 'BUFFERED',
    'Integration.TimeoutInMillis': 29_000,
  },
  chosen: 'Integration.CacheNamespace',
  resumes: true,
  idOf: ({ props }) =>
    words(PLACE)
      .map((name) => props[name])
      .join('|'),
  create: put,
  async read({ aws, props }) {
    const {
      methodIntegration: integration,
      methodResponses = {},
      ...found
    } = await aws.apiGateway('GetMethod', only(props, PLACE));
    const IntegrationResponses = Object.values(integration?.integrationResponses ?? {});
    const Integration = integration && {
      ...integration,
      IntegrationHttpMethod: integration.httpMethod,
      IntegrationResponses,
      // It keeps neither for a mock.
      ...(integration.type === 'MOCK' && only({ ...props.Integration }, 'IntegrationHttpMethod Uri')),
    };
    return { ...found, ...only(props, PLACE), Integration, MethodResponses: Object.values(methodResponses) };
  },
  update: put,
  delete: ({ aws, props }) => aws.apiGateway('DeleteMethod', only(props, PLACE)),
};
