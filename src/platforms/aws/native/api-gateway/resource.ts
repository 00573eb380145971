import type { Provider } from '../../provider.ts';
import { allItems } from './common.ts';

export const resource: Provider = {
  handles: 'RestApiId ParentId PathPart',
  namedBy: 'RestApiId ParentId PathPart',
  async find({ aws, props: { RestApiId, ParentId, PathPart } }) {
    const all = await allItems((page) => aws.apiGateway('GetResources', { RestApiId, ...page }));
    return all.find(({ parentId, pathPart }) => parentId === ParentId && pathPart === PathPart)?.id;
  },
  create: async ({ aws, props }) => (await aws.apiGateway('CreateResource', props)).id,
  read: async ({ aws, id: ResourceId, props: { RestApiId } }) => ({
    ...(await aws.apiGateway('GetResource', { RestApiId, ResourceId })),
    RestApiId,
    ResourceId,
  }),
  delete: ({ aws, id: ResourceId, props: { RestApiId } }) =>
    aws.apiGateway('DeleteResource', { RestApiId, ResourceId }),
};
