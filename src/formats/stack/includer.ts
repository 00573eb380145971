import type { Origin } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Facts, Obstacle, Parent, Proposal, TargetDeclaration } from '../../model/format.ts';
import type { Lifecycle, Policy } from '../../model/lifecycle.ts';
import type { ResourceType } from '../../model/resource-type.ts';
import type { OutputLookup, Plain } from '../../model/value.ts';
import type { Evaluator } from '../../support/expressions/evaluator.ts';
import type { Problems } from '../../support/problems.ts';
import type { Labels } from './selector.ts';
import type { StackFile } from './stack-file.ts';

/** What all the stack files of one load have in common. */
export interface WholeStack {
  readonly evaluator: Evaluator;
  readonly files: Map<string, Promise<StackFile>>;
  readonly types: Map<string, ResourceType>;
  readonly lifecycles: Map<string, Lifecycle>;
  /** The default that the command line lays down. */
  readonly givenPolicy: Policy | undefined;
  /** By target. */
  readonly facts: Map<string, Promise<Facts | Obstacle>>;
  resourceCount: number;
  includeCount: number;
}

/** The `Parent` that a stack file gives. Other formats see only that contract; a stack file can use the rest. */
export interface Includer extends Parent {
  readonly stack: WholeStack;
  /** The files that lead to the included one, outermost first. */
  readonly chain: readonly StackFile[];
  readonly problems: Problems;
  readonly targetNames: ReadonlySet<string>;
  target(name: string): Promise<TargetDeclaration>;
  labels(name: string): Promise<Labels>;
  locateParam(name: string): Origin;
  /** Undefined removes a part of the param. */
  proposeParam(path: FieldPath, value: Plain | undefined, outputs?: OutputLookup): Promise<Proposal>;
}

export function isIncluder(parent: Parent | undefined): parent is Includer {
  return parent !== undefined && 'locateParam' in parent;
}
