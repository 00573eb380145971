import { allPages } from '../../client/aws.ts';
import type { Call, Provider } from '../../provider.ts';
import { except, lacking } from '../shared.ts';
import { eventsTags } from './event-bus.ts';

interface Rule {
  readonly Name: string;
  readonly EventBusName?: string;
  readonly Targets?: readonly { readonly Id?: string | undefined }[];
}

const busOf = (name = 'default'): string => name.replace(/^arn:.*:event-bus\//, '');
const refOf = (bus: string | undefined, name: string): string =>
  busOf(bus) === 'default' ? name : `${busOf(bus)}|${name}`;
const nameOf = (id: string): string | undefined => id.split(/[|/]/).at(-1);
const itself = ({ id, props }: Call<Rule>, key = 'Rule'): object => ({
  [key]: nameOf(id),
  EventBusName: props.EventBusName,
});

function targetsOf(on: Call<Rule>): Promise<NonNullable<Rule['Targets']>> {
  return allPages(async (NextToken) => {
    const page = await on.aws.events('ListTargetsByRule', { ...itself(on), NextToken });
    return [page.Targets, page.NextToken];
  });
}

/** These calls succeed even where they did nothing. */
function checked({
  FailedEntries = [],
}: {
  readonly FailedEntries?: readonly { TargetId?: string | undefined; ErrorMessage?: string | undefined }[] | undefined;
}): void {
  if (FailedEntries[0]) throw new Error(`target ${FailedEntries[0].TargetId}: ${FailedEntries[0].ErrorMessage}`);
}

async function removeTargets(on: Call<Rule>, targets: NonNullable<Rule['Targets']>): Promise<void> {
  if (targets.length > 0)
    checked(await on.aws.events('RemoveTargets', { ...itself(on), Ids: targets.map(({ Id }) => Id) }));
}

export const rule: Provider<Rule> = {
  handles: 'Name EventBusName Description EventPattern RoleArn ScheduleExpression State Targets Tags',
  name: { property: 'Name', length: 64 },
  namedBy: 'Name EventBusName?',
  defaults: { EventBusName: 'default', State: 'ENABLED' },
  fixed: 'EventBusName',
  idOf: ({ props }) => refOf(props.EventBusName, props.Name),
  ref: ({ EventBusName, Name }) => refOf(EventBusName as string | undefined, Name as string),
  create: ({ aws, props }) => aws.events('PutRule', props),
  read: async (on) => ({ ...(await on.aws.events('DescribeRule', itself(on, 'Name'))), RuleName: nameOf(on.id) }),
  update: ({ aws, props }) => aws.events('PutRule', except(props, 'Targets Tags')),
  async delete(on) {
    await removeTargets(on, await targetsOf(on));
    await on.aws.events('DeleteRule', itself(on, 'Name'));
  },
  facets: [
    {
      properties: 'Targets',
      read: async (on) => ({ Targets: await targetsOf(on) }),
      async write(on) {
        const { Targets = [] } = on.props;
        // A rule has room for five.
        await removeTargets(
          on,
          lacking(on.live.Targets, Targets, ({ Id }) => Id),
        );
        if (Targets.length > 0) checked(await on.aws.events('PutTargets', { ...itself(on), Targets }));
      },
    },
  ],
  tags: eventsTags,
};
