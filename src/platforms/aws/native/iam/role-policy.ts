import type { Call, Props, Provider } from '../../provider.ts';
import { policy } from './policy.ts';

const onOneRole = ({ RoleName, ...rest }: Props<object>): Props<{ PolicyName: string }> =>
  ({ ...rest, Roles: RoleName ? [RoleName] : [] }) as unknown as Props<{ PolicyName: string }>;

const asPolicy = (on: Call): Call<{ PolicyName: string }> => ({
  ...on,
  props: onOneRole(on.props),
  applied: onOneRole(on.applied),
});

export const rolePolicy: Provider = {
  handles: 'RoleName PolicyName PolicyDocument',
  namedBy: 'PolicyName RoleName',
  resumes: true,
  isAttachment: true,
  idOf: ({ props }) => [props.PolicyName, props.RoleName].join('|'),
  create: (on) => policy.create(asPolicy(on)),
  read: async (on) =>
    [await policy.read(asPolicy(on))].map((found) => found && { ...found, RoleName: on.props.RoleName })[0],
  update: (on) => policy.create(asPolicy(on)),
  delete: (on) => policy.delete(asPolicy(on)),
};
