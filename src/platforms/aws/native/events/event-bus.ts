import type { Provider, Tagging } from '../../provider.ts';
import { only } from '../shared.ts';

const SETTINGS = 'Description KmsKeyIdentifier DeadLetterConfig LogConfig';

export const eventsTags: Tagging<object> = {
  list: async ({ aws }, { Arn }) => (await aws.events('ListTagsForResource', { ResourceARN: Arn })).Tags,
  add: ({ aws, live }, Tags) => aws.events('TagResource', { ResourceARN: live.Arn, Tags }),
  remove: ({ aws, live }, TagKeys) => aws.events('UntagResource', { ResourceARN: live.Arn, TagKeys }),
};

export const eventBus: Provider = {
  handles: `Name EventSourceName Policy Tags ${SETTINGS}`,
  name: { property: 'Name', length: 256 },
  defaults: { Description: '', LogConfig: { IncludeDetail: 'NONE', Level: 'OFF' } },
  // Its statements are usually resources of their own.
  chosen: 'Policy',
  fixed: 'EventSourceName',
  create: ({ aws, props }) => aws.events('CreateEventBus', props),
  read: async ({ aws, id }) => ({ ...(await aws.events('DescribeEventBus', { Name: id })) }),
  update: ({ aws, id, props }) => aws.events('UpdateEventBus', { Name: id, ...only(props, SETTINGS) }),
  delete: ({ aws, id }) => aws.events('DeleteEventBus', { Name: id }),
  facets: [
    {
      properties: 'Policy',
      write: ({ aws, id: EventBusName, props: { Policy } }) =>
        Policy
          ? aws.events('PutPermission', { EventBusName, Policy })
          : aws.events('RemovePermission', { EventBusName, RemoveAllPermissions: true }),
    },
  ],
  tags: eventsTags,
};
