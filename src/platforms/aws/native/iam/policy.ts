import { sha256 } from '../../../../model/bytes.ts';
import { oddOneOut } from '../shared-policy.ts';
import { Refusal, unlessMissing } from '../../client/errors.ts';
import { partOf } from '../../lifecycle/parts.ts';
import type { Call, Provider } from '../../provider.ts';
import { lacking } from '../shared.ts';

interface Policy {
  readonly PolicyName: string;
  readonly Roles?: readonly string[];
  readonly Users?: readonly string[];
  readonly Groups?: readonly string[];
}

const CALLS = {
  Roles: { name: 'RoleName', put: 'PutRolePolicy', get: 'GetRolePolicy', delete: 'DeleteRolePolicy' },
  Users: { name: 'UserName', put: 'PutUserPolicy', get: 'GetUserPolicy', delete: 'DeleteUserPolicy' },
  Groups: { name: 'GroupName', put: 'PutGroupPolicy', get: 'GetGroupPolicy', delete: 'DeleteGroupPolicy' },
} as const;

/** The policy on one role, user or group. */
interface Copy {
  readonly list: keyof typeof CALLS;
  readonly holder: string;
  readonly PolicyName: string;
}

function copiesOf(policy: Partial<Policy>): Copy[] {
  const { PolicyName = '' } = policy;
  return (['Roles', 'Users', 'Groups'] as const).flatMap((list) =>
    (policy[list] ?? []).map((holder) => ({ list, holder, PolicyName })),
  );
}

const requestFor = ({ list, holder, PolicyName }: Copy): object => ({ [CALLS[list].name]: holder, PolicyName });

/** The tag by which a role of any other stack knows that this policy is no drift. */
export function markOf(policyName: string): string {
  return `trueup:policy:${sha256(policyName).slice(0, 16)}`;
}

/** A role may be full of tags, or not be trueup's to tag, and the policy works all the same. */
async function marking(call: Promise<unknown>): Promise<void> {
  await call.catch((error: unknown) => (error instanceof Refusal ? undefined : Promise.reject(error)));
}

async function remove({ aws, isShared }: Call<Policy>, copy: Copy): Promise<void> {
  const { list, holder, PolicyName } = copy;
  if (isShared(partOf(`AWS::IAM::${list.slice(0, -1)}`, holder, 'Policies', PolicyName))) return;
  await unlessMissing(aws.iam(CALLS[list].delete, requestFor(copy)));
  if (list === 'Roles') await marking(aws.iam('UntagRole', { RoleName: holder, TagKeys: [markOf(PolicyName)] }));
}

async function put(on: Call<Policy>): Promise<void> {
  const { aws, props, applied } = on;
  const Tags = [{ Key: markOf(props.PolicyName), Value: '' }];
  const added = lacking(copiesOf(props), copiesOf(applied)).filter(({ list }) => list === 'Roles');
  await Promise.all([
    ...copiesOf(props).map((copy) =>
      aws.iam(CALLS[copy.list].put, { ...requestFor(copy), PolicyDocument: props.PolicyDocument }),
    ),
    ...added.map(({ holder }) => marking(aws.iam('TagRole', { RoleName: holder, Tags }))),
  ]);
  await Promise.all(lacking(copiesOf(applied), copiesOf(props)).map((copy) => remove(on, copy)));
}

export const policy: Provider<Policy> = {
  handles: 'PolicyName PolicyDocument Roles Users Groups',
  namedBy: 'PolicyName Roles? Users? Groups?',
  resumes: true,
  overwrites: true,
  isAttachment: true,
  idOf: ({ props }) => props.PolicyName,
  create: put,
  async read({ aws, id, props }) {
    const copies = copiesOf(props);
    const answers = await Promise.all(
      copies.map((copy) => unlessMissing(aws.iam(CALLS[copy.list].get, requestFor(copy)))),
    );
    const documents = answers.flatMap((answer) =>
      answer?.PolicyDocument ? decodeURIComponent(answer.PolicyDocument) : [],
    );
    if (documents.length === 0) return undefined;
    const holders = (list: Copy['list']): string[] =>
      copies.filter((copy, index) => copy.list === list && answers[index]).map(({ holder }) => holder);
    const PolicyDocument = oddOneOut(documents, props.PolicyDocument);
    return {
      Id: id,
      PolicyName: props.PolicyName,
      PolicyDocument,
      Roles: holders('Roles'),
      Users: holders('Users'),
      Groups: holders('Groups'),
    };
  },
  update: put,
  delete: (on) => Promise.all(copiesOf(on.props).map((copy) => remove(on, copy))),
};
