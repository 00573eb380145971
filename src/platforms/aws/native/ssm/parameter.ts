import { batcher } from '../../../../support/batcher.ts';
import { allPages, type Aws } from '../../client/aws.ts';
import type { Provider } from '../../provider.ts';
import { except, only } from '../shared.ts';

const NAMES_A_CALL = 10;

type Named = { readonly Name?: string | undefined };

/** Joins the reads of one moment into calls for ten names each. */
async function batched(
  aws: Aws,
  what: string,
  name: string,
  ask: (names: string[]) => Promise<readonly Named[] | undefined>,
): Promise<Named | undefined> {
  const join = await aws.once(what, async () =>
    batcher(async (names: readonly string[]) => {
      const groups = names.flatMap((_, index) =>
        index % NAMES_A_CALL === 0 ? [names.slice(index, index + NAMES_A_CALL)] : [],
      );
      const found = (await Promise.all(groups.map(ask))).flatMap((some) => some ?? []);
      const bare = (text = ''): string => text.replace(/^\//, '');
      return names.map((each) => found.find(({ Name }) => bare(Name) === bare(each)));
    }),
  );
  return join(name);
}

const itself = (id: string): object => ({ ResourceType: 'Parameter', ResourceId: id });

export const parameter: Provider = {
  handles: 'Name Type Value Description AllowedPattern DataType Policies Tier Tags',
  name: { property: 'Name', length: 255, prefix: 'trueup' },
  defaults: { AllowedPattern: '', DataType: 'text', Description: '', Tier: 'Standard' },
  varying: 'Tier',
  readable: 'Description AllowedPattern',
  create: ({ aws, props }) => aws.ssm('PutParameter', props),
  async read({ aws, id }) {
    const found = await batched(
      aws,
      'parameters',
      id,
      async (Names) => (await aws.ssm('GetParameters', { Names })).Parameters,
    );
    return found && { ...found, Name: id };
  },
  async update({ aws, props, changed }) {
    const Policies = props.Policies ?? (changed('Policies') ? '[]' : undefined);
    await aws.ssm('PutParameter', { ...except(props, 'Tags'), Policies, Overwrite: true });
  },
  delete: ({ aws, id }) => aws.ssm('DeleteParameter', { Name: id }),
  facets: [
    {
      properties: 'Description AllowedPattern',
      isCreated: true,
      async read({ aws, id }) {
        const described = await batched(aws, 'descriptions', id, (Values) =>
          allPages(async (NextToken) => {
            const ParameterFilters = [{ Key: 'Name', Option: 'Equals', Values }];
            const page = await aws.ssm('DescribeParameters', { ParameterFilters, MaxResults: 50, NextToken });
            return [page.Parameters, page.NextToken];
          }),
        );
        return only({ ...described }, 'Description AllowedPattern');
      },
    },
  ],
  tags: {
    list: async ({ aws, id }) => (await aws.ssm('ListTagsForResource', itself(id))).TagList,
    add: ({ aws, id }, Tags) => aws.ssm('AddTagsToResource', { ...itself(id), Tags }),
    remove: ({ aws, id }, TagKeys) => aws.ssm('RemoveTagsFromResource', { ...itself(id), TagKeys }),
  },
};
