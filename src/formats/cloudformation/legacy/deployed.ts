import type { PlainMap, Unknown, Value } from '../../../model/value.ts';
import type { Route } from '../../../platforms/aws/lifecycle/route.ts';
import type { Scope } from '../scope.ts';
import type { Template } from '../template.ts';

/** A stack, or a nested one, as another tool has deployed it. */
export interface Deployed {
  readonly tool: 'cloudformation' | 'cdkd';
  readonly manager: string;
  /** By logical id. */
  readonly resources: ReadonlyMap<string, DeployedResource>;
  /** CloudFormation keeps the template, where cdkd keeps each resource's properties. */
  readonly template?: Template | undefined;
  readonly stackName?: string | undefined;
  readonly stackId?: string | undefined;
  /** Undefined for one that is at its default, unless it is for the deployed template itself. */
  parameter?(name: string, isPast: boolean): Value | undefined;
  nested(logicalId: string, scope: Scope): Deployed | Unknown | undefined;
}

export interface DeployedResource {
  readonly type: string;
  readonly id: string;
  readonly properties?: PlainMap | undefined;
  readonly attributes?: PlainMap | undefined;
  readonly route?: Route | undefined;
}
