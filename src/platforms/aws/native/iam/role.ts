import { allPages, type Aws } from '../../client/aws.ts';
import { unlessMissing } from '../../client/errors.ts';
import { partOf } from '../../lifecycle/parts.ts';
import type { Facet, Provider, Tag } from '../../provider.ts';
import { hasTag, itemsOf, lacking, only } from '../shared.ts';
import { markOf } from './policy.ts';

interface Role {
  readonly ManagedPolicyArns?: readonly string[];
  readonly Policies?: readonly { readonly PolicyName: string }[];
}

function attachedTo(aws: Aws, RoleName: string): Promise<(string | undefined)[]> {
  return allPages(async (Marker) => {
    const page = await aws.iam('ListAttachedRolePolicies', { RoleName, Marker });
    return [page.AttachedPolicies?.map(({ PolicyArn }) => PolicyArn), page.Marker];
  });
}

function inlineOn(aws: Aws, RoleName: string): Promise<string[]> {
  return allPages(async (Marker) => {
    const page = await aws.iam('ListRolePolicies', { RoleName, Marker });
    return [page.PolicyNames, page.Marker];
  });
}

const managedPolicies: Facet<Role> = {
  properties: 'ManagedPolicyArns',
  isSecurity: true,
  read: async ({ aws, id }) => ({ ManagedPolicyArns: await attachedTo(aws, id) }),
  async write({ aws, id: RoleName, props: { ManagedPolicyArns: wanted }, live: { ManagedPolicyArns: attached } }) {
    await Promise.all(
      lacking(wanted, attached).map((PolicyArn) => aws.iam('AttachRolePolicy', { RoleName, PolicyArn })),
    );
    await Promise.all(
      lacking(attached, wanted).map((PolicyArn) => aws.iam('DetachRolePolicy', { RoleName, PolicyArn })),
    );
  },
};

const inlinePolicies: Facet<Role> = {
  properties: 'Policies',
  isSecurity: true,
  async read({ aws, type, id: RoleName, props, isPart }, { Tags }) {
    const isOwn = (name: string): boolean =>
      props.Policies?.some(({ PolicyName }) => PolicyName === name) ||
      !(isPart(partOf(type, RoleName, 'Policies', name)) || hasTag(Tags as Tag[], markOf(name), ''));
    const policies = (await inlineOn(aws, RoleName)).filter(isOwn).map(async (PolicyName) => {
      const found = await unlessMissing(aws.iam('GetRolePolicy', { RoleName, PolicyName }));
      return found && { PolicyName, PolicyDocument: decodeURIComponent(found.PolicyDocument ?? '') };
    });
    return { Policies: await Promise.all(policies) };
  },
  async write({ aws, type, id: RoleName, props, live, isShared }) {
    await Promise.all(
      lacking(props.Policies, live.Policies).map((policy) => aws.iam('PutRolePolicy', { RoleName, ...policy })),
    );
    for (const { PolicyName } of lacking(live.Policies, props.Policies, (policy) => policy.PolicyName))
      if (!isShared(partOf(type, RoleName, 'Policies', PolicyName)))
        await aws.iam('DeleteRolePolicy', { RoleName, PolicyName });
  },
};

export const role: Provider<Role> = {
  handles:
    'RoleName Path AssumeRolePolicyDocument Description MaxSessionDuration PermissionsBoundary ManagedPolicyArns Policies Tags',
  name: { property: 'RoleName', length: 64 },
  defaults: { Description: '', MaxSessionDuration: 3600, Path: '/' },
  create: async ({ aws, props }) => (await aws.iam('CreateRole', props)).Role?.RoleName,
  async read({ aws, id }) {
    const { Role: found } = await aws.iam('GetRole', { RoleName: id });
    const AssumeRolePolicyDocument = decodeURIComponent(found?.AssumeRolePolicyDocument ?? '');
    return {
      ...found,
      AssumeRolePolicyDocument,
      PermissionsBoundary: found?.PermissionsBoundary?.PermissionsBoundaryArn,
    };
  },
  update: ({ aws, id, props }) =>
    aws.iam('UpdateRole', { RoleName: id, ...only(props, 'Description MaxSessionDuration') }),
  parts: ({ Policies }, id) =>
    itemsOf(Policies).map(({ PolicyName }) => partOf('AWS::IAM::Role', id, 'Policies', PolicyName)),
  async delete({ aws, id: RoleName }) {
    const [attached, inline] = await Promise.all([attachedTo(aws, RoleName), inlineOn(aws, RoleName)]);
    await Promise.all([
      ...attached.map((PolicyArn) => unlessMissing(aws.iam('DetachRolePolicy', { RoleName, PolicyArn }))),
      ...inline.map((PolicyName) => unlessMissing(aws.iam('DeleteRolePolicy', { RoleName, PolicyName }))),
    ]);
    await aws.iam('DeleteRole', { RoleName });
  },
  facets: [
    {
      properties: 'AssumeRolePolicyDocument',
      isCreated: true,
      write: ({ aws, id, props }) =>
        aws.iam('UpdateAssumeRolePolicy', { RoleName: id, PolicyDocument: props.AssumeRolePolicyDocument }),
    },
    {
      properties: 'PermissionsBoundary',
      isCreated: true,
      write: ({ aws, id: RoleName, props: { PermissionsBoundary } }) =>
        PermissionsBoundary
          ? aws.iam('PutRolePermissionsBoundary', { RoleName, PermissionsBoundary })
          : aws.iam('DeleteRolePermissionsBoundary', { RoleName }),
    },
    managedPolicies,
    inlinePolicies,
  ],
  tags: {
    add: ({ aws, id }, Tags) => aws.iam('TagRole', { RoleName: id, Tags }),
    remove: ({ aws, id }, TagKeys) => aws.iam('UntagRole', { RoleName: id, TagKeys }),
  },
};
