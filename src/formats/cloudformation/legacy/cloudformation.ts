import { Secret, UNKNOWN } from '../../../model/value.ts';
import { type Aws, allPages } from '../../../platforms/aws/client/aws.ts';
import { describedStack } from '../look-ups.ts';
import { Template } from '../template.ts';
import type { Deployed, DeployedResource } from './deployed.ts';

/** Such a stack has a name and no resources. */
const HOLLOW = /^(?:REVIEW_IN_PROGRESS|ROLLBACK_COMPLETE|DELETE_COMPLETE)$/;

export async function inCloudFormation(
  aws: Aws,
  name: string,
  manager = `CloudFormation stack ${name}`,
): Promise<Deployed | undefined> {
  const {
    StackId: StackName,
    StackName: stackName,
    StackStatus = '',
    Parameters = [],
  } = (await describedStack(aws, name)) ?? {};
  if (StackName === undefined || HOLLOW.test(StackStatus)) return undefined;
  if (StackStatus.endsWith('IN_PROGRESS')) throw new Error(`CloudFormation is at work on it (${StackStatus})`);
  const [{ TemplateBody = '{}' }, summaries] = await Promise.all([
    aws.cloudFormation('GetTemplate', { StackName, TemplateStage: 'Processed' }),
    allPages((NextToken) =>
      aws
        .cloudFormation('ListStackResources', { StackName, NextToken })
        .then((page) => [page.StackResourceSummaries, page.NextToken]),
    ),
  ]);
  const template = new Template(manager, TemplateBody);
  const resources = new Map<string, DeployedResource>();
  for (const { LogicalResourceId = '', PhysicalResourceId: id, ResourceType: type = '', ResourceStatus } of summaries)
    if (id && ResourceStatus !== 'DELETE_COMPLETE' && ResourceStatus !== 'CREATE_FAILED')
      resources.set(LogicalResourceId, { type, id });

  return {
    tool: 'cloudformation',
    manager,
    resources,
    template,
    stackName,
    stackId: StackName,
    parameter(key, isPast) {
      const { ParameterValue, ResolvedValue } = Parameters.find(({ ParameterKey }) => ParameterKey === key) ?? {};
      if (ParameterValue === undefined) return undefined;
      if (/^\*{4,}$/.test(ParameterValue)) return new Secret(UNKNOWN);
      if (isPast) return ResolvedValue ?? ParameterValue;
      const usual = template.at(['Parameters', key, 'Default']) ?? null;
      return typeof usual !== 'object' && String(usual) === ParameterValue ? undefined : ParameterValue;
    },
    nested(logicalId, scope) {
      const id = resources.get(logicalId)?.id;
      return id === undefined
        ? undefined
        : scope.lookUp(`the stack ${id}`, (there) => inCloudFormation(there, id, manager));
    },
  };
}
