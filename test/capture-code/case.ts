import type { Aws } from '../../src/platforms/aws/client/aws.ts';

export type Shape =
  | 'literal'
  | 'constant'
  | 'shared constant'
  | 'member'
  | 'config module'
  | 'JSON file'
  | 'context'
  | 'Duration'
  | 'Size'
  | 'enum'
  | 'added property'
  | 'removed property'
  | 'map entry'
  | 'list entry'
  | 'loop data'
  | 'own construct'
  | 'expression'
  | 'method call'
  | 'escaping'
  | 'not editable'
  | 'logical id'
  | 'override';

/** What a person does through the service's API. `idOf` gives the id of the resource at a construct path. */
export type LiveEdit = (aws: Aws, id: string, idOf: (construct: string) => string) => Promise<unknown>;

/** `from` is in the file once, and `to` is not in it yet. */
export interface Replacement {
  readonly file: string;
  readonly from: string;
  readonly to: string;
}

interface Edited {
  readonly name: string;
  readonly shape: Shape;
  readonly service: string;
  /** The path of the construct whose resource is edited. No other case edits it. */
  readonly construct: string;
  readonly live: LiveEdit;
}

/** The expected edits are model-labelled. */
export interface EditCase extends Edited {
  readonly becomes: readonly Replacement[];
  /** What a person could equally have written. */
  readonly or?: readonly (readonly Replacement[])[];
}

export interface RefusalCase extends Edited {
  /** The refusal gives the construct's path, the value, and `file` with the line on which `call` is. */
  readonly refused: { readonly value: string; readonly file: string; readonly call: string };
}

export type Case = EditCase | RefusalCase;

export interface App {
  readonly name: string;
  /** By their paths from the folder of `cdk.json`, which is in no repository. */
  readonly files: Readonly<Record<string, string>>;
  readonly env?: Readonly<Record<string, string>>;
  readonly captureFlags?: readonly string[];
  readonly cases: readonly Case[];
}

export const expectsEdit = (one: Case): one is EditCase => 'becomes' in one;

export const replacing =
  (file: string) =>
  (from: string, to: string): Replacement => ({ file, from, to });

export const cdkJson = (app: string, context?: object) => `${JSON.stringify({ app, context }, undefined, 2)}\n`;
