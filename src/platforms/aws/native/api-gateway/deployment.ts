import { unlessMissing } from '../../client/errors.ts';
import type { Call, Provider } from '../../provider.ts';
import { dropping, only } from '../shared.ts';
import { allItems, replacements } from './common.ts';

const deploymentsOf = ({
  aws,
  props: { RestApiId },
}: Call): Promise<{ id?: string | undefined; description?: string | undefined }[]> =>
  allItems((page) => aws.apiGateway('GetDeployments', { RestApiId, ...page }));

export const deployment: Provider = {
  handles: 'RestApiId Description StageName',
  drops: dropping('DeploymentCanarySettings StageDescription'),
  fixed: 'StageName',
  // It has neither a name nor tags, so it is told by not having been there before.
  async find(on) {
    const { before, description } = on.progress as { before?: string[]; description?: string };
    return (
      before &&
      (await deploymentsOf(on)).find(
        (each) => !before.includes(each.id ?? '') && (each.description ?? '') === description,
      )?.id
    );
  },
  async create(on) {
    const before = (await deploymentsOf(on)).map(({ id = '' }) => id);
    await on.checkpoint({ before, description: (on.props.Description as string | undefined) ?? '' });
    return (await on.aws.apiGateway('CreateDeployment', on.props)).id;
  },
  read: async ({ aws, id: DeploymentId, props: { RestApiId } }) => ({
    ...(await aws.apiGateway('GetDeployment', { RestApiId, DeploymentId })),
    RestApiId,
    DeploymentId,
  }),
  update: (on) =>
    on.aws.apiGateway('UpdateDeployment', {
      ...only(on.props, 'RestApiId'),
      deploymentId: on.id,
      patchOperations: replacements(on, 'Description'),
    }),
  async delete({ aws, id: deploymentId, props: { RestApiId, StageName } }) {
    const stage = StageName ? await unlessMissing(aws.apiGateway('GetStage', { RestApiId, StageName })) : undefined;
    if (stage?.deploymentId === deploymentId) await aws.apiGateway('DeleteStage', { RestApiId, StageName });
    await aws.apiGateway('DeleteDeployment', { RestApiId, deploymentId });
  },
};
