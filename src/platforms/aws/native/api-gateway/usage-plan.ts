import { isRefusal } from '../../client/errors.ts';
import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Call, Provider } from '../../provider.ts';
import { lacking } from '../shared.ts';
import { allItems, gatewayTags, type Patch, replacements, settingPatches } from './common.ts';

interface ApiStage {
  readonly ApiId?: string;
  readonly Stage?: string;
  readonly Throttle?: Readonly<Record<string, object>>;
}

interface UsagePlan {
  readonly ApiStages?: readonly ApiStage[];
  readonly Quota?: object;
  readonly Throttle?: object;
}

const nameOf = ({ ApiId, Stage }: ApiStage): string => `${ApiId}:${Stage}`;

/** A stage whose throttles change is taken out and put in again, within one call. */
function stagePatches(now: readonly ApiStage[] = [], wanted: readonly ApiStage[] = []): Patch[] {
  return [
    ...lacking(now, wanted).map((stage): Patch => ({ op: 'remove', path: '/apiStages', value: nameOf(stage) })),
    ...lacking(wanted, now).flatMap((stage): Patch[] => [
      { op: 'add', path: '/apiStages', value: nameOf(stage) },
      ...Object.entries(stage.Throttle ?? {}).flatMap(([method, limits]) =>
        settingPatches(`/apiStages/${nameOf(stage)}/throttle/${method}`, limits),
      ),
    ]),
  ];
}

async function patch({ aws, id }: Call<UsagePlan>, patchOperations: readonly Patch[]): Promise<void> {
  if (patchOperations.length > 0) await aws.apiGateway('UpdateUsagePlan', { usagePlanId: id, patchOperations });
}

export const usagePlan: Provider<UsagePlan> = {
  handles: 'UsagePlanName Description ApiStages Quota Throttle Tags',
  name: { property: 'UsagePlanName', length: 128 },
  namedBy: '',
  defaults: { 'Quota.Offset': 0 },
  chosen: 'UsagePlanName',
  isMarked: true,
  find: async ({ aws, token }) =>
    (await allItems((page) => aws.apiGateway('GetUsagePlans', page))).find(({ tags }) => tags?.[TOKEN_TAG] === token)
      ?.id,
  create: async ({ aws, props: { UsagePlanName: name, ...rest } }) =>
    (await aws.apiGateway('CreateUsagePlan', { name, ...rest })).id,
  async read({ aws, id }) {
    const found = await aws.apiGateway('GetUsagePlan', { usagePlanId: id });
    return { ...found, UsagePlanName: found.name };
  },
  update(on) {
    const { props, live, changed } = on;
    const limits = (['Quota', 'Throttle'] as const)
      .filter((name) => changed(name))
      .flatMap((name): Patch[] => {
        const [path, wanted] = [`/${name.toLowerCase()}`, props[name]];
        return wanted ? settingPatches(path, wanted) : [{ op: 'remove', path }];
      });
    return patch(on, [
      ...(changed('UsagePlanName') ? settingPatches('', { name: props.UsagePlanName }) : []),
      ...replacements(on, 'Description'),
      ...limits,
      ...(changed('ApiStages') ? stagePatches(live.ApiStages, props.ApiStages) : []),
    ]);
  },
  async delete(on) {
    const remove = (): Promise<unknown> => on.aws.apiGateway('DeleteUsagePlan', { usagePlanId: on.id });
    await remove().catch(async (error: unknown) => {
      // A plan that still has stages cannot go.
      if (!isRefusal(error, /BadRequest|Conflict/) || !on.live.ApiStages?.length) throw error;
      await patch(on, stagePatches(on.live.ApiStages));
      await remove();
    });
  },
  tags: gatewayTags(({ id }) => `/usageplans/${id}`),
};
