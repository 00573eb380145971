import { TOKEN_TAG } from '../../lifecycle/create.ts';
import type { Provider } from '../../provider.ts';
import { changedOf, only } from '../shared.ts';

const SETTINGS = `CopyTags CreateInterval CrossRegionCopyTargets Description Exclusions ExecutionRoleArn ExtendDeletion
  PolicyDetails RetainInterval State`;

/** A default policy's settings are sent beside its details, and read back among them. */
const OF_DEFAULT_POLICY = 'CopyTags CreateInterval CrossRegionCopyTargets Exclusions ExtendDeletion RetainInterval';

export const lifecyclePolicy: Provider = {
  handles: `DefaultPolicy Tags ${SETTINGS}`,
  defaults: {
    CopyTags: false,
    CreateInterval: 1,
    CrossRegionCopyTargets: [],
    Exclusions: {},
    ExtendDeletion: false,
    RetainInterval: 7,
  },
  chosen:
    'PolicyDetails.PolicyLanguage PolicyDetails.PolicyType PolicyDetails.ResourceLocations PolicyDetails.Schedules.*.CreateRule.Location',
  fixed: 'DefaultPolicy',
  isMarked: true,
  async find({ aws, token }) {
    const { Policies = [] } = await aws.dlm('GetLifecyclePolicies');
    return Policies.find(({ Tags }) => Tags?.[TOKEN_TAG] === token)?.PolicyId;
  },
  create: async ({ aws, props }) => (await aws.dlm('CreateLifecyclePolicy', props)).PolicyId,
  async read({ aws, id }) {
    const { DefaultPolicy, PolicyDetails, ...found } =
      (await aws.dlm('GetLifecyclePolicy', { PolicyId: id })).Policy ?? {};
    const details = DefaultPolicy
      ? { ...only({ ...PolicyDetails }, OF_DEFAULT_POLICY), DefaultPolicy: PolicyDetails?.ResourceType }
      : { PolicyDetails };
    return { ...found, ...details, Arn: found.PolicyArn };
  },
  update: (on) => on.aws.dlm('UpdateLifecyclePolicy', { PolicyId: on.id, ...changedOf(on, SETTINGS) }),
  delete: ({ aws, id }) => aws.dlm('DeleteLifecyclePolicy', { PolicyId: id }),
  tags: {
    add: ({ aws, live }, Tags) => aws.dlm('TagResource', { ResourceArn: live.Arn, Tags }),
    remove: ({ aws, live }, TagKeys) => aws.dlm('UntagResource', { ResourceArn: live.Arn, TagKeys }),
  },
};
