import type { SourceFiles } from '../../model/context.ts';
import type { Declaration, EditRequest, Proposal } from '../../model/format.ts';
import type { Plain, PlainMap, ValueMap } from '../../model/value.ts';
import type { Account } from './account.ts';
import type { Template } from './template.ts';

/** A template with all that it takes to make a stack of it. */
export interface StackSource {
  readonly name: string;
  readonly template: Template;
  readonly account: Account;
  /** What its addresses start with. */
  readonly scope: readonly string[];
  readonly params: ValueMap;
  /** Where nested templates are read from. */
  readonly files: Pick<SourceFiles, 'text'>;
  readonly tags?: Readonly<Record<string, string>> | undefined;
  readonly resistsDestroy?: boolean | undefined;
  /** Stacks that have to be done first. */
  readonly after?: readonly StackSource[] | undefined;
  /** Set if a CDK app has written the template. */
  readonly app?: App | undefined;
}

export interface App {
  readonly assets: readonly Asset[];
  /** The assets that are templates, each with the key that a nested stack knows it by. */
  readonly templates: readonly { readonly key: string; readonly source: PlainMap }[];
  readonly cdkdBucket: string | undefined;
  constructOf(logicalId: string): string | undefined;
  /** Left out if only the assembly is to be had. */
  readonly propose?: ((edit: CodeEdit) => Promise<Proposal>) | undefined;
}

export interface CodeEdit {
  /** The resource's path among the constructs. */
  readonly construct: string;
  readonly request: EditRequest;
  /** What its properties come to, and how the template has them. */
  readonly spec: Plain;
  readonly written: Plain | undefined;
}

export interface Asset extends Pick<Declaration, 'type' | 'spec'> {
  readonly id: string;
  /** A resource that has this text in its properties uses it. */
  readonly mark: string;
}
